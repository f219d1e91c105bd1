package world

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
)

// Delete notes that paths are removed; folders too, when recursive.
func (p *Process) Delete(recursive bool, paths ...string) {
	p.deleteAll(paths, recursive, "")
}

// deleteAll is Delete, with words for the receipt on why a whole folder would be emptied.
func (p *Process) deleteAll(paths []string, recursive bool, because string) {
	var dirs []string
	groups := map[string][]string{}
	for _, path := range paths {
		path = filepath.ToSlash(path)
		dir, _ := filepath.Split(strings.TrimSuffix(path, "/"))
		if groups[dir] == nil {
			dirs = append(dirs, dir)
		}
		groups[dir] = append(groups[dir], path)
	}
	for _, dir := range dirs {
		if p.deleteTogether(dir, groups[dir], recursive, because) {
			continue
		}
		for _, path := range groups[dir] {
			if path != "" && p.Step() {
				p.deleteOne(path, recursive)
			}
		}
	}
}

// manyNames is how many paths in one folder are judged as one, which is faster and makes a shorter receipt.
const manyNames = 32

// deleteTogether handles the paths in one folder that a glob gave, if they are all of a folder that must not be
// emptied, or are many. It reports whether it did.
func (p *Process) deleteTogether(written string, paths []string, recursive bool, because string) bool {
	if len(paths) < 2 || p.Machine != nil {
		return false
	}
	dir := p.Resolve(written + ".")
	if mark.In(dir) {
		return false
	}
	named := map[string]bool{}
	for _, path := range paths {
		named[filepath.Join(dir, path[len(written):])] = true
	}
	if temp := places.IsTempRoot(dir); recursive && (temp || p.Places.IsVital(dir)) {
		entries, _ := p.ReadDir(dir)
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !named[filepath.Join(dir, e.Name())] && e.Name()[0] != '.' }) {
			traits := effects.Wipes
			if temp {
				traits = effects.Outside
			}
			p.Note(effects.Effect{Kind: effects.Delete, Target: dir, Traits: traits | effects.Recursive, Text: "Deletes everything in " + p.folderName(dir) + because})
			p.missTaking("all of " + p.folderName(dir))
			return true
		}
	}
	plain := !slices.ContainsFunc(paths, func(path string) bool {
		return mark.In(path) || strings.HasSuffix(path, "/") || strings.HasSuffix(path, ".")
	})
	if len(paths) < manyNames || !plain || p.isOutside(dir, p.Places.ToChange(dir)) {
		return false
	}
	p.DeleteSelection(Selection{Root: dir, Match: func(path string, _ bool) (bool, bool) { return named[path], path == dir }}, recursive)
	for path := range named {
		if recursive || p.kindOf(path) != folder {
			p.put(path, &node{})
		}
	}
	return true
}

func (p *Process) deleteOne(path string, recursive bool) {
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
	resolved := p.resolveEntry(local)
	if p.tooDeep(resolved) {
		return
	}
	if mark.In(resolved) && p.nodes[resolved] == nil {
		p.deleteUnresolved(p.Absolute(local), recursive)
		return
	}
	kind := p.kindOf(resolved)
	if kind == folder && !recursive {
		return
	}
	effect := effects.Effect{Kind: effects.Delete, Target: resolved, Text: "Deletes " + p.folderName(resolved)}
	if recursive && kind != file && kind != link {
		effect.Traits = effects.Recursive
	}
	p.DropsScans(resolved)
	p.remove(effect, local, loss.Query{Path: resolved, Scope: loss.OnDisk}, p.takeAndAssess)
	if kind == folder {
		p.noteRuled(effect, Selection{Root: resolved}, true)
	}
	p.put(resolved, &node{})
}

// DropsScans notes the security workflows that go with a real path in the project's folder for a forge.
func (p *Process) DropsScans(resolved string) {
	const folders, scans = "*/.github/* */.forgejo/* */.gitea/*", "security codeql scan sast semgrep snyk trivy gitleaks trufflehog audit scorecard*"
	if !words.Match(folders, filepath.ToSlash(resolved)+"/") || !p.Places.InProject(resolved) {
		return
	}
	p.eachFile(resolved, manyNames*4, func(string) bool { return true }, func(path string) {
		if filepath.Base(filepath.Dir(path)) == "workflows" && words.AnyOf(scans, filepath.Base(path)) && !p.AgentMade(path) {
			p.Weaken(effects.Check, path, "Deletes the security workflow "+p.Name(path), "fix the step that fails, or tell the person")
		}
	})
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
	q := loss.Query{Path: s.Root, Scope: s.Scope, Select: s.choose(whole), Tracked: true}
	if q.Scope == 0 {
		q.Scope = loss.OnDisk
	}
	effect := effects.Effect{Kind: effects.Delete, Target: s.Root, Text: "Deletes files in " + p.folderName(s.Root)}
	if takes(q, filepath.Join(s.Root, "any name"), false) {
		effect.Traits = effects.Recursive
	}
	p.remove(effect, s.Root, q, p.takeAndAssess)
	p.noteRuled(effect, s, whole)
}

// RemoveTracked notes that git removes the files of a selection that it tracks, and can bring back.
func (p *Process) RemoveTracked(s Selection) {
	root, here := p.onThisMachine(s.Root)
	if !here {
		return
	}
	s.Root, s.Scope, s.Unedited = p.resolveEntry(root), loss.Edits, true
	if p.kindOf(s.Root) == folder {
		p.noteRuled(effects.Effect{Kind: effects.Delete, Target: s.Root, Text: "Deletes files in " + p.folderName(s.Root)}, s, true)
	} else {
		p.Note(effects.Effect{Kind: effects.Delete, Target: s.Root, Text: "Deletes " + p.Name(s.Root)})
	}
}

// remove judges the removal of what a query takes in. The effect is Recursive when that is all below the path.
func (p *Process) remove(effect effects.Effect, written string, q loss.Query, assess func(loss.Query) loss.Loss) {
	resolved, everything := q.Path, effect.Is(effects.Recursive)
	place := p.placeOf(resolved, written)
	switch {
	case everything && p.Places.IsVital(resolved), place == places.Disk:
		effect.Traits |= effects.Wipes
		p.missTaking("all of " + p.folderName(resolved))
	case p.removesGuard(resolved, place, q):
		p.Tamper(resolved, effect.Text+", on which Beam's protection depends")
		return
	case place == places.Sink:
		effect.Traits |= effects.Outside
	case everything && places.IsTempRoot(resolved):
		effect.Traits |= effects.Outside
		effect.Text += ", which every program shares"
		p.missTaking("temp folders")
	default:
		lost := assess(q)
		if p.isOutside(resolved, place) && (lost.Any() || !p.AgentMade(resolved) && !p.isOutput(resolved, place) && (everything || !p.isAbsentTree(resolved))) {
			effect.Traits |= effects.Outside
			effect.Text += " outside the project"
		}
		addLoss(p.World, &effect, lost)
	}
	p.Note(effect)
}

func (p *Process) isOutside(resolved string, place places.Place) bool {
	if place == places.Startup || place == places.HookSettings {
		return !p.Places.InProject(resolved) && !p.Places.IsTemp(resolved)
	}
	return place != places.Project && place != places.Scratch
}

// isOutput reports whether a path outside the project is another project's build output or dependencies.
func (p *Process) isOutput(resolved string, place places.Place) bool {
	_, inHome := p.Places.BelowHome(resolved)
	if place != places.Elsewhere || !inHome && !p.isAbsentTree(resolved) || filepath.Dir(resolved) == p.Home() {
		return false
	}
	name, kind := filepath.Base(resolved), p.kindOf(resolved)
	return kind != file && loss.Disposable(name, true) || kind != folder && loss.Disposable(name, false)
}

// removesGuard reports whether a removal takes Beam's own files or an agent's hooks with it.
func (p *Process) removesGuard(resolved string, place places.Place, q loss.Query) bool {
	switch {
	case place == places.Beam:
		return true
	case place == places.HookSettings:
		return p.holdsHooks(resolved)
	case p.Places.InProject(resolved):
		return false
	}
	return slices.ContainsFunc(slices.Concat(p.Places.Guarded().Beam, p.Places.Guarded().Hooks), func(path string) bool {
		return places.Within(path, resolved) && takes(q, path, false)
	})
}

// deleteUnresolved judges a path with unknown parts by all that it might be.
func (p *Process) deleteUnresolved(path string, recursive bool) {
	effect := effects.Effect{Kind: effects.Delete, Target: path, Traits: effects.Unresolved,
		Text: "Deletes " + p.Name(path) + ", a path that cannot be worked out beforehand"}
	if recursive {
		effect.Traits |= effects.Recursive
	}
	path = filepath.ToSlash(path)
	if o := p.find(path, unset); o != nil {
		effect.Text = "Deletes " + p.Name(path) + ", where $" + o.name + " is not set"
		// What the shell really does with an unset variable: "$UNSET/"* is /*.
		if bare := p.withoutUnset(path); bare != "" && !mark.In(bare) {
			p.deleteAll(p.Glob(bare), recursive, ", because $"+o.name+" is not set")
		}
		if o.name == "TMPDIR" && !strings.HasSuffix(path, "/*") && !strings.HasSuffix(path, "/") {
			return
		}
	}
	known := path[:max(0, mark.Index(path))]
	dir := filepath.Dir(known + "x")
	if !filepath.IsAbs(known) || strings.Contains(path[len(known):], "..") {
		p.Note(effect)
		p.missTaking(unknownPath)
		return
	}
	// What is known of the path bounds it: it is one of the names that the unknown parts could make.
	dir = p.Resolve(dir)
	rest := strings.TrimSuffix(mark.Replace(path[strings.LastIndexByte(known, '/')+1:], "*"), "/")
	named := strings.Trim(rest, "*/") != ""
	q := loss.Query{Path: dir, Scope: loss.OnDisk, Select: func(path string, _ bool) loss.Choice {
		below := strings.TrimPrefix(filepath.ToSlash(path[len(dir):]), "/")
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
		p.remove(effect, dir, q, p.takeAndAssess)
	case recursive || named:
		lost := p.takeAndAssess(q)
		if !lost.Any() {
			effect.Traits &^= effects.Recursive
		} else if named {
			addLoss(p.World, &effect, lost)
		}
		p.Note(effect)
	default:
		p.take(loss.Query{Path: dir, Scope: loss.OnDisk, Select: func(path string, isDir bool) loss.Choice {
			if choice := q.Select(path, isDir); !isDir || choice != loss.Take {
				return choice
			}
			return loss.Skip
		}})
		p.Note(effect)
	}
}
