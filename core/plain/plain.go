// Package plain keeps what others wrote as text: it cannot move a cursor, colour a terminal or reorder a line.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s on one line, with control, invisible and direction-changing characters written as escapes, and those
// that pass for a space. One that is part of the spelling of an emoji or of a word in its script stays.
func Line(s string) string { return escape(s, belongs) }

// Exact is Line for text in which every character counts, such as a command: nothing stays unseen.
func Exact(s string) string { return escape(s, func(_, _ string, _ rune) bool { return false }) }

// EachLine applies Line or Exact to a text whose line feeds and tabs stay.
func EachLine(text string, safe func(string) string) string {
	var out strings.Builder
	for {
		end := strings.IndexAny(text, "\t\n")
		if end < 0 {
			return out.String() + safe(text)
		}
		out.WriteString(safe(text[:end]) + text[end:end+1])
		text = text[end+1:]
	}
}

func escape(s string, stays func(before, after string, r rune) bool) string {
	if strings.IndexFunc(s, hidden) < 0 {
		return s
	}
	var out strings.Builder
	for i, r := range s {
		if hidden(r) && (r == utf8.RuneError || !stays(out.String(), s[i+utf8.RuneLen(r):], r)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

const (
	nonJoiner, joiner     = '\u200c', '\u200d'
	asText, asEmoji       = '\ufe0e', '\ufe0f'
	keycap                = '\u20e3'
	blankBraille          = '\u2800'
	ideographicSpace      = '\u3000'
	firstIdeographVariant = '\U000e0100'
)

func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == '\x7f'
	}
	// The last three kinds count as graphic, but look like a space or like nothing.
	return r == utf8.RuneError || r == blankBraille || !unicode.IsGraphic(r) ||
		unicode.In(r, unicode.Zs, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// belongs reports whether a hidden character has its ordinary job here. It must follow what it acts on, so a run of
// them cannot carry a message.
func belongs(before, after string, r rune) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case r == joiner && (last == asEmoji || isPicture(last)):
		return isPicture(next)
	case hidden(last):
		return false
	case r == joiner, r == nonJoiner:
		return unicode.In(last, unicode.Arabic, unicode.Syriac, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati,
			unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer)
	case r == asText, r == asEmoji:
		return isPicture(last) || next == keycap && strings.ContainsRune("0123456789#*", last)
	case r == ideographicSpace:
		return unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) && unicode.IsLetter(next) && !hidden(next)
	case unicode.Is(unicode.Variation_Selector, r):
		return r >= firstIdeographVariant && unicode.Is(unicode.Han, last) || unicode.Is(unicode.Mongolian, r) && unicode.Is(unicode.Mongolian, last)
	}
	return false
}

// isPicture stands in for Unicode's list of emoji, which Go lacks. Nearly all of them are symbols.
func isPicture(r rune) bool {
	return r >= utf8.RuneSelf && !hidden(r) && (unicode.IsSymbol(r) || strings.ContainsRune("‼⁉ℹ〰〽", r))
}

// Shorten cuts s to at most limit bytes, and marks the cut.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := max(0, limit-len("…"))
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

// IsText reports whether text is UTF-8 with no NUL, as a database requires.
func IsText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// Normalize makes text as people save it read like clean text: with no byte order mark, and with Unix line ends.
func Normalize(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
