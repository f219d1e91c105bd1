package policy

import (
	"slices"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/words"
)

// Analyser works out what the call in an example would do.
type Analyser func(example string) (Call, []effects.Effect)

// Check returns all of a file's problems: those met in reading it, and those that cost the hook too much to look for.
// It also counts the examples that it tried. agents are the names that agents have.
func (f *File) Check(agents []string, analyse Analyser) (problems []Problem, examples int) {
	report := *f
	report.Problems = slices.Clone(f.Problems)
	r := &reader{File: &report}
	checkAgents := func(line int, match Match) {
		for _, pattern := range match.patterns(byAgent) {
			if !slices.ContainsFunc(agents, func(name string) bool { return words.Like(pattern, name) }) {
				r.unknown(line, "agent", pattern, agents)
			}
		}
	}
	expect := func(id string, e Example, matches bool) {
		if examples++; e.Matches && !matches {
			r.wrongAt(e.Line, "%s should match %q, but does not", id, e.Text)
		} else if matches && !e.Matches {
			r.wrongAt(e.Line, "%s should miss %q, but matches it", id, e.Text)
		}
	}
	for _, rule := range f.Rules {
		checkAgents(rule.Line, rule.Match)
		checkAgents(rule.Line, rule.Unless)
		for _, e := range rule.Examples {
			call, list := analyse(e.Text)
			expect(rule.ID, e, f.matches(rule, call, list))
		}
	}
	for _, e := range f.Exceptions {
		checkAgents(e.Line, e.Match)
	}
	for _, d := range f.Detectors {
		if err := d.custom.Err(); err != nil {
			r.wrongAt(d.Line, "%s masks every line that has its keyword, since its pattern is wrong: %v", d.ID, err)
			continue
		}
		for _, e := range d.Examples {
			expect(d.ID, e, d.custom.Finds(e.Text))
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return a.Line - b.Line })
	return report.Problems, examples
}

// matches reports whether a rule applies to an example, taken to be from an agent and a project that the rule is for.
func (f *File) matches(rule CustomRule, call Call, list []effects.Effect) bool {
	ofCaller := func(c Condition) bool { return c.Key == byAgent || c.Key == byProject }
	rule.Match = slices.DeleteFunc(slices.Clone(rule.Match), ofCaller)
	if slices.ContainsFunc(rule.Unless, ofCaller) {
		rule.Unless = nil
	}
	m := newMatcher(f, call, list)
	for s := range subjects(call, list) {
		if m.applies(&rule, &s, possibly) {
			return true
		}
	}
	return false
}
