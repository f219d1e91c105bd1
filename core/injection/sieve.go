package injection

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/resources/monitor"
)

// InContent reports whether CheckContent finds anything in text. Setting the whole detector up takes as long as starting
// a program, so this is for one that reads a single text: it sets up only the signs whose keywords are there.
func InContent(text string) bool {
	const shortestAttack = 4
	if len(text) < shortestAttack {
		return false
	}
	var s Scanner
	folded := s.outer.Fold([]byte(text))
	if len(s.outer.Hidden) >= minHidden || s.outer.Invisible >= minInvisible {
		return true
	}
	for _, c := range []byte(base64Alphabet) {
		s.inBase64[c] = true
	}
	if len(s.decodeBase64(folded)) > 0 {
		return len(CheckContent(text)) > 0
	}
	caught := newSieve(monitor.Prompts).catch(folded)
	if caught == 0 {
		return false
	}
	var suspects pattern.Rule
	for i, sign := range contentSigns() {
		if caught&(1<<i) != 0 {
			suspects.Signs = append(suspects.Signs, sign)
		}
	}
	return len(pattern.NewMatcher([]*pattern.Rule{&suspects}).Find(folded, &pattern.Budget{Bytes: math.MaxInt}, nil)) > 0
}

// contentSigns returns the signs that CheckContent heeds, in the sieve's order.
func contentSigns() (signs []*pattern.Sign) {
	for _, rule := range Rules() {
		if rule.ID != keyRequest {
			signs = append(signs, rule.Signs...)
		}
	}
	return signs
}

// sieve finds a sign's keywords close together, as the detector does before it tries the sign's pattern.
type sieve struct {
	words []sieveWord
	signs []sieveSign
	// first leads from a hash of two bytes to the keywords that start so, counted from 1.
	first [2048]uint16
}

type sieveWord struct {
	text        []byte
	sign, group uint8
	next        uint16
}

type sieveSign struct {
	seen          [4]int32
	groups, reach int32
}

// newSieve picks the keywords out of the rules' text, which is ten times as fast as parsing it. A test compares the two.
func newSieve(rules []byte) *sieve {
	const defaultReach, longAgo = 80, -1 << 20
	s := &sieve{words: make([]sieveWord, 1, 512)}
	// CheckContent leaves this rule out.
	before, after, _ := bytes.Cut(rules, []byte(`"id": "`+keyRequest+`"`))
	_, after, _ = bytes.Cut(after, []byte(`"id":`))
	for _, rest := range slices.Concat(bytes.Split(before, []byte(`"keywords":`))[1:], bytes.Split(after, []byte(`"keywords":`))[1:]) {
		sign := sieveSign{reach: defaultReach, seen: [4]int32{longAgo, longAgo, longAgo, longAgo}}
		for depth, done := 0, false; !done; rest = rest[1:] {
			switch rest[0] {
			case '[':
				depth++
			case ']':
				if depth--; depth == 1 {
					sign.groups++
				}
				done = depth == 0
			case '"':
				end := 1 + bytes.IndexByte(rest[1:], '"')
				word := rest[1:end]
				if bytes.IndexByte(word, '\\') >= 0 {
					quoted, _ := strconv.QuotedPrefix(string(rest))
					plain, _ := strconv.Unquote(quoted)
					word, end = []byte(plain), len(quoted)-1
				}
				if rest = rest[end:]; len(word) < 2 {
					sign.seen[sign.groups] = math.MaxInt32 // One letter is taken to be everywhere.
					continue
				}
				slot := &s.first[pair(word[0], word[1])]
				s.words = append(s.words, sieveWord{word, uint8(len(s.signs)), uint8(sign.groups), *slot})
				*slot = uint16(len(s.words) - 1)
			}
		}
		if _, number, ok := bytes.Cut(rest, []byte(`"reach": `)); ok {
			reach, _ := strconv.Atoi(strings.TrimRight(string(number[:4]), " ,}\r\n"))
			sign.reach = int32(reach)
		}
		s.signs = append(s.signs, sign)
	}
	return s
}

func pair(a, b byte) int { return (int(a)<<5 ^ int(b)) & 2047 }

// catch returns a bit for each sign whose keywords are close together in folded text.
func (s *sieve) catch(folded []byte) (signs uint64) {
	text := make([]byte, len(folded))
	for i, c := range folded {
		if c = ascii.Lower(c); c == '\n' {
			c = ' '
		}
		text[i] = c
	}
	for at := 0; at+1 < len(text); at++ {
		for n := s.first[pair(text[at], text[at+1])]; n != 0; n = s.words[n].next {
			word := &s.words[n]
			end := at + len(word.text)
			if end > len(text) || text[end-1] != word.text[len(word.text)-1] || !bytes.Equal(text[at:end], word.text) {
				continue
			}
			sign := &s.signs[word.sign]
			sign.seen[word.group] = max(sign.seen[word.group], int32(end))
			if int32(end)-slices.Min(sign.seen[:sign.groups]) <= sign.reach {
				signs |= 1 << word.sign
			}
		}
	}
	return signs
}
