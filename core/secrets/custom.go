package secrets

import (
	"regexp"
	"strings"
	"sync"

	"github.com/beamguard/beam/core/ascii"
)

// Custom finds an organisation's own kind of secret. Its pattern is compiled when its keyword is first seen, and is
// run only on the lines that hold the keyword.
type Custom struct {
	id, keyword string
	pattern     func() (*regexp.Regexp, error)
}

// NewCustom returns the detector whose matches have the rule id. If the pattern has a group, the first is the secret.
func NewCustom(id, keyword, pattern string) Custom {
	return Custom{id, lowerASCII(keyword), sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(pattern) })}
}

// Err compiles the pattern, and says what is wrong with it. While it is wrong, the keyword's whole line counts as secret.
func (c Custom) Err() error {
	_, err := c.pattern()
	return err
}

// Finds reports whether this detector by itself finds a secret in text.
func (c Custom) Finds(text string) bool {
	s := scanner{text: text}
	s.matchCustom(c, lowerASCII(text))
	return len(s.found) > 0
}

// Detector is the built-in rules and some custom ones.
type Detector []Custom

// Find returns the secrets in text, in order and not overlapping.
func (d Detector) Find(text string) []Match {
	s := scanner{text: text}
	s.scan()
	if len(d) > 0 {
		folded := lowerASCII(text)
		for _, c := range d {
			s.matchCustom(c, folded)
		}
	}
	return merge(s.found)
}

func (s *scanner) matchCustom(c Custom, folded string) {
	for end := 0; end < len(folded); end++ {
		at := strings.Index(folded[end:], c.keyword)
		if at < 0 {
			return
		}
		start := end + strings.LastIndexByte(folded[end:end+at], '\n') + 1
		line, _, _ := strings.Cut(s.text[start:], "\n")
		end = start + len(line)
		// What is masked already is left out, so that a mask is never taken for a secret.
		for part := range strings.SplitSeq(strings.TrimSuffix(line, "\r"), markerPrefix) {
			from := 0
			if id := skip(part, 0, base64URL); strings.HasSuffix(s.text[:start], markerPrefix) && byteAt(part, id) == ']' {
				from = id + 1
			}
			s.matchPattern(c, folded, start+from, start+len(part))
			start += len(part) + len(markerPrefix)
		}
	}
}

func (s *scanner) matchPattern(c Custom, folded string, start, end int) {
	if !strings.Contains(folded[start:end], c.keyword) {
		return
	}
	pattern, err := c.pattern()
	if err != nil {
		s.guess(start, end, c.id)
		return
	}
	for _, span := range pattern.FindAllStringSubmatchIndex(s.text[start:end], -1) {
		if len(span) > 2 && span[2] >= 0 {
			span = span[2:]
		}
		if span[0] < span[1] {
			s.certain(start+span[0], start+span[1], c.id)
		}
	}
}

// lowerASCII keeps every offset as it is, which strings.ToLower does not.
func lowerASCII(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		folded[i] = ascii.Lower(c)
	}
	return string(folded)
}
