// Package undo keeps copies of what an agent's calls would destroy. Package restore, below it, brings them back.
//
// The gate calls Look for a Survey of what a call takes, Folder.Cover for what can be promised, Folder.Save before the
// call and Folder.MarkRan after it. A tray or a command calls:
//
//	folder := undo.In(stateDir)
//	folder.List()                           // the saved calls, newest first; restore.Here picks a worktree's
//	folder.Open(id)                         // one Record, whose Lines say what it holds
//	restore.Calls(ctx, folder, id)          // bring it back; the Outcome is read back from the disk
//	restore.Latest(folder, dir)             // the call that a plain "undo" means
//	folder.Purge(ids...)
//	folder.Tidy(limits)                     // now and then; saving does it too, so the limits hold with no service
//
// The copies are exact, so they may hold secrets. They are private to the user, and nothing here prints or sends them.
// Subjects are redacted, but they and all paths come from an agent: show them through package plain.
package undo

import (
	"os"
	"strings"
	"time"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/places"
)

// FolderName is the name of the folder, in Beam's state folder, that holds the copies.
const FolderName = "undo"

// Limits bounds what is kept.
type Limits struct {
	Enabled bool
	// MaxBytes is the size of all copies together.
	MaxBytes int64
	// Keep is how long a copy lasts.
	Keep time.Duration
}

// DefaultLimits returns the limits that hold when no setting says otherwise.
func DefaultLimits() Limits {
	return Limits{Enabled: true, MaxBytes: 2 << 30, Keep: 7 * 24 * time.Hour}
}

// Coverage says how much of what a call destroys undo can bring back.
type Coverage struct {
	// Destroys is true when the call takes local data at all.
	Destroys bool
	// Whole is true when undo can bring all of it back.
	Whole bool
	// Bytes is the size of the copies.
	Bytes int64
	// Text is one sentence for the receipt, or "" when nothing is destroyed.
	Text string
	// ID is that of the saved call, once there is one.
	ID string
}

// Call describes one saved call.
type Call struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent,omitempty"`
	Session string    `json:"session,omitempty"`
	// Project is where the session began, and Worktree the one of its worktrees in which the call destroyed something.
	Project  string `json:"project,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	// Subject is the command, or the tool and its path.
	Subject string `json:"subject"`
	// ByUndo is true when this is what an undo wrote over.
	ByUndo bool `json:"by_undo,omitzero"`
	// Undoes holds the ids of the calls that were undone then.
	Undoes []string `json:"undoes,omitempty"`

	// Files counts files and links, Refs branches, tags and stashes, and Staged the entries of the index.
	Files  int64 `json:"files"`
	Refs   int64 `json:"refs"`
	Staged int64 `json:"staged"`
	// Bytes is the disk that it takes.
	Bytes int64 `json:"bytes"`
	// NotCovered says what the call destroyed beyond that, if anything.
	NotCovered string `json:"not_covered,omitempty"`

	// Ran is zero while the agent has not reported that the call ran, and Undone until it is undone.
	Ran    time.Time `json:"ran,omitzero"`
	Undone time.Time `json:"undone,omitzero"`

	// name is that of its file.
	name string
	// precious is Survey.Precious.
	precious bool
}

// In reports whether the call belongs to where a person stands: in dir, whose worktree is root, or "" if it has none.
func (c Call) In(dir, root string) bool {
	if root == c.Worktree || places.Within(dir, c.Worktree) && !places.Within(root, c.Worktree) {
		return true
	}
	// A session begun in a folder such as home has no project, and works in the repositories below.
	if root == "" && c.Project == "" && places.Within(c.Worktree, dir) {
		return true
	}
	// A worktree that the call removed is looked for from the project.
	_, err := os.Lstat(c.Worktree)
	return err != nil && (places.Within(dir, c.Project) || places.Within(c.Worktree, dir))
}

// Summary counts what was saved, as in "14 files, 1 ref".
func (c Call) Summary() string {
	var parts []string
	for _, part := range []string{amount.Count(c.Files, "file", "files"), amount.Count(c.Refs, "ref", "refs"), amount.Count(c.Staged, "staged change", "staged changes")} {
		if part[0] != '0' {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}
