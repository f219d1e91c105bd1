package store

import (
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/must"
)

func TestSearch(t *testing.T) {
	dir, start := t.TempDir(), time.Now().Add(-time.Hour)
	for i, entry := range []journal.Entry{
		{Subject: "a", Receipt: "Deletes src/: 100% of it.", Rule: "loss.delete"},
		{Subject: "b", Project: `C:\Users\me\Größe`},
		{Subject: "c", Receipt: `Runs "drop_all" in ΑΘΗΝΑ.`},
		{Subject: "d", Receipt: "Deletes dropXall.", Effects: []journal.Effect{{Kind: "delete", Target: "/srv/notes.txt"}}},
		{Subject: "e", Tool: "Bash"},
	} {
		entry.Time, entry.Agent, entry.Verdict = start.Add(time.Duration(i)*time.Minute), "claude", "ask"
		must.Succeed(t, journal.Append(dir, entry))
	}
	s := open(t, dir)
	take(t, s, Taken{Entries: 5})
	for text, want := range map[string]string{
		" \t":                              "a b c d e",
		"DELETES":                          "a d",
		" src/\r\n deletes ":               "a",
		"notes.txt":                        "d",
		"%":                                "a",
		"drop_all":                         "c",
		`"drop`:                            "c",
		`\users\me`:                        "b",
		"GRÖßE":                            "b",
		"αθηνα":                            "c",
		"subject":                          "",
		"deletes bash":                     "",
		"x' OR 1=1 --":                     "",
		"\x00":                             "",
		strings.Repeat("bash ", 5000):      "e",
		strings.Repeat("deletes", 100_000): "",
	} {
		for _, limit := range []int{0, 10} {
			if got, _ := list(t, s, Filter{Search: text, Limit: limit}); got != want {
				t.Errorf("search %.40q with limit %d found %q, want %q", text, limit, got, want)
			}
		}
	}
	// The later row fits the pattern but is no match, so it must not use up the limit.
	if got, _ := list(t, s, Filter{Search: "drop_all", Limit: 1}); got != "c" {
		t.Errorf("the latest match is %q, want c", got)
	}
	if got, _ := list(t, s, Filter{Search: "claude", Limit: 2}); got != "d e" {
		t.Errorf("the latest two are %q, want d e", got)
	}
}
