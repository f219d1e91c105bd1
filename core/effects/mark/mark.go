// Package mark lets an ordinary string hold parts whose text is not known.
//
// A mark is one private-use character. It stands for something that only exists once a command runs (a program's
// output, a download) or that must not be copied (a secret). Because it is part of the string, it survives
// concatenation, quoting, files and pipes, and passes from one language into another with no bookkeeping.
package mark

import "strings"

const (
	first = 0xF0000
	last  = 0xFFFFD

	// lead is the first UTF-8 byte of every mark.
	lead = 0xF3
)

// Unknown stands for text about which nothing is known. It is mark number zero.
const Unknown = string(rune(first))

// Max is the highest mark number.
const Max = last - first

// New returns mark number n.
func New(n int) string { return string(rune(first + n)) }

// Number returns the number of the mark r, and whether r is a mark.
func Number(r rune) (int, bool) { return int(r - first), Is(r) }

// Is reports whether r is a mark.
func Is(r rune) bool { return r >= first && r <= last }

// Index returns the position of the first mark in s, or -1.
func Index(s string) int {
	if strings.IndexByte(s, lead) < 0 {
		return -1
	}
	return strings.IndexFunc(s, Is)
}

// In reports whether s holds a mark.
func In(s string) bool { return Index(s) >= 0 }

// Derived returns what is known of text that was computed from the inputs in some unknown way: their marks, once each.
func Derived(inputs ...string) string {
	out := Unknown
	seen := map[rune]bool{first: true}
	for _, s := range inputs {
		if !In(s) {
			continue
		}
		for _, r := range s {
			if Is(r) && !seen[r] {
				seen[r] = true
				out += string(r)
			}
		}
	}
	return out
}

// Replace returns s with each run of marks replaced by with.
func Replace(s, with string) string {
	if !In(s) {
		return s
	}
	var out strings.Builder
	inRun := false
	for _, r := range s {
		switch {
		case !Is(r):
			out.WriteRune(r)
		case !inRun:
			out.WriteString(with)
		}
		inRun = Is(r)
	}
	return out.String()
}

// Scrub turns characters in outside text that would be taken for marks into Unknown, so that none can be forged.
func Scrub(s string) string { return Replace(s, Unknown) }
