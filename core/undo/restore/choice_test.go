//go:build unix

package restore_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/beamguard/beam/core/undo/restore"
)

func (r rig) wantLatest(dir, subject string) {
	r.t.Helper()
	if call, err := restore.Latest(r.folder, dir); call.Subject != subject {
		r.t.Errorf("the latest is %q (%v), want %q", call.Subject, err, subject)
	}
}

func TestTheLatestIsTheLastToRun(t *testing.T) {
	r := newRig(t)
	r.do("rm -r notes", func() {
		r.remove("README.md") // The first call waits at the agent's prompt meanwhile.
		r.Home.Must(os.RemoveAll(r.Project.Path("notes")))
	})
	r.wantLatest(r.Dir, "rm -r notes")
	r.wantLatest(r.Home.Root, "")
}

func TestACallThatFailedCostsNoLaterWork(t *testing.T) {
	r := newRig(t)
	r.Project.Git("add", "src")
	for _, name := range []string{"src/main.go", ".env", "notes/draft.md"} {
		r.Project.Touch(name, time.Now().Add(-time.Hour))
	}
	r.do("./check && git reset --hard", func() {})
	r.wantLatest(r.Dir, "")

	r.do("./check && rm .env notes/draft.md", func() {})
	r.Home.Must(os.Remove(r.Project.Path(".env")))
	r.Meanwhile(func() { r.Project.Write("notes/draft.md", "later\n") })
	first := r.undo()
	if string(r.Project.Read("notes/draft.md")) != "later\n" || len(first.Restored) != 1 {
		t.Errorf("%+v", first)
	}
	// It may have been left running, though.
	if rest := r.undo(first.Calls[0].ID); !strings.Contains(fmt.Sprint(rest.Notes), "Later changes were written over in notes/draft.md") {
		t.Errorf("%+v", rest)
	}
}

func TestUndoingAnUndoLeavesTheCallToUndoAgain(t *testing.T) {
	r := newRig(t)
	r.remove("notes")
	r.do("sed -i s/app/tool/ README.md", func() { r.Project.Write("README.md", "# tool\n") })
	redone := r.undo(r.undo().Replaced)
	r.wantLatest(r.Dir, "sed -i s/app/tool/ README.md")
	if again := r.undo(redone.Replaced); len(again.Notes) > 0 {
		t.Errorf("%+v", again)
	}
	r.wantLatest(r.Dir, "rm -rf notes")
}

func TestUndoMakesNothingWhereAWorktreeOnceWas(t *testing.T) {
	r := newRig(t)
	r.Project.Git("worktree", "add", "../fix")
	r.remove("notes")
	r.remove("../fix/README.md")
	r.Project.Git("worktree", "move", "../fix", "../moved")
	r.wantLatest(r.Dir, "rm -rf notes")

	id, old := r.saved()[0].ID, r.Home.Path("work/fix")
	if _, err := restore.Calls(t.Context(), r.folder, id); err == nil || !strings.Contains(err.Error(), "moved or deleted") {
		t.Errorf("got %v", err)
	}
	r.Home.Must(os.Mkdir(old, 0o755))
	r.undo(id)
	r.Home.Read("work/fix/README.md")
}

func TestUndoOfAFolderThatHeldDownloads(t *testing.T) {
	r := newRig(t)
	r.Project.Write("notes/driver.jar", "PK", "notes/chart.min.js", "a", "notes/setup.exe", "MZ")
	before := stateOf(r.Project)
	r.remove("notes")
	r.undo()
	r.wantState(before)
}

func TestUndoOfRoutineLosses(t *testing.T) {
	r := newRig(t)
	r.Project.Write("shop.db", "SQLite format 3\x00")
	r.Home.Must(os.Symlink("draft.md", r.Project.Path("notes/latest")))
	before := stateOf(r.Project)
	r.do("find notes -type l -delete", func() { r.Home.Must(os.Remove(r.Project.Path("notes/latest"))) })
	r.do("sqlite3 shop.db 'UPDATE orders SET paid = 1 WHERE id = 7'", func() { r.Project.Write("shop.db", "changed") })
	r.undo()
	r.undo()
	r.wantState(before)
}

func TestUndoOfWhatAnArchiveOrAPatchReplaces(t *testing.T) {
	r := newRig(t)
	content := fstest.MapFS{"notes/draft.md": {Data: []byte("theirs\n")}, "new.txt": {}}
	var plain, packed, zipped bytes.Buffer
	tarred, deflated, zipper := tar.NewWriter(&plain), gzip.NewWriter(&packed), zip.NewWriter(&zipped)
	r.Home.Must(errors.Join(tarred.AddFS(content), tarred.Close(), zipper.AddFS(content), zipper.Close()))
	_, err := deflated.Write(plain.Bytes())
	r.Home.Must(errors.Join(err, deflated.Close()))
	const patch = "--- a/notes/draft.md\t2020-01-01\r\n+++ /dev/null\r\n@@ -1 +0,0 @@\r\n"
	r.Project.Write("a.tar", plain.String(), "a.tgz", packed.String(), "a.zip", zipped.String(), "a.diff", patch)
	before := stateOf(r.Project)
	for _, command := range []string{"tar xf a.tar", "tar -xzf a.tgz --strip-components=1 -C notes", "unzip -o a.zip", "unzip -oj a.zip -d notes",
		"patch -p1 < a.diff", "patch -d notes < a.diff", "git apply a.diff", "git apply <<'EOF'\n" + patch + "EOF"} {
		r.do(command, func() { r.Project.Write("notes/draft.md", "theirs\n") })
		if r.wantLatest(r.Dir, command); t.Failed() {
			return
		}
		r.undo()
		r.wantState(before)
	}
}

func TestAStashIsShownWithoutItsSecret(t *testing.T) {
	const key = "ghp_" + "R7mQ2vLx9TzK4bNw8YcD3fHs6JpA1eUg5XoV"
	r := newRig(t)
	r.Project.Git("stash", "push", "-m", "try "+key)
	r.git("stash drop")
	record, err := r.folder.OpenCall(r.saved()[0])
	r.Home.Must(err)
	defer record.Close()
	if shown := fmt.Sprint(record.Lines(), r.undo()); strings.Contains(shown, key) || !strings.Contains(r.Project.Git("stash", "list"), key) {
		t.Error(shown)
	}
}
