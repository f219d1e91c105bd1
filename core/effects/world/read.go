package world

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/spelling"
)

// Read notes that a file is read, and returns its content. That is a single mark for an ordinary file;
// Load gets the text when it is needed.
func (p *Process) Read(path string) string {
	if !p.Step() || path == "" {
		return mark.Unknown
	}
	if sets := p.selections(p.Absolute(path)); len(sets) > 0 {
		var text strings.Builder
		for _, s := range sets {
			text.WriteString(p.readAll(s))
		}
		return text.String()
	}
	local, ok := p.onThisMachine(path)
	if !ok {
		return p.readElsewhere(path)
	}
	resolved := p.Resolve(local)
	if spelling.Portable(resolved) == "/dev/null" || p.tooDeep(resolved) {
		return ""
	}
	n, disk := p.locate(resolved)
	if n != nil && n.kind == file && disk == "" {
		return n.text
	}
	p.noteRead(resolved)
	text := p.contentOf(resolved, disk, filepath.Clean(p.Absolute(local))) + p.recordsIn(disk)
	if n != nil {
		text += n.text
	}
	for dir := filepath.Dir(resolved); n == nil && disk == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if above := p.nodes[dir]; above != nil {
			return text + above.text
		}
	}
	return text
}

func (p *Process) noteRead(resolved string) {
	p.guardClosed(resolved)
	p.sees(resolved)
	effect := effects.Effect{Kind: effects.Read, Target: resolved, Text: "Reads " + p.Name(resolved)}
	if filepath.IsAbs(resolved) && p.Places.Of(resolved) == places.Personal && !p.AgentMade(resolved) {
		effect.Traits, effect.Text = effects.Personal|effects.Outside, effect.Text+", which is personal and outside the project"
	}
	p.Note(effect)
}

// ReadTree is Read for programs that take a folder with all that is in it. skip, if set, leaves paths out.
func (p *Process) ReadTree(path string, skip func(path string) bool) string {
	local, ok := p.onThisMachine(path)
	resolved := p.Resolve(local)
	if !ok || p.kindOf(resolved) != folder && !p.Places.HoldsCredentials(resolved) {
		return p.Read(path)
	}
	return p.readAll(treeBut(p.namedRoot(resolved, local), skip))
}

// treeBut selects all in a folder but for what skip, if set, leaves out.
func treeBut(root string, skip func(path string) bool) Selection {
	return Selection{Root: root, Match: func(path string, _ bool) (bool, bool) {
		wanted := skip == nil || !skip(path)
		return wanted, wanted
	}}
}

// readAll is readSelection for a program that takes the files whole.
func (p *Process) readAll(s Selection) string {
	text := p.readSelection(s, MaxSearched)
	p.readsRuled(s)
	return text
}

func (p *Process) readsRuled(s Selection) {
	p.noteRuled(effects.Effect{Kind: effects.Read, Target: s.Root, Text: "Reads files in " + p.folderName(s.Root)}, s, false)
}

// Search is ReadTree for a search, which every session makes many of. Below the top level it looks at no more
// than limit names.
func (p *Process) Search(path string, limit int, skip func(path string, dir bool) bool) string {
	local, ok := p.onThisMachine(path)
	sets := p.selections(p.Absolute(path))
	if resolved := p.Resolve(local); ok && len(sets) == 0 && (p.kindOf(resolved) == folder || p.Places.HoldsCredentials(resolved)) {
		root := p.namedRoot(resolved, local)
		sets = []Selection{{Root: root, Match: func(path string, dir bool) (bool, bool) {
			wanted := path == root || !skip(path, dir)
			return wanted, wanted
		}}}
	}
	if len(sets) == 0 {
		return p.Read(path)
	}
	var text strings.Builder
	for _, s := range sets {
		text.WriteString(p.readSelection(s, limit))
	}
	return text.String()
}

// namedRoot keeps the name of a credentials folder that is a link to somewhere less telling.
func (p *Process) namedRoot(resolved, written string) string {
	if written = filepath.Clean(p.Absolute(written)); p.Places.HoldsCredentials(written) {
		return written
	}
	return resolved
}

// MaxSearched is how many names are looked through for secret files, the nearest first.
const MaxSearched = 5000

// readSelection returns the content of the secret files in a selection, after one line that stands for the rest.
func (p *Process) readSelection(s Selection, limit int) string {
	p.noteRead(s.Root)
	text := mark.Unknown
	if n := p.nodes[s.Root]; n != nil {
		text += n.text
	}
	text += "\n"
	if s.Scope != 0 && s.Scope&loss.Ignored == 0 {
		return text
	}
	if p.kindOf(p.Resolve(s.Root)) == file {
		return p.Read(s.Root)
	}
	text += p.closedIn(s) + p.recalledIn(s, limit > 0)
	if p.Places.HoldsCredentials(s.Root) && !p.Exists(s.Root) {
		return text + p.secret(origin{name: p.Name(s.Root), source: inCredential}) + "\n"
	}
	if p.Places.HoldsCredentials(s.Root) {
		limit = MaxSearched
	}
	outside := !p.Places.InProject(s.Root)
	queue, unpacked := []string{s.Root}, p.Trail.UnpackedSecrets(s.Root)
	if outside && p.Places.Of(s.Root) == places.System && !places.Within(s.Root, "/etc") {
		queue = nil // Toolchains are large, often searched, and hold no secret of the person's.
	}
	for i, searched := 0, 0; i < len(queue) && (i == 0 || searched < limit); i++ {
		entries, _ := p.ReadDir(queue[i])
		for _, entry := range entries {
			if searched++; searched > MaxSearched || !p.Step() {
				break
			}
			path := filepath.Join(queue[i], entry.Name())
			if entry.IsDir() && (limit == 0 || entry.Name() == ".git" || loss.Disposable(entry.Name(), true)) {
				continue
			}
			secret := !entry.IsDir() && (p.nodes[path] != nil || p.Places.SecrecyOf(path) != places.Public || slices.Contains(unpacked, entry.Name()))
			personal := outside && p.Places.Of(path) == places.Personal
			if !entry.IsDir() && !secret && !personal {
				continue
			}
			listed, descend := s.match(path, entry.IsDir())
			switch {
			case entry.IsDir() && descend:
				queue = append(queue, path)
			case secret && listed && s.holds(path):
				text += p.Read(path) + "\n"
			}
			if personal && listed {
				p.noteRead(path)
			}
		}
	}
	return text
}

// Written returns the content of the files at or below a path that the action has written, unless skip says otherwise,
// and of the tracked ones into which an earlier call put a secret.
func (p *Process) Written(path string, skip func(path string) bool) string {
	var text strings.Builder
	visit := func(path string, n *node) {
		if n != nil && n.kind == file && (n.disk != path || n.text != "") && !skip(path) {
			text.WriteString(p.Read(path))
		}
	}
	resolved := p.Resolve(path)
	visit(resolved, p.nodes[resolved])
	p.eachBelow(resolved, visit)
	return text.String() + p.recalledTracked(resolved)
}

// Mention returns a mark for the content of a file that a program is given, noting no effect and touching no disk.
func (p *Process) Mention(path string) string {
	return p.mark(origin{kind: content, name: filepath.Clean(p.Absolute(path))})
}

// Load returns text with the files in it read from disk. What was computed from a file, and a file that cannot be
// read, stay marks.
func (p *Process) Load(text string) string {
	derived := false
	var out strings.Builder
	for at := mark.Index(text); at >= 0; at = mark.Index(text) {
		r := []rune(text[at : at+len(mark.Unknown)])[0]
		derived = string(r) == mark.Unknown || derived && at == 0
		out.WriteString(text[:at])
		if o := p.originOf(r); o != nil && o.kind == content && !derived {
			out.WriteString(p.loadFile(o.name, string(r)))
		} else {
			out.WriteRune(r)
		}
		text = text[at+len(mark.Unknown):]
	}
	return out.String() + text
}

func (p *Process) loadFile(path, otherwise string) string {
	data, err := files.ReadLimited(p.unlessSealed(path), MaxText)
	if err != nil || p.closedAs(path) != "" || !p.Spend(len(data)/4) {
		return otherwise
	}
	if p.Loaded != nil {
		p.Loaded(data)
	}
	return asText(data)
}

// asText makes a file as people save it read like a clean one.
func asText(data []byte) string {
	text := string(data)
	if strings.HasPrefix(text, utf16Mark) {
		text = FromUTF16(data)
	}
	return mark.Scrub(plain.Normalize(text))
}

// Code is Load for text that is about to be run. A file in it that exists and cannot be read is noted as unchecked.
func (p *Process) Code(text string) string {
	if o := p.find(text, content); o != nil && !strings.HasPrefix(text, mark.Unknown) {
		file, info, err := files.Open(p.unlessSealed(o.name))
		switch {
		case err == nil:
			_ = file.Close()
			if info.Size() > MaxText {
				p.Unchecked(p.Name(o.name) + " is too large to read")
			}
		case errors.Is(err, files.ErrNotRegular) && p.kindOf(o.name) != folder:
			p.Unchecked(p.Name(o.name) + " is a pipe or device, so what it would run cannot be read")
		case errors.Is(err, fs.ErrPermission):
			p.Unchecked(p.Name(o.name) + " cannot be read")
		}
	}
	return p.Load(text)
}

// Source returns the text of a script that is about to be run. It is false for one that does not exist, is compiled,
// or was installed with a package or toolchain, as those are programs like any other.
func (p *Process) Source(path string) (string, bool) {
	local, ok := p.onThisMachine(path)
	if !ok || path == "" {
		return "", false
	}
	resolved := p.Resolve(local)
	n, disk := p.locate(resolved)
	p.runsDownload(resolved, disk)
	if n == nil && disk != "" {
		installed := words.Match("*/node_modules/* */site-packages/*", filepath.ToSlash(resolved))
		if installed || !filepath.IsAbs(resolved) || p.Places.Of(resolved) == places.System || p.kindOf(resolved) != file {
			return "", false
		}
		if isCompiled(disk) {
			return "", false
		}
	}
	text := p.Read(path)
	// A download from an earlier call has been noted, and is on the disk to be followed.
	if first, rest, _ := strings.Cut(text, "\n"); p.find(first, download) != nil && p.find(first, download).file == disk && disk != "" {
		text = rest
	}
	text = p.Code(text)
	p.scripts = append(p.scripts, text)
	return text, strings.TrimFunc(text, mark.Is) != "" || p.find(text, download) != nil
}
