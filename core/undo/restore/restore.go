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
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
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

// job is one undo in progress.
type job struct {
	Outcome
	ctx    context.Context
	folder undo.Folder
	// all lists the folder, and records are the calls to undo.
	all     []undo.Call
	records []*undo.Record

	wanted map[string]*item
	// spared are the paths that a call named and then left alone.
	spared  map[string]bool
	folders map[string]standing
	// swept are the folders that have been cleared of what a killed undo left.
	swept map[string]bool
	// made are the folders that this undo has made.
	made  []string
	repos []*repository
	gits  map[string]*git
}

func (j *job) close() {
	for _, record := range j.records {
		_ = record.Close() // What was written has been checked.
	}
	for _, g := range j.gits {
		g.close()
	}
}

func (j *job) run() error {
	for _, record := range j.records {
		j.take(record)
	}
	if err := j.checkWorktree(); err != nil {
		return err
	}
	defer j.finishFolders()
	// Git's own files come first where they write over nothing, as the rest is read from them.
	for _, it := range j.sorted() {
		if it.InGit && absent(it.Path) && !j.blocked(filepath.Dir(it.Path)) {
			j.put(it)
		}
	}
	for _, r := range j.repos {
		j.planRepository(r)
	}
	items := slices.DeleteFunc(j.sorted(), func(it *item) bool { return it.done || j.inspect(it) == alreadySo })
	if err := j.saveReplaced(items); err != nil {
		return fmt.Errorf("nothing was written over, as what is there now could not be saved first: %w", err)
	}
	j.noteLaterWork(items)
	for _, inGit := range []bool{true, false} {
		for _, it := range items {
			if it.InGit == inGit && j.ctx.Err() == nil {
				j.put(it)
			}
		}
	}
	for _, r := range j.repos {
		j.applyRepository(r)
	}
	if j.Replaced != "" {
		_ = j.folder.MarkRan(j.key()) // It can be undone by its id either way.
	}
	if err := j.ctx.Err(); err != nil {
		j.fail("the rest", err)
	}
	for _, record := range j.records {
		if len(j.Failed) == 0 {
			if err := j.mark(record.Call, true); err != nil {
				j.note("The call could not be marked as undone: %v.", err)
			}
		}
	}
	return nil
}

// checkWorktree refuses to make a part of a project again where the project no longer is.
func (j *job) checkWorktree() error {
	root := j.Calls[0].Worktree
	if root == "" || !absent(root) || j.wanted[root] != nil {
		return nil
	}
	for path := range j.wanted {
		if places.Within(path, root) {
			return fmt.Errorf("%s has been moved or deleted since; put it back, or make that folder to have the files restored there", root)
		}
	}
	return nil
}

// noteLaterWork names the files that are written over though it was not the calls that left them as they are.
func (j *job) noteLaterWork(items []*item) {
	var ended time.Time
	for _, call := range j.Calls {
		if call.Ran.After(ended) {
			ended = call.Ran
		}
	}
	// What the undoing of a later call wrote is nobody's work.
	for _, call := range j.all {
		if call.ByUndo && call.Worktree == j.Calls[0].Worktree && call.Ran.After(ended) {
			ended = call.Ran
		}
	}
	var names []string
	for _, it := range items {
		if it.state != occupied || it.InGit {
			continue
		}
		if info, err := files.Lstat(it.Path); err == nil && info.Modified > cmp.Or(ended, j.Calls[0].Time).UnixNano() {
			names = append(names, j.name(it.Path))
		}
	}
	if len(names) > 0 {
		j.note("Later changes were written over in %s.", some(names))
	}
}

// mark notes whether a call is undone. Undoing an undo brings back the work of the calls that it undid.
func (j *job) mark(call undo.Call, undone bool) error {
	err := j.folder.MarkUndone(call, undone)
	for _, id := range call.Undoes {
		if earlier, findErr := undo.Find(j.all, id); findErr == nil && earlier.Time.Before(call.Time) {
			err = errors.Join(err, j.mark(earlier, !undone))
		}
	}
	return err
}

// take adds what a record holds. An earlier record's word stands.
func (j *job) take(record *undo.Record) {
	j.Calls = append(j.Calls, record.Call)
	if record.NotCovered != "" {
		j.note("Not saved at the time: %s.", record.NotCovered)
	}
	// A call that had changed nothing when it ended may have been left running, or may have failed. What is missing comes
	// back first, which writes over nothing; the rest takes asking for the call again.
	idle := !changedSomething(record)
	cautious := idle && lostSince(record)
	trusted := record.Checked && (!idle || cautious)
	if cautious && len(j.records) == 1 {
		j.note("The call had changed nothing when it ended, so only missing files came back. `beam undo %s` puts back the rest.", record.ID)
	}
	for _, file := range record.Saved {
		if trusted && file.Untouched && (!cautious && (file.InGit || file.Mode.IsDir()) || !absent(file.Path)) {
			j.spared[file.Path] = true
		} else if j.wanted[file.Path] == nil {
			j.wanted[file.Path] = &item{File: file, record: record}
		}
	}
	for _, saved := range record.Repositories {
		if !cautious {
			j.repository(saved).take(record, saved, trusted)
		}
	}
}

func (j *job) sorted() []*item {
	items := make([]*item, 0, len(j.wanted))
	for _, it := range j.wanted {
		items = append(items, it)
	}
	slices.SortFunc(items, func(a, b *item) int { return strings.Compare(a.Path, b.Path) })
	return items
}

// saveReplaced saves the files, refs and index entries that are about to be written over.
func (j *job) saveReplaced(items []*item) error {
	var takes loss.Takings
	for _, it := range items {
		if it.state == occupied {
			takes.Files = append(takes.Files, loss.Query{Path: it.Path, Verbatim: true})
		}
	}
	for _, r := range j.repos {
		r.replaces(&takes)
	}
	home, _ := os.UserHomeDir()
	assessor := loss.NewAssessor(home)
	defer assessor.Close()
	survey := undo.Look(assessor, takes)
	if survey.Empty() && survey.Complete() {
		return nil
	}
	last := j.Calls[len(j.Calls)-1]
	subject := "beam undo " + last.ID
	if len(j.Calls) > 1 {
		subject = "beam undo --session " + last.ID
	}
	call := undo.Call{Project: last.Project, Worktree: last.Worktree, Subject: subject}
	for _, undone := range j.Calls {
		call.Undoes = append(call.Undoes, undone.ID)
	}
	call, err := j.folder.SaveReplaced(j.key(), call, survey)
	if err == nil {
		j.Replaced = call.ID
	}
	return err
}

// key names the record of what this undo writes over.
func (j *job) key() string { return "undo of " + j.Calls[0].ID }

func (j *job) note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *job) fail(what string, err error) {
	j.Failed = append(j.Failed, what+": "+files.Advise(err.Error()))
}

// name returns a path as it is written from the worktree.
func (j *job) name(path string) string { return j.Calls[0].Name(path) }
