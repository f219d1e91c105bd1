//go:build unix

package restore_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/repo/gittest"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/core/undo/restore"
)

// rig is a fixture whose calls are judged, and then done by the test's own hand.
type rig struct {
	*guardtest.Fixture
	t      *testing.T
	folder undo.Folder
}

func newRig(t *testing.T) rig {
	f := guardtest.New(t)
	return rig{f, t, undo.In(f.Home.Path(".beam"))}
}

func (r rig) do(command string, work func()) {
	r.Call(guardtest.Shell(command), func() []string { work(); return nil })
}

func (r rig) write(tool action.Kind, name, text string) {
	r.Call(action.Action{Kind: tool, Path: r.Project.Path(name), Content: text}, func() []string { r.Project.Write(name, text); return nil })
}

func (r rig) git(lines ...string) {
	r.do("git "+strings.Join(lines, " && git "), func() {
		for _, line := range lines {
			r.Project.Git(strings.Fields(line)...)
		}
	})
}

func (r rig) remove(names ...string) {
	r.do("rm -rf "+strings.Join(names, " "), func() {
		for _, name := range names {
			r.Home.Must(os.RemoveAll(r.Project.Path(name)))
		}
	})
}

func (r rig) undo(ids ...string) restore.Outcome {
	r.t.Helper()
	if len(ids) == 0 {
		call, err := restore.Latest(r.folder, r.Dir)
		r.Home.Must(err)
		ids = []string{call.ID}
	}
	outcome, err := restore.Calls(r.t.Context(), r.folder, ids...)
	if r.Home.Must(err); len(outcome.Failed) > 0 {
		r.t.Errorf("undo failed: %q", outcome.Failed)
	}
	return outcome
}

func (r rig) saved() []undo.Call {
	calls, err := r.folder.List()
	r.Home.Must(err)
	return calls
}

// treeOf describes every file, link and folder but git's own and the fixture's build output.
func treeOf(dir *gittest.Dir) map[string]string {
	tree := map[string]string{}
	dir.Must(filepath.WalkDir(dir.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", "node_modules", "dist", "build"}, entry.Name()) {
			return fs.SkipDir
		}
		info, err := entry.Info()
		content, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			content = string(dir.Read(path[len(dir.Root):]))
		}
		tree[path[len(dir.Root):]] = fmt.Sprintf("%v %q", info.Mode(), content)
		return err
	}))
	return tree
}

func stateOf(dir *gittest.Dir) map[string]string {
	state := treeOf(dir)
	for _, question := range []string{"ls-files --stage", "status --porcelain --branch", "for-each-ref refs/heads refs/tags", "stash list --format=%H%gs"} {
		state["git "+question] = dir.Git(strings.Fields(question)...)
	}
	return state
}

func differences(got, want map[string]string) (found []string) {
	for name := range maps.Keys(want) {
		if got[name] != want[name] {
			found = append(found, fmt.Sprintf("%s\n\t got %.300s\n\twant %.300s", name, got[name], want[name]))
		}
	}
	for name := range got {
		if _, ok := want[name]; !ok {
			found = append(found, name+" is new")
		}
	}
	return found
}

func (r rig) wantState(want map[string]string) {
	r.t.Helper()
	if found := differences(stateOf(r.Project), want); len(found) > 0 {
		r.t.Error(strings.Join(found, "\n"))
	}
}
