// Package console is what the readers of PowerShell and cmd share: the working folder and environment through
// branches that may go either way, and the start of programs.
package console

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/platform/spelling"
)

// Console is the state of one Windows shell.
type Console struct {
	*world.Process
	Runner *programs.Runner
	// Fed is true when the script came down a pipe.
	Fed bool

	// otherDirs are where the shell is instead if a change of folder failed or was skipped.
	otherDirs []string
	// strayedFrom is where the shell stays if the latest change, to a folder that is missing, fails unnoticed.
	strayedFrom string
	pushed      []string
	calls       int
}

// Nested runs a function, script or block, unless there are too many inside one another.
func (c *Console) Nested(run func()) {
	if c.calls++; c.calls > world.MaxDepth {
		c.GiveUp("commands are nested too deeply")
	} else {
		run()
	}
	c.calls--
}

// Accepts pays for reading a script, and reports whether it may be read.
func (c *Console) Accepts(text string) bool {
	if len(text) > world.MaxText {
		c.GiveUp("the command is too long")
	}
	return c.Spend(len(text))
}

// Go changes the working folder. With push, Back returns to this one.
func (c *Console) Go(written string, push bool) programs.Status {
	if push {
		c.pushed = append(slices.Clip(c.pushed), c.Dir)
	}
	to := c.WindowsPaths(written)[0]
	if c.SurelyMissing(to) && c.strayedFrom == "" {
		c.strayedFrom = c.Dir
	}
	exists := c.IsDir(to)
	if c.Chdir(to); exists {
		return programs.Succeeds
	}
	return programs.Unsure
}

// Back undoes the latest Go that pushed.
func (c *Console) Back() {
	if last := len(c.pushed) - 1; last >= 0 {
		c.Dir, c.pushed, c.otherDirs = c.pushed[last], c.pushed[:last], nil
	}
}

// Settle ends a statement. Unless errors stop the script, it goes on where it was after a failed change of folder.
func (c *Console) Settle(errorsStop bool) {
	if c.strayedFrom != "" && !errorsStop {
		c.addDirs(c.strayedFrom)
	}
	c.strayedFrom = ""
}

func (c *Console) addDirs(dirs ...string) {
	const most = 3
	for _, dir := range dirs {
		if dir != c.Dir && !slices.Contains(c.otherDirs, dir) && len(c.otherDirs) < most {
			c.otherDirs = append(slices.Clip(c.otherDirs), dir)
		}
	}
}

// InEachDir runs a command in every folder that the shell may be in, the likeliest last.
func (c *Console) InEachDir(run func()) {
	dir, others, pushed := c.Dir, c.otherDirs, c.pushed
	var ends []string
	for _, other := range others {
		c.Dir, c.otherDirs = other, nil
		run()
		ends, c.pushed, c.strayedFrom = append(ends, c.Dir), pushed, ""
	}
	c.Dir, c.otherDirs = dir, nil
	run()
	c.addDirs(ends...)
}

// Either runs each way from the same start, and goes on with all that any of them may have left. A way reports
// whether the script goes on after it, and Either whether it does after any.
func (c *Console) Either(ways ...func() bool) bool {
	start := *c
	vars, dir := c.Vars, c.Dir
	var endVars []*world.Vars
	var endDirs []string
	for _, way := range ways {
		c.SpendOnVars()
		c.Vars, c.Dir, c.otherDirs = vars.Clone(), dir, start.otherDirs
		forget := c.Doubt()
		if way() {
			endVars, endDirs = append(endVars, c.Vars), append(append(endDirs, c.Dir), c.otherDirs...)
		}
		forget()
	}
	if len(endVars) == 0 {
		return false
	}
	c.Vars, c.Dir, c.otherDirs = endVars[0], endDirs[0], nil
	for _, other := range endVars[1:] {
		c.Merge(other)
	}
	c.addDirs(endDirs...)
	return true
}

// SetEnv sets a variable of the environment, whose name has no letter case.
func (c *Console) SetEnv(name, value string) {
	if mark.In(name) {
		c.Vars.Open = true
	}
	if name = c.WindowsName(name); value == "" {
		c.Vars.Put(name, world.Var{Removed: true})
	} else {
		c.Export(name, c.AsVariable(name, value))
	}
}

// Start follows a program or script with the arguments as they were written.
func (c *Console) Start(argv []string, stdin string, captured bool) programs.Result {
	if strings.TrimFunc(argv[0], mark.Is) == "" {
		if !c.Evaluate(argv[0]) {
			c.RunUnread(c.Fed)
		}
		return programs.Result{Out: mark.Unknown}
	}
	argv = slices.Clone(argv)
	for i, arg := range argv {
		if c.isPath(arg) || i == 0 && strings.ContainsAny(arg, `\/`) {
			argv[i] = c.WindowsPath(arg)
		}
	}
	return c.Runner.Run(c.Process, argv, stdin, captured)
}

// isPath tells an argument that is a path from one in which a backslash means something else, such as a pattern.
func (c *Console) isPath(arg string) bool {
	first, _, ok := strings.Cut(arg, `\`)
	if !ok || strings.ContainsAny(arg, "\n\"|;&<>") {
		return false
	}
	return spelling.IsAbs(arg) || first == "~" || first != "" && (mark.In(first) || c.Exists(c.WindowsPath(first)))
}

// Fields splits a command line into arguments. With escapes, \" is a quote within one, as it is to most programs.
func Fields(line string, escapes bool) []string {
	var fields []string
	var field strings.Builder
	quoted, started := false, false
	for at := 0; at < len(line); at++ {
		switch char := line[at]; {
		case escapes && strings.HasPrefix(line[at:], `\"`) && at+2 < len(line), quoted && strings.HasPrefix(line[at:], `""`) && field.Len() > 0:
			at++
			field.WriteByte('"')
		case char == '"':
			quoted = !quoted
		case quoted || char != ' ' && char != '\t':
			field.WriteByte(char)
		case started:
			fields, started = append(fields, field.String()), false
			field.Reset()
			continue
		default:
			continue
		}
		started = true
	}
	if started {
		fields = append(fields, field.String())
	}
	return fields
}
