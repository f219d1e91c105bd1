// Package restore brings back what package undo saved. It deletes nothing, and saves whatever it writes over, so an
// undo can itself be undone.
//
// It runs git's plumbing, with the repository's hooks, filters and monitors switched off. The hook must not link it.
package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/files"
)

// ErrNothing is returned when no call is left to undo.
var ErrNothing = errors.New("there is nothing to undo here")

// Outcome is what an undo did, as read back from the disk.
type Outcome struct {
	// Calls are those that were undone, oldest first.
	Calls []undo.Call `json:"calls"`
	// Restored lists the files and links that are back, and GitFiles counts those in git directories.
	Restored []string `json:"restored"`
	GitFiles int      `json:"git_files"`
	// Git says, a sentence for each, what became of refs, stashes and the index.
	Git []string `json:"git"`
	// Notes says what was left alone or set aside, and what had never been saved.
	Notes []string `json:"notes"`
	// Failed says what could not be brought back, and why.
	Failed []string `json:"failed"`
	// Replaced is the saved call that holds what this undo wrote over, if it wrote over anything.
	Replaced string `json:"replaced,omitempty"`
}

// Summary says the outcome in one sentence.
func (o Outcome) Summary() string {
	var parts []string
	if len(o.Restored) > 0 {
		parts = append(parts, amount.Count(len(o.Restored), "file", "files"))
	}
	if len(o.Git)+o.GitFiles > 0 {
		parts = append(parts, "git's state")
	}
	restored, failed := "Restored "+strings.Join(parts, " and "), amount.Count(len(o.Failed), "thing", "things")+" could not be restored."
	switch {
	case len(parts) > 0 && len(o.Failed) > 0:
		return restored + ", but " + failed
	case len(parts) > 0:
		return restored + "."
	case len(o.Failed) > 0:
		return failed
	}
	return "Nothing needed restoring."
}

// Here returns the calls that belong to the worktree in which dir is.
func Here(calls []undo.Call, dir string) []undo.Call {
	root := ""
	dir = files.RealPath(dir)
	if r := repo.Find(dir, ""); r != nil {
		root = r.Root
	}
	return slices.DeleteFunc(slices.Clone(calls), func(c undo.Call) bool { return !c.In(dir, root) })
}

// Latest returns the call that ran last in dir's worktree, of those that changed something and have not been undone.
func Latest(folder undo.Folder, dir string) (undo.Call, error) {
	calls, err := folder.List()
	if err != nil {
		return undo.Call{}, err
	}
	for _, call := range Here(undo.InOrderRun(calls), dir) {
		if undoable(folder, call, absent(call.Worktree)) {
			// What the person means may be a later call, which this Beam cannot read.
			if err := folder.Unreadable(call.Ran); err != nil {
				return undo.Call{}, fmt.Errorf("%w, or name the call to undo", err)
			}
			return call, nil
		}
	}
	return undo.Call{}, cmp.Or(folder.Unreadable(time.Time{}), ErrNothing)
}

// Session returns the ids of the calls that Latest could give, in turn, from the session and worktree of one call.
func Session(folder undo.Folder, of undo.Call) ([]string, error) {
	calls, err := folder.List()
	var ids []string
	for _, call := range calls {
		if call.Agent == of.Agent && call.Session == of.Session && call.Worktree == of.Worktree && undoable(folder, call, false) {
			ids = append(ids, call.ID)
		}
	}
	if err == nil && len(ids) == 0 {
		err = ErrNothing
	}
	return ids, err
}

// undoable reports whether a call is left to undo. With removal, only one that removed its worktree is.
func undoable(folder undo.Folder, call undo.Call, removal bool) bool {
	if call.Ran.IsZero() || !call.Undone.IsZero() || call.ByUndo {
		return false
	}
	record, err := folder.OpenCall(call)
	if err != nil {
		return true // Restoring it says what is wrong, where passing over it would undo another.
	}
	defer record.Close()
	idle := !changedSomething(record)
	if removal {
		return slices.ContainsFunc(record.Saved, func(f undo.File) bool { return f.Path == call.Worktree && (!f.Untouched || idle) })
	}
	return !idle || lostSince(record)
}

// lostSince reports whether a saved file is missing. A command that was left running may have done its work since it ended.
func lostSince(r *undo.Record) bool {
	return slices.ContainsFunc(r.Saved, func(f undo.File) bool { return !f.InGit && !f.Mode.IsDir() && absent(f.Path) })
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return files.Missing(err)
}

// changedSomething reports whether the call had changed any of what was saved by the time it ended, or may have.
func changedSomething(r *undo.Record) bool {
	return !r.Checked || slices.ContainsFunc(r.Saved, func(f undo.File) bool { return !f.Untouched }) ||
		slices.ContainsFunc(r.Repositories, func(saved *undo.Repository) bool {
			return !saved.StillStaged ||
				slices.ContainsFunc(saved.Refs, func(ref undo.Ref) bool { return ref.After != ref.Value }) ||
				slices.ContainsFunc(saved.Stashes, func(s undo.Stash) bool { return !s.Kept })
		})
}

// Calls undoes the calls with these ids: each file and ref goes back to how it was before the first of them.
// With an error, nothing was written over. What fails after that is in the outcome.
func Calls(ctx context.Context, folder undo.Folder, ids ...string) (Outcome, error) {
	calls, err := folder.List()
	if err != nil {
		return Outcome{}, err
	}
	j := &job{ctx: ctx, folder: folder, all: calls, wanted: map[string]*item{}, spared: map[string]bool{}, swept: map[string]bool{},
		folders: map[string]standing{}, gits: map[string]*git{}}
	defer j.close()
	for _, id := range ids {
		call, err := undo.Find(calls, id)
		if err != nil {
			return Outcome{}, err
		}
		record, err := folder.OpenCall(call)
		if err != nil {
			return Outcome{}, err
		}
		j.records = append(j.records, record)
	}
	if len(j.records) == 0 {
		return Outcome{}, ErrNothing
	}
	slices.SortFunc(j.records, func(a, b *undo.Record) int { return a.Compare(b.Call) })
	err = j.run()
	return j.Outcome, err
}
