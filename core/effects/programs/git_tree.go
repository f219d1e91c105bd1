package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/loss"
)

// This file holds the git commands that discard what is in the working tree.

const stashInstead = "`git stash` sets the edits aside and keeps them"

// discard notes that git throws away what the paths select.
func (c *Call) discard(specs []string, scope loss.Scope) { c.replace(specs, scope, false) }

// replace is discard, where with unedited the files change even if they have no edits.
func (c *Call) replace(specs []string, scope loss.Scope, unedited bool) {
	c.changesTree()
	if c.repo() == nil && c.Machine == nil && !mark.In(c.Dir) {
		return
	}
	for _, s := range c.pathspecs(specs, scope) {
		s.Unedited = unedited
		c.Discard(s, "Discards the changes in "+c.where(s), stashInstead)
	}
}

// overwrite notes, for undo alone, that git changes what the paths select.
func (c *Call) overwrite(specs []string, scope loss.Scope, unedited bool) {
	if c.repo() == nil {
		return
	}
	for _, s := range c.pathspecs(specs, scope) {
		s.Unedited = unedited
		c.Overwrite(s)
	}
}

// forceTo notes, for undo alone, the files that git does not track and that another revision would write over.
func (c *Call) forceTo(revision string) {
	r := c.repo()
	if r == nil || isHead(revision) {
		return
	}
	if commit, ok := r.Resolve(revision); ok {
		c.Overwrite(world.Selection{Root: r.Root, Scope: loss.Untracked | loss.Ignored, Match: func(path string, dir bool) (bool, bool) {
			held := r.Holds(commit, path)
			return held && !dir, held
		}})
	}
}

func isHead(revision string) bool { return revision == "" || revision == "HEAD" || revision == "@" }

func (c *Call) where(s world.Selection) string {
	if root := c.Resolve(s.Root); root != operand(c.Places.Roots, 0) {
		return c.Name(root)
	}
	return "the working tree"
}

func (c *Call) discardAll() { c.discard([]string{c.top()}, loss.Edits|loss.Staged) }

func gitCheckout(c *Call) {
	revisions, paths := c.Operands, []string(nil)
	switch first := operand(c.Operands, 0); {
	case c.dashes >= 0:
		revisions, paths = c.Operands[:c.dashes], c.Operands[c.dashes:]
	case c.Has("-b -B --orphan") || first == "":
	case c.isPathspec(first):
		revisions, paths = nil, c.Operands
	default:
		revisions, paths = c.Operands[:1], c.Operands[1:]
	}
	switch {
	case c.settlesConflict():
		c.overwrite(paths, loss.Edits, false)
	case len(paths) > 0 && len(revisions) > 0:
		c.replace(paths, loss.Edits|loss.Staged, !isHead(revisions[0]))
	case len(paths) > 0:
		c.discard(paths, loss.Edits)
	default:
		c.switchTo(c.Value("-b --orphan"), c.Value("-B"), c.Has("-f --force"))
	}
}

// settlesConflict reports whether one side is being picked while a merge, rebase or the like is under way.
func (c *Call) settlesConflict() bool {
	r := c.repo()
	return c.Has("--ours --theirs") && (r == nil || c.Recall("conflict in "+c.top()) != "" || !c.IsDir(operand(c.Operands, 0)) ||
		slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"},
			func(name string) bool { return c.OnDisk(filepath.Join(r.GitDir, name)) }))
}

// isPathspec reports whether the first operand of git checkout names files rather than a revision.
func (c *Call) isPathspec(arg string) bool {
	if mark.In(arg) {
		return c.IsSome(arg)
	}
	if r := c.repo(); r != nil && arg != "." {
		if _, ok := r.Resolve(arg); ok {
			return false
		}
	}
	return arg == "." || c.Exists(arg) || strings.ContainsAny(arg, "*?") || strings.HasPrefix(arg, ":/")
}

func gitSwitch(c *Call) {
	c.switchTo(c.Value("-c --create"), c.Value("-C --force-create"), c.Has("-f --force --discard-changes"))
}

func (c *Call) switchTo(created, reset string, force bool) {
	if c.changesTree(); force {
		c.discardAll()
		c.forceTo(operand(c.Operands, 0))
	}
	if reset != "" {
		c.takeRefs(true)
		c.moveBranch(reset, cmp.Or(operand(c.Operands, 0), "HEAD"))
	}
	if created != "" && len(c.Operands) == 0 {
		c.Remember("kept "+c.branchKey(c.branch()), created)
	}
	if branch := cmp.Or(created, reset, operand(c.Operands, 0)); branch != "" {
		c.nowOn(branch)
	}
}

// nowOn notes that a branch is checked out, where "-" is the one before.
func (c *Call) nowOn(branch string) {
	if branch == "-" {
		branch = cmp.Or(c.Recall("branch before in "+c.top()), mark.Unknown)
	}
	c.Switch(c.top())
	c.Remember("branch before in "+c.top(), c.branch())
	c.Remember("branch in "+c.top(), branch)
}

func gitRestore(c *Call) {
	staged, older := c.Has("-S --staged"), !isHead(c.Value("-s --source"))
	switch {
	case c.settlesConflict():
		c.overwrite(c.Operands, loss.Edits, false)
	case staged && !c.Has("-W --worktree"):
		c.unstage()
	case staged:
		c.replace(c.Operands, loss.Edits|loss.Staged, older)
	default:
		c.replace(c.Operands, loss.Edits, c.Has("-s --source"))
	}
}

// unstage notes, for undo alone, the files of which the index has a version that is not on the disk.
func (c *Call) unstage() {
	c.Unstage()
	r := c.repo()
	if r == nil {
		return
	}
	entries, _ := r.IndexEntries(r.Root, false)
	for _, e := range entries {
		path := filepath.Join(r.Root, e.Name)
		if e.IsFile() && (!c.OnDisk(path) || c.Assessor.Assess(loss.Query{Path: path, Scope: loss.Edits}).Any()) {
			c.Overwrite(world.Selection{Root: path, Scope: loss.Staged})
		}
	}
}

func gitReset(c *Call) {
	if !c.Has("--hard --keep --merge") {
		c.Uncommit()
		c.unstage()
		if to, r := operand(c.Operands, 0), c.repo(); r != nil && len(c.Operands) == 1 && to != "HEAD" && !c.isPathspec(to) {
			if _, exists := r.Resolve(to); exists && c.orphaned(r, c.branch(), to).Any() {
				c.Restore(c.top())
				c.takeRefs(true, c.refOf(c.branch()))
				c.overwrite([]string{c.top()}, loss.Staged, false)
			}
		}
		return
	}
	if c.Has("--hard") {
		c.discardAll()
		c.forceTo(operand(c.Operands, 0))
	}
	if c.Has("--hard") && c.Has("--recurse-submodules") {
		c.inSubmodules(nil, c.discardAll)
	}
	if to := operand(c.Operands, 0); !isHead(to) {
		c.takeRefs(true)
		c.moveBranch(c.branch(), to)
	}
}

func gitFromIndex(c *Call) {
	switch {
	case c.subcommand == "read-tree" && c.Has("-u") && c.Has("--reset"):
		c.discardAll()
	case c.subcommand == "read-tree" || !c.Has("-f --force"):
	case c.Has("-a --all"):
		c.discard([]string{"."}, loss.Edits)
	default:
		c.discard(c.Operands, loss.Edits)
	}
}

func gitRemove(c *Call) {
	for _, path := range c.Operands {
		c.DropsScans(c.Resolve(path))
	}
	for _, s := range c.pathspecs(c.Operands, loss.Edits) {
		c.RemoveTracked(s)
	}
	// Without force git refuses to remove a file that has changes.
	if c.changesTree(); c.Has("-f --force") {
		c.replace(c.Operands, loss.Edits|loss.Staged, true)
	} else {
		c.overwrite(c.Operands, loss.Edits|loss.Staged, true)
	}
}

func gitMove(c *Call) {
	if c.Has("-f --force") {
		c.overwrite(c.Operands, loss.Staged, true)
	}
	move(c)
}

func gitClean(c *Call) {
	r := c.repo()
	if c.changesTree(); r == nil && c.Machine == nil && !mark.In(c.Dir) || !c.Has("-f --force") && c.gitSetting("clean.requireForce") != "false" {
		return
	}
	scope := loss.Untracked
	if c.Has("-X") {
		scope = loss.Ignored
	} else if c.Has("-x") {
		scope |= loss.Ignored
	}
	specs := c.Operands
	if len(specs) == 0 {
		specs = []string{"."}
	}
	// A pattern adds to the ignore rules, so with -X it takes files in rather than sparing them.
	spared := excluded(slices.DeleteFunc(c.Values("-e --exclude"), func(pattern string) bool { return c.Has("-X") != strings.HasPrefix(pattern, "!") }))
	folders := c.Has("-d") || len(c.Operands) > 0
	for _, s := range c.pathspecs(specs, scope) {
		matches, root := s.Match, c.Resolve(s.Root)
		s.Nested = len(c.Values("-f --force")) > 1
		if !folders || c.Has("-e --exclude") {
			s.Match = func(path string, dir bool) (bool, bool) {
				if path != root && (spared(path) || dir && !folders && r != nil && !r.Tracked(path)) {
					return false, false
				}
				if dir || matches == nil {
					return !dir, true
				}
				return matches(path, dir)
			}
		}
		c.Discard(s, "Deletes what git does not track in "+c.where(s), "see the list with `git clean -n`, and name only what can go")
	}
}
