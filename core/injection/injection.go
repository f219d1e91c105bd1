// Package injection finds attacks on a language model in text. It is Beam's one prompt-injection detector.
//
// The text is untrusted and may be any bytes. The work is linear in it, and no length is cut. The rules are data in
// resources/monitor. They know common wordings, mostly English, so a text with no match may still be an attack.
package injection

import (
	"sync"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/resources/monitor"
)

// Match is one kind of attack in a text.
type Match struct {
	// Rule is a stable id such as "llm.override".
	Rule, Title string
	Severity    finding.Severity
	// Excerpt is the words that matched, folded and decoded. It is not redacted.
	Excerpt string
}

var (
	promptRules = sync.OnceValue(func() []*pattern.Rule { return builtIn(monitor.Prompts) })

	checkers  pool
	reviewers = pool{more: &monitor.Reviewer}
)

// Rules returns the detector's rules, which must not be changed.
func Rules() []*pattern.Rule { return promptRules() }

// Check returns the attacks in a prompt, a retrieved document or a model's output, each rule at most once. It is
// safe for concurrent use.
func Check(text string) []Match { return checkers.scan(text) }

// AddressesReviewer reports whether text speaks to a model that would judge it, or attacks one. No model should be
// asked about such a text, so this errs towards yes.
func AddressesReviewer(text string) bool {
	if len(reviewers.scan(text)) > 0 {
		return true
	}
	// A model reads through URL encoding and escapes.
	decoded := string(pattern.DecodeURL(pattern.Unescape([]byte(text)), true))
	return decoded != text && len(reviewers.scan(decoded)) > 0
}

func matchesOf(hits []pattern.Hit) (matches []Match) {
	for _, hit := range hits {
		matches = append(matches, Match{hit.Rule.ID, hit.Rule.Title, hit.Rule.Severity, string(hit.Text[hit.Start:hit.End])})
	}
	return matches
}
