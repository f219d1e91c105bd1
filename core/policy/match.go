package policy

import (
	"math"
	"slices"
	"strings"

	fx "github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/words"
)

// The keys of a match.
const (
	byRule    = "rule"
	byEffect  = "effect"
	byPath    = "path"
	byHost    = "host"
	byProgram = "program"
	byCommand = "command"
	byServer  = "server"
	byTool    = "tool"
	byAgent   = "agent"
	byProject = "project"
)

// matchKeys are in the order in which a match is tried and shown. The last two read the disk.
var matchKeys = []string{byAgent, byServer, byTool, byRule, byEffect, byProgram, byCommand, byHost, byProject, byPath}

// Condition holds when one of its patterns does.
type Condition struct {
	Key      string   `json:"key"`
	Patterns []string `json:"patterns"`
}

// Match holds when all of its conditions do.
type Match []Condition

func (m Match) String() string {
	parts := make([]string, len(m))
	for i, c := range m {
		parts[i] = c.Key + " " + strings.Join(c.Patterns, " or ")
	}
	return strings.Join(parts, ", ")
}

func (m Match) patterns(key string) []string {
	for _, c := range m {
		if c.Key == key {
			return c.Patterns
		}
	}
	return nil
}

func (m Match) has(key string) bool { return m.patterns(key) != nil }

func (m Match) names(id string) bool {
	return slices.ContainsFunc(m.patterns(byRule), func(pattern string) bool { return words.Like(pattern, id) })
}

// scope is the subjects that a match speaks of.
type scope uint8

const (
	ofCall scope = iota
	ofRuns
	ofEffects
)

func (m Match) scope() (widest scope) {
	for _, c := range m {
		switch c.Key {
		case byRule, byEffect, byPath, byHost:
			return ofEffects
		case byProgram, byCommand:
			widest = ofRuns
		}
	}
	return widest
}

// certainty says which way a doubt goes. To add a verdict it is enough that a match possibly holds. To take one away,
// it must surely hold.
type certainty bool

const (
	possibly certainty = false
	surely   certainty = true
)

// strangerSteps bounds the matching that a stranger's file may cost on one call. A hook that ran out of time would
// answer ask where another layer says deny.
const strangerSteps = 2_000_000

// matcher tries one file's patterns on one call.
type matcher struct {
	*File
	call Call
	list []fx.Effect
	// left is the steps that remain. Once it is below zero nothing matches.
	left  int
	globs map[string][]glob
	lines map[linesKey]bool

	lastPath, lastFolded string
}

type linesKey struct {
	condition *Condition
	program   string
	certainty
}

func newMatcher(f *File, call Call, list []fx.Effect) matcher {
	m := matcher{File: f, call: call, list: list, left: math.MaxInt, globs: map[string][]glob{}, lines: map[linesKey]bool{}}
	if f.Layer.isStranger() {
		m.left = strangerSteps
	}
	return m
}

func (m *matcher) spend(size int) bool {
	m.left -= 1 + size/16
	return m.left >= 0
}

func (m *matcher) like(pattern, text string) bool {
	return m.spend(len(pattern)+len(text)) && words.Like(pattern, text)
}

func (m *matcher) applies(r *CustomRule, s *subject, c certainty) bool {
	if !m.spend(0) || (r.scope == ofCall) != (s.index == wholeCall) || r.scope == ofRuns && s.Kind != fx.Run {
		return false
	}
	return m.holds(r.Match, s, c) && (r.Unless == nil || !m.holds(r.Unless, s, !c))
}

func (m *matcher) holds(match Match, s *subject, c certainty) bool {
	for i := range match {
		condition := &match[i]
		if condition.Key == byCommand {
			if !m.commandHolds(condition, s, c) {
				return false
			}
		} else if !slices.ContainsFunc(condition.Patterns, func(pattern string) bool { return m.spend(0) && m.fits(condition.Key, pattern, s, c) }) {
			return false
		}
	}
	return true
}

func (m *matcher) fits(key, pattern string, s *subject, c certainty) bool {
	named := func(name string) bool { return name != "" && m.like(pattern, strings.ToLower(name)) }
	switch key {
	case byRule:
		// A rule that denies gives way only to its own name, and never to a wildcard.
		return named(s.custom) || slices.ContainsFunc(s.rules, func(r *Rule) bool {
			return pattern == r.ID || (c == possibly || r.Verdict != Deny) && named(r.ID)
		})
	case byEffect:
		return pattern == string(s.Kind)
	case byPath:
		return s.file != "" && (c == possibly || !s.isVague()) && m.covers(pattern, s.file, c, s.whole)
	case byHost:
		return s.host != "" && (c == possibly || !s.isVague()) && (m.like(pattern, s.host) || m.like("*."+pattern, s.host))
	case byProgram:
		return named(s.Program) || s.Program != "" && unversioned(pattern) == s.Program
	case byServer:
		return named(m.call.Server)
	case byTool:
		return named(m.call.Tool)
	case byAgent:
		return named(m.call.Agent)
	default:
		return m.call.Project != "" && m.covers(pattern, m.call.Project, c, false)
	}
}

// unversioned gives the name that effects have for a program such as python3.12 or terraform.exe.
func unversioned(program string) string {
	return strings.TrimRight(strings.TrimSuffix(program, ".exe"), "0123456789.")
}

// commandHolds tries the command line of a run. Any other effect may come from any run of its program.
func (m *matcher) commandHolds(condition *Condition, s *subject, c certainty) bool {
	fits := func(line string) bool {
		return slices.ContainsFunc(condition.Patterns, func(pattern string) bool { return m.commandFits(pattern, line, c) })
	}
	if s.Kind == fx.Run {
		return fits(s.Target)
	}
	key := linesKey{condition, s.Program, c}
	holds, known := m.lines[key]
	if !known {
		for _, e := range m.list {
			// One that fits makes it possible, and one that does not makes it unsure.
			if m.spend(0) && e.Kind == fx.Run && e.Program == s.Program {
				if holds = fits(e.Target); holds == (c == possibly) {
					break
				}
			}
		}
		m.lines[key] = holds
	}
	return holds
}

// commandFits reports whether a line is the pattern, with or without further arguments.
func (m *matcher) commandFits(pattern, line string, c certainty) bool {
	if c == possibly {
		pattern, line = strings.ToLower(pattern), strings.ToLower(line)
	}
	program, _, _ := strings.Cut(line, " ")
	if word, _, _ := strings.Cut(pattern, " "); word != program && unversioned(strings.ToLower(word)) == program {
		pattern = program + pattern[len(word):]
	}
	return m.like(pattern, line) || m.like(pattern+" *", line)
}
