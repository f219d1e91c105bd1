// Package powershell follows a PowerShell script without running anything. Cmdlets are translated into the POSIX
// programs that do the same, so both get one judgement. Where it cannot tell which way a branch goes it takes both.
// A script that does not parse, or is too large or too deep, is noted as unchecked.
package powershell

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/console"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
)

// Run follows a script in the process p, and returns its output.
func Run(runner *programs.Runner, p *world.Process, script programs.Script) string {
	sh := &shell{Console: &console.Console{Process: p, Runner: runner, Fed: script.Fed}, captured: script.Captured, vars: table{}, cmdlets: cmdlets}
	sh.call(sh.compile(script.Text), arguments{}, values(programs.Lines(script.Stdin)))
	for _, w := range sh.writers {
		sh.close(w)
	}
	return sh.lines(sh.out)
}

type shell struct {
	// Console is nil while a filter is tried on one path of a listing. That happens on several threads, so
	// commands then do nothing, and fuel bounds the work in place of the world's steps.
	*console.Console
	fuel int

	// cmdlets is the table, whose rows cannot refer to it by name.
	cmdlets []cmdlet
	// vars holds the variables in scope, and each function under "function:name".
	vars table
	// outer holds those of the callers, the script's own first.
	outer []table
	// active holds the blocks that are running.
	active []*node
	// writers holds the files that have been opened for writing.
	writers []*writer

	out []value
	// captured is true when output goes to a pipe, file or variable, so that its exact text may matter.
	captured bool
	// status is that of the latest command.
	status  programs.Status
	flow    flow
	nesting int
}

// flow is why statements are being skipped.
type flow uint8

const (
	running flow = iota
	leavingLoop
	returning
	throwing
	exiting
)

func (sh *shell) spend(size int) bool {
	if sh.Console == nil {
		sh.fuel -= 1 + size/256
		return sh.fuel > 0
	}
	if sh.nesting > 2*maxNesting {
		sh.GiveUp("commands are nested too deeply")
	}
	return sh.Spend(size)
}

func (sh *shell) deeper() (back func()) {
	sh.nesting++
	return func() { sh.nesting-- }
}

// compile returns the block that some text is.
func (sh *shell) compile(text string) *node {
	if sh.Accepts(text) {
		block, err := parse(text)
		if err == nil {
			return block
		}
		if !sh.Evaluate(text) {
			sh.Unchecked("it does not parse as PowerShell (" + err.Error() + ")")
		}
	}
	return newNode(nBlock, "", nil)
}

func (sh *shell) emit(list ...value) {
	if len(sh.out)+len(list) > maxItems {
		sh.out, list = []value{sh.derived(slices.Concat(sh.out, list)...)}, nil
	}
	sh.spend(len(list) * 16)
	sh.out = append(sh.out, list...)
}

// capture returns what run puts out.
func (sh *shell) capture(run func()) []value {
	out, captured := sh.out, sh.captured
	sh.out, sh.captured = nil, true
	run()
	out, sh.out, sh.captured = sh.out, out, captured
	return out
}

// exec runs a statement, which may be nil.
func (sh *shell) exec(n *node) {
	defer sh.deeper()()
	if n == nil || sh.flow != running || !sh.spend(0) {
		return
	}
	switch n.kind {
	case nList:
		for _, statement := range n.kids {
			if sh.exec(statement); sh.Console != nil {
				sh.Settle(strings.EqualFold(sh.text(sh.vars["erroractionpreference"]), "stop"))
			}
		}
	case nChain:
		if sh.exec(n.kids[0]); n.text == "||" {
			sh.branch(sh.status.Not(), n.kids[1], nil)
		} else if sh.status != programs.Fails {
			sh.exec(n.kids[1])
		}
	case nPipeline:
		var input []value
		for _, stage := range n.kids[:len(n.kids)-1] {
			input = sh.capture(func() { sh.stage(stage, input) })
		}
		sh.stage(n.kids[len(n.kids)-1], input)
	case nAssign:
		v := sh.eval(n.kids[1])
		if n.text != "=" {
			v = sh.operate(strings.TrimSuffix(n.text, "="), sh.eval(n.kids[0]), v)
		}
		sh.assign(n.kids[0], v)
	case nIf:
		sh.branch(truth(sh.eval(n.kids[0])), n.kids[1], n.kids[2])
	case nEach:
		sh.each(items(sh.eval(n.kids[0])), n.text, n.kids[1])
	case nProcess:
		sh.each(items(sh.anyOf(sh.vars["input"], unknown)), "_", n.kids[0])
	case nLoop: // The second turn sees what the first one set.
		for range 2 {
			if truth(sh.eval(n.kids[0])) != programs.Fails {
				sh.either(func() { sh.turn(n.kids[1]) }, nil)
			}
		}
	case nSwitch:
		outer := sh.vars["_"]
		for _, v := range sh.subjects(n.kids[0]) {
			sh.switchOn(v, n.text, n.kids[1:])
		}
		sh.vars["_"] = outer
	case nTry:
		sh.try(n.kids[0], n.kids[1].kids, n.kids[2])
	case nFunction:
		sh.vars["function:"+n.text] = n.kids[0]
	case nJump:
		sh.jump(n.text, n.kids[0])
	default:
		sh.stage(n, nil)
	}
}

func (sh *shell) stage(n *node, input []value) {
	switch {
	case n.kind != nCommand && n.kind != nRedirect:
		v := sh.eval(n)
		if c, ok := v.(choice); ok {
			sh.emit(c)
		} else {
			sh.emit(items(v)...)
		}
	case sh.Console == nil:
		sh.emit(unknown)
	case n.kind == nRedirect:
		sh.redirect(n, input)
	default:
		sh.command(n, input)
	}
}

func (sh *shell) redirect(n *node, input []value) {
	target, text, mode := sh.eval(n.kids[1]), unknown, world.Replace
	if since := sh.Clock(); strings.ContainsAny(n.text[:1], "1*>") {
		text = sh.lines(sh.capture(func() { sh.stage(n.kids[0], input) }))
		// The file is emptied before a command can read it.
		if n.kids[0].kind == nCommand && sh.ReadsItself(sh.WindowsPath(sh.text(target)), text, since) {
			text = ""
		}
	} else {
		sh.stage(n.kids[0], input)
	}
	if strings.HasSuffix(n.text, ">>") {
		mode = world.Append
	}
	sh.InEachDir(func() {
		for _, path := range sh.paths(target, false) {
			sh.Write(path, text, mode)
		}
	})
}

// call runs a block in a scope of its own.
func (sh *shell) call(block *node, args arguments, input []value) {
	sh.spend(len(sh.vars) * 16)
	sh.outer = append(sh.outer, sh.vars)
	sh.vars = maps.Clone(sh.vars)
	sh.include(block, args, input)
	last := len(sh.outer) - 1
	sh.vars, sh.outer = sh.outer[last], sh.outer[:last]
}

// include runs a block in the scope of its caller.
func (sh *shell) include(block *node, args arguments, input []value) {
	// Recursion that only a real run would end is followed a little way; its further turns do the same things.
	const maxRecursion = 2
	if len(slices.DeleteFunc(slices.Clone(sh.active), func(other *node) bool { return other != block })) == maxRecursion {
		return
	}
	var takes signature
	for _, parameter := range block.kids[1:] {
		if parameter.kind == nParameter {
			takes.switches += " " + parameter.text
		} else {
			takes.positional += " " + parameter.text
		}
	}
	named, rest := takes.bind(args)
	sh.vars["args"], sh.vars["input"], sh.vars["psboundparameters"] = array(rest), array(input), named
	for _, parameter := range block.kids[1:] {
		v, given := named[parameter.text]
		if !given {
			v = sh.eval(parameter.kids[0])
		}
		sh.vars[parameter.text] = v
	}
	sh.active = append(sh.active, block)
	sh.Nested(func() { sh.exec(block.kids[0]) })
	if sh.active = sh.active[:len(sh.active)-1]; sh.flow == returning {
		sh.flow = running
	}
}

// script follows a .ps1 file.
func (sh *shell) script(path string, dotted bool, args arguments, input []value) {
	text, ok := sh.Runner.Source(sh.Process, path, "")
	if !ok {
		sh.Opaque()
		sh.emit(unknown)
		return
	}
	path = sh.Resolve(path)
	self := table{"path": path, "definition": path, "source": path, "name": filepath.Base(path)}
	own := table{"psscriptroot": filepath.Dir(path), "pscommandpath": path, "myinvocation": table{"mycommand": self, "invocationname": unknown}}
	for name, v := range own {
		own[name], sh.vars[name] = sh.vars[name], v
	}
	if block := sh.compile(text); dotted {
		sh.include(block, args, input)
	} else {
		sh.call(block, args, input)
	}
	if maps.Copy(sh.vars, own); sh.flow == exiting {
		sh.flow = running
	}
}
