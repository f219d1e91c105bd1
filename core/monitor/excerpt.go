package monitor

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/plain"
)

const (
	maxExcerpt = 600
	maxPath    = 200
	maxMethod  = 20
	gap        = " … "
	emailMark  = "[redacted:email]"
)

// shown is the line in hand, redacted. That is done once, however many findings the line opens.
type shown struct {
	ready              bool
	text, method, path string
}

func (m *Monitor) describe(k kind, match []byte) finding.Finding {
	line := &m.line
	if !m.shown.ready {
		m.shown = shown{ready: true}
		if line.IsRequest {
			// Not the line itself, which in JSON may hold cookies and any other header.
			m.shown.text = m.redact(fmt.Sprintf(`%s %s %d "%s" "%s"`, line.Method, line.Target, line.Status, line.Referer, line.UserAgent))
			method, _, _ := strings.Cut(m.shown.text, " ")
			// The query goes before the path is decoded, or /blog/%3f/../../admin would pass for /blog/ in a workspace's rules.
			path, _, _ := strings.Cut(string(line.Target), "?")
			m.shown.method, m.shown.path = visible(method, maxMethod), visible(m.redact(path), maxPath)
		} else {
			m.shown.text = m.redact(string(line.Text))
		}
	}
	f := finding.Finding{Version: finding.Version, Rule: k.rule, Family: k.family, Severity: k.severity, Title: k.title,
		Source: m.source.name, Method: m.shown.method, Path: m.shown.path, Excerpt: excerpt(m.shown.text, match), Count: 1, First: m.at, Last: m.at}
	if line.IsRequest {
		f.Status = line.Status
	}
	return f
}

// redact removes secrets and email addresses from all of a text, under each layer of URL encoding. It comes before
// any cut, which could part a secret from what gives it away.
func redact(withoutSecrets func(string) string, text string) string {
	text = withoutSecrets(text)
	if decoded := unescape(unescape(text)); decoded != text {
		text = withoutSecrets(decoded)
	}
	return withoutEmails(text)
}

func (m *Monitor) redact(text string) string { return redact(m.config.Redact, text) }

// clean returns a short text as a finding may show it.
func (m *Monitor) clean(text string) string { return plain.Exact(m.redact(text)) }

// unescape decodes what it can: url.PathUnescape gives up on a whole text at one bad escape.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && ascii.Hex(text[i+1:], 2) >= 0 {
			c, i = byte(ascii.Hex(text[i+1:], 2)), i+2
		}
		out = append(out, c)
	}
	return string(out)
}

func withoutEmails(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '@')
		if at < 0 {
			return out.String() + text
		}
		start, end := at, at+1
		for start > 0 && (inDomain(text[start-1]) || strings.IndexByte("_+%", text[start-1]) >= 0) {
			start--
		}
		for end < len(text) && inDomain(text[end]) {
			end++
		}
		domain := strings.TrimRight(text[at+1:end], ".-")
		// A version, as in lib@1.2.3, ends in a digit.
		if dot := strings.LastIndexByte(domain, '.'); start < at && dot > 0 && len(domain)-dot > 2 && !ascii.IsDigit(domain[dot+1]) {
			out.WriteString(text[:start] + emailMark)
			text = text[at+1+len(domain):]
		} else {
			out.WriteString(text[:at+1])
			text = text[at+1:]
		}
	}
}

func inDomain(c byte) bool {
	return ascii.IsAlnum(c) || c == '.' || c == '-' || c >= utf8.RuneSelf
}

// excerpt cuts a redacted text to size. It keeps the start and what matched, so that padding cannot push that out.
// The match only says where to look: it was cut before it was redacted, so none of it is copied.
func excerpt(text string, match []byte) string {
	const head, before = 150, 60
	at := 0
	if len(text) > maxExcerpt {
		at = locate(text, match) - before
	}
	if at <= head {
		return visible(text, maxExcerpt)
	}
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return visible(text, head) + gap + visible(text[at:], maxExcerpt-head-len(gap))
}

// locate finds where match is in text, by the piece of it that is rarest there: padding repeats, and an attack does not.
func locate(text string, match []byte) int {
	const piece, pieces = 8, 32
	haystack, match := folded([]byte(text)), folded(bytes.Clone(match[:min(len(match), piece*pieces)]))
	best, leastSpread := 0, len(text)
	for start := 0; start < len(match); start += piece {
		needle := match[max(0, min(start, len(match)-piece)):min(start+piece, len(match))]
		if first := bytes.Index(haystack, needle); first >= 0 {
			if spread := bytes.LastIndex(haystack, needle) - first; spread < leastSpread {
				best, leastSpread = first, spread
			}
		}
	}
	return best
}

// folded changes text in place, keeping every offset, to the form in which rules see a query.
func folded(text []byte) []byte {
	for i, c := range text {
		if text[i] = ascii.Lower(c); c == '+' {
			text[i] = ' '
		}
	}
	return text
}

// visible returns the start of a text, safe to show, in at most limit bytes that share no memory with the rest.
func visible(text string, limit int) string {
	return strings.Clone(plain.Shorten(plain.Line(text[:min(len(text), limit+utf8.UTFMax)]), limit))
}
