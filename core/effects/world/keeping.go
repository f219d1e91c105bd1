package world

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
)

// keeping follows work that exists nowhere else as the action copies, moves, stashes and commits it.
type keeping struct {
	// copies maps a path on disk to the places it was copied to.
	copies map[string][]string
	// held are the copies that are the only ones left.
	held []held
	// saved is what git has been given to keep, and staged what it will be at the next commit.
	saved, staged []saved
	// losses counts the effects that lose something.
	losses int
}

type held struct {
	at, disk string
	moved    bool
}

type saved struct {
	path  string
	scope loss.Scope
	stash bool
}

// enoughLosses is how many losses are counted out. More would not change the verdict or fit the receipt.
const enoughLosses = 50

// lossAt returns what would exist nowhere else if the query's path went.
func (p *Process) lossAt(q loss.Query) loss.Loss {
	var total loss.Loss
	if p.losses >= enoughLosses {
		return total
	}
	doomed := q.Path
	var sources []string
	if _, disk := p.locate(doomed); disk == doomed {
		sources = append(sources, doomed)
	}
	p.Spend(len(p.held))
	for _, h := range p.held {
		if places.Within(h.at, doomed) && p.holds(h.at, h.disk) && takes(q, h.at, p.kindOf(h.at) == folder) {
			sources = append(sources, h.disk)
		} else if places.Within(doomed, h.at) && p.holds(h.at, h.disk) {
			sources = append(sources, h.disk+doomed[len(h.at):])
		}
	}
	for _, disk := range slices.Compact(sources) {
		query := q
		if disk != doomed {
			query = loss.Query{Path: disk, Scope: loss.OnDisk}
		}
		lost := p.assess(query)
		if copied := p.otherCopy(disk, doomed); lost.Any() && copied != "" {
			p.held = append(p.held, held{at: copied, disk: disk})
		} else {
			total.Add(lost)
		}
	}
	if total.Any() {
		p.losses++
	}
	return total
}

// takes reports whether a query takes in a path below its own.
func takes(q loss.Query, path string, dir bool) bool {
	return q.Scope&(loss.Untracked|loss.Ignored) != 0 && choiceAt(q, path, dir) == loss.Take
}

// choiceAt returns a query's choice for a path at or below its own, which the folders above may have settled.
func choiceAt(q loss.Query, path string, dir bool) loss.Choice {
	if q.Select == nil {
		return loss.Take
	}
	if len(path) > len(q.Path) {
		if above := choiceAt(q, filepath.Dir(path), true); above != loss.Look {
			return above
		}
	}
	return q.Select(path, dir)
}

func (w *World) holds(path, disk string) bool {
	_, now := w.locate(path)
	return now == disk
}

// otherCopy returns a copy of a path on disk that outlives the deletion of doomed, or "".
func (w *World) otherCopy(disk, doomed string) string {
	for above := disk; len(w.copies) > 0 && above != filepath.Dir(above); above = filepath.Dir(above) {
		for _, at := range w.copies[above] {
			if at += disk[len(above):]; !places.Within(at, doomed) && w.holds(at, disk) {
				return at
			}
		}
	}
	return ""
}

// assess asks the disk and git, leaving out what the action has dealt with already.
func (p *Process) assess(q loss.Query) loss.Loss {
	var lost loss.Loss
	if _, err := os.Lstat(q.Path); err != nil {
		return lost
	}
	if q.Scope = p.unsaved(q.Path, q.Scope); len(p.branches[q.Path]) > 0 {
		q.Select = p.without(q)
	}
	q.Made = p.madeInSession
	if q.Scope != 0 && p.Places.Of(q.Path) != places.Scratch {
		lost = p.Assessor.Assess(q)
	}
	if lost.Any() {
		return lost
	}
	// Names cannot tell that a build folder holds someone's notes; only the session knows they were moved there.
	for _, kept := range p.Memory.Kept() {
		if places.Within(q.Path, kept) {
			kept = q.Path
		}
		if info, err := os.Lstat(kept); err == nil && places.Within(kept, q.Path) && takes(q, kept, info.IsDir()) {
			if r := p.Assessor.Repo(filepath.Dir(kept)); r == nil || !r.Tracked(kept) {
				lost.Add(loss.Loss{Files: 1, Untracked: 1, Example: kept, Partial: info.IsDir()})
			}
		}
	}
	return lost
}

// without narrows a query to what the action has not already removed, committed or copied out.
func (p *Process) without(q loss.Query) func(string, bool) loss.Choice {
	dealtWith := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		for _, path := range p.branches[dir] {
			n, copied := p.nodes[path], p.otherCopy(path, q.Path)
			dealtWith[path] = n != nil && n.disk != path || copied != "" || p.isSavedFile(path)
			if copied != "" && p.Assessor.Assess(loss.Query{Path: path, Scope: q.Scope, Made: p.madeInSession}).Any() {
				p.held = append(p.held, held{at: copied, disk: path})
			}
			if !dealtWith[path] && p.Step() {
				visit(path)
			}
		}
	}
	visit(q.Path)
	return func(path string, dir bool) loss.Choice {
		switch choice := choiceAt(q, path, dir); {
		case dealtWith[path]:
			return loss.Skip
		case len(p.branches[path]) > 0 && choice == loss.Take:
			return loss.Look
		default:
			return choice
		}
	}
}

func (w *World) isSavedFile(path string) bool {
	return slices.ContainsFunc(w.saved, func(s saved) bool { return s.path == path && s.scope&loss.Edits != 0 }) && w.kindOf(path) == file
}

// unsaved returns the part of a scope that git has not been given to keep at a path.
func (w *World) unsaved(path string, scope loss.Scope) loss.Scope {
	for _, s := range w.saved {
		if places.Within(path, s.path) {
			scope &^= s.scope
		}
	}
	return scope
}

func (w *World) madeInSession(path string, info fs.FileInfo) bool {
	stat, err := files.Lstat(path)
	return err == nil && w.Memory.Made(path, info.ModTime(), time.Unix(0, cmp.Or(stat.Changed, stat.Modified)))
}

// AgentMade reports whether a path is the agent's own, from this call or an earlier one.
func (w *World) AgentMade(path string) bool {
	info, err := os.Lstat(path)
	if err == nil {
		return w.madeInSession(path, info)
	}
	dir := filepath.Dir(path)
	return dir != path && filepath.Dir(dir) != dir && w.AgentMade(dir) && !w.Places.IsVital(dir)
}

// Stage notes that what is at or below a path goes into the next commit.
func (p *Process) Stage(path string, scope loss.Scope) {
	p.staged = append(p.staged, saved{path: p.Resolve(path), scope: scope})
	p.branch(p.Resolve(path))
}

// Commit notes that git keeps what is staged in the working tree at root.
func (p *Process) Commit(root string) {
	p.saved = append(append(p.saved, p.staged...), saved{path: root, scope: loss.Staged})
	p.staged = nil
}

// Uncommit notes that what the action committed may be mere edits again.
func (p *Process) Uncommit() {
	p.saved = slices.DeleteFunc(p.saved, func(s saved) bool { return !s.stash })
}

// Stash notes that git keeps what is at or below a path in a stash.
func (p *Process) Stash(path string, scope loss.Scope) {
	p.saved = append(p.saved, saved{p.Resolve(path), scope, true})
	p.branch(p.Resolve(path))
}

// keepPatch notes that a file is given edits to keep, if text is a whole patch of them.
func (p *Process) keepPatch(text string) {
	for _, o := range p.findAll(text, some) {
		if o.selection.Patch && o.selection.Match == nil && !strings.Contains(text, mark.Unknown) {
			p.saved = append(p.saved, saved{path: o.selection.Root, scope: loss.Edits})
		}
	}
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

// Discard notes that git throws away the files of a selection that are in its scope. text is the receipt's start.
func (p *Process) Discard(s Selection, text, safer string) {
	local, ok := p.onThisMachine(s.Root)
	if !ok {
		p.changeElsewhere(text, effects.Destructive)
		return
	}
	resolved := p.Resolve(local)
	effect := effects.Effect{Kind: effects.Discard, Target: resolved, Text: text, Safer: safer}
	if !filepath.IsAbs(resolved) {
		effect.Traits = effects.Loses | effects.Unresolved
		effect.Text += " in a folder that cannot be worked out"
	} else {
		addLoss(p.World, &effect, p.lossAt(loss.Query{Path: resolved, Scope: s.Scope, Select: s.choose(true), SkipNested: !s.Nested}))
	}
	p.Note(effect)
}

// addLoss puts the counted facts into an effect.
func addLoss(w *World, effect *effects.Effect, lost loss.Loss) {
	if !lost.Any() {
		return
	}
	effect.Traits |= effects.Loses
	effect.Text += ": " + lost.String()
	if lost.Example != "" && lost.Example != effect.Target {
		effect.Text += " (" + w.Name(lost.Example) + ")"
	}
}

// finishKeeping tells the session where the only copies ended up.
func (p *Process) finishKeeping() {
	for _, h := range p.held {
		if !p.holds(h.at, h.disk) || h.at == h.disk {
			continue
		}
		p.plan.Keeps = append(p.plan.Keeps, h.at)
		if h.moved && p.Places.Of(h.at) == places.Scratch {
			p.note(effects.Effect{Kind: effects.Delete, Target: h.disk, Traits: effects.Loses,
				Text:  "Moves the only copy of " + p.Name(h.disk) + " to " + p.Name(h.at) + ", where it may be purged",
				Safer: "move it within the project"})
		}
	}
}
