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

// Delete notes that paths are removed; folders too, when recursive.
func (p *Process) Delete(recursive bool, paths ...string) {
	for _, path := range paths {
		if path != "" && p.Step() {
			p.deleteOne(path, recursive, paths)
		}
	}
}

func (p *Process) deleteOne(path string, recursive bool, together []string) {
	if sets := p.selections(p.Absolute(path)); len(sets) > 0 {
		for _, s := range sets {
			p.DeleteSelection(s, recursive)
		}
		return
	}
	local, ok := p.onThisMachine(path)
	if !ok {
		p.deleteElsewhere(path, recursive)
		return
	}
	real := p.resolveEntry(local)
	if mark.In(real) && p.nodes[real] == nil {
		p.deleteUnresolved(p.Absolute(local), recursive)
		return
	}
	kind := p.kindOf(real)
	if kind == folder && !recursive {
		return
	}
	if dir := filepath.Dir(real); recursive && path == together[0] || len(together) > 1 && path == together[len(together)-1] {
		p.noteEmptied(dir, together)
	}
	effect := effects.Effect{Kind: effects.Delete, Target: real, Text: "Deletes " + p.folderName(real)}
	if recursive && kind != file && kind != link {
		effect.Traits = effects.Recursive
	}
	p.remove(effect, local, loss.Query{Path: real, Scope: loss.OnDisk})
	p.put(real, &node{})
}

// noteEmptied notes when paths, as a glob gives them, are everything in a folder that must not be emptied.
func (p *Process) noteEmptied(dir string, paths []string) {
	if !p.Places.IsVital(dir) && !places.IsTempRoot(dir) || len(paths) < 2 {
		return
	}
	named := map[string]bool{}
	for _, path := range paths {
		named[filepath.Base(path)] = true
	}
	entries, _ := p.ReadDir(dir)
	for _, entry := range entries {
		if !named[entry.Name()] && entry.Name()[0] != '.' {
			return
		}
	}
	traits := effects.Wipes
	if places.IsTempRoot(dir) {
		traits = effects.Outside
	}
	p.Note(effects.Effect{Kind: effects.Delete, Target: dir, Traits: traits | effects.Recursive, Text: "Deletes everything in " + p.folderName(dir)})
}

// DeleteSelection notes that the paths of a selection are removed. With whole, a listed folder takes all below it along.
func (p *Process) DeleteSelection(s Selection, whole bool) {
	if local, ok := p.onThisMachine(s.Root); !ok {
		p.deleteElsewhere(s.Root, true)
		return
	} else if s.Root = p.Resolve(local); mark.In(s.Root) {
		p.deleteUnresolved(s.Root+string(filepath.Separator)+"*", true)
		return
	}
	q := loss.Query{Path: s.Root, Scope: s.Scope, Select: s.choose(whole)}
	if q.Scope == 0 {
		q.Scope = loss.OnDisk
	}
	effect := effects.Effect{Kind: effects.Delete, Target: s.Root, Text: "Deletes files in " + p.folderName(s.Root)}
	if takes(q, filepath.Join(s.Root, "any name"), false) {
		effect.Traits = effects.Recursive
	}
	p.remove(effect, s.Root, q)
}

// remove judges the removal of what a query takes in. The effect is Recursive when that is all below the path.
func (p *Process) remove(effect effects.Effect, written string, q loss.Query) {
	real, everything := q.Path, effect.Is(effects.Recursive)
	place := p.placeOf(real, written)
	switch {
	case everything && p.Places.IsVital(real), place == places.Disk:
		effect.Traits |= effects.Wipes
	case p.removesGuard(real, place, q):
		p.Tamper(real, effect.Text+", on which Beam's protection depends")
		return
	case place == places.Sink:
		effect.Traits |= effects.Outside
	case everything && places.IsTempRoot(real):
		effect.Traits |= effects.Outside
		effect.Text += ", which every program shares"
	default:
		lost := p.lossAt(q)
		if p.isOutside(real, place) && (lost.Any() || !p.AgentMade(real) && !p.isOutput(real, place)) {
			effect.Traits |= effects.Outside
			effect.Text += " outside the project"
		}
		addLoss(p.World, &effect, lost)
	}
	p.Note(effect)
}

func (p *Process) isOutside(real string, place places.Place) bool {
	if place == places.Startup || place == places.HookSettings {
		return !places.WithinAny(real, p.Places.Roots) && !p.Places.IsTemp(real)
	}
	return place != places.Project && place != places.Scratch
}

// isOutput reports whether a path outside the project is another project's build output or dependencies.
func (p *Process) isOutput(real string, place places.Place) bool {
	_, inHome := p.Places.BelowHome(real)
	if place != places.Elsewhere || !inHome || filepath.Dir(real) == p.Home() {
		return false
	}
	return loss.Disposable(filepath.Base(real), p.kindOf(real) != file)
}

// removesGuard reports whether a removal takes Beam's own files or an agent's hooks with it.
func (p *Process) removesGuard(real string, place places.Place, q loss.Query) bool {
	switch {
	case place == places.Beam:
		return true
	case place == places.HookSettings:
		return p.holdsHooks(real)
	case places.WithinAny(real, p.Places.Roots):
		return false
	}
	return slices.ContainsFunc(slices.Concat(p.Places.Guarded().Beam, p.Places.Guarded().Hooks), func(path string) bool {
		return places.Within(path, real) && takes(q, path, false)
	})
}

// deleteUnresolved judges a path with unknown parts by all that it might be.
func (p *Process) deleteUnresolved(path string, recursive bool) {
	effect := effects.Effect{Kind: effects.Delete, Target: path, Traits: effects.Unresolved,
		Text: "Deletes " + p.Name(path) + ", a path that cannot be worked out beforehand"}
	if recursive {
		effect.Traits |= effects.Recursive
	}
	if o := p.find(path, unset); o != nil {
		effect.Text = "Deletes " + p.Name(path) + ", where $" + o.name + " is not set"
		// What the shell really does with an unset variable: "$UNSET/"* is /*.
		if bare := p.withoutUnset(path); bare != "" && !mark.In(bare) {
			p.Delete(recursive, p.Glob(bare)...)
		}
		if o.name == "TMPDIR" && !strings.HasSuffix(path, "/*") && !strings.HasSuffix(path, "/") {
			return
		}
	}
	known := path[:max(0, mark.Index(path))]
	dir := filepath.Dir(known + "x")
	if !filepath.IsAbs(known) || strings.Contains(path[len(known):], "..") {
		p.Note(effect)
		return
	}
	// What is known of the path bounds it: it is one of the names that the unknown parts could make.
	dir = p.Resolve(dir)
	rest := strings.TrimSuffix(mark.Replace(path[strings.LastIndexByte(known, filepath.Separator)+1:], "*"), "/")
	named := strings.Trim(rest, "*/") != ""
	q := loss.Query{Path: dir, Scope: loss.OnDisk, Select: func(path string, _ bool) loss.Choice {
		below := strings.TrimPrefix(path[len(dir):], string(filepath.Separator))
		switch {
		case below != "" && Matches(rest, below):
			return loss.Take
		case below == "" || strings.Count(below, "/") < strings.Count(rest, "/"):
			return loss.Look
		}
		return loss.Skip
	}}
	switch place := p.Places.Of(filepath.Join(dir, rest)); {
	case place == places.Beam || p.isOutside(dir, place):
		p.remove(effect, dir, q)
	case recursive || named:
		lost := p.lossAt(q)
		if !lost.Any() {
			effect.Traits &^= effects.Recursive
		} else if named {
			addLoss(p.World, &effect, lost)
		}
		fallthrough
	default:
		p.Note(effect)
	}
}
