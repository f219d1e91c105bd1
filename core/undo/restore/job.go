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

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/files"
)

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
