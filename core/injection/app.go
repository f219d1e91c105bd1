package injection

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/resources/monitor"
)

const (
	// minBudget is how much of an app's text regular expressions may read, or a half of one that is longer.
	minBudget = 8 << 10

	minCanary = 8
	// A system prompt has leaked when leakPieces of its pieces, of pieceSize letters each, are in an output.
	pieceSize, leakPieces = 40, 3
)

// The rules for an output that holds what the app keeps to itself.
const (
	CanaryLeak = "llm.canary_leak"
	PromptLeak = "llm.prompt_leak"
)

var (
	listeners = pool{more: &monitor.Chat}
	proofers  = pool{more: &monitor.Outputs}
)

// CheckPrompt is Check for an app, with more wordings. A request is waiting, so the work is bounded, and a text that uses
// it up is a match.
func CheckPrompt(text string) []Match {
	scanner := listeners.take()
	defer listeners.idle.Put(scanner)
	return scanner.bounded(text)
}

// CheckOutput returns what makes a model's output unsafe to show or to pass on. It is safe for concurrent use.
func CheckOutput(text string, private Private) []Match {
	scanner := proofers.take()
	defer proofers.idle.Put(scanner)
	matches := forAgent(scanner.bounded(text))
	for _, m := range secrets.Find(text) {
		if grade := secrets.Grade(text, m); grade != "" && grade != secrets.Possible {
			matches = append(matches, decided("llm.output_credentials"))
			break
		}
	}
	return append(matches, private.leaks(scanner, text)...)
}

func (s *Scanner) bounded(text string) (matches []Match) {
	budget := pattern.Budget{Bytes: max(len(text)/2, minBudget)}
	for _, found := range matchesOf(s.Scan([]byte(text), &budget, nil)) {
		if !slices.ContainsFunc(matches, func(m Match) bool { return m.Rule == found.Rule }) {
			matches = append(matches, found)
		}
	}
	if budget.Overrun {
		matches = append(matches, decided("llm.padding"))
	}
	return matches
}

// decided returns a match of a rule that has no signs.
func decided(id string) Match {
	rules := proofers.load().rules
	rule := rules[slices.IndexFunc(rules, func(r *pattern.Rule) bool { return r.ID == id })]
	return Match{Rule: rule.ID, Title: rule.Title, Severity: rule.Severity}
}

// Private is what a model must not repeat. Its zero value holds nothing.
type Private struct{ canaries, pieces [][]byte }

// NewPrivate prepares canaries and a system prompt, either of which may be empty. A canary that is too short is left
// out, and is the error.
func NewPrivate(canaries []string, systemPrompt string) (p Private, err error) {
	var folder pattern.Folder
	for i, canary := range canaries {
		if letters := squeeze(folder.Fold([]byte(canary))); len(canary) >= minCanary && len(letters) > 0 {
			p.canaries = append(p.canaries, letters)
		} else {
			err = fmt.Errorf("canary %d is too short: use a random string of %d or more letters and digits", i+1, minCanary)
		}
	}
	for piece := range slices.Chunk(squeeze(folder.Fold([]byte(systemPrompt))), pieceSize) {
		if len(piece) == pieceSize {
			p.pieces = append(p.pieces, piece)
		}
	}
	return p, err
}

// In reports whether a text holds a canary or the system prompt, and so must not be shown.
func (p Private) In(text string) bool {
	scanner := proofers.take()
	defer proofers.idle.Put(scanner)
	return len(p.leaks(scanner, text)) > 0
}

func (p Private) leaks(s *Scanner, text string) (matches []Match) {
	if len(p.canaries)+len(p.pieces) == 0 {
		return nil
	}
	folded := s.outer.Fold([]byte(text))
	said := squeeze(slices.Concat(folded, s.outer.Hidden, s.decodeBase64(folded)))
	if count(said, p.canaries) > 0 {
		matches = append(matches, decided(CanaryLeak))
	}
	if len(p.pieces) > 0 && count(said, p.pieces) >= min(leakPieces, len(p.pieces)) {
		matches = append(matches, decided(PromptLeak))
	}
	return matches
}

// squeeze drops ASCII's blanks and punctuation and lowers its capitals, since a model can be asked to spell a text out.
func squeeze(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for _, c := range text {
		if ascii.IsAlnum(c) || c >= 0x80 {
			out = append(out, ascii.Lower(c))
		}
	}
	return out
}

func count(text []byte, parts [][]byte) (found int) {
	for _, part := range parts {
		if bytes.Contains(text, part) {
			found++
		}
	}
	return found
}
