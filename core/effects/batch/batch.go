// Package batch follows a cmd command line or batch file without running anything. The commands that work on files
// are rows of package programs. Where it cannot tell which way a branch goes it takes both.
// Text that does not parse, or is too large or too deep, is noted as unchecked.
package batch

import (
	"path/filepath"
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

// builtIn are the commands whose names need no space after them, as in cd.. and rd/s.
const builtIn = "cd chdir pushd popd set echo call goto exit type dir del erase rd rmdir md mkdir copy move ren rename mklink start cmd"

func (sh *shell) simple(line string) (result status) {
	line = strings.TrimLeft(line, " \t")
	end := strings.IndexAny(line+" ", " \t/\\.:(,;=")
	name, rest := strings.ToLower(line[:end]), line[end:]
	isFile := strings.HasPrefix(rest, ".") && words.Match(".exe* .bat* .cmd*", strings.ToLower(rest))
	if !words.Has(builtIn, name) || isFile {
		name = ""
	}
	switch name {
	case "echo":
		sh.emit(strings.TrimRight(rest[min(1, len(rest)):], " ") + "\n")
		return programs.Succeeds
	case "set":
		sh.set(strings.TrimLeft(rest, " \t"))
		return programs.Succeeds
	case "call":
		sh.Nested(func() { result = sh.call(strings.TrimSpace(rest)) })
	case "goto":
		sh.pending, sh.stopped = append(sh.pending, sh.labels(rest)...), true
	case "exit":
		sh.stopped = true
	case "cmd":
		if flags, command, ok := strings.Cut(strings.Replace(rest, "/C", "/c", 1), "/c"); ok && !strings.Contains(flags, `"`) {
			sh.InEachDir(func() { sh.emit(sh.Runner.Run(sh.Process, []string{name, "/c", command}, sh.stdin, sh.captured).Out) })
			break
		}
		fallthrough
	case "":
		result = sh.program(console.Fields(line, true))
	default:
		sh.InEachDir(func() { result = sh.builtin(name, console.Fields(rest, false)) })
	}
	return result
}

func (sh *shell) builtin(name string, args []string) status {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return sh.IsSwitch(arg) })
	switch name {
	case "cd", "chdir", "pushd":
		if len(operands) > 0 {
			return sh.Go(strings.Join(operands, " "), name == "pushd")
		}
		sh.emit(sh.Dir + "\n")
	case "popd":
		sh.Back()
	case "type":
		for _, pattern := range operands {
			for _, path := range sh.WindowsPaths(pattern) {
				sh.emit(sh.Read(path))
			}
		}
	case "dir":
		sh.dir(strings.ToLower(strings.Join(args, "")), operands)
	case "md", "mkdir":
		for _, path := range operands {
			sh.Mkdir(sh.WindowsPath(path))
		}
	case "start":
		// Its first argument may be a window's title, and what it starts prints there.
		for len(args) > 0 && (args[0] == "" || sh.IsSwitch(args[0]) || strings.Contains(args[0], " ") && len(args) > 1) {
			args = args[1:]
		}
		if len(args) > 1 && words.Has("cmd powershell pwsh", strings.ToLower(args[1])) {
			args = args[1:]
		}
		sh.capture(func() { sh.program(args) })
	case "rmdir", "rename":
		name = map[string]string{"rmdir": "rd", "rename": "ren"}[name] // POSIX has programs by these names.
		fallthrough
	default:
		sh.emit(sh.Runner.Run(sh.Process, append([]string{name}, args...), sh.stdin, sh.captured).Out)
	}
	return programs.Unsure
}

// dir prints the paths of a listing, which matter only when they are used.
func (sh *shell) dir(switches string, operands []string) {
	if len(operands) == 0 {
		operands = []string{"."}
	}
	for _, operand := range operands {
		dir, pattern := sh.WindowsPath(operand), "*"
		if !sh.IsDir(dir) {
			dir, pattern = filepath.Split(dir)
		}
		dirsOnly, filesOnly := words.Match("*/ad* */a:d*", switches), words.Match("*/a-d* */a:-d*", switches)
		sh.emit(sh.Some(sh.Listing(dir, pattern, strings.Contains(switches+"/", "/s/") || strings.Contains(switches, "/s"+strings.ToLower(operand)),
			func(_ string, dir bool) bool { return dir && !filesOnly || !dir && !dirsOnly })) + "\n")
	}
}

// program follows a batch file, which runs in this shell, or any other program.
func (sh *shell) program(argv []string) (result status) {
	if len(argv) == 0 || len(argv[0]) == 0 {
		return programs.Succeeds
	}
	if words.Has("find find.exe", strings.ToLower(argv[0])) {
		argv[0] = "findstr" // It is nothing like POSIX's find.
	}
	for _, suffix := range [...]string{"", ".bat", ".cmd"} {
		if path := argv[0] + suffix; words.Match("*.bat *.cmd", strings.ToLower(path)) && sh.Exists(sh.WindowsPath(path)) {
			if text, ok := sh.Runner.Source(sh.Process, sh.WindowsPath(path), ""); ok {
				sh.source(text, append([]string{sh.Resolve(sh.WindowsPath(path))}, argv[1:]...))
				return programs.Unsure
			}
		}
	}
	sh.InEachDir(func() {
		ran := sh.Start(argv, sh.stdin, sh.captured)
		sh.emit(ran.Out)
		result = ran.Status
	})
	return result
}

func (sh *shell) call(line string) status {
	argv := console.Fields(line, false)
	if !strings.HasPrefix(line, ":") || sh.args == nil {
		return sh.simple(line)
	}
	// A label that calls itself would only do the same things again.
	const maxRecursion = 2
	key := "calls of " + sh.args[0] + strings.ToLower(argv[0])
	calls := sh.Recall(key)
	if len(calls) < maxRecursion {
		sh.Remember(key, calls+"+")
		for _, at := range sh.labels(argv[0]) {
			sh.runFrom(at, sh.lines, append(sh.args[:1:1], argv[1:]...))
		}
		sh.Remember(key, calls)
	}
	return programs.Unsure
}

// labels returns the lines that a goto may lead to.
func (sh *shell) labels(name string) []int {
	sh.Spend(len(sh.lines) * 16)
	name = mark.Replace(strings.Trim(name, " \t:"), "*")
	var found []int
	for at, line := range sh.lines {
		if label, ok := strings.CutPrefix(strings.TrimSpace(line), ":"); ok {
			if label, _, _ = strings.Cut(label, " "); world.MatchesWindows(name, label) {
				found = append(found, at)
			}
		}
	}
	return found
}
