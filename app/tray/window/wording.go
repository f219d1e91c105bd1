package window

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/plain"
)

// oneLine keeps a line feed in a name from passing for the start of another row.
func oneLine(text string) string { return plain.Line(text) }

var backquoted = regexp.MustCompile("`([^`]*)`")

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes one of a message that was written for a terminal. A key or a file's name at its start keeps its spelling.
func sentence(text string) string {
	text = backquoted.ReplaceAllString(oneLine(shortPaths(text)), "“$1”")
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, `./\-`) {
		text = capital(text)
	}
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ·  ")
}

// shortPath writes the home folder as ~.
func shortPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if inside, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(inside) {
			return filepath.Join("~", inside)
		}
	}
	return path
}

// shortPaths is shortPath for those within one of Beam's own messages.
func shortPaths(text string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return text
	}
	const separator = string(filepath.Separator)
	return strings.ReplaceAll(" "+text, " "+home+separator, " ~"+separator)[1:]
}

func projectName(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Base(path)
}

func agentTitle(name string) string {
	if agent, err := install.Named(name); err == nil {
		return agent.Title
	}
	return name
}

// clock gives a time of today by the clock alone, and any other with its day.
func clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("2 Jan, 15:04")
}

func fullTime(t time.Time) string { return t.Local().Format("Mon 2 Jan 2006, 15:04:05") }

func ago(t time.Time) string {
	if time.Since(t) < time.Minute {
		return "just now"
	}
	return humanize.Time(t)
}
