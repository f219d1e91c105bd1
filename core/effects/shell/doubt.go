package shell

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
)

// doubt is what the shell does not know about its own state.
type doubt struct {
	// doubtful collects the variables with several possible values that the current command has used.
	doubtful *[]string
	// unsure is set when a variable was used whose value is not certain, so that no test on it can be trusted.
	unsure bool
	// otherDirs are where the shell is instead if a cd failed or was skipped.
	otherDirs []string
	// strayedFrom is where the shell stays if the latest cd, to a folder that is missing, fails unnoticed.
	strayedFrom string
}

const maxOtherDirs = 3

// state is what a branch may change.
type state struct {
	vars      *world.Vars
	dir       string
	otherDirs []string
	args      []string
}

func (sh *shell) snapshot() state {
	sh.p.SpendOnVars()
	return state{sh.p.Vars.Clone(), sh.p.Dir, sh.otherDirs, sh.args}
}

func (sh *shell) restore(s state) {
	sh.p.Vars, sh.p.Dir, sh.otherDirs, sh.args = s.vars.Clone(), s.dir, s.otherDirs, s.args
}

// either runs each way from the same start, and goes on with all that any of them may have left.
// A nil way does nothing.
func (sh *shell) either(ways ...func()) {
	start := sh.snapshot()
	var ends []state
	stopped := exiting
	for _, way := range ways {
		sh.restore(start)
		forget := sh.p.Doubt()
		if way != nil {
			way()
		}
		if len(ways) > 1 {
			forget()
		}
		if sh.flow < returning {
			ends = append(ends, sh.snapshot())
		}
		stopped, sh.flow = min(stopped, sh.flow), running
	}
	if sh.flow = stopped; len(ends) == 0 {
		return
	}
	sh.restore(ends[0])
	for _, end := range ends[1:] {
		sh.p.Merge(end.vars)
		sh.addDirs(append([]string{end.dir}, end.otherDirs...)...)
	}
}

func (sh *shell) addDirs(dirs ...string) {
	for _, dir := range dirs {
		if dir != sh.p.Dir && !slices.Contains(sh.otherDirs, dir) && len(sh.otherDirs) < maxOtherDirs {
			sh.otherDirs = append(slices.Clip(sh.otherDirs), dir)
		}
	}
}

// settleDir ends a statement in which a cd may have failed with nothing to stop the script.
func (sh *shell) settleDir() {
	if sh.strayedFrom != "" && !sh.errexit {
		sh.addDirs(sh.strayedFrom)
	}
	sh.strayedFrom = ""
}

// everyWay runs a simple command, and again for each other value of the variables that it used, and each other folder.
func (sh *shell) everyWay(run func() status) status {
	outer, wasUnsure := sh.doubtful, sh.unsure
	var used []string
	sh.doubtful, sh.unsure = &used, false
	defer func() { sh.doubtful, sh.unsure = outer, sh.unsure || wasUnsure }()

	dir, otherDirs := sh.p.Dir, sh.otherDirs
	// A nested command must not try the other folders again.
	sh.otherDirs = nil
	result := run()
	if sh.unsure || len(otherDirs) > 0 {
		result = unsure
	}
	names := slices.Clone(used)
	for _, name := range names {
		variable, _ := sh.p.Lookup(name)
		for _, value := range variable.Others {
			sh.again(dir, run, func() { sh.p.Vars.Put(name, world.Var{Value: value, Exported: variable.Exported}) })
		}
	}
	for _, other := range otherDirs {
		sh.addDirs(sh.again(other, run, func() {}))
	}
	return result
}

// again runs a command once more from another state, and returns the folder in which it ends.
func (sh *shell) again(dir string, run func() status, change func()) string {
	first, out, flow, strayed, stdin := sh.snapshot(), sh.out, sh.flow, sh.strayedFrom, *sh.stdin
	sh.p.Dir, sh.out, sh.flow, sh.otherDirs = dir, &strings.Builder{}, running, nil
	change()
	run()
	second, text := sh.snapshot(), sh.out.String()
	sh.restore(first)
	sh.p.Merge(second.vars)
	sh.out, sh.flow, sh.strayedFrom, *sh.stdin = out, flow, strayed, stdin
	if !strings.HasSuffix(out.String(), text) {
		// The output is one of two texts, so neither can be taken for known.
		merged := mark.Derived(out.String(), text)
		out.Reset()
		out.WriteString(merged)
	}
	return second.dir
}
