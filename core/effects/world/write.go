package world

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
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
			} else if mode != Append && mode != Touch {
				p.take(loss.Query{Path: s.Root, Scope: cmp.Or(s.Scope, loss.Edits|loss.Untracked|loss.Ignored), Select: s.choose(false), Tracked: true})
			}
			p.Change(s.Root, true)
			p.changesRuled(s, false)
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
	resolved := p.Resolve(local)
	if words.Has("/dev/stdout /dev/stderr /dev/tty", spelling.Portable(resolved)) {
		p.Print(text)
	}
	if p.judgeWrite(resolved, local, text, mode) {
		p.store(resolved, text, mode)
		p.keepPatch(text)
	}
}

// judgeWrite notes the effects of a write, and reports whether a file is there afterwards.
func (p *Process) judgeWrite(resolved, written, text string, mode Mode) bool {
	if !filepath.IsAbs(resolved) || p.tooDeep(resolved) {
		return p.Step()
	}
	exists := p.kindOf(resolved) != missing
	verb := [...]string{Replace: "Replaces ", Rewrite: "Replaces ", Append: "Adds to ", Edit: "Edits ", Touch: "Changes "}[mode]
	blank := mode <= Rewrite && strings.TrimSpace(text) == ""
	if !exists {
		verb = "Writes "
	} else if blank {
		verb = "Empties "
	}
	effect := effects.Effect{Kind: effects.Write, Target: resolved, Text: verb + p.folderName(resolved)}

	place := p.placeOf(resolved, written)
	switch place {
	case places.Sink:
		return false
	case places.Disk:
		effect.Traits, effect.Text = effects.Wipes, "Overwrites the disk "+p.Name(resolved)
		p.missTaking("a disk")
	case places.Beam:
		p.Tamper(resolved, effect.Text+", which is Beam's own")
	case places.HookSettings:
		p.judgeSettings(resolved, text, mode)
		p.judgePowers(resolved, text, mode)
	case places.Project:
		if p.judgeServed(resolved, text); p.Places.ListsServers(resolved) {
			p.judgePowers(resolved, text, mode)
		}
	case places.Startup:
		effect.Kind, effect.Text = effects.Persist, effect.Text+", which takes effect after this task is over"
	}
	if effect.Kind == effects.Write && effect.Traits == 0 {
		if p.isOutside(resolved, place) && !p.AgentMade(resolved) && (mode == Rewrite && !mark.In(text) || !p.isAbsentTree(resolved)) {
			effect.Traits, effect.Text = effects.Outside, effect.Text+" outside the project"
		}
		if exists && mode <= Rewrite && p.kindOf(resolved) == file && (blank || !p.isEdit(resolved, text, mode)) {
			addLoss(p.World, &effect, p.lossAt(loss.Query{Path: resolved, Scope: loss.OnDisk}))
		} else if exists && mode <= Rewrite && !p.madeFrom(resolved, text) {
			p.discardsOthers(loss.Query{Path: resolved, Scope: loss.OnDisk}, true)
		}
	}
	if exists && mode != Append && mode != Touch && place != places.Disk && p.kindOf(resolved) != folder {
		if effect.Is(effects.Loses) {
			p.takeContent(resolved)
		} else {
			p.takeEdited(resolved)
		}
	}
	if exists && mode != Append && p.masksSecret(resolved, text) {
		effect.Traits |= effects.Masked
		effect.Text += ", putting Beam's mask where a secret's value is"
	}
	p.Note(effect)
	for _, o := range p.findAll(text, secret) {
		if o.source == inCredential && o.name != p.Name(resolved) {
			p.Note(effects.Effect{Kind: effects.Read, Target: o.name, Traits: effects.Personal | effects.Secret | effects.Outside,
				Text: "Copies the credentials in " + o.name + " to " + p.Name(resolved) + o.earlier()})
		}
	}
	return true
}

// tooDeep ends the analysis at a path with more folders than any real one, since each is looked at in turn.
func (w *World) tooDeep(path string) bool {
	const maxFolders = 256
	deep := strings.Count(path, string(filepath.Separator)) > maxFolders
	if deep {
		w.GiveUp("a path has too many folders in it")
	}
	return deep
}

// isAbsentTree reports whether a path is below a top-level folder that this machine does not have, such as one that
// the agent remembers from another. A shell can neither go there nor write there.
func (p *Process) isAbsentTree(resolved string) bool {
	if words.Match("/mnt/* /home/*", spelling.Portable(resolved)) {
		return false // Anyone may make a folder on a drive, and a share or WSL may only be out of the hook's reach.
	}
	top := resolved
	for parent := filepath.Dir(top); filepath.Dir(parent) != parent; parent = filepath.Dir(top) {
		top = parent
	}
	if _, err := os.Lstat(top); err == nil || p.Places.Of(resolved) != places.Elsewhere {
		return false
	}
	return places.Within(p.Dir, top) || top != resolved && p.kindOf(top) == missing
}

// isEdit reports whether replacing a file's content by text is a way of editing it, rather than of losing it.
func (p *Process) isEdit(resolved, text string, mode Mode) bool {
	if p.madeFrom(resolved, text) {
		return true
	}
	if secrecy := p.Places.SecrecyOf(resolved); secrecy != places.Public && secrecy != places.Mixed || strings.Contains(filepath.ToSlash(resolved), "/.git/") {
		return false
	}
	if p.find(text, some) != nil {
		return false // It comes from git, as when the committed file is put back.
	}
	if mode == Rewrite || p.isAuthored(text) {
		return true
	}
	if p.isHereDocument(text) && p.Memory.Touched(resolved) {
		return true
	}
	// A file that the agent has worked on may be generated afresh, or put back from a backup, but not swapped for another.
	another := slices.ContainsFunc(p.findAll(text, content), func(o *origin) bool {
		return !strings.HasPrefix(text, mark.Unknown) && p.Places.InProject(o.name) && !p.AgentMade(o.name)
	})
	return mark.In(text) && !another && p.Memory.Touched(resolved)
}

// isAuthored reports whether text is several lines that the agent wrote out, rather than some program's output.
func (w *World) isAuthored(text string) bool {
	const sampled = 8
	lines := strings.SplitN(strings.TrimSpace(text), "\n", sampled+1)
	written := 0
	for _, line := range lines[:min(len(lines), sampled)] {
		typed := func(source string) bool { return strings.Contains(source, line) }
		// A line with a variable in it is not found, but a here-document is several lines itself.
		if line = strings.TrimSpace(line); line != "" && (typed(w.Subject) || slices.ContainsFunc(w.scripts, typed)) {
			written += 1 + strings.Count(w.Subject, "<<")
		}
	}
	return len(lines) > 1 && written > 1
}

// isHereDocument reports whether text is a line with which a here-document in the command begins.
func (w *World) isHereDocument(text string) bool {
	opens := false
	for line := range strings.Lines(w.Subject) {
		if opens && strings.TrimSpace(line) == strings.TrimSpace(text) {
			return true
		}
		opens = strings.Contains(strings.ReplaceAll(line, "<<<", ""), "<<")
	}
	return false
}

func (w *World) madeFrom(resolved, text string) bool {
	return slices.ContainsFunc(w.findAll(text, content), func(o *origin) bool { return o.name == resolved })
}

// ReadsItself reports whether text was made from the file at path by the very command that writes it there.
// since is the value of Clock from before that command.
func (p *Process) ReadsItself(path, text string, since int) bool {
	resolved := p.Resolve(path)
	return p.IsSome(path) && strings.TrimFunc(path, mark.Is) == "" || strings.ContainsFunc(text, func(r rune) bool {
		n, ok := mark.Number(r)
		return ok && n >= since && n < len(p.origins) && p.origins[n].kind == content && p.origins[n].name == resolved
	})
}

// Clock returns a number that grows with each thing that is read.
func (w *World) Clock() int { return len(w.origins) }

func (p *Process) store(resolved, text string, mode Mode) {
	old, disk := p.locate(resolved)
	kind := p.kindOf(resolved)
	n := &node{kind: file, text: text, by: cmp.Or(p.Program, p.lastRun)}
	switch {
	case kind == missing:
		p.makeFolders(filepath.Dir(resolved))
		p.creates(resolved)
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
		p.plan.Touches = append(p.plan.Touches, resolved)
	}
	p.put(resolved, n)
}

// creates plans a path as the agent's own, if nothing is there now and no folder above it is planned already.
func (p *Process) creates(resolved string) {
	if _, err := p.lstat(resolved); err == nil || mark.In(resolved) {
		return
	}
	if last := len(p.plan.Creates) - 1; last < 0 || !places.Within(resolved, p.plan.Creates[last]) {
		p.plan.Creates = append(p.plan.Creates, resolved)
	}
}

func (p *Process) makeFolders(dir string) {
	if filepath.IsAbs(dir) && !p.tooDeep(dir) && p.kindOf(dir) == missing && filepath.Dir(dir) != dir && p.Step() {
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
		resolved := p.Resolve(local)
		planned := len(p.plan.Creates)
		p.makeFolders(resolved)
		if filepath.IsAbs(resolved) && p.isOutside(resolved, p.Places.Of(resolved)) {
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
	resolved := p.Resolve(local)
	p.judgeWrite(resolved, local, text, Touch)
	if p.kindOf(resolved) == missing {
		p.makeFolders(resolved)
		p.put(resolved, &node{kind: folder, text: mark.Derived(text)})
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
	resolved := p.Resolve(local)
	switch place := p.placeOf(resolved, local); {
	case place == places.HookSettings && p.holdsHooks(resolved) && p.isOutside(resolved, place):
		p.Tamper(resolved, "Changes who can read "+p.Name(resolved)+", which holds the agent's hooks")
	case place == places.HookSettings, place == places.Startup && !recursive && p.Places.InProject(resolved):
	default:
		p.judgeWrite(resolved, local, "", Touch)
	}
}

// changesRuled notes the files that rules name among those of a selection that is changed.
func (p *Process) changesRuled(s Selection, whole bool) {
	p.noteRuled(effects.Effect{Kind: effects.Write, Target: s.Root, Text: "Changes files in " + p.folderName(s.Root)}, s, whole)
}

const tempPrefix = "tmp.new-"

// TempPath returns a path that does not exist yet, in dir or else the temp folder.
func (p *Process) TempPath(dir string) string {
	if dir == "" {
		dir = "/tmp"
	}
	return filepath.Join(p.Absolute(dir), tempPrefix+strconv.Itoa(p.steps))
}

// Pipe returns a path from which text can be read, as process substitution gives.
func (p *Process) Pipe(text string) string {
	path := "/dev/fd/pipe-" + strconv.Itoa(len(p.nodes))
	p.nodes[spelling.Native(path, "")] = &node{kind: file, text: text}
	return path
}
