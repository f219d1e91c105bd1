package guard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

func TestAGrantIsAsNarrowAsItsReceipt(t *testing.T) {
	d := newDesktop(t)
	d.Project.Write("reset.sh", dropTable.Command+"\n", "Makefile", "reset:\n\t"+dropTable.Command+"\n",
		"package.json", fmt.Sprintf(`{"scripts": {"reset": %q}}`, dropTable.Command), "reset.sql", "DROP TABLE users;\n")
	for command, change := range map[string][]string{
		"sh reset.sh":                         {"reset.sh", dropTable.Command + "\n./more\n"},
		"make reset":                          {"Makefile", "reset:\n\t" + dropTable.Command + "\n\t./more\n"},
		"npm run reset":                       {"package.json", fmt.Sprintf(`{"scripts": {"reset": %q}}`, dropTable.Command+" && ./more")},
		"psql -h db.example.com -f reset.sql": {"reset.sql", "DROP TABLE users; SELECT more();\n"},
	} {
		d.choice = approval.ForSession
		d.want(guardtest.Shell(command), 1, policy.Approved)
		d.choice = approval.Deny
		d.want(guardtest.Shell(command), 0, policy.Granted)
		d.want(guardtest.Shell(command+" && ./more"), 1, policy.Denied)
		d.Project.Write(change...)
		d.want(guardtest.Shell(command), 1, policy.Denied)
	}
}

func TestTheReachOfLastingGrants(t *testing.T) {
	d := newDesktop(t)
	d.choice = approval.ForSession
	d.want(showEnv, 1, policy.Approved)
	d.choice = approval.ForProject
	d.want(dropTable, 1, policy.Approved)

	d.choice, d.base.Session = approval.Deny, "second"
	d.want(showEnv, 1, policy.Denied)
	d.want(dropTable, 0, policy.Granted)

	d.Project.Git("worktree", "add", "-q", "../feature")
	d.Dir, d.base.Session = d.Home.Path("work/feature"), "in a worktree"
	d.want(dropTable, 0, policy.Granted)

	d.Home.Write("work/stranger/.git", "gitdir: "+d.Project.Path(".git")+"\n")
	d.Dir, d.base.Session = d.Home.Path("work/stranger"), "in a folder that claims to be one"
	d.want(dropTable, 1, policy.Denied)

	d.Dir, d.base.Session = d.Project.Root, "once the settings forbid them"
	d.config.Approvals.Lasting = false
	if d.want(dropTable, 1, policy.Denied); d.shown[0].Covers != "" {
		t.Errorf("a lasting grant is offered: %q", d.shown[0].Covers)
	}
}

func TestWiderGrantsSaySo(t *testing.T) {
	d := newDesktop(t)
	note := func(tool, text string) action.Action {
		return action.Action{Kind: action.MCP, Server: "notes", Method: tool, Input: map[string]any{"text": text}}
	}
	file := func(name, text string) action.Action {
		return action.Action{Kind: action.Write, Path: d.Home.Path(name), Content: text}
	}
	for says, calls := range map[string][]action.Action{
		"any arguments": {note("save_note", "a"), note("save_note", "b"), note("send_note", "a")},
		"anything to":   {file("Documents/a.md", "a"), file("Documents/a.md", "b"), file("Documents/b.md", "a")},
	} {
		d.choice = approval.ForSession
		if d.want(calls[0], 1, policy.Approved); !strings.Contains(d.shown[0].Covers, says) {
			t.Errorf("%q does not say %q", d.shown[0].Covers, says)
		}
		d.choice = approval.Deny
		d.want(calls[1], 0, policy.Granted)
		d.want(calls[2], 1, policy.Denied)
	}
}

func TestGrantsAndPausesLeaveTheOrganisationsRules(t *testing.T) {
	d := newDesktop(t)
	d.choice = approval.Deny
	_, err := d.broker.Allow(t.Context(), "database.destroy", d.Project.Root, time.Hour, 0)
	d.Home.Must(err)
	d.want(dropTable, 0, policy.Granted)
	d.want(guardtest.Shell(dropTable.Command+"; cat .env"), 1, policy.Denied)

	d.Home.Must(d.broker.Pause(t.Context(), time.Hour, 0))
	d.want(showEnv, 0, policy.Paused)
	if d.want(guardtest.Shell("echo {} > beam.policy.json"), 1, policy.Denied); d.shown[0].Covers != "" {
		t.Errorf("a lasting grant is offered for changing the policy: %q", d.shown[0].Covers)
	}
	d.config.Approvals.Pause = false
	d.want(showEnv, 1, policy.Denied)

	d.config = guard.DefaultConfig()
	d.config.Policy = policy.Combine(policy.Options{UserMayRelax: true}, []policy.Source{{Layer: policy.Managed,
		Data: []byte(`{"rules": [{"id": "db", "verdict": "ask", "match": {"program": "psql"}}]}`)}})
	if d.want(dropTable, 1, policy.Denied); d.shown[0].Covers != "" || d.shown[0].Rule == policy.BrokenRule {
		t.Errorf("%+v", d.shown[0])
	}
	d.want(showEnv, 0, policy.Paused)
	d.Home.Must(d.broker.Resume())
	d.want(showEnv, 1, policy.Denied)
}

func TestAGrantDoesNotFollowAWorktreeToItsNeighbours(t *testing.T) {
	d := newDesktop(t)
	d.Project.Git("worktree", "add", "-q", "../fix")
	d.Home.Write("work/app-data/a.csv", "a\n", "work/fix-data/a.csv", "a\n", "work/fix/notes/draft.md", "a\n")
	remove := func(name string) action.Action { return guardtest.Shell("rm -rf " + d.Home.Path("work/"+name)) }
	d.choice = approval.ForProject
	d.want(remove("app-data"), 1, policy.Approved)
	d.want(remove("app/notes"), 1, policy.Approved)
	d.choice, d.Dir, d.base.Session = approval.Deny, d.Home.Path("work/fix"), "in a worktree"
	d.want(remove("fix/notes"), 0, policy.Granted)
	d.want(remove("fix-data"), 1, policy.Denied)
}
