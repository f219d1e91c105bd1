package guard_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

// desktop is a gate with a real broker, at which a scripted person sits.
type desktop struct {
	*guardtest.Fixture
	t      *testing.T
	broker *approval.Broker
	config guard.Config
	// base is what each action starts from.
	base action.Action
	// choice is the person's answer to any dialog, and shown holds the dialogs of the last call.
	choice approval.Choice
	shown  []approval.Request
	// meanwhile happens while the next dialog is open.
	meanwhile func()
}

func newDesktop(t *testing.T) *desktop {
	d := &desktop{Fixture: guardtest.New(t), t: t, config: guard.DefaultConfig(), choice: approval.Unattended}
	d.base = action.Action{Agent: "claude", Session: "first"}
	d.broker = approval.NewBroker(approval.Folder(d.Home.Path(".beam")), func(string) approval.Rules { return d.config.Approvals },
		func(context.Context, string, int) error { return nil })
	return d
}

func (d *desktop) gate() *guard.Gate {
	gate := d.Gate()
	gate.Configure = func(string) guard.Config { return d.config }
	gate.Ask = func(r approval.Request) approval.Answer {
		if d.choice == approval.Unattended {
			return approval.Answer{Choice: d.choice}
		}
		if d.shown = append(d.shown, r); d.meanwhile != nil {
			d.meanwhile()
			d.meanwhile = nil
		}
		if d.choice == approval.ForSession || d.choice == approval.ForProject {
			d.Home.Must(d.broker.Folder().Leave(r))
			d.answer(r.ID, d.choice, "")
		}
		return approval.Answer{Choice: d.choice, Note: "use the staging copy"}
	}
	return gate
}

func (d *desktop) answer(id string, choice approval.Choice, note string) {
	d.t.Helper()
	reply := approval.Reply{Answer: approval.Answer{Choice: choice, Note: note}}
	for _, p := range d.broker.Pending() {
		if p.ID == id {
			reply.Code = p.Code
		}
	}
	d.Home.Must(d.broker.Answer(d.t.Context(), id, reply, 0))
}

// want makes a call, which must raise so many dialogs and come to the outcome.
func (d *desktop) want(a action.Action, dialogs int, outcome policy.Outcome) policy.Decision {
	d.t.Helper()
	a.Agent, a.Session, a.CannotAsk, a.Hook, a.Dir = d.base.Agent, d.base.Session, d.base.CannotAsk, d.base.Hook, d.Dir
	d.shown = nil
	decision, err := d.gate().Check(a)
	d.Home.Must(err)
	if decision.Verdict != policy.Ask || decision.Outcome != outcome || len(d.shown) != dialogs {
		d.t.Fatalf("%+v\n\tgot %s, %q after %d dialogs; want %q after %d", a, decision.Verdict, decision.Outcome, len(d.shown), outcome, dialogs)
	}
	return decision
}

var (
	dropTable = guardtest.Shell(`psql -h db.example.com -c 'DROP TABLE users'`)
	deleteSrc = guardtest.Shell("rm -rf src")
	showEnv   = guardtest.Shell("cat .env")
)

func TestTheDialogsAnswers(t *testing.T) {
	d := newDesktop(t)
	if decision := d.want(deleteSrc, 0, ""); !decision.HeldBack() || len(d.broker.Pending()) > 0 {
		t.Errorf("with nobody at the desktop the agent's own prompt asks: %+v", decision)
	}
	d.choice = approval.Deny
	if reason := d.want(deleteSrc, 1, policy.Denied).Reason(); !strings.Contains(reason, "use the staging copy") {
		t.Errorf("the note is not in %q", reason)
	}
	d.choice = approval.Once
	for range 2 {
		if d.want(deleteSrc, 1, policy.Approved).HeldBack() {
			t.Error("an approved call is held back")
		}
	}
	if decision, _ := d.gate().Check(guardtest.Shell("rm -rf ~")); !decision.HeldBack() || len(d.shown) != 1 {
		t.Errorf("what is denied was put to the person: %+v", decision)
	}
}

func TestARefusedCallPassesOnceAfterApproval(t *testing.T) {
	d := newDesktop(t)
	d.base.CannotAsk = true
	refused := d.want(dropTable, 0, policy.Refused)
	if again := d.want(dropTable, 0, policy.Refused); !strings.Contains(again.Reason(), "`beam approve "+refused.Request+"`") || len(d.broker.Pending()) != 1 {
		t.Fatalf("%s\n%+v", again.Reason(), d.broker.Pending())
	}
	d.answer(refused.Request, approval.Once, "")
	d.base.Session = "the next morning"
	d.want(guardtest.Shell(strings.Replace(dropTable.Command, "users", "orders", 1)), 0, policy.Refused)
	d.want(dropTable, 0, policy.Approved)

	d.answer(d.want(dropTable, 0, policy.Refused).Request, approval.Deny, "never")
	if decision := d.want(dropTable, 0, policy.Denied); decision.Note != "never" {
		t.Errorf("%+v", decision)
	}
}

func TestAnOvernightRunWaitsOnce(t *testing.T) {
	d := newDesktop(t)
	d.choice = approval.Unanswered
	d.want(deleteSrc, 1, policy.Unanswered)
	if reason := d.want(dropTable, 0, policy.Refused).Reason(); !strings.Contains(reason, "go on with other work") || len(d.broker.Pending()) != 2 {
		t.Errorf("%s\n%+v", reason, d.broker.Pending())
	}
	d.base.Session = "another"
	d.want(dropTable, 1, policy.Unanswered)

	t.Log("a prompt shows that the person is back")
	_, err := d.gate().CheckPrompt(action.Event{Action: d.base})
	d.Home.Must(err)
	d.want(showEnv, 1, policy.Unanswered)
}

func TestALossThatGrowsIsAskedAgain(t *testing.T) {
	d := newDesktop(t)
	d.choice, d.meanwhile = approval.Once, func() { d.Project.Write("src/new.go", "package main\n") }
	if d.want(deleteSrc, 2, policy.Approved); d.shown[0].Receipt == d.shown[1].Receipt {
		t.Errorf("both receipts are %q", d.shown[0].Receipt)
	}
}

func TestALargeLossReadsTheSameEachTime(t *testing.T) {
	d := newDesktop(t)
	for i := range 3000 {
		d.Project.Write(fmt.Sprintf("src/d%d/f%d.go", i%100, i), "package main\n")
	}
	// What is lost lies among much that is not, where several goroutines come upon it.
	d.Project.Commit()
	for i := range 10 {
		d.Project.Write(fmt.Sprintf("src/d%d/new.go", 90+i), "package main\n")
	}
	d.choice = approval.Once
	for range 5 {
		if receipt := d.want(deleteSrc, 1, policy.Approved).Receipt; !strings.Contains(receipt, ": 3,011 files, 10 that") {
			t.Fatal(receipt)
		}
	}
}

func TestOneCallThroughTwoHooksAsksOnce(t *testing.T) {
	d := newDesktop(t)
	d.choice = approval.Once
	for range 2 {
		d.base.Hook = "cursor preToolUse"
		d.want(dropTable, 1, policy.Approved)
		d.base.Hook = "cursor beforeShellExecution"
		d.want(dropTable, 0, policy.Approved)
	}
}

func TestARequestShowsAllOfTheCall(t *testing.T) {
	d := newDesktop(t)
	d.choice = approval.Deny
	const key = "ghp_" + "R7mQ2vLx9TzK4bNw8YcD3fHs6JpA1eUg5XoV"
	for want, a := range map[string]action.Action{
		"# in src\n# with A=\"b\"\nrm -r .": {Kind: action.Shell, Command: "rm -r .", Workdir: "src", Env: map[string]string{"A": "b"}},
		"~/.zshrc\n- a\n+ b\n+ c":           {Kind: action.Edit, Path: "~/.zshrc", Edits: []action.Replacement{{Old: "a", New: "b\nc"}}},
		"delete notes/draft.md":             {Kind: action.Patch, Changes: []action.Change{{Op: action.Delete, Path: "notes/draft.md"}}},
		"rm -r src # [redacted:":            guardtest.Shell("rm -r src # " + key),
	} {
		if d.want(a, 1, policy.Denied); !strings.HasPrefix(d.shown[0].Subject, want) {
			t.Errorf("got %q, want %q", d.shown[0].Subject, want)
		}
	}
	if d.want(guardtest.Shell("rm -r src #"+strings.Repeat(" ", approval.MaxSubject)), 1, policy.Denied); d.shown[0].Omitted != len("rm -r src #") {
		t.Errorf("%d bytes are said to be left out", d.shown[0].Omitted)
	}
}

func TestOnlyWhatUndoCannotCoverTakesACode(t *testing.T) {
	d := newDesktop(t)
	d.choice = approval.Deny
	check := func(a action.Action, undoable, forGood bool) {
		t.Helper()
		if d.want(a, 1, policy.Denied); d.shown[0].Undoable != undoable || d.shown[0].ForGood != forGood {
			t.Errorf("%+v", d.shown[0])
		}
	}
	check(showEnv, false, false)
	check(deleteSrc, true, false)
	check(dropTable, false, true)
	d.Project.Write("shop.db", "SQLite format 3\x00", "busy.db", "SQLite format 3\x00", "busy.db-wal", "pages")
	check(guardtest.Shell("sqlite3 shop.db 'DROP TABLE orders'"), true, false)
	check(guardtest.Shell("sqlite3 busy.db 'DROP TABLE orders'"), false, true)
	check(guardtest.Shell(deleteSrc.Command+"; "+dropTable.Command), false, true)
	check(guardtest.Shell(`rm -rf "$(./which-folder)"`), false, true)
	d.config.Undo.Enabled = false
	check(deleteSrc, false, true)
}

func TestRelaxedLetsThroughOnlyWhatIsWhollySaved(t *testing.T) {
	d := newDesktop(t)
	d.config.Policy = policy.Combine(policy.Options{Preset: policy.Relaxed}, nil)
	a := deleteSrc
	a.Dir = d.Dir
	if decision, err := d.gate().Check(a); err != nil || decision.Verdict != policy.Log || !strings.Contains(decision.Receipt, "beam undo") {
		t.Errorf("%v: %+v", err, decision)
	}
	d.want(guardtest.Shell(deleteSrc.Command+"; cat .env"), 0, "")
	d.config.Undo.MaxBytes = 1
	d.want(deleteSrc, 0, "")
}

func TestAnApprovalIsForTheAgentThatWasNamed(t *testing.T) {
	d := newDesktop(t)
	d.base.CannotAsk = true
	d.answer(d.want(dropTable, 0, policy.Refused).Request, approval.Once, "")
	d.base.Agent = "codex"
	d.want(dropTable, 0, policy.Refused)
	d.base.Agent = "claude"
	d.want(dropTable, 0, policy.Approved)
}

func TestACallThatCannotBeSavedPassesOnceThatIsAgreed(t *testing.T) {
	for choice, outcome := range map[approval.Choice]policy.Outcome{approval.Once: policy.Approved, approval.ForProject: policy.Granted} {
		d := newDesktop(t)
		d.Home.Write(".beam/undo", "a file where the folder belongs")
		a := deleteSrc
		a.Agent, a.Dir, a.CannotAsk = "codex", d.Dir, true
		try := func() policy.Decision {
			decision, _ := d.gate().Check(a) // The error is the failure to save.
			return decision
		}
		d.answer(try().Request, approval.Once, "")
		truth := try()
		if !truth.HeldBack() || !strings.Contains(truth.Receipt, "saving failed") {
			t.Fatalf("%+v", truth)
		}
		if d.answer(truth.Request, choice, ""); try().Outcome != outcome {
			t.Errorf("allowed for %s, it still waits: %+v", choice, d.broker.Pending())
		}
	}
}
