package window

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/must"
)

func (d *desk) activity() *activityView {
	view, _ := d.views[Activity].(*activityView)
	return view
}

func call(subject string, age time.Duration) journal.Entry {
	return journal.Entry{Time: time.Now().Add(-age), Agent: "claude", Tool: "Bash", Subject: subject, Verdict: "allow"}
}

func TestSearchAndFilters(t *testing.T) {
	d := newDesk(t)
	d.log(append(workingDay(d), call("make yesterday", 30*time.Hour))...)
	d.Show(Grants)
	d.typedShortcut(shortcut(fyne.KeyF))
	d.see("pnpm build")
	v := d.activity()
	finds := func(want ...string) {
		t.Helper()
		d.until(fmt.Sprint(want), func() bool {
			var got []string
			for _, e := range v.entries {
				got = append(got, strings.Fields(e.Subject)[0])
			}
			return fmt.Sprint(got) == fmt.Sprint(want)
		})
	}
	d.typeText("NEVER pushed")
	finds("git")
	d.typeText(" %")
	d.see("Nothing matches")
	d.click("Show all calls")
	v.verdict.SetSelected("Asked or blocked")
	finds("git", "rm", "curl", "psql")
	v.agent.SetSelected("Codex")
	finds("rm")
	v.clearFilters()
	d.typeText("yesterday")
	finds("make")
	v.age.SetSelected("Last 24 hours")
	finds()
}

func TestReceiptIsWholeAndStaysText(t *testing.T) {
	d := newDesk(t)
	long := strings.Repeat("x", 4000) + " the-end"
	d.log(journal.Entry{Agent: "claude", Subject: "echo \x1b[2J\u202e **a**\n" + long, Project: "/p\nRule", Verdict: "ask", Outcome: "denied",
		Rule: "loss.delete", Receipt: "Deletes a\u200bb.\nYou allowed it.", Note: "not that", Effects: []journal.Effect{{Kind: "delete", Target: "/p/t\a"}}})
	d.Show(Activity)
	d.see(`echo \x1b[2J\u202e **a**\nxxx`)
	d.typedShortcut(shortcut(fyne.KeyF))
	d.press(fyne.KeyDown)
	d.see("\n"+long+"\n", `Deletes a\u200bb.\nYou allowed it.`, "You denied it.", "not that", "loss.delete", `/p\nRule`, `/p/t\a`)
	d.checkFit("a long receipt")
	d.click("Copy")
	if got, want := d.app.Clipboard().Content(), `echo \x1b[2J\u202e **a**`+"\n"+long; got != want {
		t.Errorf("copied %.60q, want %.60q", got, want)
	}
	d.press(fyne.KeyEscape)
	d.seeNo("You denied it.")
}

func TestNewCallsDoNotMoveWhatIsBeingRead(t *testing.T) {
	d := newDesk(t)
	for i := range 3 * firstEntries {
		d.log(call(fmt.Sprintf("step %03d", i), time.Duration(i+1)*time.Minute))
	}
	d.Show(Activity)
	d.see("step 000")
	v := d.activity()
	d.focus(v.list)
	d.press(fyne.KeyDown, fyne.KeyPageDown, fyne.KeyPageDown, fyne.KeyPageDown)
	d.until("the sidebar", func() bool { return d.health != nil })
	before := d.text()
	d.log(call("new", 0), call("newer", 0))
	d.until("the new calls", func() bool { return v.entries[0].Subject == "newer" })
	if after := d.text(); after != before {
		t.Errorf("the view changed from\n%s\nto\n%s", before, after)
	}
	d.until("the oldest call", func() bool {
		d.press(fyne.KeyEnd)
		return strings.Contains(d.text(), "step 599")
	})
	if len(v.entries) != 602 {
		t.Errorf("%d entries are listed, want 602", len(v.entries))
	}
}

func TestDamagedLogIsExplainedAndHeals(t *testing.T) {
	d := newDesk(t)
	d.log(call("ls", 0))
	d.write(".beam/store.db", strings.Repeat("not a database ", 500))
	d.Show(Activity)
	d.see("The log cannot be read", "damaged")
	must.Succeed(d.t, os.Remove(store.Path(d.deps.StateDir)))
	d.see("\nls\n")
}

func TestFate(t *testing.T) {
	for want, e := range map[string]journal.Entry{
		"Allowed": {Verdict: "allow"}, "Observed": {Verdict: "log", Would: "deny"}, "Blocked": {Verdict: "deny"}, "Asked": {Verdict: "ask"},
		"Granted": {Verdict: "ask", Outcome: "granted"}, "Refused": {Verdict: "ask", Outcome: "refused"}, "Unknown": {Verdict: "quarantine"},
	} {
		if got, _ := fate(&e); got != want {
			t.Errorf("%+v is %q, want %q", e, got, want)
		}
	}
}
