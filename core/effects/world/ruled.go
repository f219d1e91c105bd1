package world

import (
	"path/filepath"
	"slices"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
)

// This file finds the files that a policy's rules name, among those that a step acts on without naming them. It goes
// only into folders where a pattern could match.

// ruledSearch is one walk of a selection.
type ruledSearch struct {
	*Process
	// effect is what happens to the selection as a whole. Its target is the root, or where a copy of that goes.
	effect    effects.Effect
	selection Selection
	choose    func(path string, dir bool) loss.Choice
	// found holds the classes that have a file to stand for them.
	found map[string]bool
}

// noteRuled notes an effect again for one file of each class in a selection with a real root. With whole, a listed
// folder takes all below it along.
func (p *Process) noteRuled(effect effects.Effect, s Selection, whole bool) {
	if p.Sieve == nil || !filepath.IsAbs(effect.Target) || mark.In(s.Root) {
		return
	}
	class, inside := p.Sieve(effect.Kind).At(effect.Target, p.isGenerated(s.Root))
	if class != "" && slices.ContainsFunc(p.effects, func(e effects.Effect) bool { return e.Kind == effect.Kind && e.Target == effect.Target }) {
		class = "" // The rules see that one.
	}
	search := ruledSearch{Process: p, effect: effect, selection: s, choose: s.choose(whole), found: map[string]bool{"": true}}
	search.visit(s.Root, p.kindOf(s.Root) == folder, s.Match == nil, class, inside)
}

func (r *ruledSearch) visit(path string, dir, taken bool, class string, inside effects.Sieve) {
	if r.found[class] && (inside == nil || !dir) {
		return
	}
	if !taken {
		choice := r.choose(path, dir)
		if taken = choice == loss.Take; !taken && (!dir || choice == loss.Skip) {
			return
		}
	}
	if !r.inScope(path, dir) || !dir && r.selection.alters != nil && !r.selection.alters(path) {
		return
	}
	if !dir {
		r.found[class] = true
		r.noteAmong(r.effect, r.target(path))
		return
	}
	entries, _ := r.ReadDir(path)
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		more, next := inside.At(r.target(below), !entry.IsDir() || isGeneratedName(entry.Name()))
		r.visit(below, entry.IsDir(), taken, class+more, next)
	}
}

func (r *ruledSearch) target(path string) string {
	return filepath.Join(r.effect.Target, path[len(r.selection.Root):])
}

// inScope reports whether a file stands with git as the selection wants, or a folder may hold one that does.
func (r *ruledSearch) inScope(path string, dir bool) bool {
	s := r.selection
	if s.Scope == 0 || s.Scope == loss.OnDisk {
		return r.kindOf(path) != missing
	}
	if dir && path == s.Root {
		return true
	}
	repo := r.Assessor.Repo(filepath.Dir(path))
	others := s.Scope & (loss.Untracked | loss.Ignored)
	switch {
	case repo == nil:
		return s.Scope&loss.Untracked != 0
	case dir && (filepath.Base(path) == ".git" || !s.Nested && r.OnDisk(filepath.Join(path, ".git"))):
		return false
	case dir && others != 0:
		return true
	case repo.Tracked(path):
		return s.Unedited || s.Scope != others && r.Assessor.Assess(loss.Query{Path: path, Scope: s.Scope &^ others}).Any()
	case repo.Ignored(path, dir):
		return s.Scope&loss.Ignored != 0
	}
	return s.Scope&loss.Untracked != 0
}

// noteRuledNames is noteRuled for real paths that are known without a look at the disk.
func (p *Process) noteRuledNames(effect effects.Effect, paths []string) {
	if p.Sieve == nil {
		return
	}
	_, inside := p.Sieve(effect.Kind).At(effect.Target, p.isGenerated(effect.Target))
	found := map[string]bool{"": true}
	for _, path := range paths {
		if class, _ := inside.At(path, true); !found[class] {
			found[class] = true
			p.noteAmong(effect, path)
		}
	}
}

// noteAmong notes that a file is one of those that an effect takes in. What is lost has been told of the whole.
func (p *Process) noteAmong(effect effects.Effect, path string) {
	if path != effect.Target {
		effect.Text += ", including " + p.Name(path)
	}
	p.Note(effects.Effect{Kind: effect.Kind, Target: path, Text: effect.Text})
}

// isGenerated reports whether a folder is, or in the project lies in, one that tools fill. Those are large, and a name
// that a rule is for means nothing in them.
func (p *Process) isGenerated(dir string) bool {
	for _, root := range p.Places.Roots {
		if places.Within(dir, root) {
			return slices.ContainsFunc(splitPath(dir[len(root):]), isGeneratedName)
		}
	}
	return isGeneratedName(filepath.Base(dir))
}

func isGeneratedName(name string) bool { return name == ".git" || loss.Disposable(name, true) }
