// Package makefile finds the commands that make or just would run for a target. A rule is taken to be out of date
// unless its file is plainly newer than all that it needs. What it cannot expand becomes an unknown mark, and a line it cannot read is skipped.
package makefile

import (
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

// Host is the world in which the file is imagined to run.
type Host interface {
	Source(path string) (string, bool)
	Glob(pattern string) []string
	// Modified returns when a regular file was last changed, or false when there is none.
	Modified(path string) (time.Time, bool)
	Dir() string
	Env(name string) (string, bool)
	Export(name, value string)
	// Run follows a recipe's command. Output follows one whose output the file uses.
	Run(command string)
	Output(command string) string
	// Spend pays for work on size bytes, and reports whether there may be more.
	Spend(size int) bool
}

type rule struct {
	needs, recipe []string
	// assignments are the target's own variables.
	assignments []string
	done, ran   bool
}

type file struct {
	host  Host
	vars  map[string]string
	fixed map[string]bool
	rules map[string]*rule
	first string
	// exported names the variables that recipes get.
	exported []string
	depth    int
}

// maxDepth bounds includes and variables that refer to variables.
const maxDepth = 32

func newFile(host Host) *file {
	return &file{host: host, vars: map[string]string{}, fixed: map[string]bool{}, rules: map[string]*rule{}}
}

// Make follows make, given the makefile and the targets and assignments on its command line.
func Make(host Host, path, text string, args []string) {
	f := newFile(host)
	f.vars = map[string]string{"MAKE": "make", "SHELL": "sh", "RM": "rm -f", "CC": "cc", "CURDIR": host.Dir(), "PWD": host.Dir(), "MAKEFILE_LIST": path}
	var goals []string
	for _, arg := range args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			f.vars[name], f.fixed[name] = value, true
			host.Export(name, value)
		} else {
			goals = append(goals, arg)
		}
	}
	f.read(text)
	if len(goals) == 0 {
		if goals = strings.Fields(f.expand("$(.DEFAULT_GOAL)")); len(goals) == 0 {
			goals = []string{f.first}
		}
	}
	for _, name := range f.exported {
		host.Export(name, f.value(name))
	}
	for _, goal := range goals {
		f.build(goal)
	}
}

func (f *file) read(text string) {
	var current []*rule
	// skipping has an entry for each open conditional.
	var skipping []branch
	lines := strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
	for i := 0; i < len(lines) && f.host.Spend(0); i++ {
		skipped := slices.Contains(skipping, notTaken) || slices.Contains(skipping, passed)
		if command, ok := strings.CutPrefix(lines[i], "\t"); ok && current != nil {
			for _, r := range current {
				if !skipped {
					r.recipe = append(r.recipe, command)
				}
			}
			continue
		}
		line, _, _ := strings.Cut(lines[i], "#")
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case line == "":
		case words.Has("ifeq ifneq ifdef ifndef else endif", word):
			skipping = f.conditional(skipping, word, strings.TrimSpace(rest))
		case word == "define":
			end := i + 1
			for end < len(lines) && strings.TrimSpace(lines[end]) != "endef" {
				end++
			}
			f.vars[strings.TrimRight(rest, " =:")], i = strings.Join(lines[i+1:end], "\n"), end
		case skipped:
		case words.Has("include -include sinclude", word):
			f.include(rest)
		case f.assign(line):
			current = nil
		default:
			current = f.addRule(line)
		}
	}
}

func (f *file) include(paths string) {
	for path := range strings.FieldsSeq(f.expand(paths)) {
		if text, ok := f.host.Source(path); ok && f.depth < maxDepth {
			f.depth++
			f.read(text)
			f.depth--
		}
	}
}

type branch uint8

const (
	taken    branch = iota
	notTaken        // a later branch may be
	passed          // an earlier branch was taken
	doubtful        // the condition is not known, so every branch is read
)

func (f *file) conditional(open []branch, word, rest string) []branch {
	last := len(open) - 1
	switch {
	case word != "else" && word != "endif":
		return append(open, f.test(word, rest))
	case last < 0:
	case word == "endif":
		return open[:last]
	case open[last] == taken:
		open[last] = passed
	case open[last] == notTaken:
		if open[last] = taken; rest != "" {
			word, rest, _ = strings.Cut(rest, " ")
			open[last] = f.test(word, rest)
		}
	}
	return open
}

func (f *file) test(word, rest string) branch {
	var left, right string
	if strings.HasSuffix(word, "def") {
		left = f.value(rest)
	} else if sides := splitArgs(strings.TrimSuffix(strings.TrimPrefix(rest, "("), ")")); len(sides) == 2 {
		left, right = strings.TrimSpace(f.expand(sides[0])), strings.TrimSpace(f.expand(sides[1]))
	} else {
		return doubtful
	}
	switch {
	case mark.In(left + right):
		return doubtful
	case left == right == (word == "ifeq" || word == "ifndef"):
		return taken
	}
	return notTaken
}

// assign reads a line that sets a variable, and reports whether it is one.
func (f *file) assign(line string) bool {
	line, export := strings.CutPrefix(strings.TrimPrefix(line, "override "), "export ")
	name, value, ok := strings.Cut(line, "=")
	operator := name[len(strings.TrimRight(name, ":?+!")):]
	name, value = strings.TrimSpace(strings.TrimSuffix(name, operator)), strings.TrimSpace(value)
	if strings.Contains(name, ":") || !ok && !export {
		return false
	}
	if export {
		f.exported = append(f.exported, strings.Fields(name)...)
	}
	_, inEnvironment := f.host.Env(name)
	switch old, isSet := f.vars[name]; {
	case !ok, f.fixed[name], operator == "?" && (isSet || inEnvironment):
	case operator == "+":
		f.vars[name] = old + " " + value
	case operator == "!":
		f.vars[name] = f.call("shell", value)
	case strings.HasPrefix(operator, ":"):
		f.vars[name] = strings.ReplaceAll(f.expand(value), "$", "$$")
	default:
		f.vars[name] = value
	}
	return true
}

func (f *file) addRule(line string) []*rule {
	line, inline, hasInline := strings.Cut(line, ";")
	at := indexOutside(line, ':')
	if at < 0 {
		f.expand(line)
		return nil
	}
	needs := strings.TrimLeft(line[at:], ":")
	var added []*rule
	for target := range strings.FieldsSeq(f.expand(line[:at])) {
		if f.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			f.first = target
		}
		r := f.rule(target)
		if indexOutside(needs, '=') >= 0 {
			r.assignments = append(r.assignments, strings.TrimSpace(needs))
		} else {
			r.needs = append(r.needs, needs)
		}
		if hasInline {
			r.recipe = append(r.recipe, inline)
		}
		added = append(added, r)
	}
	return added
}

func (f *file) rule(target string) *rule {
	if f.rules[target] == nil {
		f.rules[target] = &rule{}
	}
	return f.rules[target]
}

// patternRule returns the rule with a % that a target named on the command line fits, and what the % stands for.
func (f *file) patternRule(target string) (*rule, string) {
	best := ""
	for pattern := range f.rules {
		if _, ok := stemOf(pattern, target); ok && (len(pattern) > len(best) || len(pattern) == len(best) && pattern < best) {
			best = pattern
		}
	}
	stem, _ := stemOf(best, target)
	return f.rules[best], stem
}

func (f *file) upToDate(target string, needs []string) bool {
	made, exists := f.host.Modified(target)
	if phony := f.rules[".PHONY"]; !exists || phony != nil && words.Has(f.expand(strings.Join(phony.needs, " ")), target) {
		return false
	}
	return !slices.ContainsFunc(needs, func(need string) bool {
		changed, exists := f.host.Modified(need)
		return !exists || changed.After(made) || f.rules[need] != nil && f.rules[need].ran
	})
}

func (f *file) build(target string) {
	r, stem := f.rules[target], ""
	if r == nil && !strings.Contains(target, ".") {
		r, stem = f.patternRule(target)
	}
	if r == nil || r.done || !f.host.Spend(len(f.rules)) {
		return
	}
	r.done = true
	for _, assignment := range r.assignments {
		f.assign(assignment)
	}
	needs := strings.Fields(f.expand(strings.Join(r.needs, " ")))
	for _, need := range needs {
		f.build(need)
	}
	if r.ran = !f.upToDate(target, needs); !r.ran {
		return
	}
	f.vars["@"], f.vars["^"], f.vars["*"], f.vars["<"] = target, strings.Join(needs, " "), stem, strings.Join(needs[:min(1, len(needs))], "")
	var commands []string
	for _, line := range r.recipe {
		for command := range strings.SplitSeq(f.expand(line), "\n") {
			commands = append(commands, strings.TrimLeft(command, "@-+ \t"))
		}
	}
	if f.rules[".ONESHELL"] != nil {
		commands = []string{strings.Join(commands, "\n")}
	}
	for _, command := range commands {
		f.host.Run(command)
	}
}
