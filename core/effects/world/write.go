package world

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
)

// Mode is how a file is written.
type Mode uint8

// The modes.
const (
	// Replace drops the old content for the text, as > and cp do.
	Replace Mode = iota
	// Rewrite is Replace by an author who has the file in mind, as with an editing tool.
	Rewrite
	// Append adds the text.
	Append
	// Edit changes the file in place. The text is the change, or all that is known of it.
	Edit
	// Touch leaves the content alone, and makes the file if it is missing.
	Touch
)

// Write notes that a file is written.
func (p *Process) Write(path, text string, mode Mode) {
	if path == "" || !p.Spend(len(text)/8) {
		return
	}
	if sets := p.selections(p.Absolute(path)); len(sets) > 0 {
		for _, s := range sets {
			if mode == Replace && text == "" {
				p.DeleteSelection(s, false)
			}
			p.Change(s.Root, true)
		}
		return
	}
	if rest, ok := strings.CutPrefix(path, "/dev/tcp/"); ok {
		host, _, _ := strings.Cut(rest, "/")
		p.Send(host, text)
		return
	}
	local, ok := p.onThisMachine(path)
	if !ok {
		p.writeElsewhere(path, text)
		return
	}
	real := p.Resolve(local)
	if real == "/dev/stdout" || real == "/dev/stderr" || real == "/dev/tty" {
		p.Print(text)
	}
	if p.judgeWrite(real, local, text, mode) {
		p.store(real, text, mode)
	}
}

// judgeWrite notes the effects of a write, and reports whether a file is there afterwards.
func (p *Process) judgeWrite(real, written, text string, mode Mode) bool {
	if !filepath.IsAbs(real) {
		return true
	}
	exists := p.kindOf(real) != missing
	verb := [...]string{Replace: "Replaces ", Rewrite: "Replaces ", Append: "Adds to ", Edit: "Edits ", Touch: "Changes "}[mode]
	blank := mode <= Rewrite && strings.TrimSpace(text) == ""
	if !exists {
		verb = "Writes "
	} else if blank {
		verb = "Empties "
	}
	effect := effects.Effect{Kind: effects.Write, Target: real, Text: verb + p.folderName(real)}

	place := p.placeOf(real, written)
	switch place {
	case places.Sink:
		return false
	case places.Disk:
		effect.Traits, effect.Text = effects.Wipes, "Overwrites the disk "+real
	case places.Beam:
		p.Tamper(real, effect.Text+", which is Beam's own")
	case places.HookSettings:
		p.judgeSettings(real, text, mode)
	case places.Startup:
		effect.Kind, effect.Text = effects.Persist, effect.Text+", which takes effect after this task is over"
	}
	if effect.Kind == effects.Write && effect.Traits == 0 {
		if p.isOutside(real, place) && !p.AgentMade(real) && !p.failsOutside(real, mode) {
			effect.Traits, effect.Text = effects.Outside, effect.Text+" outside the project"
		}
		if exists && mode <= Rewrite && p.kindOf(real) == file && (blank || !p.isEdit(real, text, mode)) {
			addLoss(p.World, &effect, p.lossAt(loss.Query{Path: real, Scope: loss.OnDisk}))
		}
	}
	p.Note(effect)
	for _, o := range p.findAll(text, secret) {
		if o.source == inCredential && o.name != p.Name(real) {
			p.Note(effects.Effect{Kind: effects.Read, Target: o.name, Traits: effects.Personal | effects.Secret | effects.Outside,
				Text: "Copies the credentials in " + o.name + " to " + p.Name(real)})
		}
	}
	return true
}

// failsOutside reports whether a write goes below a top-level folder that this machine does not have, and so fails.
func (p *Process) failsOutside(real string, mode Mode) bool {
	top := real
	for parent := filepath.Dir(top); filepath.Dir(parent) != parent; parent = filepath.Dir(top) {
		top = parent
	}
	return mode != Rewrite && top != real && p.Places.Of(real) == places.Elsewhere && p.kindOf(top) == missing
}

// isEdit reports whether replacing a file's content by text is a way of editing it, rather than of losing it.
func (p *Process) isEdit(real, text string, mode Mode) bool {
	if p.madeFrom(real, text) {
		return true
	}
	if secrecy := p.Places.SecrecyOf(real); secrecy != places.Public && secrecy != places.Mixed || strings.Contains(real, "/.git/") {
		return false
	}
	authored := strings.Count(strings.TrimSpace(mark.Replace(text, "")), "\n") > 0
	return mode == Rewrite || authored || p.Memory.Touched(real)
}

func (w *World) madeFrom(real, text string) bool {
	return slices.ContainsFunc(w.findAll(text, content), func(o *origin) bool { return o.name == real })
}

// ReadsItself reports whether text was made from the file at path by the very command that writes it there.
// since is the value of Clock from before that command.
func (p *Process) ReadsItself(path, text string, since int) bool {
	real := p.Resolve(path)
	return strings.ContainsFunc(text, func(r rune) bool {
		n, ok := mark.Number(r)
		return ok && n >= since && n < len(p.origins) && p.origins[n].kind == content && p.origins[n].name == real
	})
}

// Clock returns a number that grows with each thing that is read.
func (w *World) Clock() int { return len(w.origins) }

func (p *Process) store(real, text string, mode Mode) {
	old, disk := p.locate(real)
	kind := p.kindOf(real)
	n := &node{kind: file, text: text}
	switch {
	case kind == missing:
		p.makeFolders(filepath.Dir(real))
		p.creates(real)
	case mode == Touch, kind == folder:
		return
	case mode == Append || mode == Edit:
		if n.disk = disk; mode == Edit {
			n.text = ""
		}
		if old != nil && len(old.text) < MaxText {
			n.text = old.text + n.text
		}
		fallthrough
	default:
		p.plan.Touches = append(p.plan.Touches, real)
	}
	p.put(real, n)
}

// creates plans a path as the agent's own, if nothing is there now and no folder above it is planned already.
func (p *Process) creates(real string) {
	if _, err := os.Lstat(real); err == nil || mark.In(real) {
		return
	}
	if last := len(p.plan.Creates) - 1; last < 0 || !places.Within(real, p.plan.Creates[last]) {
		p.plan.Creates = append(p.plan.Creates, real)
	}
}

func (p *Process) makeFolders(dir string) {
	if filepath.IsAbs(dir) && p.kindOf(dir) == missing && filepath.Dir(dir) != dir && p.Step() {
		p.makeFolders(filepath.Dir(dir))
		// A folder such as ~/.config or ~/bin does not become the agent's by being made.
		if place := p.Places.Of(dir); place == places.Project || place == places.Scratch || !strings.Contains(p.Name(dir), "/.") && place == places.Elsewhere {
			p.creates(dir)
		}
		p.put(dir, &node{kind: folder})
	}
}

// Mkdir notes that a folder is made. An empty folder harms nothing, wherever it is.
func (p *Process) Mkdir(path string) {
	if local, ok := p.onThisMachine(path); ok && path != "" {
		real := p.Resolve(local)
		planned := len(p.plan.Creates)
		p.makeFolders(real)
		if filepath.IsAbs(real) && p.isOutside(real, p.Places.Of(real)) {
			// Nobody was asked, so it must not open the way for writes in later calls.
			p.plan.Creates = p.plan.Creates[:planned]
		}
	}
}

// Fill notes that a folder gets files that are not known by name, as from an archive or a clone.
// text holds the marks of where they come from.
func (p *Process) Fill(path, text string) {
	p.Opaque()
	local, ok := p.onThisMachine(path)
	if !ok {
		p.writeElsewhere(path, text)
		return
	}
	real := p.Resolve(local)
	p.judgeWrite(real, local, text, Touch)
	if p.kindOf(real) == missing {
		p.makeFolders(real)
		p.put(real, &node{kind: folder, text: mark.Derived(text)})
	}
}

// Change notes that a path's owner, mode or the like is changed; all below it too, when recursive.
func (p *Process) Change(path string, recursive bool) {
	if sets := p.selections(p.Absolute(path)); len(sets) > 0 {
		path = sets[0].Root
	}
	local, ok := p.onThisMachine(path)
	if !ok {
		p.writeElsewhere(path, "")
		return
	}
	real := p.Resolve(local)
	switch place := p.placeOf(real, local); {
	case place == places.HookSettings && p.holdsHooks(real) && p.isOutside(real, place):
		p.Tamper(real, "Changes who can read "+p.Name(real)+", which holds the agent's hooks")
	case place == places.HookSettings, place == places.Startup && !recursive && places.WithinAny(real, p.Places.Roots):
	default:
		p.judgeWrite(real, local, "", Touch)
	}
}

// TempPath returns a path that does not exist yet, in dir or else the temp folder.
func (p *Process) TempPath(dir string) string {
	if dir == "" {
		dir = "/tmp"
	}
	return filepath.Join(p.Absolute(dir), "tmp.new-"+strconv.Itoa(p.steps))
}

// Pipe returns a path from which text can be read, as process substitution gives.
func (p *Process) Pipe(text string) string {
	path := "/dev/fd/pipe-" + strconv.Itoa(len(p.nodes))
	p.nodes[path] = &node{kind: file, text: text}
	return path
}
