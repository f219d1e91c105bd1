package window

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/core/plain"
)

// oneLine keeps a line feed in a name from passing for the start of another row.
func oneLine(text string) string { return plain.Line(text) }

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ·  ")
}

func projectName(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Base(path)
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
