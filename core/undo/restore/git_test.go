//go:build unix

package restore_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/repo/gittest"
	"github.com/beamguard/beam/core/undo/restore"
)

func TestUndoPutsGitBack(t *testing.T) {
	stashes := func(p *gittest.Dir) {
		for _, name := range []string{"one", "two", "three"} {
			p.Write("README.md", name)
			p.Git("stash", "push", "-m", name, "README.md")
		}
	}
	commit := func(p *gittest.Dir) {
		p.Write("README.md", "# newer\n", "tool/run", "#!/bin/sh\n")
		p.Must(os.Chmod(p.Path("tool/run"), 0o755))
		p.Must(os.Symlink("run", p.Path("tool/link")))
		p.Git("add", "README.md", "tool")
		p.Git("commit", "-m", "Newer")
	}
	feature := func(p *gittest.Dir) {
		p.Push()
		p.Git("checkout", "-b", "feature", "--track", "origin/main")
		commit(p)
	}
	staged := func(p *gittest.Dir) {
		p.Write("new.go", "staged\n", "README.md", "staged\n", "announced.go", "announced\n")
		p.Git("add", "new.go", "README.md")
		p.Git("add", "-N", "announced.go")
		p.Git("mv", "package.json", "moved.json")
		p.Git("rm", "--cached", ".env.example")
		p.Write("README.md", "staged, then edited\n", ".env.example", "edited\n")
	}
	conflict := func(p *gittest.Dir) {
		p.Git("commit", "-am", "Mine")
		p.Git("checkout", "-b", "other", "HEAD~1")
		p.Write("src/main.go", "theirs\n")
		p.Git("commit", "-am", "Theirs")
		_, _ = p.Try("merge", "main")
		p.Write("src/main.go", "half resolved\n")
	}
	for _, c := range []struct {
		prepare func(*gittest.Dir)
		lines   string
	}{
		{staged, "reset --hard"},
		{staged, "reset --hard, gc --prune=now"},
		{staged, "checkout HEAD -- README.md"},
		{staged, "rm -rf src README.md"},
		{conflict, "reset --hard"},
		{commit, "rm -r tool"},
		{commit, "reset --hard HEAD~1"},
		{commit, "reset --hard HEAD~1, reflog expire --expire=now --all, gc --prune=now"},
		{commit, "reset HEAD~1, checkout -- ."},
		{func(p *gittest.Dir) { commit(p); staged(p) }, "reset HEAD~1"},
		{func(p *gittest.Dir) { commit(p); staged(p) }, "reset --soft HEAD~1"},
		{commit, "checkout HEAD~1 -- README.md"},
		{commit, "update-ref -d refs/heads/main"},
		{commit, "add -A, commit -m All, reset --hard HEAD~1"},
		{func(p *gittest.Dir) { p.Git("tag", "-am", "First", "v1") }, "tag -d v1"},
		{feature, "checkout -f main"},
		{feature, "checkout main, branch -D feature"},
		{feature, "checkout -B feature origin/main"},
		{func(p *gittest.Dir) { feature(p); p.Git("checkout", "main"); p.Write("tool/run", "untracked\n") }, "checkout -f feature"},
		{stashes, "stash drop"},
		{stashes, "stash drop stash@{1}"},
		{stashes, "stash drop stash@{2}"},
		{stashes, "stash clear"},
		{stashes, "stash -u, stash drop"},
		{stashes, "stash pop, checkout -- ."},
		{stashes, "stash, stash pop stash@{1}, checkout -- ., stash pop"},
		{func(p *gittest.Dir) { p.Git("add", "src"); p.Write("src/main.go", "edited again\n") }, "reset"},
		{func(p *gittest.Dir) { p.Git("add", "src"); p.Write("src/main.go", "edited again\n") }, "restore --staged src"},
		{func(p *gittest.Dir) { p.Git("commit", "-am", "Mine"); commit(p) }, "rebase --onto HEAD~2 HEAD~1"},
	} {
		t.Run(c.lines, func(t *testing.T) {
			r := newRig(t)
			c.prepare(r.Project)
			before := stateOf(r.Project)
			r.git(strings.Split(c.lines, ", ")...)
			if len(differences(stateOf(r.Project), before)) == 0 {
				t.Fatal("the call changed nothing")
			}
			outcome := r.undo()
			// Undo deletes nothing, and says what stays.
			for _, name := range []string{"tool/link", "package.json"} {
				if before["/"+name] == "" && strings.Contains(strings.Join(outcome.Notes, ""), name) {
					r.Home.Must(os.Remove(r.Project.Path(name)))
				}
			}
			if found := differences(stateOf(r.Project), before); len(found) > 0 {
				t.Errorf("%s\n%+v", strings.Join(found, "\n"), outcome)
			}
			r.Project.Git("fsck")
		})
	}
}

func TestUndoOfWhatPassesThroughGitInOneCall(t *testing.T) {
	r := newRig(t)
	before := stateOf(r.Project)
	for _, command := range []string{"git add -A && git reset --hard", "git add -A; ./check || git commit -m a; git reset --hard",
		"./check || git stash -u; git stash clear", "git add -A && git commit -m a && git reset --soft HEAD~1 && git reset --hard"} {
		r.do(command, func() {
			r.Project.Git("add", "-A")
			r.Project.Git("reset", "--hard")
		})
		r.undo()
		if found := differences(stateOf(r.Project), before); len(found) > 0 {
			t.Fatal(command, found)
		}
	}
}

func TestUndoOfTheRepositoryItself(t *testing.T) {
	r := newRig(t)
	r.Project.Git("gc")
	before := stateOf(r.Project)
	r.do("rm -rf .git && git init && git add -A && git commit -m Fresh", func() {
		r.Home.Must(os.RemoveAll(r.Project.Path(".git")))
		r.Project.Init(".").Commit()
	})
	r.undo()
	r.wantState(before)

	r.remove("../app")
	r.Dir = r.Home.Path("work")
	r.undo()
	r.wantState(before)
}

func TestUndoOfAWorktreeIsFoundThere(t *testing.T) {
	r := newRig(t)
	r.Project.Git("worktree", "add", "../fix")
	fix := r.Home.Sub("work/fix")
	fix.Write("README.md", "edited\n", "new.txt", "new\n")
	before := stateOf(fix)
	r.remove("../fix/new.txt")
	if _, err := restore.Latest(r.folder, r.Project.Root); !errors.Is(err, restore.ErrNothing) {
		t.Errorf("in the main worktree: %v", err)
	}
	r.Dir = fix.Path("src")
	r.undo()

	r.Dir = r.Project.Root
	r.git("worktree remove --force ../fix")
	r.undo()
	if found := differences(stateOf(fix), before); len(found) > 0 {
		t.Error(found)
	}
}

func TestUndoKeepsNewCommits(t *testing.T) {
	r := newRig(t)
	r.Project.Commit("README.md", "# second\n")
	lost := r.Project.Git("rev-parse", "HEAD")
	r.git("reset --hard HEAD~1")
	r.Project.Commit("other.md", "later\n")
	tip := r.Project.Git("rev-parse", "HEAD")
	outcome := r.undo()
	if r.Project.Git("rev-parse", "HEAD") != tip || r.Project.Git("rev-parse", "main-before-"+outcome.Calls[0].ID) != lost {
		t.Errorf("%+v", outcome)
	}
}

func TestUndoRunsNothingOfTheRepository(t *testing.T) {
	r := newRig(t)
	r.Project.Commit("README.md", "# second\n")
	r.Project.Write("new.txt", "staged\n")
	r.Project.Git("add", "new.txt")
	r.git("reset --hard HEAD~1")

	program := "#!/bin/sh\ntouch '" + r.Home.Path("ran") + "'\ncat\n"
	for _, name := range []string{"reference-transaction", "post-index-change", "filter"} {
		r.Project.Write(".git/hooks/"+name, program)
		r.Home.Must(os.Chmod(r.Project.Path(".git/hooks/"+name), 0o755))
	}
	for _, key := range []string{"filter.x.clean", "filter.x.smudge", "core.fsmonitor"} {
		r.Project.Git("config", key, r.Project.Path(".git/hooks/filter"))
	}
	r.Project.Write(".git/info/attributes", "* filter=x\n")
	// Git looks again at the files that are as new as its index.
	r.Project.Touch(".git/index", time.Now().Add(-time.Hour))
	if outcome := r.undo(); len(outcome.Git) != 2 {
		t.Errorf("%+v", outcome)
	}
	if _, err := os.Lstat(r.Home.Path("ran")); err == nil {
		t.Error("a hook or filter ran")
	}
}

func TestUndoOfFilesThatGitKeepsInAnotherForm(t *testing.T) {
	for name, prepare := range map[string]func(*gittest.Dir){
		"line ends":   func(p *gittest.Dir) { p.Git("config", "core.autocrlf", "true") },
		"an encoding": func(p *gittest.Dir) { p.Write(".gitattributes", "docs/b.txt working-tree-encoding=UTF-16LE\n") },
		"a filter": func(p *gittest.Dir) {
			p.Git("config", "filter.case.clean", "tr a-z A-Z")
			p.Git("config", "filter.case.smudge", "tr A-Z a-z")
			p.Write(".gitattributes", "docs/* filter=case\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			prepare(r.Project)
			r.Project.Write("docs/a.txt", "one\r\ntwo\r\n", "docs/b.txt", "b\x00")
			r.Project.Touch("docs/b.txt", time.Now().Add(-time.Hour))
			r.Project.Touch("docs/a.txt", time.Now().Add(-time.Hour))
			r.Project.Commit()
			r.remove("docs")
			if r.undo(); string(r.Project.Read("docs/a.txt")) != "one\r\ntwo\r\n" || string(r.Project.Read("docs/b.txt")) != "b\x00" {
				t.Errorf("got %q and %q", r.Project.Read("docs/a.txt"), r.Project.Read("docs/b.txt"))
			}
		})
	}
}
