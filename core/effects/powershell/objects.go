package powershell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// This file holds the cmdlets that work on the pipeline and on variables.

func forEachObject(c *call) {
	outer := c.vars["_"]
	// Blocks with no names are the process block alone, or else begin, process and end.
	if blocks := append(items(c.get("process")), c.rest...); len(blocks) > 1 && !slices.ContainsFunc(blocks, isNoBlock) {
		c.named["begin"], c.named["process"], c.named["end"] = blocks[0], blocks[1], collected(blocks[2:])
	}
	inline := func(name string) {
		if block, ok := c.get(name).(*node); ok {
			c.Nested(func() { c.turn(block.kids[0]) })
		}
		if c.flow == returning {
			c.flow = running
		}
	}
	inline("begin")
	for _, v := range items(c.get("inputobject")) {
		if name := c.str("membername") + c.str("process"); name != "" && isNoBlock(c.get("process")) {
			c.emit(items(c.memberOrMethod(v, strings.ToLower(name), append(items(c.get("argumentlist")), c.rest...)))...)
		}
		c.vars["_"] = v
		inline("process")
		inline("parallel")
	}
	inline("end")
	c.vars["_"] = outer
}

func isNoBlock(v value) bool {
	_, isBlock := v.(*node)
	return !isBlock
}

// memberOrMethod is for ForEach-Object, which takes either by its name alone.
func (sh *shell) memberOrMethod(of value, name string, args []value) value {
	if len(args) > 0 || words.Match("delete kill terminate trim* tolower* tostring", name) {
		return sh.methodOf(of, name, args)
	}
	return sh.member(of, name)
}

func whereObject(c *call) {
	block, _ := c.get("filterscript").(*node)
	if first, ok := c.get("property").(*node); ok {
		block = first
	}
	// In the short form, Name -like *.go, the operator is read as a switch.
	property, operand, operator := strings.ToLower(c.str("property")), c.get("value"), ""
	for _, name := range slices.Sorted(maps.Keys(c.named)) {
		if !words.Has("property value "+commonValued, name) {
			operator = "-" + name
		}
	}
	test := func(sh *shell, of value) programs.Status {
		switch {
		case block != nil:
			outer := sh.vars["_"]
			defer func() { sh.vars["_"], sh.flow = outer, running }()
			sh.vars["_"] = of
			return truth(sh.eval(block.kids[0]))
		case operator == "":
			return truth(sh.member(of, property))
		case operator == "-not":
			return truth(sh.member(of, property)).Not()
		}
		return truth(sh.operate(operator, sh.member(of, property), operand))
	}
	for _, v := range c.input {
		status := programs.Unsure
		c.Nested(func() { status = test(c.shell, v) })
		if file, ok := v.(item); ok && file.among != nil {
			c.emitListing(c.narrow(*file.among, test))
		} else if all, ok := v.(instance); ok && all.name == "*" {
			c.Nested(func() { c.emit(c.narrowed(all, test)) })
		} else if status != programs.Fails {
			c.emit(v)
		}
	}
}

func selectObject(c *call) {
	names := c.texts(items(c.get("property")))
	for _, v := range c.input {
		_, isFile := v.(item)
		switch {
		case c.get("expandproperty") != nil:
			v = c.member(v, strings.ToLower(c.str("expandproperty")))
		case len(names) > 0 && !isFile && !slices.ContainsFunc(names, world.HasWildcard):
			fields := table{}
			for _, name := range names {
				fields[strings.ToLower(name)] = c.member(v, strings.ToLower(name))
			}
			v = fields
		}
		c.emit(v)
	}
}

func writeOutput(c *call) { c.emit(append(items(c.get("inputobject")), c.rest...)...) }

// writeHost goes to the agent wherever the pipeline goes.
func writeHost(c *call) { c.Print(c.lines(append(c.rest, c.get("object"), c.get("message")))) }

func transform(c *call) { c.emit(c.derived(c.named, array(c.rest), array(c.input))) }

func setVariable(c *call) { c.vars[strings.ToLower(c.str("name"))] = c.get("value") }

func getVariable(c *call) {
	v := c.variable(strings.ToLower(c.str("name")))
	if !c.on("valueonly") {
		v = table{"name": c.get("name"), "value": v}
	}
	c.emit(v)
}

func getCommand(c *call) {
	name := c.str("name")
	for _, row := range c.cmdlets {
		if first, _, _ := strings.Cut(row.names, " "); world.MatchesWindows(name, first) && !mark.In(name) {
			name = first
		}
	}
	path := c.text(collected(c.capture(func() { c.twin("which $name") })))
	c.emit(table{"name": name, "source": cmp.Or(path, unknown), "path": cmp.Or(path, unknown)})
}
