package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/words"
)

// This file holds the git commands that matter for what they print.

func gitShow(c *Call) {
	for _, object := range c.Operands {
		if c.IsEnvFile(object) && (c.subcommand != "log" || c.Has("-p")) && c.repo() != nil && c.repo().Tracked(c.Resolve(object)) {
			c.emit(mark.Derived(c.Read(object)))
		}
		if _, path, ok := strings.Cut(object, ":"); ok && path != "" {
			if text := c.Read(c.top() + "/" + path); c.HasSecret(text) {
				c.emit(text)
			} else if c.captured {
				c.emitEdits([]string{c.top() + "/" + path}, false)
			}
		}
	}
}

// gitGrep searches only what is tracked, and so no secret, unless it is told to go further.
func gitGrep(c *Call) {
	if c.Has("--no-index --no-exclude-standard") {
		c.flags = append(c.flags, flag{name: "-r"})
		grep(c)
	} else if c.Has("-l --name-only") {
		search := c.newSearch()
		search.extended = c.Has("-E -P --extended-regexp --perl-regexp")
		specs := slices.DeleteFunc(search.files, func(arg string) bool { return !c.isPathspec(arg) })
		if len(specs) == 0 {
			specs = []string{"."}
		}
		for _, s := range c.pathspecs(specs, loss.Edits) {
			named := s.Match
			s.Unedited, s.Holds, s.Match = true, c.holdsMatch(search), func(path string, dir bool) (bool, bool) {
				if dir || named == nil {
					return !dir, true
				}
				return named(path, dir)
			}
			c.emit(c.Some(s))
		}
	}
}

func gitListFiles(c *Call) {
	scope := loss.Edits
	switch {
	case c.Has("-d --deleted -u --unmerged") && !c.Has("-m -o"):
		c.emit("") // No edit is in a file that is gone.
		return
	case c.Has("-i --ignored"):
		scope = loss.Ignored
	case c.Has("-o --others") && c.Has("--exclude-standard"):
		scope = loss.Untracked
	case c.Has("-o --others"):
		scope = loss.Untracked | loss.Ignored
	}
	specs := c.Operands
	if len(specs) == 0 {
		specs = []string{"."}
	}
	for _, s := range c.pathspecs(specs, scope) {
		s.Unedited = scope == loss.Edits && !c.Has("-m --modified")
		c.emit(c.Some(s) + "\n")
	}
}

func gitListsChanges(c *Call) {
	switch {
	case c.Has("--no-index"):
		transform(c)
	case c.Has("--quiet --exit-code") && len(c.Operands) <= 1 && !c.Has("--cached --staged") && words.Has("HEAD .", cmp.Or(operand(c.Operands, 0), ".")):
		if c.HasChanges(c.Some(world.Selection{Root: c.top(), Scope: loss.Edits})) {
			c.status = Fails
		}
	case c.subcommand == "diff" && slices.ContainsFunc(c.Operands, c.IsEnvFile):
		gitShow(c)
	case !c.captured:
	case c.Has("--diff-filter") && strings.Trim(c.Value("--diff-filter"), "DU") == "":
		c.emit("")
	case c.subcommand == "status" && !c.Has("-s --short --porcelain"):
	case c.subcommand == "status" && (c.Has("-u --untracked-files") || len(c.Operands) > 0):
		c.emit(mark.Derived(c.Some(world.Selection{Root: c.Dir, Scope: loss.Edits | loss.Untracked})))
	case c.subcommand == "status":
		c.emit(c.Some(world.Selection{Root: c.Dir, Scope: loss.Edits | loss.Untracked}) + "\n")
	case c.Has("--name-only"):
		c.emitEdits(slices.DeleteFunc(slices.Clone(c.Operands), func(arg string) bool { return !c.isPathspec(arg) }), false)
	case !c.Has("--stat --numstat --shortstat --name-status --cached --staged --quiet"):
		specs := slices.DeleteFunc(slices.Clone(c.Operands), func(arg string) bool { return arg == "HEAD" })
		if !slices.ContainsFunc(specs, func(arg string) bool { return !c.isPathspec(arg) }) {
			c.emitEdits(specs, true)
		}
	}
}

// emitEdits prints something that stands for the edited files among specs: their patch, or their committed form.
func (c *Call) emitEdits(specs []string, patch bool) {
	if len(specs) == 0 {
		specs = []string{c.top()}
	}
	for _, s := range c.pathspecs(specs, loss.Edits) {
		s.Patch = patch
		c.emit(c.Some(s))
	}
}

func gitArchive(c *Call) {
	if c.emitEdits(from(c.Operands, 1), false); c.Has("-o --output") {
		c.writeOutput(c.Value("-o --output"))
	}
}

// reverses notes that a patch is applied backwards. If it is of the working tree's own edits, they go.
func (c *Call) reverses(patch string) {
	for _, s := range c.Within(patch, loss.Edits) {
		c.Discard(s, "Takes the edits back out of "+c.Name(s.Root), stashInstead)
	}
}

func gitRevParse(c *Call) {
	switch {
	case !c.captured:
	case c.Has("--show-toplevel"):
		c.emit(c.top() + "\n")
	case c.Has("--git-dir") && c.repo() != nil:
		c.emit(c.repo().GitDir + "\n")
	case c.Has("--abbrev-ref") && operand(c.Operands, 0) == "HEAD" && c.branch() != "":
		c.emit(c.branch() + "\n")
	}
}

func gitCredential(c *Call) {
	if words.Has("fill get", operand(c.Operands, 0)) {
		printsSecret(c)
	}
}
