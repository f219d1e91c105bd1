package programs

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/words"
)

// This file holds the git commands that drop commits, stashes and branches.

// branch returns the branch that is checked out by now, or "".
func (c *Call) branch() string {
	if switched := c.Recall("branch in " + c.top()); switched != "" {
		return switched
	}
	if r := c.repo(); r != nil {
		return r.Branch()
	}
	return ""
}

func (c *Call) branchKey(branch string) string { return c.top() + " " + branch }

// keepsHistory returns the repository, unless it is new or in a temp folder, where history is of no value.
func (c *Call) keepsHistory() *repo.Repo {
	if r := c.repo(); r != nil && c.Places.Of(r.Root) != places.Scratch && !c.AgentMade(r.CommonDir+"/description") {
		return r
	}
	return nil
}

// dropsHistory notes a loss of history. It does nothing for a loss that is empty.
func (c *Call) dropsHistory(text string, lost loss.Loss, safer string) {
	if lost.Any() {
		c.Note(effects.Effect{Kind: effects.Discard, Target: c.top(), Traits: effects.Loses, Text: text + ": " + lost.String(), Safer: safer})
	}
}

// takeRefs notes, for undo alone, that refs are moved or deleted. With tree, the files follow.
func (c *Call) takeRefs(tree bool, names ...string) {
	if r := c.repo(); r != nil && c.Places.Of(r.Root) != places.Scratch {
		c.TakeRefs(r.Root, tree, names...)
	}
}

// refOf returns the full name that a branch had before the action. No branch stands for a detached HEAD.
func (c *Call) refOf(branch string) string {
	if branch == "" {
		return "HEAD"
	}
	return "refs/heads/" + cmp.Or(c.Recall("renamed to "+c.branchKey(branch)), branch)
}

// moveBranch notes that a branch is set to another revision, or deleted when to is empty.
func (c *Call) moveBranch(branch, to string) {
	if c.takeRefs(false, c.refOf(branch)); c.Recall("commit on "+c.branchKey(branch)) != "" {
		c.TakeSaved()
	}
	r := c.keepsHistory()
	if r == nil || c.Recall("kept "+c.branchKey(branch)) != "" {
		return
	}
	lost, text := c.orphaned(r, branch, to), "Moves "+cmp.Or(branch, "HEAD")+" to "+to
	if c.Recall("commit on "+c.branchKey(branch)) != "" && to != "HEAD" {
		lost.Commits++
	}
	if to == "" {
		if text = "Deletes the branch " + branch; !lost.Any() {
			c.forgetRef("refs/heads/" + branch)
		}
	}
	c.dropsHistory(text, lost, "merge or push it first, or keep the commits on another branch")
}

// orphaned counts the commits on disk that only a branch reaches, and the revision to does not.
func (c *Call) orphaned(r *repo.Repo, branch, to string) loss.Loss {
	ref := c.refOf(branch)
	var keep []repo.Hash
	if hash, ok := r.Resolve(to); ok && to != "" {
		keep = append(keep, hash)
	}
	var lost loss.Loss
	if _, exists := r.Resolve(ref); exists {
		// Refs that earlier steps deleted keep nothing.
		var err error
		if lost.Commits, err = r.Orphaned(append(strings.Fields(c.Recall("deleted in "+c.top())), ref), keep...); err != nil {
			lost.Unchecked = err.Error()
		}
	}
	return lost
}

func (c *Call) forgetRef(ref string) {
	c.Remember("deleted in "+c.top(), c.Recall("deleted in "+c.top())+" "+ref)
}

func gitBranch(c *Call) {
	force := c.Has("-f --force")
	switch name := operand(c.Operands, 0); {
	case c.Has("-r --remotes") && c.Has("--merged"):
		c.emit("")
	case c.Has("-r --remotes"):
		if c.captured && len(c.flags) == 1 && name == "" && c.repo() != nil {
			c.emitLines(c.repo().RemoteBranches())
		}
	case c.Has("-D") || force && c.Has("-d --delete"):
		for _, branch := range c.Operands {
			c.deleteBranches(branch)
		}
	case c.Has("-M -C") && name != "":
		if target := c.Operands[len(c.Operands)-1]; target != c.branch() || len(c.Operands) > 1 && name != target {
			c.moveBranch(target, cmp.Or(operand(c.Operands, len(c.Operands)-2), "HEAD"))
		}
	case c.Has("-m --move") && name != "":
		c.Remember("renamed to "+c.branchKey(c.Operands[len(c.Operands)-1]), cmp.Or(operand(c.Operands, len(c.Operands)-2), c.branch()))
	case force && name != "":
		c.moveBranch(name, cmp.Or(operand(c.Operands, 1), "HEAD"))
	case c.Has("--show-current") && c.captured && c.branch() != "":
		c.emit(c.branch() + "\n")
	case name != "" && len(c.flags) == 0:
		c.Remember("kept "+c.branchKey(cmp.Or(operand(c.Operands, 1), c.branch())), name)
	case c.captured && len(c.Args) == 1 && c.repo() != nil:
		c.emitLines(c.repo().Branches())
	case c.Has("--merged"):
		c.emit("")
	}
}

// deleteBranches deletes a branch, or all that a name with unknown parts could be.
func (c *Call) deleteBranches(name string) {
	r := c.repo()
	if !mark.In(name) || r == nil {
		c.moveBranch(name, "")
		return
	}
	for _, branch := range r.Branches() {
		if branch != c.branch() && words.Like(mark.Replace(name, "*"), branch) && c.Step() {
			c.moveBranch(branch, "")
		}
	}
}

func gitTag(c *Call) {
	if c.Has("-d --delete -f --force") {
		for _, name := range c.Operands {
			c.takeRefs(false, "refs/tags/"+name)
			c.Remember("tag "+name, "changed")
		}
	}
}

func gitUpdateRef(c *Call) {
	ref := operand(c.Operands, 0)
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		c.moveBranch(branch, operand(c.Operands, 1))
	} else if ref == "HEAD" {
		c.moveBranch(c.branch(), operand(c.Operands, 1))
	} else if ref == "refs/stash" && c.Has("-d") {
		c.dropStashes(everyStash)
	}
}

func gitStash(c *Call) {
	verb, paths := operand(c.Operands, 0), from(c.Operands, 1)
	if verb == "" || c.dashes == 0 {
		verb, paths = "push", c.Operands
	}
	switch verb {
	case "push", "save":
		c.changesTree()
		scope := loss.Edits | loss.Staged
		if c.Has("-u --include-untracked -a --all") {
			scope |= loss.Untracked
		}
		if c.Has("-a --all") {
			scope |= loss.Ignored
		} else if c.Has("-S --staged -p --patch") {
			scope = loss.Staged
		}
		if len(paths) == 0 || verb == "save" {
			paths = []string{c.top()}
		}
		for _, path := range paths {
			c.Stash(path, scope)
		}
		c.Remember("applied in "+c.top(), "")
	case "pop", "apply", "branch":
		c.changesTree()
		if _, own := c.Unstash(); (!own || stashNumber(operand(paths, 0)) > 0) && verb == "pop" && c.keepsHistory() != nil && len(c.repo().Stashes()) > 0 {
			c.Restore(c.top())
		}
		c.Remember("applied in "+c.top(), verb+strconv.Itoa(stashNumber(operand(paths, 0))))
		c.Remember("conflict in "+c.top(), "possible")
	case "drop":
		c.dropStashes(stashNumber(operand(paths, 0)))
	case "clear":
		c.dropStashes(everyStash)
	}
}

const everyStash = -1

func stashNumber(name string) int {
	n, _ := strconv.Atoi(strings.Trim(name, "stah@{}"))
	return max(n, 0)
}

func (c *Call) dropStashes(number int) {
	c.takeRefs(false, loss.StashRef)
	c.TakeSaved()
	r := c.keepsHistory()
	if r == nil || c.Recall("applied in "+c.top()) == "apply"+strconv.Itoa(number) {
		return
	}
	lost, own := c.Unstash()
	if err := r.Check(); err != nil {
		lost.Unchecked = err.Error()
	} else if number == everyStash {
		lost.Stashes = len(r.Stashes())
	} else if (!own || number > 0) && number < len(r.Stashes()) {
		lost.Stashes = 1
	}
	c.dropsHistory("Drops stashed work", lost, "`git stash pop` brings the work back and then drops the stash")
}

// gitForgets covers the commands that take away git's means of getting things back.
func gitForgets(c *Call) {
	text := ""
	switch verb := operand(c.Operands, 0); c.subcommand {
	case "reflog":
		if verb == "delete" || verb == "drop" || verb == "expire" && c.Has("--expire --expire-unreachable") {
			text = "Erases the reflog, by which lost commits are found"
		}
	case "gc":
		if words.Has("now all", c.Value("--prune")) {
			text = "Erases the commits and stashes that only the reflog or a search could bring back"
		}
	case "prune":
		text = "Erases the commits and stashes that only a search could bring back"
	default:
		text = "Rewrites the whole history of the repository"
		c.takeRefs(true, loss.AllRefs)
		c.overwrite([]string{c.top()}, loss.Edits|loss.Staged, false)
	}
	if r := c.repo(); text != "" && r != nil {
		c.takeRefs(false, loss.StashRef)
		c.TakeSaved()
		c.TakeGitFiles(filepath.Join(r.CommonDir, "logs"))
		c.TakeGitFiles(filepath.Join(r.GitDir, "logs"))
		if c.subcommand != "reflog" {
			c.TakeGitFiles(filepath.Join(r.CommonDir, "objects"))
		}
	}
	if text != "" && (c.keepsHistory() != nil || c.Machine != nil) {
		c.Note(effects.Effect{Kind: effects.Discard, Target: c.top(), Traits: effects.Loses, Text: text, Safer: "do it in a fresh clone"})
	}
}
