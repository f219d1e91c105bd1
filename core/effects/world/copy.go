package world

import (
	"path/filepath"
	"slices"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/session"
)

// Into returns where from ends up when it is copied or moved to to: inside it, if that is a folder.
func (p *Process) Into(from, to string) string {
	if p.IsDir(to) || len(to) > 1 && to[len(to)-1] == '/' {
		return to + "/" + filepath.Base(from)
	}
	return to
}

// Copy notes that a file or folder is copied to exactly the path to.
func (p *Process) Copy(from, to string) {
	localFrom, fromHere := p.onThisMachine(from)
	localTo, toHere := p.onThisMachine(to)
	source, dest := p.Resolve(localFrom), p.Resolve(localTo)
	kind := p.kindOf(source)
	switch {
	case !p.Step() || source == dest:
	case !fromHere || !toHere || mark.In(source) && kind == missing || !filepath.IsAbs(dest):
		p.Write(to, p.ReadTree(from, nil), Replace)
	case kind == folder && p.kindOf(dest) == folder && !p.Places.IsVital(source):
		entries, _ := p.ReadDir(source)
		p.Change(to, true)
		for _, entry := range entries {
			if !places.Within(dest, filepath.Join(source, entry.Name())) {
				p.Copy(from+"/"+entry.Name(), to+"/"+entry.Name())
			}
		}
	case kind == folder:
		// Secrets inside the project stay where they may be, so only a folder from outside it needs a look.
		text := mark.Unknown
		if place := p.Places.Of(source); place != places.Project && place != places.Scratch || p.Places.HoldsCredentials(filepath.Clean(p.Absolute(localFrom))) {
			text = p.ReadTree(from, nil)
		} else {
			p.readsRuled(Selection{Root: source})
		}
		if p.judgeWrite(dest, localTo, text, Touch) {
			p.copiesRuled(Selection{Root: source}, dest)
			p.judgeSettingsIn(source, dest)
			p.place(source, dest, folder)
			p.Unpacks(to, text)
		}
	default:
		text := p.ReadTree(from, nil)
		if _, disk := p.locate(source); disk != "" && p.find(text, secret) != nil {
			text = mark.Derived(text, p.mark(origin{kind: content, name: disk}))
		}
		if p.judgeWrite(dest, localTo, text, Replace) {
			if kind == missing {
				p.store(dest, text, Replace)
			} else {
				p.place(source, dest, file)
			}
		}
	}
}

// CopySome notes that a folder's files are copied into another, but for those that skip leaves out.
func (p *Process) CopySome(from, to string, skip func(path string) bool) {
	p.Fill(to, p.ReadTree(from, skip))
	source, fromHere := p.Local(from)
	if dest, toHere := p.Local(to); fromHere && toHere {
		p.copiesRuled(treeBut(source, skip), dest)
	}
}

func (p *Process) copiesRuled(s Selection, dest string) {
	p.noteRuled(effects.Effect{Kind: effects.Write, Target: dest, Text: "Copies files to " + p.Name(dest)}, s, false)
}

// place makes dest hold what source holds.
func (p *Process) place(source, dest string, kind nodeKind) {
	old, disk := p.locate(source)
	below := map[string]*node{}
	p.eachBelow(source, func(path string, n *node) { below[dest+path[len(source):]] = n })
	n := &node{kind: kind, disk: disk, by: p.Program}
	if old != nil {
		n.text = old.text
	}
	if p.kindOf(dest) == missing {
		p.makeFolders(filepath.Dir(dest))
		p.creates(dest)
	}
	p.put(dest, n)
	below[dest] = n
	for path, n := range below {
		p.nodes[path] = n
		if p.branch(path); n.disk != "" {
			p.branch(n.disk)
			p.copies[n.disk] = append(p.copies[n.disk], path)
			p.Spend(len(p.copies[n.disk]) * bytesPerStep / 4)
		}
	}
	if disk == source && p.Places.InProject(source) {
		p.plan.Touches, p.plan.Copies = append(p.plan.Touches, source), append(p.plan.Copies, session.Copy{From: source, To: dest})
	}
}

// Move notes that a file or folder is renamed to exactly the path to.
func (p *Process) Move(from, to string) {
	localFrom, here := p.onThisMachine(from)
	source := p.resolveEntry(localFrom)
	if sets := p.selections(p.Absolute(from)); len(sets) > 0 || mark.In(source) && p.nodes[source] == nil {
		p.moveUnknown(from, to, sets)
		return
	}
	if !here {
		p.Write(to, p.Read(from), Replace)
		p.writeElsewhere(from, "")
		return
	}
	if source == p.resolveEntry(to) {
		return
	}
	overwrites := p.Exists(to)
	if overwrites {
		p.judgeModeAfterMove(source, p.Resolve(to))
	}
	if p.kindOf(source) == link {
		p.Link(p.Resolve(source), to)
	} else {
		p.Copy(from, to)
	}
	effect := effects.Effect{Kind: effects.Delete, Target: source, Text: "Moves away " + p.folderName(source)}
	if p.kindOf(source) != file {
		effect.Traits = effects.Recursive
	}
	held := len(p.held)
	if filepath.Base(source) == ".git" {
		clear(p.copies) // A repository whose git folder is elsewhere restores nothing.
	}
	p.remove(effect, localFrom, loss.Query{Path: source, Scope: loss.OnDisk}, func(q loss.Query) loss.Loss {
		// A rename destroys nothing, unless undoing it would: then the source is needed to give both back.
		lost := p.lossAt(q)
		if lost.Any() || overwrites || !p.IsProjectPath(to) || !p.Places.InProject(source) {
			p.take(q)
		}
		return lost
	})
	if p.kindOf(source) == folder {
		p.noteRuled(effect, Selection{Root: source}, true)
	}
	for i := range p.held[held:] {
		p.held[held+i].moved = true
	}
	p.put(source, &node{})
}

// moveUnknown follows files that are not known by name. They count as lost if they leave the project's own folders.
func (p *Process) moveUnknown(from, to string, sets []Selection) {
	p.plan.Restores = true
	p.Change(from, false)
	p.Change(to, false)
	dir := p.Resolve(filepath.Dir(to))
	if !filepath.IsAbs(dir) {
		return
	}
	stays := p.Places.Of(dir) == places.Project && !slices.ContainsFunc(splitPath(p.Name(dir)), func(name string) bool {
		return loss.Disposable(name, true)
	})
	for _, s := range sets {
		if !stays {
			p.DeleteSelection(s, true)
			continue
		}
		p.noteRuled(effects.Effect{Kind: effects.Delete, Target: s.Root, Text: "Moves away files in " + p.folderName(s.Root)}, s, true)
		if p.kindOf(dir) == folder && (p.nodes[dir] != nil || p.AgentMade(dir)) {
			p.put(filepath.Join(dir, mark.Unknown), &node{kind: folder, disk: s.Root})
			p.held = append(p.held, held{at: filepath.Join(dir, mark.Unknown), disk: s.Root})
			p.plan.Keeps = append(p.plan.Keeps, dir)
		}
	}
}

func splitPath(path string) []string {
	var names []string
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		names = append(names, filepath.Base(path))
	}
	return names
}

// Link notes that a symbolic link to target is put at path.
func (p *Process) Link(target, path string) {
	local, ok := p.onThisMachine(path)
	if !ok {
		p.writeElsewhere(path, "")
		return
	}
	if resolved := p.resolveEntry(local); p.kindOf(resolved) != folder && p.judgeWrite(resolved, local, mark.Unknown, Replace) {
		p.creates(resolved)
		p.put(resolved, &node{kind: link, text: target, by: p.Program})
		p.judgeSettingsBehind(resolved)
	}
}
