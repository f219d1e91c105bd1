package world

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/beamguard/beam/core/effects"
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
	if q.Scope&(loss.Untracked|loss.Ignored) == 0 {
		return false
	}
	for at := path; q.Select != nil && places.Within(at, q.Path); at, dir = filepath.Dir(at), true {
		if q.Select(at, dir) == loss.Take {
			return true
		}
		if at == q.Path {
			break
		}
	}
	return q.Select == nil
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
	for _, s := range p.saved {
		if places.Within(q.Path, s.path) {
			q.Scope &^= s.scope
		}
	}
	if len(p.nodes) > 0 || len(p.saved) > 0 || len(p.copies) > 0 {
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
	for path, n := range p.nodes {
		dealtWith[path] = n.disk != path
	}
	for _, s := range p.saved {
		dealtWith[s.path] = dealtWith[s.path] || s.scope&loss.Untracked != 0 && p.kindOf(s.path) == file
	}
	for disk := range p.copies {
		if copied := p.otherCopy(disk, q.Path); copied != "" && disk != q.Path && places.Within(disk, q.Path) {
			dealtWith[disk] = true
			if p.Assessor.Assess(loss.Query{Path: disk, Scope: q.Scope, Made: p.madeInSession}).Any() {
				p.held = append(p.held, held{at: copied, disk: disk})
			}
		}
	}
	p.Spend(len(dealtWith) * 8)
	above := map[string]bool{}
	for path, done := range dealtWith {
		for at := filepath.Dir(path); done && path != q.Path && places.Within(at, q.Path) && !above[at]; at = filepath.Dir(at) {
			above[at] = true
		}
	}
	if len(above) == 0 {
		return q.Select
	}
	return func(path string, dir bool) loss.Choice {
		choice := loss.Take
		if !takes(loss.Query{Path: q.Path, Scope: loss.OnDisk, Select: q.Select}, path, dir) {
			choice = q.Select(path, dir)
		}
		switch {
		case dealtWith[path] && path != q.Path:
			return loss.Skip
		case above[path] && choice == loss.Take:
			return loss.Look
		}
		return choice
	}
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
	real := p.Resolve(local)
	effect := effects.Effect{Kind: effects.Discard, Target: real, Text: text, Safer: safer}
	if !filepath.IsAbs(real) {
		effect.Traits = effects.Loses | effects.Unresolved
		effect.Text += " in a folder that cannot be worked out"
	} else {
		addLoss(p.World, &effect, p.lossAt(loss.Query{Path: real, Scope: s.Scope, Select: s.choose(true), SkipNested: !s.Nested}))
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
