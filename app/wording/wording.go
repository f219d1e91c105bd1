// Package wording holds the words that the dialogs, the window and the terminal share, so that they say the same.
package wording

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/files"
)

var backquoted = regexp.MustCompile("`([^`]*)`")

// Capital starts a text with a capital letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Sentence makes one of a message that was written for a terminal. A key or a file's name at its start keeps its spelling.
func Sentence(text string) string {
	text = backquoted.ReplaceAllString(plain.Line(ShortPaths(files.Advise(text))), "“$1”")
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, `./\-`) {
		text = Capital(text)
	}
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

// ShortPath writes the home folder as ~.
func ShortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if inside, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(inside) {
			return filepath.Join("~", inside)
		}
	}
	return path
}

// ShortPaths is ShortPath for those within one of Beam's own messages.
func ShortPaths(text string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return text
	}
	const separator = string(filepath.Separator)
	return strings.ReplaceAll(" "+text, " "+home+separator, " ~"+separator)[1:]
}

// ProjectName returns the name of a project's folder, or "" for no project.
func ProjectName(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Base(path)
}

// Count returns a number with its noun, which takes an s in the plural.
func Count[N int | int64](n N, noun string) string { return amount.Count(n, noun, noun+"s") }

// Gist returns the start of a text, on one line of at most limit bytes.
func Gist(text string, limit int) string {
	return plain.Shorten(strings.Join(strings.Fields(plain.Shorten(text, 8*limit)), " "), limit)
}
