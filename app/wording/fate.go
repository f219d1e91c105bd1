package wording

import (
	"cmp"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// Tone is the colour of a word. The dashboard's style sheet and the tray's theme know the same names.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Accent  Tone = "accent"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
)

// Fate says in a word what became of a call.
func Fate(e *journal.Entry) (string, Tone) {
	switch verdict, outcome := policy.Verdict(e.Verdict), policy.Outcome(e.Outcome); {
	case e.Would != "":
		return "Observed", Warn
	case verdict == policy.Deny:
		return "Blocked", Bad
	case verdict == policy.Redact:
		return "Redacted", Accent
	case verdict == policy.Log:
		return "Logged", Neutral
	case verdict == policy.Allow:
		return "Allowed", Neutral
	case verdict != policy.Ask:
		return "Unknown", Neutral
	case outcome == "":
		return "Asked", Warn
	case outcome.Passes():
		return Capital(e.Outcome), Good
	}
	return Capital(e.Outcome), Bad
}

// Subject returns what a call or a prompt was about.
func Subject(e *journal.Entry) string {
	if e.Kind == journal.Prompt {
		return cmp.Or(e.Subject, "(a prompt, not stored)")
	}
	return cmp.Or(e.Subject, e.Tool)
}
