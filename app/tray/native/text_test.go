package native

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/approval"
)

func TestTheDialogSaysAllOfARequest(t *testing.T) {
	p := approval.Pending{Live: true, Request: approval.Request{
		Agent: "claude", Project: "/work/app", Dir: "/work/app/sub", Tool: "Bash", Subject: "rm -rf src\nls", Omitted: 7, Rule: "loss.delete",
		Receipt: "Deletes src/.", ForGood: true, Deadline: time.Date(2030, 1, 1, 9, 30, 5, 0, time.Local),
	}}
	d := dialogFor(p, "the password was wrong")
	for _, want := range []string{"Claude Code", "/work/app\n", "/work/app/sub", "loss.delete", "Deletes src/.", "Undo cannot", "09:30:05",
		"the password was wrong", "2 lines", "7 bytes that are left out", "> rm -rf src\n> ls"} {
		if !strings.Contains(d.Text, want) {
			t.Errorf("%q is missing from:\n%s", want, d.Text)
		}
	}
	if !slices.Equal(d.Agree, []string{once}) {
		t.Errorf("a request that can have no grant offers %q", d.Agree)
	}
	p.Covers = "This command."
	if d = dialogFor(p, ""); len(d.Agree) != len(allowing) || !strings.Contains(d.Text, "allows this command.") {
		t.Errorf("got %q and:\n%s", d.Agree, d.Text)
	}
}

func TestAnAgentsTextCannotMakeALineOfBeams(t *testing.T) {
	ownLines := func(text string) (count int) {
		d := dialogFor(approval.Pending{Request: approval.Request{Agent: text, Project: text, Tool: text, Subject: text, Receipt: "R" + text}}, "")
		for line := range strings.SplitSeq(d.Title+"\n"+d.Text, "\n") {
			if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				return -1
			} else if !strings.HasPrefix(line, "> ") {
				count++
			}
		}
		return count
	}
	rapid.Check(t, func(t *rapid.T) {
		if got, want := ownLines(rapid.StringMatching(`[a \n\r\x00\x{202e}\x{2028}]{1,9}`).Draw(t, "text")), ownLines("a"); got != want {
			t.Fatalf("got %d lines, want %d", got, want)
		}
	})
}
