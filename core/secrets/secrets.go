// Package secrets finds and redacts credentials in text. It is Beam's one
// secret detector.
//
// One pass looks for keywords, ignoring case. Each hit goes to a small matcher,
// which decides from the bytes nearby and then follows the value to its end,
// however long it is. The built-in rules compile nothing, and the work is linear
// in the text.
//
// The text is untrusted and may be any bytes. No function fails, and all are
// safe for concurrent use. Detection is best effort: a secret with no known
// format and nothing beside it that names it is not found.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Match is one secret in a text.
type Match struct {
	// Start and End are the byte offsets of the value alone, without its name or quotes.
	Start, End int
	// Rule is a stable id such as "github-pat".
	Rule string
	// Certain is set for a vendor's format or a private key, and not for a guess from context.
	Certain bool
}

// Marker returns what stands in for the secret.
func (m Match) Marker() string { return markerPrefix + m.Rule + "]" }

const (
	markerPrefix = "[redacted:"

	// window bounds how far a matcher reads to reach a decision. It never bounds a match.
	window = 256

	// maxPasses keeps Redact linear on text built to reveal one more match each time.
	maxPasses = 8
)

// Find is Detector.Find with the built-in rules alone.
func Find(text string) []Match { return Detector{}.Find(text) }

// Redact is Detector.Redact with the built-in rules alone.
func Redact(text string) string { return Detector{}.Redact(text) }

// RedactEvident is for Beam's own messages, in which a guess would take advice such as "--secret NAME" for a secret.
// It replaces only what is one wherever it stands.
func RedactEvident(text string) string {
	return replace(text, slices.DeleteFunc(Find(text), func(m Match) bool { return !m.Certain && m.Rule != "url-password" }))
}

// Hide replaces each secret that the built-in rules find with a mark that names no rule.
func Hide(text, mark string) string {
	for _, m := range slices.Backward(Find(text)) {
		text = text[:m.Start] + mark + text[m.End:]
	}
	return text
}

// Redact replaces each secret with "[redacted:RULE]". It returns text itself
// when there is none, and leaves its own output unchanged.
func (d Detector) Redact(text string) string {
	// A replacement changes its neighbours' context, so look again until nothing is left.
	for range maxPasses {
		matches := d.Find(text)
		if len(matches) == 0 {
			break
		}
		text = replace(text, matches)
	}
	return text
}

func replace(text string, matches []Match) string {
	var out strings.Builder
	out.Grow(len(text) + 32)
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(m.Marker())
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// merge joins overlapping matches, so that no part of either survives. The
// joined match is named after a vendor's format when there is one.
func merge(found []Match) []Match {
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, m := range found {
		if len(merged) == 0 || m.Start >= merged[len(merged)-1].End {
			merged = append(merged, m)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, m.End)
		if m.Certain && !last.Certain {
			last.Rule, last.Certain = m.Rule, true
		}
	}
	return merged
}
