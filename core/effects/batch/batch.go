// Package batch follows a cmd command line or batch file without running anything. The commands that work on files
// are rows of package programs. Where it cannot tell which way a branch goes it takes both.
// Text that does not parse, or is too large or too deep, is noted as unchecked.
package batch

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/console"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// Run follows a command line in the process p, and returns its output.
func Run(runner *programs.Runner, p *world.Process, script programs.Script) string {
	sh := &shell{Console: &console.Console{Process: p, Runner: runner, Fed: script.Fed},
		stdin: script.Stdin, captured: script.Captured, out: &strings.Builder{}}
	sh.source(script.Text, nil)
	return sh.out.String()
}

type shell struct {
	*console.Console
	frame

	stdin string
	out   *strings.Builder
	// captured is true when output goes to a pipe, file or loop, so that its exact text may matter.
	captured bool
	// way picks among the values that variables may have after a branch, and ways counts those of the latest statement.
	way, ways int
}

// frame is a command line, a batch file or a call of one of its labels.
type frame struct {
	lines []string
	// args are %0, %1 and so on. A command line has none.
	args []string
	// loops holds the variables of the for commands that are running, by their letters.
	loops map[byte]string
	// pending holds the lines that a goto may lead to.
	pending []int
	// stopped is true when the rest of the lines are not reached from here.
	stopped bool
}

type status = programs.Status

func (sh *shell) source(text string, args []string) {
	if sh.Accepts(text) {
		sh.runFrom(0, strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), args)
	}
}

// runFrom runs each line that can be reached from the first, once.
func (sh *shell) runFrom(first int, lines, args []string) {
	outer := sh.frame
	sh.frame = frame{lines: lines, args: args, pending: []int{first}}
	if args == nil {
		sh.loops = outer.loops
	}
	sh.Nested(func() {
		for seen := map[int]bool{}; len(sh.pending) > 0; {
			at := sh.pending[0]
			for sh.pending, sh.stopped = sh.pending[1:], false; at < len(lines) && !seen[at] && !sh.stopped && sh.Step(); {
				seen[at] = true
				at = sh.statement(at)
				sh.Settle(false)
			}
		}
	})
	sh.frame = outer
}

// statement runs what starts on a line, once for each value that its variables may have, and returns the next line.
func (sh *shell) statement(first int) (next int) {
	var ways []func()
	for way, count := 0, 1; way < count; way++ {
		next, sh.way, sh.ways = first, way, 1
		p := &parser{more: func() (string, bool) {
			if next == len(sh.lines) || !sh.Step() {
				return "", false
			}
			next++
			return sh.fillIn(sh.lines[next-1]), true
		}}
		p.rest, _ = p.more()
		n := p.statement()
		if count = sh.ways; p.err != nil {
			sh.Unchecked("it does not parse as a cmd command (" + p.err.Error() + ")")
		}
		ways = append(ways, func() { sh.exec(n) })
	}
	if sh.way = 0; len(ways) == 1 {
		ways[0]()
	} else {
		sh.either(ways...)
	}
	return next
}

func (sh *shell) either(ways ...func()) {
	var each []func() bool
	stopped := true
	for _, way := range ways {
		each = append(each, func() bool {
			sh.stopped = false
			pending := len(sh.pending)
			way()
			stopped = stopped && sh.stopped
			return !sh.stopped || len(sh.pending) > pending
		})
	}
	sh.Either(each...)
	sh.stopped = stopped
}

func (sh *shell) emit(text string) {
	if sh.Spend(len(text)) {
		sh.out.WriteString(text)
	}
}

// capture returns what run prints.
func (sh *shell) capture(run func()) string {
	out, captured := sh.out, sh.captured
	sh.out, sh.captured = &strings.Builder{}, true
	run()
	out, sh.out, sh.captured = sh.out, out, captured
	return out.String()
}

func (sh *shell) exec(n *node) (result status) {
	if sh.stopped || !sh.Step() {
		return programs.Unsure
	}
	stdin, since, text := sh.stdin, sh.Clock(), ""
	defer func() { sh.stdin = stdin }()
	path := func(r redirect) string { return sh.WindowsPath(unquoted(sh.fillInLate(r.path))) }
	for _, r := range n.redirects {
		if r.operator == "<" {
			sh.stdin = sh.Read(path(r))
		}
	}
	if slices.ContainsFunc(n.redirects, func(r redirect) bool { return r.operator[0] == '>' }) {
		text = sh.capture(func() { result = sh.compound(n) })
	} else {
		result = sh.compound(n)
	}
	for _, r := range n.redirects {
		written, mode := text, world.Replace
		if r.operator[0] == '2' {
			written = mark.Unknown
		}
		if strings.HasSuffix(r.operator, ">>") {
			mode = world.Append
		} else if sh.ReadsItself(path(r), written, since) {
			written = "" // The file is emptied before the command can read it.
		}
		if r.operator != "<" {
			sh.InEachDir(func() { sh.Write(path(r), written, mode) })
		}
	}
	return result
}

func (sh *shell) compound(n *node) (result status) {
	switch n.operator {
	case "":
		return sh.simple(sh.fillInLate(n.text))
	case "if":
		then, otherwise := func() { sh.exec(n.kids[0]) }, func() { sh.exec(n.kids[1]) }
		switch sh.test(strings.Split(sh.fillInLate(n.text), "\n")) {
		case programs.Succeeds:
			then()
		case programs.Fails:
			otherwise()
		default:
			sh.either(then, otherwise)
		}
	case "for":
		sh.loop(n)
	case "|":
		for _, stage := range n.kids[:len(n.kids)-1] {
			sh.stdin = sh.capture(func() { sh.exec(stage) })
		}
		sh.exec(n.kids[len(n.kids)-1])
	default:
		for i, kid := range n.kids {
			switch {
			case i > 0 && n.operator == "||" && result == programs.Unsure:
				sh.Settle(true)
				sh.either(func() {}, func() { sh.exec(kid) })
			case i > 0 && (n.operator == "||" && result == programs.Succeeds || n.operator == "&&" && result == programs.Fails):
			default:
				if n.operator == "&" {
					sh.Settle(false)
				}
				result = sh.exec(kid)
			}
		}
		return result
	}
	return programs.Unsure
}

func (sh *shell) test(parts []string) status {
	switch word, last := strings.ToLower(parts[0]), unquoted(parts[len(parts)-1]); {
	case word == "not" && len(parts) > 1:
		return sh.test(parts[1:]).Not()
	case word == "exist":
		return programs.Test(sh.Process, []string{"-e", sh.WindowsPaths(last)[0]})
	case len(parts) == 3 && !strings.Contains(word+last, "%") && words.Has("== equ neq", strings.ToLower(parts[1])):
		operator := "="
		if strings.EqualFold(parts[1], "neq") {
			operator = "!="
		}
		return programs.Test(sh.Process, []string{unquoted(word), operator, strings.ToLower(last)})
	}
	return programs.Unsure
}

func unquoted(text string) string { return strings.ReplaceAll(text, `"`, "") }
