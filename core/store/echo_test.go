package store

import (
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/must"
)

func TestAnEventThatFiredTwoHooksIsListedOnce(t *testing.T) {
	// A word is a hook's letter and a subject; ! makes its verdict deny, and + puts it two minutes later.
	for fired, want := range map[string]string{
		"Ax Bx":             "x",
		"Ax Bx Cx":          "x",
		"Ax Ax":             "x x",
		"Ax Bx Ax Bx":       "x x",
		"Ax Ax Bx Bx":       "x x",
		"Ax Bx Bx Ax":       "x x",
		"Ax Bx Bx":          "x x",
		"Ax Ay By Bx":       "x y",
		"Ax Bx!":            "x x",
		"Ax Bx+":            "x x",
		"Ax Bx Ax+ Bx+ Ay+": "x x y",
	} {
		dir, start := t.TempDir(), time.Now()
		s := open(t, dir)
		for i, word := range strings.Fields(fired) {
			e := journal.Entry{Agent: "cursor", Hook: word[:1], Subject: word[1:2], Verdict: "allow", Time: start.Add(time.Duration(i) * time.Second)}
			switch word[2:] {
			case "!":
				e.Verdict = "deny"
			case "+":
				e.Time = e.Time.Add(2 * time.Minute)
			}
			must.Succeed(t, journal.Append(dir, e))
			take(t, s, Taken{Entries: 1})
		}
		if got, _ := list(t, s, Filter{}); got != want {
			t.Errorf("%s gave %q, want %q", fired, got, want)
		}
	}
}
