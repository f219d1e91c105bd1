package injection

import (
	"encoding/base64"
	"slices"

	"github.com/beamguard/beam/core/pattern"
)

const (
	// minHidden tag characters, or minInvisible other invisible ones in a row, carry a message. Fewer are debris.
	minHidden    = 4
	minInvisible = 24
	// minBase64 characters hold the shortest attack.
	minBase64 = 20

	base64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_"
)

// Scanner is the detector for a caller that reads many texts. It allocates nothing for an ordinary one, and is not
// safe for concurrent use.
type Scanner struct {
	matcher                   *pattern.Matcher
	hiddenText, encodedAttack *pattern.Rule
	inBase64                  [256]bool

	outer, inner pattern.Folder
	run, decoded []byte
}

// NewScanner returns a scanner for the detector's rules and, in the same pass, the caller's own.
func NewScanner(extra []*pattern.Rule) *Scanner {
	s := &Scanner{matcher: pattern.NewMatcher(slices.Concat(Rules(), extra))}
	for _, rule := range Rules() {
		switch rule.ID {
		case "llm.hidden_unicode":
			s.hiddenText = rule
		case "llm.hidden_base64":
			s.encodedAttack = rule
		}
	}
	for _, c := range []byte(base64Alphabet) {
		s.inBase64[c] = true
	}
	return s
}

// Scan appends the rules that are in text. The hits' texts are valid until the next call.
func (s *Scanner) Scan(text []byte, budget *pattern.Budget, into []pattern.Hit) []pattern.Hit {
	first := len(into)
	text = s.outer.Fold(text)
	into = s.matcher.Find(text, budget, into)
	if hidden := s.outer.Hidden; len(hidden) >= minHidden {
		into = append(into, pattern.Hit{Rule: s.hiddenText, Text: hidden, End: len(hidden)})
	} else if s.outer.Invisible >= minInvisible {
		into = append(into, pattern.Hit{Rule: s.hiddenText, Text: text})
	}

	decoded := s.decodeBase64(text)
	if len(decoded) == 0 {
		return into
	}
	kept := len(into)
	into = s.matcher.Find(s.inner.Fold(decoded), budget, into)
	for _, hit := range into[kept:] {
		if slices.Contains(Rules(), hit.Rule) {
			hit.Rule = s.encodedAttack
		}
		if !slices.ContainsFunc(into[first:kept], func(h pattern.Hit) bool { return h.Rule == hit.Rule }) {
			into[kept] = hit
			kept++
		}
	}
	return into[:kept]
}

// decodeBase64 returns what the runs of base64 in text say, a line each, leaving out those that are not text.
func (s *Scanner) decodeBase64(text []byte) []byte {
	s.decoded = s.decoded[:0]
	for start := 0; start+minBase64 <= len(text); {
		// Looking backwards from where the shortest run would end skips most of an ordinary text.
		end := start + minBase64
		at := end
		for at > start && s.inBase64[text[at-1]] {
			at--
		}
		if at > start {
			start = at
			continue
		}
		for end < len(text) && s.inBase64[text[end]] {
			end++
		}
		s.decodeRun(text[start:end])
		start = end + 1
	}
	return s.decoded
}

func (s *Scanner) decodeRun(run []byte) {
	s.run = append(s.run[:0], run...)
	for i, c := range s.run {
		switch c {
		case '-':
			s.run[i] = '+'
		case '_':
			s.run[i] = '/'
		}
	}
	if len(s.run)%4 == 1 {
		s.run = s.run[:len(s.run)-1]
	}
	before := len(s.decoded)
	s.decoded, _ = base64.RawStdEncoding.AppendDecode(s.decoded, s.run) // The alphabet and the length are right.
	if isText(s.decoded[before:]) {
		s.decoded = append(s.decoded, '\n')
	} else {
		s.decoded = s.decoded[:before]
	}
}

// isText reports whether data has a stretch of printable ASCII as long as the shortest attack. Ids and hashes
// almost never do, and binary padding around a sentence does not hide it.
func isText(data []byte) bool {
	stretch := 0
	for _, c := range data {
		if stretch++; c > '~' || c < ' ' && c != '\n' && c != '\t' {
			stretch = 0
		}
		if stretch >= minBase64*3/4 {
			return true
		}
	}
	return false
}
