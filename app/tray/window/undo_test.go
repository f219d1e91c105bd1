package window

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/must"
)

// destroy saves a file or folder of a project as the gate would, and then deletes it.
func (d *desk) destroy(subject, project, name string) {
	d.t.Helper()
	path, folder, assessor := filepath.Join(d.path(project), name), undo.In(d.deps.StateDir), loss.NewAssessor(d.home)
	defer assessor.Close()
	survey := undo.Look(assessor, loss.Takings{Files: []loss.Query{{Path: path, Verbatim: true}}})
	call := undo.Call{Agent: "claude", Session: "s", Project: d.path(project), Worktree: d.path(project), Subject: subject}
	_, err := folder.Save(subject, call, survey, undo.DefaultLimits())
	must.Succeed(d.t, err)
	must.Succeed(d.t, os.RemoveAll(path))
	must.Succeed(d.t, folder.MarkRan(subject))
}

func TestRestore(t *testing.T) {
	d := newDesk(t)
	d.write("app/notes/a\u202e.txt", "first")
	d.write("app/notes/b.txt", "second")
	d.Show(Undo)
	d.see("Nothing to undo")
	d.destroy("rm -r notes", "app", "notes")
	d.write("app/notes/b.txt", "written since")
	d.see("rm -r notes")
	d.press(fyne.KeyTab, fyne.KeyHome)
	d.see("Holds 2 files", `a\u202e.txt`)
	d.click("Restore…")
	d.click("Cancel")
	if d.read("app/notes/a\u202e.txt") != "" {
		t.Fatal("Cancel restored the file")
	}
	d.click("Restore…")
	d.click("Restore")
	d.see("Restored 2 files", "What this wrote over is saved")
	if a, b := d.read("app/notes/a\u202e.txt"), d.read("app/notes/b.txt"); a != "first" || b != "second" {
		t.Fatalf("the files hold %q and %q", a, b)
	}

	d.click("Done")
	d.see("beam undo ", "Restored")
	d.press(fyne.KeyTab, fyne.KeyTab, fyne.KeyHome)
	d.see("This is what a restore wrote over.")
	d.click("Restore…")
	d.click("Restore")
	d.see("Restored 1 file")
	if got := d.read("app/notes/b.txt"); got != "written since" {
		t.Errorf("undoing the undo gave %q", got)
	}
}

func TestRestoreASession(t *testing.T) {
	d := newDesk(t)
	for i := range 150 {
		d.write(fmt.Sprintf("app/many/%d.txt", i), "many")
	}
	d.write("app/one.txt", "one")
	d.destroy("rm one.txt", "app", "one.txt")
	d.destroy("rm -r many", "app", "many")
	d.Show(Undo)
	d.see("rm -r many")
	d.press(fyne.KeyTab, fyne.KeyHome)
	d.see("and 50 others")
	d.click("Restore…")
	d.see("Undo all 2 calls")
	d.press(fyne.KeyTab, fyne.KeyTab, fyne.KeySpace)
	d.click("Restore")
	d.see("Restored 151 files")
	if d.read("app/one.txt") != "one" || d.read("app/many/149.txt") != "many" {
		t.Error("a file is not back")
	}
}

func TestRestoreOfACopyThatIsGoneSaysSo(t *testing.T) {
	d := newDesk(t)
	d.write("app/one.txt", "one")
	d.destroy("rm one.txt", "app", "one.txt")
	d.Show(Undo)
	d.see("rm one.txt")
	d.press(fyne.KeyTab, fyne.KeyHome)
	d.click("Restore…")
	d.see("[Restore]")
	must.Succeed(d.t, undo.In(d.deps.StateDir).Purge())
	d.click("Restore")
	d.see("no saved call has that id", "Nothing to undo")
}

func TestDeletingACopyTakesItsCode(t *testing.T) {
	d := newDesk(t)
	d.write("app/one.txt", "one")
	d.destroy("rm one.txt", "app", "one.txt")
	d.Show(Undo)
	d.see("rm one.txt")
	d.press(fyne.KeyTab, fyne.KeyHome)
	d.click("Delete…")
	d.press(fyne.KeyReturn)
	if d.click("Delete for good"); d.sheet == nil {
		t.Fatal("it went ahead without the code")
	}
	d.press(fyne.KeyTab)
	d.typeText(regexp.MustCompile(`Type\n(.*)`).FindStringSubmatch(d.text())[1])
	d.click("Delete for good")
	d.see("Deleted the saved copy.", "Nothing to undo")
}
