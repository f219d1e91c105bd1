package keys

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/beamguard/beam/core/secrets"
)

const (
	// MaxValue is the most bytes that Windows keeps in one credential. It holds everywhere, so that a key that works
	// on one machine works on all.
	MaxValue = 2560
	maxName  = 40
)

// ErrTooLong is returned for a value past MaxValue.
var ErrTooLong = fmt.Errorf("a key holds at most %d bytes; store the key alone, not a document", MaxValue)

// CleanName returns a name as it is stored: in lower case, since Windows' store does not tell cases apart. Its error
// does not repeat the name, which may be a key given in the wrong place.
func CleanName(name string) (string, error) {
	if secrets.Redact(name) != name {
		return "", errors.New("that looks like a key, not a name for one; give a name such as openai")
	}
	name = strings.ToLower(strings.TrimSpace(name))
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789"
	if name == "" || len(name) > maxName || !strings.Contains(letters, name[:1]) || strings.Trim(name, letters+"._-") != "" {
		return "", fmt.Errorf(`a key's name is up to %d letters, digits, ".", "_" and "-", and starts with a letter or digit`, maxName)
	}
	return name, nil
}

func cleanValue(value string) (string, error) {
	value = strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	value = strings.ReplaceAll(value, "\r\n", "\n")
	switch {
	case value == "":
		return "", errors.New("the key is empty")
	case len(value) > MaxValue:
		return "", ErrTooLong
	case !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return "", errors.New("the key holds control characters or is not UTF-8 text; copy it again")
	}
	return value, nil
}
