package review

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

const (
	maxReason = 240
	// fileEndings has none that is also a top-level domain.
	fileEndings = "asp aspx bak conf css env exe htm html ini js json jsp log php sql txt xml yaml yml"
)

// cleanReason leaves a model's reason as plain words: an attacker may have dictated it.
func cleanReason(reason string) string {
	reason = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r), strings.ContainsRune("*~`|<>[]\\&", r):
			return ' '
		case r == '。': // Browsers take it for a dot.
			return '.'
		case plain.Exact(string(r)) != string(r):
			return -1
		}
		return r
	}, norm.NFKC.String(secrets.Redact(reason)))
	var kept []string
	length := 0
	for word := range strings.FieldsSeq(reason) {
		if word = strings.Trim(word, "_#"); word == "" || strings.Contains(word, "@") || isSlackMention(word) || isLink(word) {
			continue
		}
		// Whole words only: what is left of a cut one may be a link.
		if length += len(word) + 1; length > maxReason {
			kept = append(kept, "…")
			break
		}
		kept = append(kept, word)
	}
	return strings.Join(kept, " ")
}

// isSlackMention knows what is left of <!here> and its kind.
func isSlackMention(word string) bool { return strings.HasPrefix(word, "!") }

// isLink reports whether a chat client might make a link of a word. A name such as index.php is none.
func isLink(word string) bool {
	word = strings.ToLower(word)
	if strings.Contains(word, "//") || strings.Contains(word, "www.") {
		return true
	}
	outsideHost := func(r rune) bool { return r != '.' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for name := range strings.FieldsFuncSeq(word, outsideHost) {
		labels := strings.Split(strings.Trim(name, ".-"), ".")
		if last := labels[len(labels)-1]; len(labels) > 1 && len(last) > 1 && !unicode.IsDigit(rune(last[0])) && !words.Has(fileEndings, last) {
			return true
		}
	}
	return false
}
