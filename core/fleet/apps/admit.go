package apps

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
)

const (
	maxExcerpt = 600
	maxText    = 200
	maxCount   = 1 << 32
	// Text past this is not looked at. It is far enough past what is kept for any secret there to be whole.
	maxRead = 8 << 10
)

// admit returns a finding as it may be stored, or false if it is malformed.
func admit(f finding.Finding, now time.Time) (finding.Finding, bool) {
	if f.Version > finding.Version || !isWord(f.ID) || !isWord(f.Rule) || !slices.Contains(finding.Severities, f.Severity) {
		return f, false
	}
	f.Version, f.App, f.Count = finding.Version, "", min(max(f.Count, 1), maxCount)
	if !isWord(f.Family) {
		f.Family = ""
	}
	for _, text := range f.ShortTexts() {
		*text = clean(*text, maxText)
	}
	f.Title, f.Excerpt = cmp.Or(f.Title, f.Rule), clean(f.Excerpt, maxExcerpt)
	if f.Status < 100 || f.Status > 999 {
		f.Status = 0
	}
	if !slices.Contains([]string{review.Benign, review.Suspicious, review.Malicious, review.Human, review.Declined, review.Failed}, f.Review.Verdict) {
		f.Review = finding.Review{}
	}
	if f.RollUp {
		f.Severity = finding.Low
	}
	// A wrong clock must neither pin a finding to the top of the list nor have it pruned unseen.
	if f.Last.After(now) || f.Last.Before(now.Add(-keepRollUps)) {
		f.Last = now
	}
	if f.First.Unix() <= 0 || f.First.After(f.Last) {
		f.First = f.Last
	}
	return f, true
}

// clean returns a stranger's text redacted, with nothing hidden, in at most limit characters.
func clean(text string, limit int) string {
	text = plain.Line(monitor.Redact(strings.ToValidUTF8(text[:min(len(text), maxRead)], "\ufffd")))
	if characters := []rune(text); len(characters) > limit {
		return string(characters[:limit-1]) + "…"
	}
	return text
}

// isWord reports whether a text will do for an id, which is stored as it came.
func isWord(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return text != "" && len(text) <= 64 && strings.Trim(text, letters) == "" && secrets.Redact(text) == text
}
