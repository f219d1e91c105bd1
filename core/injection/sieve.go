package injection

import (
	"math"
	"slices"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/pattern"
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
	caught := newSieve(contentSigns).catch(folded)
	if caught == 0 {
		return false
	}
	var suspects pattern.Rule
	for i, sign := range contentSigns {
		if caught&(1<<i) != 0 {
			suspects.Signs = append(suspects.Signs, sign)
		}
	}
	return len(pattern.NewMatcher([]*pattern.Rule{&suspects}).Find(folded, &pattern.Budget{Bytes: math.MaxInt}, nil)) > 0
}

// sieve finds a sign's keywords close together, as the detector does before it tries the sign's pattern.
type sieve struct {
	words []sieveWord
	signs []sieveSign
	// first leads from a hash of two bytes to the keywords that start so, counted from 1.
	first [2048]uint16
}

type sieveWord struct {
	text        string
	sign, group uint8
	next        uint16
}

type sieveSign struct {
	seen          [4]int32
	groups, reach int32
}

func newSieve(signs []*pattern.Sign) *sieve {
	const longAgo = -1 << 20
	s := &sieve{words: make([]sieveWord, 1, 512), signs: make([]sieveSign, len(signs))}
	for i, sign := range signs {
		s.signs[i] = sieveSign{[4]int32{longAgo, longAgo, longAgo, longAgo}, int32(len(sign.Keywords)), int32(sign.Distance())}
		for group, words := range sign.Keywords {
			for _, word := range words {
				if len(word) < 2 {
					s.signs[i].seen[group] = math.MaxInt32 // One letter is taken to be everywhere.
					continue
				}
				slot := &s.first[pair(word[0], word[1])]
				s.words = append(s.words, sieveWord{word, uint8(i), uint8(group), *slot})
				*slot = uint16(len(s.words) - 1)
			}
		}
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
			if end > len(text) || text[end-1] != word.text[len(word.text)-1] || string(text[at:end]) != word.text {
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
