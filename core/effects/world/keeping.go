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
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/platform/files"
)

// keeping follows work that exists nowhere else as the action copies and moves it.
type keeping struct {
	// copies maps a path on disk to the places it was copied to.
	copies map[string][]string
	// held are the copies that are the only ones left.
	held []held
	// losses counts the effects that lose something.
	losses int

	taking
}

type held struct {
	at, disk string
	moved    bool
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
	p.Spend(len(p.held) * bytesPerStep / 4)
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
		p.discardsOthers(q, false)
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
	if _, err := p.lstat(q.Path); err != nil {
		return lost
	}
	if len(p.branches[q.Path]) > 0 {
		q.Select, q.Stock = p.without(q), nil
	}
	if q.Made = p.madeInSession; p.Places.Of(q.Path) != places.Scratch {
		lost = p.assessUnsaved(q)
	}
	if lost.Any() && len(p.Memory.Copies()) > 0 {
		q.Select, q.Stock = p.withoutBackups(q), nil
		lost = p.assessUnsaved(q)
	}
	if lost.Any() {
		return lost
	}
	// Names cannot tell that a build folder holds someone's notes; only the session knows they were moved there.
	for _, kept := range slices.Concat(p.Memory.Kept(), p.plan.Keeps) {
		if places.Within(q.Path, kept) {
			kept = q.Path
		}
		if info, err := os.Lstat(kept); err == nil && places.Within(kept, q.Path) && takes(q, kept, info.IsDir()) {
			if r := p.Assessor.Repo(filepath.Dir(kept)); r == nil || !r.Tracked(kept) {
				lost.Add(loss.Loss{Files: 1, Untracked: 1, Example: kept, Partial: info.IsDir()})
				p.addTaking(loss.Query{Path: kept, Verbatim: true})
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

// withoutBackups narrows a query to the files of which the agent has not, in an earlier call, made a copy that is still
// the same. Such a copy is then the only one.
func (p *Process) withoutBackups(q loss.Query) func(string, bool) loss.Choice {
	var copies []session.Copy
	for _, c := range p.Memory.Copies() {
		if _, disk := p.locate(c.To); disk == c.To && !places.Within(c.To, q.Path) && (places.Within(c.From, q.Path) || places.Within(q.Path, c.From)) {
			copies = append(copies, c)
		}
	}
	return func(path string, dir bool) loss.Choice {
		choice := choiceAt(q, path, dir)
		for _, c := range copies {
			switch {
			case choice != loss.Take:
			case dir && (places.Within(c.From, path) || places.Within(path, c.From)):
				return loss.Look
			case !dir && places.Within(path, c.From) && files.SameContent(path, c.To+path[len(c.From):], MaxText):
				if !slices.Contains(p.plan.Keeps, c.To) && !p.Places.IsTemp(c.To) {
					p.plan.Keeps = append(p.plan.Keeps, c.To)
				}
				return loss.Skip
			}
		}
		return choice
	}
}

func (w *World) madeInSession(path string, info fs.FileInfo) bool {
	stat, err := files.Lstat(path)
	return err == nil && w.Memory.Made(path, info.ModTime(), time.Unix(0, cmp.Or(stat.Changed, stat.Modified))) && !w.editedByOther(path, info)
}

// AgentMade reports whether a path is the agent's own, from this call or an earlier one.
func (w *World) AgentMade(path string) bool {
	info, err := w.lstat(path)
	if err == nil {
		return w.madeInSession(path, info)
	}
	dir := filepath.Dir(path)
	return dir != path && filepath.Dir(dir) != dir && w.AgentMade(dir) && !w.Places.IsVital(dir)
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
			p.displaced = append(p.displaced, h.disk)
		}
	}
	p.finishTaking()
}
