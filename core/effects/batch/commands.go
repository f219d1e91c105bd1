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
	case "start":
		sh.start(console.Fields(withoutTitle(rest), false))
	case "del", "erase", "rd", "rmdir", "type":
		rest = spaced(rest)
		fallthrough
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
	case "rmdir", "rename":
		name = map[string]string{"rmdir": "rd", "rename": "ren"}[name] // POSIX has programs by these names.
		fallthrough
	default:
		sh.emit(sh.Runner.Run(sh.Process, append([]string{name}, args...), sh.stdin, sh.captured).Out)
	}
	return programs.Unsure
}

// start runs a program in a window of its own, and so what that prints does not come back.
func (sh *shell) start(args []string) {
	defer func(dir string) { sh.Dir = dir }(sh.Dir)
	for ; len(args) > 0 && sh.IsSwitch(args[0]); args = args[1:] {
		if strings.EqualFold(args[0], "/d") && len(args) > 1 {
			args = args[1:]
			sh.Chdir(sh.WindowsPath(args[0]))
		}
	}
	sh.capture(func() { sh.program(args) })
}

// withoutTitle drops the first text in quotes that comes before start's program.
func withoutTitle(line string) string {
	before, rest, _ := strings.Cut(line, `"`)
	switches := strings.Fields(strings.ToLower(before))
	if slices.ContainsFunc(switches, func(word string) bool { return word[0] != '/' }) || slices.Contains(switches, "/d") {
		return line
	}
	_, after, _ := strings.Cut(rest, `"`)
	return before + after
}

// spaced turns the other characters that part a built-in command's operands into spaces.
func spaced(line string) string {
	quoted := false
	return strings.Map(func(char rune) rune {
		if quoted = quoted != (char == '"'); !quoted && (char == ',' || char == ';') {
			return ' '
		}
		return char
	}, line)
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
