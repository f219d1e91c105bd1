package inspect

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/ascii"
)

// An expression reads some 20 MB a second, so a long text is first narrowed to the parts that hold its fixed words.

// required returns words, in lower case, of which every match holds one, or nil if there are none such.
func required(re *syntax.Regexp) (words []string) {
	switch {
	case re.Op == syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}
	case re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		return required(re.Sub[0])
	case re.Op == syntax.OpConcat:
		for _, part := range re.Sub {
			if own := required(part); shortest(own) > shortest(words) {
				words = own
			}
		}
	case re.Op == syntax.OpAlternate:
		for _, choice := range re.Sub {
			own := required(choice)
			if own == nil {
				return nil
			}
			words = append(words, own...)
		}
	}
	return words
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

// stretches returns the start and end of each run of whole lines in which the expression may match.
func (t *text) stretches(e *expression) (all [][2]int) {
	const longestMatch = 500
	if e.get(); e.words == nil || len(t.data) < 4*longestMatch {
		return [][2]int{{0, len(t.data)}}
	}
	if len(t.lower) != len(t.data) {
		t.lower = bytes.Clone(t.data)
		for i, c := range t.lower {
			t.lower[i] = ascii.Lower(c)
		}
	}
	data := t.lower
	var places []int
	for _, word := range e.words {
		for at := 0; ; at += len(word) {
			n := bytes.Index(data[at:], []byte(word))
			if n < 0 {
				break
			}
			at += n
			places = append(places, at)
		}
	}
	slices.Sort(places)
	for _, at := range places {
		from, to, last := max(at-longestMatch, 0), min(at+longestMatch, len(data)), len(all)-1
		if last >= 0 && to <= all[last][1] {
			continue
		}
		rest, _, _ := bytes.Cut(data[to:], []byte("\n"))
		if to += len(rest); last >= 0 && from <= all[last][1] {
			all[last][1] = to
		} else {
			all = append(all, [2]int{bytes.LastIndexByte(data[:from], '\n') + 1, to})
		}
	}
	return all
}
