package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
)

// builtin runs the commands that change the shell itself, and reports whether name is one.
func (sh *shell) builtin(name string, args []string) (status, bool) {
	switch name {
	case "cd", "pushd", "popd":
		return sh.changeDir(name, args), true
	case "eval":
		return sh.source(strings.Join(args, " ")), true
	case "source", ".":
		sh.include(args)
		return unsure, true
	case "command", "builtin", "exec":
		return sh.passOn(name, args)
	case "read":
		return sh.read(args), true
	case "mapfile", "readarray":
		sh.readLines(args)
	case "getopts":
		return sh.getopts(args), true
	case "printf":
		if len(args) < 2 || args[0] != "-v" {
			return unsure, false
		}
		sh.p.Set(args[1], sh.runner.Run(sh.p, append([]string{name}, args[2:]...), "", true).Out)
	case "set":
		sh.setOptions(args)
	case "shopt":
		on := slices.Contains(args, "-s")
		for option, flag := range map[string]*bool{"dotglob": &sh.dotGlob, "globstar": &sh.globStar, "nullglob": &sh.nullGlob} {
			if slices.Contains(args, option) {
				*flag = on
			}
		}
	case "unset":
		for _, arg := range args {
			delete(sh.funcs, arg)
			sh.p.Vars.Put(arg, world.Var{Removed: true})
		}
	case "shift":
		n := 1
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0])
		}
		sh.args = sh.args[min(max(n, 0), len(sh.args)):]
	case "trap":
		if args = withoutDashes(args); len(args) > 1 && args[0] != "-" && !slices.Contains(sh.traps, args[0]) {
			sh.traps = append(slices.Clip(sh.traps), args[0])
		}
	case "exit":
		sh.flow = exiting
	case "return":
		sh.flow = returning
	case "break":
		sh.flow = breaking
	case "continue":
		sh.flow = continuing
	default:
		return unsure, false
	}
	return succeeds, true
}

func withoutDashes(args []string) []string {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		args = args[1:]
	}
	return args
}

func (sh *shell) passOn(name string, args []string) (status, bool) {
	if name == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v") {
		return sh.run(append([]string{"which"}, args[1:]...), false), true
	}
	if name == "exec" && len(args) > 1 && args[0] == "-a" {
		args = args[2:]
	}
	return sh.nested(func() status { return sh.run(withoutDashes(args), false) }), true
}

func (sh *shell) changeDir(name string, args []string) status {
	from, to := sh.p.Dir, sh.p.Getenv("HOME")
	switch args = withoutDashes(args); {
	case name == "popd":
		if len(sh.dirs) == 0 {
			return fails
		}
		to, sh.dirs = sh.dirs[len(sh.dirs)-1], sh.dirs[:len(sh.dirs)-1]
	case len(args) > 0 && args[0] == "-":
		to = sh.p.Getenv("OLDPWD")
	case len(args) > 0:
		to = args[0]
	}
	if name == "pushd" {
		sh.dirs = append(slices.Clip(sh.dirs), from)
	}
	if sh.p.SurelyMissing(to) && sh.strayedFrom == "" {
		sh.strayedFrom = from
	}
	exists := sh.p.IsDir(to)
	sh.p.Set("OLDPWD", from)
	if sh.p.Chdir(to); exists {
		return succeeds
	}
	return unsure
}

// include runs a file in this shell.
func (sh *shell) include(args []string) {
	if args = withoutDashes(args); len(args) == 0 {
		return
	}
	if sh.p.IsEnvFile(args[0]) {
		if sh.p.LoadEnv(args[0], true); sh.xtrace {
			sh.p.Print(sh.p.Read(args[0]))
		}
		sh.p.Vars.Open = sh.p.Vars.Open || !sh.p.Exists(args[0])
		return
	}
	text, ok := sh.runner.Source(sh.p, args[0], *sh.stdin)
	if !ok {
		sh.p.Vars.Open = true
		return
	}
	name, outerArgs := sh.name, sh.args
	if sh.name = args[0]; len(args) > 1 {
		sh.args = args[1:]
	}
	sh.source(text)
	if sh.name, sh.args = name, outerArgs; sh.flow == returning {
		sh.flow = running
	}
}

// getopts gives the script's flags one at a time. It uses them up, so OPTIND stays at 1.
func (sh *shell) getopts(args []string) status {
	if sh.p.Set("OPTIND", "1"); len(args) < 2 || len(sh.args) == 0 || !strings.HasPrefix(sh.args[0], "-") || len(sh.args[0]) < 2 {
		return fails
	}
	letter, rest := sh.args[0][1:2], sh.args[0][2:]
	sh.args = sh.args[1:]
	switch sh.p.Set(args[1], letter); {
	case !strings.Contains(args[0], letter+":") && rest != "":
		sh.args = append([]string{"-" + rest}, sh.args...)
	case rest != "":
		sh.p.Set("OPTARG", rest)
	case strings.Contains(args[0], letter+":") && len(sh.args) > 0:
		sh.p.Set("OPTARG", sh.args[0])
		sh.args = sh.args[1:]
	}
	return succeeds
}

func (sh *shell) setOptions(args []string) {
	if len(args) == 0 {
		sh.emit(sh.p.Environ())
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" || arg == "" || arg[0] != '-' && arg[0] != '+' {
			sh.args = slices.DeleteFunc(slices.Clone(args[i:]), func(arg string) bool { return arg == "--" })
			return
		}
		long := ""
		if strings.HasSuffix(arg, "o") && i+1 < len(args) {
			i++
			long = args[i]
		}
		change := func(letter, name string, flag *bool) {
			if strings.Contains(arg, letter) || long == name {
				*flag = arg[0] == '-'
			}
		}
		change("e", "errexit", &sh.errexit)
		change("x", "xtrace", &sh.xtrace)
		change("a", "allexport", &sh.allExport)
	}
}

func (sh *shell) read(args []string) status {
	var names []string
	array := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case !strings.HasPrefix(arg, "-"):
			names = append(names, arg)
		case strings.ContainsAny(arg[len(arg)-1:], "dpntuNi"):
			i++
		default:
			array = array || strings.Contains(arg, "a")
		}
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if mark.Index(*sh.stdin) == 0 {
		*sh.stdin = sh.p.Load(*sh.stdin)
	}
	input := *sh.stdin
	end := strings.IndexAny(input, "\n\x00")
	if end < 0 {
		end = len(input)
	}
	line := input[:end]
	*sh.stdin = input[min(end+1, len(input)):]

	var fields []string
	switch {
	case input == "":
		// The input has run out. With none at all, a person may be typing it.
		for _, name := range names {
			sh.p.Set(name, mark.Unknown)
		}
		if sh.stdin == sh.drained {
			return fails
		}
		return unsure
	case array:
		sh.p.Vars.Put(names[0], world.Var{List: append([]string{}, expand.ReadFields(sh.expansion(), line, -1, true)...)})
		names = nil
	case strings.TrimFunc(line, mark.Is) == "":
		fields = slices.Repeat([]string{line}, len(names))
	default:
		fields = expand.ReadFields(sh.expansion(), line, len(names), true)
	}
	sh.drained = sh.stdin
	for i, name := range names {
		if sh.p.Set(name, ""); i < len(fields) {
			sh.p.Set(name, fields[i])
		}
	}
	return succeeds
}

func (sh *shell) readLines(args []string) {
	name := "MAPFILE"
	if len(args) > 0 && !strings.HasPrefix(args[len(args)-1], "-") {
		name = args[len(args)-1]
	}
	lines := strings.FieldsFunc(sh.p.Load(*sh.stdin), func(r rune) bool { return r == '\n' || r == 0 })
	sh.p.Vars.Put(name, world.Var{List: append([]string{}, lines...)})
}
