package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
)

// seat is a person at a console of their own.
type seat struct {
	*Session
	t     testing.TB
	shown strings.Builder
}

func newSeat(t testing.TB, stateDir, export string) *seat {
	s := &seat{t: t}
	var err error
	s.Session, err = Open(t.Context(), Options{StateDir: stateDir, Export: export, Dir: t.TempDir(),
		Settings: func() (settings.Settings, error) {
			return settings.Load(mdm.Input{Folders: mdm.Folders{State: stateDir}}), nil
		},
		Pending:      func() ([]approval.Pending, error) { return nil, nil },
		Person:       func() error { return nil },
		Authenticate: func(context.Context, string) error { return errors.New("the system said no") },
		Show: func(l Line) {
			fmt.Fprintln(&s.shown, dotted(l.ID, l.State, strings.TrimSuffix(l.Text, "\n"), l.Detail))
		},
	})
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, s.Close()) })
	return s
}

// enter types a line, and wants each text in what comes back, or with a ! before it, not.
func (s *seat) enter(line string, wants ...string) string {
	s.t.Helper()
	s.shown.Reset()
	s.Do(s.t.Context(), line)
	for _, want := range wants {
		if text, unwanted := strings.CutPrefix(want, "!"); strings.Contains(s.shown.String(), text) == unwanted {
			s.t.Errorf("%s: want %q in:\n%s", line, want, &s.shown)
		}
	}
	return s.shown.String()
}

// propose types a line that must ask for a code, and returns the answer that has it.
func (s *seat) propose(line string, wants ...string) string {
	s.t.Helper()
	found := regexp.MustCompile(`Type (y [0-9a-f]{4}) to confirm`).FindStringSubmatch(s.enter(line, wants...))
	if found == nil {
		s.t.Fatalf("%s asked for no code:\n%s", line, &s.shown)
	}
	return found[1]
}

func TestTasks(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	s.enter("list", "Nothing to show in Inbox.")
	s.enter(`add don't push to "main" --force`, `#1 Added: "don't push to "main" --force" → Inbox (project: General)`)
	s.enter(`Add "run tsc --project web" --list Next week --project=shop`, `#2 Added: "run tsc --project web" → Next week (project: shop)`)
	s.enter("add third --LIST\u00a0\"next WEEK\"", `→ Next week (project: General)`)
	s.enter("done #1", `#1 Done: "don't`)
	s.enter("done 1", "No change to task #1.")
	s.enter("list", "Next week\n#2 · run tsc --project web · shop\n#3 · third\n", "!#1")
	s.enter("list done", "Inbox\n#1 · Done", "!#2")
	s.enter("project SHOP", "#2 · run tsc --project web · Next week", "!#3")
	s.enter("reopen 1", "#1 Reopened")
	s.enter("edit 3 3 more things", `#3 Edited: "3 more things" → Next week (project: General); it was "third"`)
	s.enter("edit 3 --project shop", "#3 Moved")
	s.enter(`list rename "next week" Later`, `Renamed the list "Next week" to "Later".`)
	s.enter("list later", "#2", "#3")
	s.enter("add a name that is a word of the console --list done")
	s.enter(`list "done"`, "#4", "!#2")
	if s.Failed() {
		t.Error("the session failed")
	}
	for line, want := range map[string]string{
		"done 9": "There is no task #9.", "done milk": "Write it as “done TASKS”", "done": "Write it as", "add": "Write it as", "add x --list": "Write it as",
		"add x --list a --list b": "Write it as", "edit 1,2 text": "One task is reworded at a time", "list new later": "exists already",
		"list rename later inbox": "exists already", "list rename inbox x": "by default", "delete list inbox": "by default", "list nope": `no list "nope"`,
		"today 3": "takes nothing", "help nope": "no command", "decisions 0": "from 1 to", "show zz": "is no id", "show 0123abcd": "no decision or finding",
		"add " + strings.Repeat("x", 3000): "at most 2000 bytes", strings.Repeat("x", MaxLine+1): "A line has at most", "add \xff": "not UTF-8",
		`note new a"b text`: "double quote",
	} {
		s.failed = false
		if s.enter(line, want); !s.Failed() {
			t.Errorf("%.40s did not fail", line)
		}
	}
}

func TestDeletionsAndBulkChangesTakeTheCode(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	for _, line := range []string{"add a --list L --project P", "add b --list L", "add c", "note new N text"} {
		s.enter(line)
	}
	for _, line := range []string{"delete 1", "delete all", "delete list l", "delete project p", "delete note n", "done 1 2", "done all", "edit 1,2 --list 100%"} {
		before, _, _ := s.book.Export(t.Context())
		yes := s.propose(line, "!%!")
		s.enter("y", "A bare y is not enough")
		s.enter("y zzzz", "not the answer")
		s.enter("list", "Cancelled", "#3")
		s.enter(yes, "Nothing is waiting")
		s.propose(line)
		s.enter("No", "Cancelled")
		after, _, _ := s.book.Export(t.Context())
		if data := func(export []byte) string { return strings.SplitN(string(export), `"data"`, 2)[1] }; data(before) != data(after) {
			t.Fatalf("%s changed something unconfirmed", line)
		}
	}
	s.enter(strings.ToUpper(s.propose("done 1, 3", "Mark 2 tasks done?", "#1 · a")), "#1 Done", "#3 Done")
	yes := s.propose("delete list l", `Delete the list "L" and its 2 tasks? This cannot be undone.`)
	s.enter(yes, `Deleted the list "L" and its 2 tasks.`)
	s.enter(yes, "Nothing is waiting")
	s.enter(s.propose("delete all", "Delete 1 task? This cannot be undone."), "Deleted 1 task.")
	s.enter("add d", "#4 Added")
}

func TestAnAnswerCoversOnlyWhatWasShown(t *testing.T) {
	dir := t.TempDir()
	s, other := newSeat(t, dir, ""), newSeat(t, dir, "")
	s.enter("add a --list L")
	yes := s.propose("delete list L")
	other.enter("add b --list L")
	s.enter(yes, "has changed since it was shown")
	yes = s.propose("delete all", "2 tasks")
	other.enter("edit 2 something precious")
	s.enter(yes, "has changed since it was shown")
	yes = s.propose("delete all", "2 tasks")
	other.enter("add c")
	s.enter(yes, "Deleted 2 tasks.")
	s.enter("list", "#3 · c")
}

func TestOnlyAPersonIsGivenACode(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	s.Person = func() error { return errors.New("an agent started it") }
	s.enter("add a")
	s.enter("delete 1", "Type y to confirm", "NOT run", "An agent started it.")
	s.enter("y", "refused already")
	s.enter("list", "#1")
}

func TestCommandsAndScriptsRunOnceConfirmed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the samples are for a POSIX shell")
	}
	s := newSeat(t, t.TempDir(), "")
	s.enter("command new mark echo made > mark; cat mark; exit 3", `Added the command "mark".`)
	s.enter("run mark", "echo made > mark; cat mark; exit 3", "Type y to confirm")
	if _, err := os.Stat(filepath.Join(s.Dir, "mark")); err == nil {
		t.Error("it ran before the answer")
	}
	s.enter("yes", "made\n", "failed with status 3")

	s.enter("script new hello.sh printf hello", filepath.Join("scripts", "hello.sh"))
	s.enter("run hello.sh")
	s.enter("y", "hello\n", "status 0")
	s.enter("run hello.sh")
	must.Succeed(t, os.WriteFile(filepath.Join(s.StateDir, "scripts", "hello.sh"), []byte("printf other"), 0o700))
	s.enter("y", "has changed since it was shown", "!other")

	must.Succeed(t, os.WriteFile(filepath.Join(s.StateDir, "settings.json"), []byte(`{"approvals.osAuthentication": true}`), 0o600))
	s.enter("run hello.sh")
	s.enter("y", "the system said no", "!status")
}

func TestSummariesAndLinks(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	s.enter("today", "No agent made a call.", "Nothing waits for you.")
	for _, e := range []journal.Entry{
		{Time: daysAgo(3), Project: "/work/site", Subject: "pnpm build", Verdict: "allow"},
		{Subject: "cat .env", Verdict: "ask", Outcome: "approved", Request: "r1", Rule: "secret.reveal", Receipt: "Shows a key."},
		{Subject: "cat .env", Kind: journal.Answer, Outcome: "once", Request: "r1"},
		{Subject: "dropdb shop", Kind: journal.Answer, Outcome: "deny", Request: "r2"},
		{Subject: "cat .env", Kind: journal.Result, Outcome: "ran"},
		{Subject: "sample .env", Verdict: "deny", Session: guard.SampleSession},
	} {
		e.Time, e.Agent, e.Project = cmp.Or(e.Time, time.Now()), "claude", cmp.Or(e.Project, "/work/shop")
		must.Succeed(t, journal.Append(s.StateDir, e))
	}
	must.Succeed(t, s.history.SaveFindings(t.Context(), []finding.Finding{
		{ID: "0123456789abcdef", Severity: finding.High, Title: "A probe read .env", Excerpt: "GET /.env 200", Last: time.Now()},
		{ID: "fedcba9876543210", Severity: finding.Low, Title: "A scanner", Last: time.Now()}}))

	s.enter("today", "/work/shop: 1 call by Claude Code · 1 asked", "Approved · cat .env", "Waiting for you: 1 finding.", "!site", "!sample")
	s.enter("standup", "to yesterday\n/work/site: 1 call", "Today\n/work/shop")
	s.enter("search .ENV", "Findings\n89abcdef · High", "Approved · cat .env", "!Result", "!sample")
	s.enter("search title", "Nothing matches.")
	decisions := s.enter("decisions", "Answered · dropdb shop", "!Answered · cat")
	id := regexp.MustCompile(`(\w{8}) · Approved`).FindStringSubmatch(decisions)[1]
	s.enter("add rotate this key --from "+id, `"rotate this key" → Inbox (project: shop), from `+id)
	s.enter("show 1", "Receipt · Shows a key.", "You allowed it.")
	s.enter("queue", "A probe read", "!scanner")
	s.enter("add --from 89ABCDEF", `"Follow up: A probe read .env"`)
	s.enter("queue", "!Findings", "#2")
	s.enter("show 2", "GET /.env 200")
	s.enter("done 2")
	s.enter("today", "#2 · Done", "1 open task.")
}

func TestEveryExampleIsUnderstood(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", t.TempDir())
	for _, c := range commands() {
		s.enter("help "+c.name, c.about)
		if c.name == "copy" { // It would reach the real clipboard.
			continue
		}
		for example := range strings.Lines(c.examples) {
			s.enter(example, "!Write it as", "!no command \"")
		}
	}
}

func TestComplete(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	s.enter(`note new "Über deploys" x`)
	s.enter(`note new "über drafts" x`)
	for line, want := range map[string]string{
		"tod": "today ", "de": "de decisions delete", "help stan": "help standup ", "add x --list i": "add x --list Inbox ", "add tod": "add tod",
		"settings ai-context of": "settings ai-context off ", "note ü": `note "Über d Über deploys über drafts`, `delete note "über de`: `delete note "Über deploys" `,
	} {
		longer, choices := s.Complete(t.Context(), line)
		if got := strings.Join(append([]string{longer}, choices...), " "); got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestHistoryKeepsNoAnswerAndNoSecret(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	for _, line := range []string{"today", "list", "y a3f9", "add use ghp_" + strings.Repeat("aB3dE6gH9", 4), "add \x1b[2J", " today "} {
		s.History().Add(line)
	}
	if got := s.History().lines; !slices.Equal(got, []string{"list", "today"}) {
		t.Errorf("the history is %q", got)
	}
}

func emptyExport(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "export.json")
	must.Succeed(t, os.WriteFile(path, []byte(`{"version": 2, "data": {}}`), 0o600))
	return path
}

func TestAnExportLeavesTheStateFolderAlone(t *testing.T) {
	s := newSeat(t, t.TempDir(), emptyExport(t))
	for _, line := range []string{"add a", "script new a.sh true", "today", "search a", "decisions", "queue"} {
		s.History().Add(line)
		s.enter(line)
	}
	if left, _ := os.ReadDir(s.StateDir); len(left) > 0 || s.Failed() {
		t.Errorf("it left %v, and failed: %v", left, s.Failed())
	}
}

func TestPipedLinesLoseNothing(t *testing.T) {
	s := newSeat(t, t.TempDir(), emptyExport(t))
	s.Person = nil
	s.enter("add kept --list L")
	s.enter("note new N kept")
	words := rapid.SampledFrom([]string{"delete", "done", "all", "1", "list", "L", "note", "edit", "N", "y", "yes", "0000"})
	rapid.Check(t, func(rt *rapid.T) {
		for _, line := range rapid.SliceOfN(rapid.SliceOfN(words, 1, 4), 1, 4).Draw(rt, "lines") {
			s.enter(strings.Join(line, " "))
		}
		tasks, _ := s.book.All(t.Context(), notebook.Task)
		if note, _ := s.book.Get(t.Context(), notebook.Note, "N"); len(tasks) != 1 || note.Text != "kept" || s.Waiting() {
			rt.Fatalf("left with %v and %v", tasks, note)
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add(`"a --list b" --list=c d --LIST`)
	f.Add("x --li\u017ft İ")
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.TrimSpace(line)
		text, options, _ := cutOptions(line, "--list")
		if !strings.Contains(line, text) || !strings.Contains(line, options["--list"]) {
			t.Fatalf("%q gave %q and %q", line, text, options)
		}
	})
}
