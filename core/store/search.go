package store

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/journal"
)

// search is the words that an entry must hold, in lower case.
type search []string

func searchFor(text string) search { return strings.Fields(strings.ToLower(text)) }

// matches looks only at what a person would call the entry's text: not at ids, nor at the names of its fields.
func (s search) matches(e *journal.Entry) bool {
	if len(s) == 0 {
		return true
	}
	fields := []string{e.Subject, e.Receipt, e.Rule, e.Tool, e.Server, e.Agent, e.Session, e.Project, e.Dir, e.Workdir}
	for _, effect := range e.Effects {
		fields = append(fields, effect.Target)
	}
	text := strings.ToLower(strings.Join(fields, "\n"))
	return !slices.ContainsFunc(s, func(word string) bool { return !strings.Contains(text, word) })
}

// These bound the query, however much is pasted into a search.
const (
	maxPatterns     = 8
	maxPatternBytes = 64
)

// patterns returns LIKE patterns that every match fits, so that most rows are never decoded. Each is a word's longest
// run of characters that JSON and LIKE both take as they are, and whose letter case SQLite's LIKE ignores.
func (s search) patterns() (patterns []string) {
	special := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"\%_`, r) }
	for _, word := range s {
		if runs := strings.FieldsFunc(word, special); len(runs) > 0 && len(patterns) < maxPatterns {
			run := slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) })
			patterns = append(patterns, "%"+run[:min(len(run), maxPatternBytes)]+"%")
		}
	}
	return patterns
}
