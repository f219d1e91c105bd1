package secrets

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
)

// class is a set of bytes.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	underscore
	dash
	dot
	slash
	plus
	equals
	tilde
	colon
	blank
	lineBreak
	quote

	letter     = lower | upper
	alnum      = letter | digit
	identifier = alnum | underscore
	base64URL  = identifier | dash
	base64     = alnum | plus | slash | equals
	dotted     = base64URL | dot
	space      = blank | lineBreak
)

var classes = [256]class{
	'a': lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower, lower,
	'A': upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper, upper,
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'_': underscore, '-': dash, '.': dot, '/': slash, '+': plus, '=': equals, '~': tilde, ':': colon,
	' ': blank, '\t': blank, '\n': lineBreak, '\r': lineBreak, 0: lineBreak,
	'"': quote, '\'': quote, '`': quote,
}

// byteAt returns text[i]. Outside the text it returns 0, which counts as a line break.
func byteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func is(text string, i int, c class) bool { return classes[byteAt(text, i)]&c != 0 }

func isOneOf(text string, i int, set string) bool {
	return strings.IndexByte(set, byteAt(text, i)) >= 0
}

// skip returns the end of the run of c that starts at i.
func skip(text string, i int, c class) int {
	for i < len(text) && classes[text[i]]&c != 0 {
		i++
	}
	return i
}

// skipBack returns the start of the run of c that ends at i, reading one window at most.
func skipBack(text string, i int, c class) int {
	for limit := max(0, i-window); i > limit && classes[text[i-1]]&c != 0; {
		i--
	}
	return i
}

// near cuts text off one window after i.
func near(text string, i int) string { return text[:min(len(text), i+window)] }

func only(text string, c class) bool { return skip(text, 0, c) == len(text) }

func has(text string, c class) bool {
	for i := range len(text) {
		if classes[text[i]]&c != 0 {
			return true
		}
	}
	return false
}

// hasPrefixFold ignores the case of ASCII letters in text. The prefix is in lower case.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if ascii.Lower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// isEscapedSpace reports whether \n, \r or \t is spelled out at i, as in JSON.
func isEscapedSpace(text string, i int) bool {
	return byteAt(text, i) == '\\' && isOneOf(text, i+1, "nrt")
}

// startsWord reports whether nothing is glued to the left of i. The letter or
// digit that ends an escape (\n, %3D, a terminal colour) does not count.
func startsWord(text string, i int) bool {
	if !is(text, i-1, alnum) || isEscapedSpace(text, i-2) || byteAt(text, i-3) == '%' {
		return true
	}
	return text[i-1] == 'm' && isOneOf(text, skipBack(text, i-1, digit)-1, "[;")
}

// wordBefore returns the word that only blanks separate from i.
func wordBefore(text string, i int) string {
	end := skipBack(text, i, blank)
	return text[skipBack(text, end, base64URL):end]
}

// startsLine reports whether only indentation, a list dash, a diff sign,
// or grep's file name and line number come before i.
func startsLine(text string, i int) bool {
	i = skipBack(text, i, blank|dash|plus|digit|colon)
	if file := skipBack(text, i, dotted|slash); byteAt(text, i) == ':' && has(text[file:i], dot) {
		i = file
	}
	return is(text, i-1, lineBreak) || isEscapedSpace(text, i-2) ||
		strings.HasSuffix(text[:i], "\ufeff") || strings.HasSuffix(text[:i], "→")
}

// endsLine reports whether only blanks or a comment come after i.
func endsLine(text string, i int) bool {
	i = skip(near(text, i), i, blank)
	return is(text, i, lineBreak) || isEscapedSpace(text, i) || byteAt(text, i) == '#'
}
