package window

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ·  ")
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
