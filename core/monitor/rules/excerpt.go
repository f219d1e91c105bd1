package rules

import (
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/core/secrets"
)

const (
	// An excerpt has this much on each side of a match, and this much of the match.
	excerptContext = 160
	excerptMatch   = 240
	// secretContext is how far outside an excerpt the name or prefix of a secret in it may be.
	secretContext = 512
)

// source is the text that hits are being found in, as it was logged.
type source struct {
	raw     []byte
	checked bool
	// redacted is set if raw holds a secret.
	redacted []byte
}

// excerpt shows a hit. Decoding can split a secret, as in "password=a%26b", so a text that holds one is redacted as it
// was logged, and shown from about the same place.
func (s *source) excerpt(hit pattern.Hit) []byte {
	if !s.checked {
		s.checked = true
		if text := secrets.Redact(view(s.raw)); text != view(s.raw) {
			s.redacted = pattern.DecodeURL([]byte(text), false)
		}
	}
	if s.redacted != nil {
		start := hit.Start * len(s.redacted) / max(len(hit.Text), 1)
		hit = pattern.Hit{Text: s.redacted, Start: start, End: start + hit.End - hit.Start}
	}
	return cut(hit)
}

// cut copies the text around a hit. It redacts as it cuts, since half a secret can no longer be recognised.
func cut(hit pattern.Hit) []byte {
	start := max(hit.Start-excerptContext, 0)
	end := min(min(hit.End, hit.Start+excerptMatch)+excerptContext, len(hit.Text))
	offset := max(start-secretContext, 0)
	var out []byte
	for _, m := range secrets.Find(view(hit.Text[offset:min(end+secretContext, len(hit.Text))])) {
		if from, to := offset+m.Start, offset+m.End; to > start && from < end {
			out = append(out, hit.Text[start:max(from, start)]...)
			out = append(out, m.Marker()...)
			start = min(to, end)
		}
	}
	return append(out, hit.Text[start:end]...)
}
