package world

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
)

// gitState is what the action has had git keep or bring back so far, which the disk does not show yet.
type gitState struct {
	// saved is in a commit, stash or patch. staged will be at the next commit.
	saved, staged []saved
	// offered is all that may have gone into a commit or stash, on any branch of the script.
	offered []saved
	// restored are the working trees into which older work has come back.
	restored []string
}

type saved struct {
	path  string
	scope loss.Scope
	stash bool
}

func (p *Process) save(list *[]saved, s saved) {
	if s.path = p.Resolve(s.path); !slices.Contains(*list, s) && p.Spend(len(*list)*16) {
		*list = append(slices.Clip(*list), s)
		p.branch(s.path)
	}
}

// Stage notes that what is at or below a path goes into the next commit.
func (p *Process) Stage(path string, scope loss.Scope) {
	p.save(&p.staged, saved{path: path, scope: scope})
}

// Unstage notes that what was staged may not be any more.
func (p *Process) Unstage() { p.staged = nil }

// Commit notes that git keeps what is staged at or below a path.
func (p *Process) Commit(path string) {
	for _, s := range append(p.staged, saved{path: path, scope: loss.Staged}) {
		p.save(&p.saved, s)
		p.save(&p.offered, s)
	}
	p.staged, p.restored = nil, nil
}

// Uncommit notes that what the action committed may be mere edits again.
func (p *Process) Uncommit() {
	p.saved = slices.DeleteFunc(slices.Clone(p.saved), func(s saved) bool { return !s.stash })
}

// Restore notes that work from a stash or a commit comes back into the working tree at root.
func (p *Process) Restore(root string) { p.restored = append(p.restored, root) }

// Stash notes that git keeps what is at or below a path in a stash.
func (p *Process) Stash(path string, scope loss.Scope) {
	p.save(&p.saved, saved{path, scope, true})
	p.save(&p.offered, saved{path, scope, true})
	p.restored = nil
}

// Unstash notes that the latest stash comes back, and returns what it held if the action itself made it.
func (p *Process) Unstash() (lost loss.Loss, own bool) {
	p.plan.Restores = true
	all := p.saved
	p.saved = slices.DeleteFunc(slices.Clone(all), func(s saved) bool { return s.stash })
	for _, s := range all {
		if s.stash {
			own = true
			lost.Add(p.assess(loss.Query{Path: s.path, Scope: s.scope, SkipNested: true}))
		}
	}
	return lost, own
}

// Doubt returns a function that forgets what has been saved since, for the end of a branch that may not be taken.
func (w *World) Doubt() (forget func()) {
	before := w.saved
	return func() {
		w.saved = slices.DeleteFunc(slices.Clone(w.saved), func(s saved) bool { return !slices.Contains(before, s) })
	}
}

// keepPatch notes that a file is given edits to keep, if text is a whole patch of them.
func (p *Process) keepPatch(text string) {
	for _, o := range p.findAll(text, some) {
		if o.selection.Patch && o.selection.Match == nil && !strings.Contains(text, mark.Unknown) {
			p.save(&p.saved, saved{path: o.selection.Root, scope: loss.Edits})
		}
	}
}

func (w *World) isSavedFile(path string) bool {
	return slices.ContainsFunc(w.saved, func(s saved) bool { return s.path == path && s.scope&loss.Edits != 0 }) && w.kindOf(path) == file
}

// assessUnsaved counts what git has not been given to keep. A commit or stash keeps nothing of a repository within its own.
func (p *Process) assessUnsaved(q loss.Query) loss.Loss {
	rest := q
	for _, s := range p.saved {
		if places.Within(q.Path, s.path) && p.Assessor.Repo(q.Path) == p.Assessor.Repo(s.path) {
			rest.Scope, rest.Stock = rest.Scope&^s.scope, nil
		}
	}
	var lost loss.Loss
	if rest.Scope != 0 {
		lost = p.Assessor.Assess(rest)
	}
	if lost.Any() || rest.Scope == q.Scope || q.SkipNested {
		return lost
	}
	nested := q
	nested.Stock = nil
	nested.Select = func(path string, dir bool) loss.Choice {
		switch choice := choiceAt(q, path, dir); {
		case !dir || choice == loss.Skip:
			return loss.Skip
		case choice == loss.Take && path != q.Path && p.OnDisk(filepath.Join(path, ".git")):
			return loss.Take
		}
		return loss.Look
	}
	return p.Assessor.Assess(nested)
}

// HasChanges reports whether text lists a selection of git's changes that is known not to be empty.
func (p *Process) HasChanges(text string) bool {
	o := p.find(text, some)
	if o == nil || o.selection.Scope == 0 || strings.Contains(text, mark.Unknown) {
		return false
	}
	lost := p.assessUnsaved(loss.Query{Path: o.selection.Root, Scope: o.selection.Scope, Select: o.selection.choose(false), SkipNested: true})
	return lost.Edited+lost.Untracked > 0
}

// Discard notes that git throws away the files of a selection that are in its scope. text is the receipt's start.
func (p *Process) Discard(s Selection, text, safer string) {
	local, ok := p.onThisMachine(s.Root)
	if !ok {
		p.changeElsewhere(text, effects.Destructive)
		return
	}
	resolved := p.Resolve(local)
	effect := effects.Effect{Kind: effects.Discard, Target: resolved, Text: text, Safer: safer}
	switch {
	case !filepath.IsAbs(resolved):
		effect.Traits = effects.Loses | effects.Unresolved
		effect.Text += " in a folder that cannot be worked out"
		p.missTaking(unknownPath)
	case places.WithinAny(resolved, p.restored) && p.kindOf(resolved) == folder:
		effect.Traits = effects.Loses
		effect.Text += ", with the work that an earlier step has just brought back there"
		p.take(s.query(resolved))
		p.takeRestored(resolved)
	default:
		lost := p.takeAndAssess(s.query(resolved))
		if s.Scope&loss.Staged != 0 {
			lost.Add(p.discardAdded(s.query(resolved)))
		}
		addLoss(p.World, &effect, lost)
	}
	p.Note(effect)
	s.Root, effect.Text = resolved, text
	p.noteRuled(effect, s, true)
	if s.Scope&loss.Edits == 0 { // What git does not track is not put back to an earlier state, but deleted.
		effect.Kind = effects.Delete
		p.noteRuled(effect, s, true)
	}
}

// discardAdded returns the loss of the files that git did not track until an earlier step staged them.
func (p *Process) discardAdded(q loss.Query) (lost loss.Loss) {
	// A commit that may not have been made, or was taken back, leaves them staged.
	if slices.ContainsFunc(p.offered, func(s saved) bool { return !s.stash && !slices.Contains(p.saved, s) }) {
		p.TakeSaved()
	}
	for _, s := range p.staged {
		added := loss.Query{Path: q.Path, Scope: s.scope & loss.Untracked &^ q.Scope, Select: q.Select, SkipNested: true}
		if !places.Within(q.Path, s.path) {
			if !places.Within(s.path, q.Path) || choiceAt(q, s.path, p.kindOf(s.path) == folder) == loss.Skip {
				continue
			}
			added.Path = s.path
		}
		if added.Scope != 0 {
			lost.Add(p.takeAndAssess(added))
		}
	}
	return lost
}
