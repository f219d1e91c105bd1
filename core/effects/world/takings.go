package world

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
)

// taking gathers what undo should keep, whether or not anyone would be asked. It only notes names: the disk is looked
// at once the call is known to go ahead.
type taking struct {
	taken map[takenPath]bool
	// searches counts the takings that pick among the files of a folder.
	searches int
	// edited is the size of the files that change with no question.
	edited int64
	// displaced are paths on disk of which a moved or copied form was destroyed.
	displaced []string
	// switched are the working trees whose HEAD goes to another branch.
	switched []string
}

type takenPath struct {
	path              string
	scope             loss.Scope
	tracked, verbatim bool
}

// maxSearches bounds the folders that are gone through again for undo alone.
const maxSearches = 256

// take notes that what a query takes in goes. Temp and cache folders hold nothing to keep.
func (p *Process) take(q loss.Query) {
	if !filepath.IsAbs(q.Path) {
		return
	}
	if _, disk := p.locate(q.Path); disk != q.Path && disk != "" {
		p.displaced = append(p.displaced, disk)
	}
	for _, h := range p.held {
		switch {
		case !places.Within(h.at, q.Path) || q.Scope&loss.Untracked == 0:
		case mark.In(h.at): // Some of a folder's files were moved there, and which is not known.
			p.addTaking(loss.Query{Path: h.disk, Scope: loss.OnDisk})
		default:
			p.displaced = append(p.displaced, h.disk)
		}
	}
	if !mark.In(q.Path) && (q.Verbatim || p.Places.Of(q.Path) != places.Scratch) {
		p.addTaking(q)
	}
}

func (w *World) addTaking(q loss.Query) {
	key := takenPath{q.Path, q.Scope, q.Tracked, q.Verbatim}
	switch {
	case w.taken[key]:
		return
	case q.Select == nil:
		if w.taken == nil {
			w.taken = map[takenPath]bool{}
		}
		w.taken[key] = true
	case q.Stock == nil:
		if w.searches++; w.searches > maxSearches {
			w.missTaking("files in more folders than Beam searches for one call")
			return
		}
	}
	w.plan.Takes.Files = append(w.plan.Takes.Files, q)
}

// missTaking notes something that goes and that undo cannot keep.
func (w *World) missTaking(what string) {
	if w.plan.Takes.Gap == "" {
		w.plan.Takes.Gap = what
	}
}

const unknownPath = "a path that cannot be worked out beforehand"

// takeAndAssess is take and lossAt with one walk for both.
func (p *Process) takeAndAssess(q loss.Query) loss.Loss {
	q.Stock = &loss.Stock{}
	p.take(q)
	return p.lossAt(q)
}

// takeContent notes that a file's content is replaced or edited. That happens all day, so git is consulted only where
// a name suggests that the file is a tool's output.
func (p *Process) takeContent(resolved string) {
	if places.Within(resolved, "/proc") || places.Within(resolved, "/sys") {
		p.missTaking("a setting of the running system")
		return
	}
	q := loss.Query{Path: resolved, Scope: loss.OnDisk, Verbatim: p.Places.Of(resolved) != places.Scratch}
	for name := range strings.SplitSeq(p.Name(filepath.Dir(resolved)+string(filepath.Separator)+"."), "/") {
		q.Verbatim = q.Verbatim && !loss.Disposable(name, true)
	}
	q.Verbatim = q.Verbatim && !loss.Disposable(filepath.Base(resolved), false)
	p.take(q)
}

// takeEdited is takeContent for a change that passes as editing. It passes because undo has the old content, so where
// that is too large to save, the change is judged as a loss.
func (p *Process) takeEdited(resolved string) {
	before := len(p.plan.Takes.Files)
	if p.takeContent(resolved); p.RoutineRoom == 0 || len(p.plan.Takes.Files) == before {
		return
	}
	info, err := os.Lstat(resolved)
	if err != nil {
		return
	}
	if p.edited+info.Size() <= p.RoutineRoom {
		p.edited += info.Size()
		return
	}
	effect := effects.Effect{Kind: effects.Write, Target: resolved, Safer: "write to a new name",
		Text: "Overwrites " + p.Name(resolved) + " (" + amount.Size(info.Size()) + "), more than undo saves without asking"}
	if addLoss(p.World, &effect, p.lossAt(loss.Query{Path: resolved, Scope: loss.OnDisk})); effect.Is(effects.Loses) {
		p.Note(effect)
	}
}

// Overwrite notes, for undo alone, that the files of a selection change in a way that asks nobody.
func (p *Process) Overwrite(s Selection) {
	if local, ok := p.onThisMachine(s.Root); ok {
		p.take(s.query(p.Resolve(local)))
	}
}

// TakeGitFiles notes, for undo alone, that git removes a part of its own directory.
func (p *Process) TakeGitFiles(path string) { p.take(loss.Query{Path: path, Scope: loss.History}) }

// TakeRefs notes, for undo alone, that refs of the repository at root are moved or deleted. With tree, the files follow.
func (w *World) TakeRefs(root string, tree bool, names ...string) {
	all := &w.plan.Takes.Refs
	at := slices.IndexFunc(*all, func(r loss.Refs) bool { return r.Root == root })
	if at < 0 {
		at, *all = len(*all), append(*all, loss.Refs{Root: root})
	}
	refs := &(*all)[at]
	refs.Names, refs.Tree = append(refs.Names, names...), refs.Tree || tree
}

// TakeSaved notes, for undo alone, that a commit or stash which the action itself made is dropped again.
func (p *Process) TakeSaved() {
	for _, s := range p.offered {
		p.take(loss.Query{Path: s.path, Scope: s.scope | loss.Staged, SkipNested: true})
	}
}

// Switch notes that the working tree at root goes to another branch. Undo goes back only if work is discarded too.
func (w *World) Switch(root string) { w.switched = append(w.switched, root) }

// takeRestored notes where the work that an earlier step brought back into a working tree is before the action.
func (p *Process) takeRestored(dir string) {
	if r := p.Assessor.Repo(dir); r != nil {
		p.TakeRefs(r.Root, true, loss.StashRef, "HEAD", "refs/heads/"+r.Branch())
		p.TakeSaved()
	}
}

// takeDatabase notes that a database which is one file loses data. One with a log beside it is in use, or was cut
// off, and a copy of the file is not the whole of it.
func (p *Process) takeDatabase(file string, routine bool) {
	resolved := p.Resolve(file)
	if _, disk := p.locate(resolved); p.Machine != nil || disk != resolved || !p.OnDisk(resolved) || p.IsDir(resolved) || p.Places.Of(resolved) == places.Scratch ||
		p.OnDisk(resolved+"-wal") || p.OnDisk(resolved+"-journal") || p.OnDisk(resolved+".wal") {
		return
	}
	if routine {
		p.takeContent(resolved)
		return
	}
	p.take(loss.Query{Path: resolved, Verbatim: true})
	p.plan.Takes.Databases = append(p.plan.Takes.Databases, file)
}

func (p *Process) finishTaking() {
	for _, disk := range p.displaced {
		if !p.holds(disk, disk) && p.Places.Of(disk) != places.Scratch {
			p.addTaking(loss.Query{Path: disk, Scope: loss.OnDisk})
		}
	}
	for _, root := range p.switched {
		if slices.ContainsFunc(p.plan.Takes.Refs, func(r loss.Refs) bool { return r.Root == root }) ||
			slices.ContainsFunc(p.effects, func(e effects.Effect) bool { return e.Kind == effects.Discard && places.Within(e.Target, root) }) {
			p.TakeRefs(root, true, "HEAD")
		}
	}
}
