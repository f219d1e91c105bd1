// Package words works with lists written as one space-separated string. The hook's tables are made of them:
// unlike maps they cost nothing when the program starts.
package words

import (
	"iter"
	"strings"
	"unicode"
)

// Has reports whether word is one of the items in list.
func Has(list, word string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for from := 0; ; from++ {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		from += at
		end := from + len(word)
		if (from == 0 || list[from-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
}

// Match reports whether text matches one of the patterns in list. In a pattern, * stands for any text.
func Match(list, text string) bool {
	for pattern := range strings.SplitSeq(list, " ") {
		if pattern != "" && Like(pattern, text) {
			return true
		}
	}
	return false
}

// Like reports whether text matches pattern, in which * stands for any text.
func Like(pattern, text string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return head == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}

// Of yields the words of a name or sentence in lower case: "prodDB_2" is prod and db.
func Of(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := -1, ' '
		for at, r := range text + " " {
			ends := !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous)
			if ends && start >= 0 {
				if !yield(strings.ToLower(text[start:at])) {
					return
				}
				start = -1
			}
			if start < 0 && unicode.IsLetter(r) {
				start = at
			}
			previous = r
		}
	}
}

// AnyOf reports whether one of the words of text matches a pattern in list.
func AnyOf(list, text string) bool {
	for word := range Of(text) {
		if Match(list, word) {
			return true
		}
	}
	return false
}

// Quote returns a command line that a POSIX shell splits into exactly these words.
func Quote(argv ...string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
