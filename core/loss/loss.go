// Package loss answers one question: what would exist nowhere else if these files went?
//
// It reads the disk and git's own files, and runs nothing. Names and ignore rules are taken as evidence of what is
// generated, never as proof against a tracked file's edits. The work is bounded by counts, and what could not be read
// is reported in Loss.Unchecked, never passed as safe.
package loss

import (
	"io/fs"
	"strings"

	"github.com/beamguard/beam/core/amount"
)

// Scope is the set of things that an operation takes away.
type Scope uint8

const (
	// Edits are tracked files whose content differs from the index.
	Edits Scope = 1 << iota
	// Staged are index entries that differ from HEAD: lost by reset --hard, not by rm.
	Staged
	// Untracked are files that git neither tracks nor ignores, and files outside any repository.
	Untracked
	// Ignored are files that git ignores.
	Ignored
	// History is the unpushed commits, stashes and staged changes of each git directory that goes, whole or in part.
	History

	// OnDisk is what rm -rf takes.
	OnDisk = Edits | Untracked | Ignored | History
)

// Choice is the answer of Query.Select for one path.
type Choice uint8

const (
	// Skip leaves the path and all below it.
	Skip Choice = iota
	// Look leaves the path itself, and asks about its children.
	Look
	// Take takes the path and all below it.
	Take
)

// Query describes what an operation takes. Its functions are called one at a time, but perhaps on another goroutine.
type Query struct {
	// Path is the real absolute path of a file or folder. A symlink is never followed.
	Path  string
	Scope Scope
	// Select, if set, picks what goes, starting with Path itself. It may be asked about a path twice.
	Select func(path string, dir bool) Choice
	// Made, if set, says that the agent itself made an untracked or ignored file that would otherwise be a loss.
	// For a git directory it is asked about the file "description", which git writes only when it makes one.
	Made func(path string, info fs.FileInfo) bool
	// SkipNested leaves repositories below Path alone, as git clean, reset and checkout do.
	SkipNested bool

	// The rest bear only on what is listed, never on what is lost.

	// Tracked is true when tracked files go even if they have no edits.
	Tracked bool
	// Verbatim lists all at or below Path, without regard to names, git, Scope or Select.
	Verbatim bool
	// Stock, if set, is filled on the way, which saves List a second walk.
	Stock *Stock
}

// Loss counts what would be gone for good.
type Loss struct {
	Files     int // all files counted, lost or not
	Edited    int // includes staged files
	Untracked int // includes files outside any repository
	Ignored   int
	Commits   int
	Stashes   int
	Example   string // absolute path of the most telling lost file
	Partial   bool   // counting stopped early or passed over a disposable folder, so the figures are lower bounds
	Unchecked string // why the answer is not known; if set, something may be lost
}

// Any reports whether something would be lost, or might be because it could not be checked.
func (l Loss) Any() bool { return l.found() || l.Unchecked != "" }

func (l Loss) found() bool { return l.Edited+l.Untracked+l.Ignored+l.Commits+l.Stashes > 0 }

// Add adds the loss of other paths.
func (l *Loss) Add(other Loss) {
	if l.Example == "" || l.Edited == 0 && other.Edited > 0 {
		l.Example = other.Example
	}
	if l.Unchecked == "" {
		l.Unchecked = other.Unchecked
	}
	l.Files += other.Files
	l.Edited += other.Edited
	l.Untracked += other.Untracked
	l.Ignored += other.Ignored
	l.Commits += other.Commits
	l.Stashes += other.Stashes
	l.Partial = l.Partial || other.Partial
}

// String gives the counts in plain words, such as "14 files, 1 with edits that exist nowhere else". It may quote
// a path as it is on disk.
func (l Loss) String() string {
	var parts []string
	add := func(n int, one, many string) {
		if n > 0 {
			parts = append(parts, amount.Count(n, one, many))
		}
	}
	add(l.Files, "file", "files")
	add(l.Edited, "with edits that exist nowhere else", "with edits that exist nowhere else")
	add(l.Untracked, "that git does not track", "that git does not track")
	add(l.Ignored, "that git ignores and cannot restore", "that git ignores and cannot restore")
	add(l.Commits, "unpushed commit", "unpushed commits")
	add(l.Stashes, "stash", "stashes")
	if l.Partial && len(parts) > 0 {
		parts[0] = "at least " + parts[0]
	}
	switch {
	case l.Unchecked != "" && len(parts) > 0:
		parts = append(parts, "the rest not checked ("+l.Unchecked+")")
	case l.Unchecked != "":
		return "not checked (" + l.Unchecked + ")"
	case len(parts) == 0 && l.Partial:
		return "only disposable files"
	case len(parts) == 0:
		return "no files"
	}
	return strings.Join(parts, ", ")
}
