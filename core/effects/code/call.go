package code

import (
	"strings"

	"github.com/beamguard/beam/core/words"
)

// call is one call's receiver and arguments.
type call struct {
	name     string // the last part of the callee's name
	self     value
	args     []value
	keywords table
	vague    bool // the caller is not known, so an argument that is missing here may still be given
	called   bool // the callback among the arguments has been dealt with
}

func (c *call) arg(i int) value {
	if i < len(c.args) && c.args[i].kind != kFunction {
		return c.args[i]
	}
	return value{}
}

// from returns the arguments from the i-th on.
func (c *call) from(i int) []value { return c.args[min(i, len(c.args)):] }

// callback returns the function among the arguments, for the caller to run.
func (c *call) callback() (value, bool) {
	for _, arg := range c.args {
		if arg.kind == kFunction {
			c.called = true
			return arg, true
		}
	}
	return value{}, false
}

// option returns the first of the named settings that is given, as a keyword or in an options object.
func (c *call) option(names string) value {
	for name := range strings.FieldsSeq(names) {
		if v := c.keywords.get(name); v.kind != kAbsent {
			return v
		}
		for i := len(c.args) - 1; i >= 0; i-- {
			if arg := c.args[i]; arg.kind == kDict && arg.fields.find(name) != nil {
				return arg.fields.get(name)
			}
		}
	}
	return value{}
}

// routine is what a known library function or method does.
type routine func(*reader, *call) value

// row is an entry of a library table.
type row struct {
	run routine
	// params names the leading parameters, for callers that pass them by keyword. wholeArgs means that an argument
	// which may be one of several values is passed as it is, and not one value at a time.
	params string
}

const wholeArgs = "*"

func (r *reader) evalCall(n *node) value {
	var callee value
	c := &call{args: make([]value, 0, len(n.list))}
	switch {
	case n.a.is(nAttr):
		c.self, c.name = r.eval(n.a.a), n.a.text
	case n.a.is(nName):
		callee = r.lookUpName(n.a.text)
	default:
		callee = r.eval(n.a)
	}
	for _, arg := range n.list {
		r.argument(c, arg)
	}
	if r.flow != onward || !r.step() {
		return anything()
	}
	if !n.a.is(nAttr) {
		return r.invoke(callee, c)
	}
	if c.self.kind == kUnknown && words.Has("append add set push update extend write attach", c.name) {
		r.taint(n.a.a, listOf(c.args...))
	}
	return r.method(c.self, c)
}

func (r *reader) argument(c *call, n *node) {
	if n.is(nPair) {
		c.keywords.put(r.text(r.eval(n.a)), r.eval(n.b))
		return
	}
	switch v := r.eval(n); {
	case !n.is(nSpread):
		c.args = append(c.args, v)
	case n.text != "**":
		c.args = append(c.args, r.items(v)...)
		c.vague = c.vague || !v.isExact()
	case v.kind == kDict:
		r.spend(len(v.fields.slots) * nodeWork)
		for _, field := range v.fields.slots {
			c.keywords.put(field.name, field.value)
		}
		c.vague = c.vague || v.loose
	default:
		c.keywords.put("**", v)
		c.vague = true
	}
}

// apply calls a function with plain arguments.
func (r *reader) apply(callee value, args ...value) value {
	return r.invoke(callee, &call{args: args})
}

func (r *reader) invoke(callee value, c *call) value {
	if r.depth >= maxDepth || !r.spend(nodeWork*(1+len(c.args))) {
		r.giveUp("the program is nested too deeply")
		return anything()
	}
	r.depth++
	defer func() { r.depth-- }()
	switch callee.kind {
	case kChoice:
		return r.each(callee, func(v value) value {
			return r.perhaps(func() value { return r.invoke(v, c.copy()) })
		})
	case kFunction:
		if len(callee.items) > 0 {
			c.self, c.args = callee.items[0], append(callee.items[1:len(callee.items):len(callee.items)], c.args...)
		}
		return r.callFunction(callee.function, c)
	case kClass:
		return r.instantiate(callee, c)
	case kList: // the function that resolves a promise
		r.push(callee.object, c.arg(0).or(none()))
		return none()
	case kLibrary:
		c.self, c.name = value{}, callee.text[strings.LastIndexAny(callee.text, ".:")+1:]
		if known := r.libraryRow(callee.text); known.run != nil {
			return r.run(known, c)
		}
	case kClient:
		c.self, c.name = callee, "request"
		return r.run(row{run: request}, c)
	case kDatabase:
		c.self = callee
		return execute(r, c)
	default:
		c.self = callee
	}
	return r.unknownCall(c)
}

func (c *call) copy() *call {
	other := *c
	other.args = append([]value(nil), c.args...)
	return &other
}

func (r *reader) libraryRow(name string) row {
	switch name {
	case "<pattern>":
		return row{run: pattern}
	case "<import all>":
		return row{run: importAll}
	case "`":
		return row{run: shellOutput}
	}
	switch r.lang {
	case Python:
		return pythonLibrary(name)
	case JavaScript:
		return javaScriptLibrary(name)
	case Ruby:
		return rubyLibrary(name)
	}
	return perlLibrary(name)
}

func (r *reader) isModelled(name string) bool { return r.libraryRow(name).run != nil }

// run calls a known routine.
func (r *reader) run(known row, c *call) (result value) {
	r.spend(len(c.self.text) + len(c.arg(0).text))
	if known.params == wholeArgs {
		result = known.run(r, c)
	} else {
		if len(c.keywords.slots) > 0 {
			c.position(known.params)
		}
		result = r.distribute(c.args, func([]value) value { return known.run(r, c) })
	}
	if result.kind == kAbsent {
		result = anything()
	}
	if !c.called {
		if callback, ok := c.callback(); ok {
			return r.finishWith(callback, result)
		}
	}
	return result
}

// finishWith hands a routine's result to Node's (error, result) callback or to Ruby's block.
func (r *reader) finishWith(callback, result value) value {
	if r.lang == JavaScript {
		if result.kind == kStream {
			r.invoke(callback, &call{args: []value{anything(), str(r.text(result))}, vague: true})
		} else {
			r.invoke(callback, &call{args: []value{anything(), result}, vague: true})
		}
		return result
	}
	v := r.invoke(callback, &call{args: []value{result}, vague: true})
	if result.kind == kStream {
		result.stream.finish()
	}
	return v
}

// position moves the keyword arguments that params names to their places.
func (c *call) position(params string) {
	i := 0
	for name := range strings.FieldsSeq(params) {
		if v := c.keywords.get(name); v.kind != kAbsent && i >= len(c.args) {
			c.args = append(append(c.args, make([]value, i-len(c.args))...), v)
		}
		i++
	}
}

func (r *reader) method(self value, c *call) value {
	c.self = self
	var known row
	switch self.kind {
	case kChoice:
		return r.each(self, func(v value) value { return r.method(v, c.copy()) })
	case kLibrary:
		if r.isModelled(self.text) && words.Has("call apply bind", c.name) {
			return r.indirectCall(self, c)
		}
		callee := r.attribute(self, c.name)
		if c.self = (value{}); r.lang == Ruby && callee.kind != kLibrary {
			return callee
		}
		if callee.kind != kLibrary || r.isModelled(callee.text) {
			return r.invoke(callee, c)
		}
		known = r.unknownMethod(c)
		c.self = anything()
	case kModule:
		c.self = value{}
		return r.invoke(r.attribute(self, c.name), c)
	case kFunction:
		if words.Has("call apply bind", c.name) {
			return r.indirectCall(self, c)
		}
		return r.invoke(r.attribute(self, c.name), c)
	case kInstance, kClass:
		if member := r.classMember(self, c.name, 0); member.kind != kAbsent {
			return r.invoke(member, c)
		}
		if self.kind == kClass && c.name == "new" {
			return r.instantiate(self, c)
		}
	case kDict:
		if member := self.fields.get(c.name); member.kind != kAbsent && r.lang == JavaScript {
			return r.invoke(member, c)
		}
		known = dictMethod(c.name)
	case kList:
		known = listMethod(c.name)
	case kString:
		known = stringMethod(c.name)
	case kPath:
		if known = pathMethod(c.name); known.run == nil {
			known = stringMethod(c.name)
		} else {
			c.args = append([]value{self}, c.args...)
		}
	case kPattern:
		if c.name == "test" || c.name == "match?" {
			return r.matches(c.arg(0), self)
		}
	case kEnviron:
		known = environMethod(c.name)
	case kStream:
		known = streamMethod(c.name)
	case kClient:
		known = clientMethod(c.name)
	case kDatabase:
		known = databaseMethod(c.name)
	case kService:
		known = row{run: serviceCall}
	case kParser:
		known = row{parserCall, wholeArgs}
	default:
		known = r.unknownMethod(c)
	}
	if known.run == nil {
		known = commonMethod(c.name)
	}
	if known.run == nil {
		return r.unknownCall(c)
	}
	return r.run(known, c)
}

// indirectCall follows JavaScript's f.call, f.apply and f.bind, and Ruby's f.call.
func (r *reader) indirectCall(callee value, c *call) value {
	if r.lang != JavaScript {
		return r.apply(callee, c.args...)
	}
	args := c.from(1)
	switch c.name {
	case "bind":
		return bound(callee, c.arg(0), args...)
	case "apply":
		args = r.items(c.arg(1))
	}
	return r.invoke(callee, &call{self: c.arg(0), args: args})
}
