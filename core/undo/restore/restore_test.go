//go:build unix

package restore_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/undo/restore"
)

func TestUndoSavesWhatItWritesOver(t *testing.T) {
	r := newRig(t)
	r.Project.Commit("README.md", "# second\n")
	r.Project.Write("src/main.go", "unsaved\n")
	before := stateOf(r.Project)
	r.git("reset --hard HEAD~1")
	r.Project.Write("src/main.go", "later work\n")
	later := stateOf(r.Project)
	outcome := r.undo()
	r.wantState(before)
	r.undo(outcome.Replaced)
	if got := stateOf(r.Project); got["/src/main.go"] != later["/src/main.go"] || got["/README.md"] != later["/README.md"] || got["git ls-files --stage"] != later["git ls-files --stage"] {
		t.Error(differences(got, later))
	}
}

func TestUndoWhereSomethingElseStandsNow(t *testing.T) {
	r := newRig(t)
	r.remove("notes", ".env", "src/main.go")
	r.Home.Must(os.Symlink(r.Home.Path("Documents"), r.Project.Path("notes")))
	r.Project.Write(".env/kept", "a folder now\n")
	r.Home.Must(os.Remove(r.Project.Path("src")))
	r.Home.Must(os.Symlink(r.Home.Path("other-project"), r.Project.Path("src")))
	outside := treeOf(r.Home.Sub("Documents"))

	outcome, err := restore.Calls(t.Context(), r.folder, r.saved()[0].ID)
	r.Home.Must(err)
	r.Project.Read("notes/draft.md")
	r.Project.Read(".env")
	r.Project.Read(".env.before-undo/kept")
	if _, err := os.Lstat(r.Home.Path("other-project/main.go")); err == nil || len(differences(treeOf(r.Home.Sub("Documents")), outside)) > 0 {
		t.Error("undo wrote through a link")
	}
	if len(outcome.Failed) != 1 || !strings.Contains(outcome.Failed[0], "src is no longer a folder") || !r.saved()[1].Undone.IsZero() {
		t.Errorf("%+v", outcome)
	}
}

func TestUndoLeavesWhatTheCallDidNotChange(t *testing.T) {
	r := newRig(t)
	r.Project.Touch(".env", time.Now().Add(-time.Hour))
	r.Project.Touch("src/main.go", time.Now().Add(-time.Hour))
	r.do("./check || rm .env; rm -r notes", func() { r.Home.Must(os.RemoveAll(r.Project.Path("notes"))) })
	r.do("./check || rm src/main.go", func() {})
	r.Call(guardtest.Shell("rm README.md"), nil)
	r.Project.Write(".env", "later\n", "src/main.go", "later\n")
	if outcome := r.undo(); len(outcome.Restored) != 1 || string(r.Project.Read(".env")) != "later\n" {
		t.Errorf("%+v", outcome)
	}

	// This one was still running when the agent reported it.
	r.Project.Touch(".env", time.Now().Add(-time.Hour))
	r.do("(sleep 9; rm .env) &", func() {})
	r.Home.Must(os.Remove(r.Project.Path(".env")))
	r.undo()
	r.Project.Read(".env")
}

func TestUndoOfASession(t *testing.T) {
	r := newRig(t)
	before := stateOf(r.Project)
	for _, text := range []string{"first\n", "second\n"} {
		r.write(action.Write, "notes/draft.md", text)
	}
	r.write(action.Edit, "README.md", "edited\n")
	r.do("grep -rl name . | xargs sed -i s/name/title/", func() { r.Project.Write("package.json", "{}") })
	r.remove("notes", "src")
	r.git("reset --hard")

	r.undo()
	r.undo()
	if got := string(r.Project.Read("notes/draft.md")); got != "second\n" {
		t.Errorf("two calls back, the draft is %q", got)
	}
	ids, err := restore.Session(r.folder, r.saved()[len(r.saved())-1])
	r.Home.Must(err)
	r.undo(ids...)
	r.wantState(before)
	if _, err := restore.Latest(r.folder, r.Dir); !errors.Is(err, restore.ErrNothing) {
		t.Errorf("after the whole session: %v", err)
	}
}

func TestUndoFollowsMoves(t *testing.T) {
	r := newRig(t)
	want := r.Project.Read("notes/draft.md")
	for _, command := range []string{"mv notes build/ && rm -rf build", "mv notes a && mv a b && rm b/draft.md", "mv notes /tmp/",
		"mkdir a && find notes -type f -exec mv {} a \\; && rm -r a"} {
		r.do(command, func() { r.Home.Must(os.RemoveAll(r.Project.Path("notes"))) })
		r.undo()
		if !slices.Equal(r.Project.Read("notes/draft.md"), want) {
			t.Error(command)
		}
	}
	r.do("mv notes dist/", func() { r.Home.Must(os.Rename(r.Project.Path("notes"), r.Project.Path("dist/notes"))) })
	r.remove("dist")
	if outcome := r.undo(); !slices.Equal(outcome.Restored, []string{r.Project.Path("dist/notes/draft.md")}) {
		t.Errorf("%+v", outcome)
	}
}

func TestUndoGivesBackRandomTrees(t *testing.T) {
	r := newRig(t)
	names := rapid.SampledFrom([]string{"a", "b", "c d", "é", "-x", "new\nline", "\xff", ".hidden", "secret.ignored", "A.bak"})
	paths := rapid.Custom(func(t *rapid.T) string { return filepath.Join(rapid.SliceOfN(names, 1, 3).Draw(t, "path")...) })
	round := 0
	rapid.Check(t, func(t *rapid.T) {
		round++
		// Starting git is most of the time, so each tree begins as a copy of one repository.
		p := r.Home.Sub(fmt.Sprint("work/tree", round))
		defer func() { p.Must(errors.Join(os.RemoveAll(p.Root), r.folder.Purge())) }()
		p.Must(os.CopyFS(p.Path(".git"), os.DirFS(r.Project.Path(".git"))))
		p.Write(".git/info/exclude", "*.ignored\n")
		scatter := func() {
			for range rapid.IntRange(0, 6).Draw(t, "entries") {
				path := p.Path("top/" + paths.Draw(t, "path"))
				if info, err := os.Lstat(path); os.MkdirAll(filepath.Dir(path), 0o755) != nil || err == nil && info.IsDir() {
					continue
				}
				_ = os.Remove(path)
				switch rapid.IntRange(0, 6).Draw(t, "kind") {
				case 0:
					p.Must(os.Mkdir(path, rapid.SampledFrom([]fs.FileMode{0o700, 0o755}).Draw(t, "mode")))
				case 1:
					p.Must(os.Symlink("missing/"+names.Draw(t, "target"), path))
				case 2: // It stays deleted.
				default:
					content := strings.Repeat(string(rapid.SliceOfN(rapid.Byte(), 0, 12).Draw(t, "content")), rapid.SampledFrom([]int{1, 1, 1, 20_000}).Draw(t, "times"))
					p.Must(os.WriteFile(path, []byte(content), rapid.SampledFrom([]fs.FileMode{0o644, 0o600, 0o755, 0o444}).Draw(t, "mode")))
				}
			}
		}
		p.Write("top/first", "first\n")
		scatter()
		p.Commit()
		scatter()
		p.Git("add", "-A")
		scatter()
		p.Write("top/last", "last\n") // A call that takes only empty folders is not saved.
		state := func() map[string]string {
			tree := treeOf(p)
			tree["index"] = p.Git("ls-files", "--stage")
			return tree
		}
		before := state()

		command := rapid.SampledFrom([]string{"rm -rf top", "rm -rf top .git", "git reset --hard && git clean -fdx", "git rm -rf --ignore-unmatch top"}).Draw(t, "command")
		a := action.Action{Kind: action.Shell, Command: command, Agent: "claude", Session: p.Root, Dir: p.Root}
		_, err := r.Gate().Check(a)
		p.Must(err)
		for step := range strings.SplitSeq(command, " && ") {
			if argv := strings.Fields(step); argv[0] == "git" {
				_, _ = p.Try(argv[1:]...) // Git refuses some of these trees, after doing a part of the work.
			} else {
				for _, name := range argv[2:] {
					p.Must(os.RemoveAll(p.Path(name)))
				}
			}
		}
		_, err = r.Gate().Finish(action.Event{Stage: action.AfterTool, Action: a})
		p.Must(err)
		var outcome restore.Outcome
		if call, err := restore.Latest(r.folder, p.Root); err == nil {
			outcome = r.undo(call.ID)
		}
		// What git brought back, having been deleted before the call, stays.
		found := slices.DeleteFunc(differences(state(), before), func(d string) bool { return strings.HasSuffix(d, " is new") })
		if len(found) > 0 {
			t.Fatalf("%s\n%+v", strings.Join(found, "\n"), outcome)
		}
	})
}
