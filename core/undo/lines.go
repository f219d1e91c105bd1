package undo

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/secrets"
)

// Line is one saved thing, in words. It holds no file's content.
type Line struct {
	// Kind is file, link, git, ref, stash or staged.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// Lines lists what a record holds. Git's own files are counted, not named.
func (r *Record) Lines() []Line {
	var lines []Line
	var inGit, gitBytes int64
	for _, file := range r.Saved {
		line := Line{"file", r.Name(file.Path), fmt.Sprintf("%v %s", file.Mode, amount.Size(file.Size))}
		switch {
		case file.Mode.IsDir():
			continue
		case file.InGit:
			inGit, gitBytes = inGit+1, gitBytes+file.Size
			continue
		case file.Mode&fs.ModeSymlink != 0:
			line.Kind, line.Detail = "link", "symbolic"
		case file.Blob != "":
			line.Detail += ", kept by git"
		}
		if r.Checked && file.Untouched {
			line.Detail += ", not changed by the call"
		}
		lines = append(lines, line)
	}
	if inGit > 0 {
		lines = append(lines, Line{"git", amount.Count(inGit, "file", "files") + " of git's own", amount.Size(gitBytes)})
	}
	for _, saved := range r.Repositories {
		for _, ref := range saved.Refs {
			lines = append(lines, Line{"ref", ref.Name, ref.Value})
		}
		for _, stash := range saved.Stashes {
			if !r.Checked || !stash.Kept {
				lines = append(lines, Line{"stash", stash.Title(), stash.Hash})
			}
		}
		for _, entry := range saved.Index {
			if entry.Changed {
				lines = append(lines, Line{"staged", r.Name(filepath.Join(saved.Root, entry.Name)), cmp.Or(entry.Hash, "deleted")})
			}
		}
	}
	return lines
}

// Title returns the stash's message as it may be shown.
func (s Stash) Title() string { return secrets.Redact(s.Message) }

// Name returns a path as it is written from the call's worktree.
func (c Call) Name(path string) string {
	if rest, ok := strings.CutPrefix(path, c.Worktree+string(filepath.Separator)); ok && c.Worktree != "" {
		return rest
	}
	return path
}

// State says in a word or three what became of the call.
func (c Call) State() string {
	switch {
	case !c.Undone.IsZero():
		return "undone"
	case c.Ran.IsZero():
		return "not seen to run"
	}
	return "ran"
}
