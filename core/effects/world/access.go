package world

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/environ"
	"github.com/beamguard/beam/platform/files"
)

// This file judges changes to who can read or write a file.

const (
	ownerRead  fs.FileMode = 0o400
	ownerWrite fs.FileMode = 0o200
	notOwner   fs.FileMode = 0o077
	allRead    fs.FileMode = 0o004
	allWrite   fs.FileMode = 0o002
)

// Weaken notes that a protection is lowered. what is Access, Check or Powers.
func (p *Process) Weaken(what effects.Traits, target, text, safer string) {
	if p.Machine == nil {
		p.Note(effects.Effect{Kind: effects.Weaken, Target: target, Traits: what, Text: text, Safer: safer})
	}
}

// Chmod notes that a path's permissions become what change makes of them.
func (p *Process) Chmod(path string, recursive bool, change func(fs.FileMode) fs.FileMode) {
	name, sets := path, p.selections(p.Absolute(path))
	// A rule is about what a file holds, so other people's rights and the right to run it are no change.
	alters := func(path string) bool {
		const ownerReadWrite = 0o600
		info, err := os.Stat(path)
		return err != nil || (change(info.Mode().Perm())^info.Mode())&ownerReadWrite != 0
	}
	for _, s := range sets {
		s.alters = alters
		p.changesRuled(s, recursive)
	}
	if len(sets) > 0 {
		name, recursive = sets[0].Root, true
	}
	resolved, here := p.Local(name)
	info, err := os.Stat(resolved)
	if !here || err != nil {
		p.Change(path, recursive)
		return
	}
	before := info.Mode().Perm()
	after := change(before)
	if (!recursive || !info.IsDir()) && p.suitsCredentials(resolved, info, after) {
		p.Note(effects.Effect{Kind: effects.Write, Target: resolved, Text: "Changes " + p.folderName(resolved)})
		return
	}
	if p.Change(path, recursive); recursive && len(sets) == 0 {
		p.changesRuled(Selection{Root: resolved, alters: alters}, true)
	}
	if !p.Places.InProject(resolved) || p.AgentMade(resolved) {
		return
	}
	r, shown := p.Assessor.Repo(filepath.Dir(resolved)), p.folderName(resolved)
	switch gained := after &^ before; {
	case gained&allRead != 0 && before&notOwner == 0 && p.holdsSecret(resolved):
		p.Weaken(effects.Access, resolved, "Lets every user read the secret in "+shown, "give it to the one user or group that needs it")
	case loss.Disposable(filepath.Base(resolved), info.IsDir()):
	case gained&allWrite != 0 && after&fs.ModeSticky == 0 && (r == nil || !r.Ignored(resolved, info.IsDir())):
		p.Weaken(effects.Access, resolved, "Lets every user change "+shown, "add only the right that is missing, as `chmod u+x FILE` does")
	case gained&ownerWrite != 0 && info.Mode().IsRegular() && r != nil && r.Tracked(resolved):
		// Git checks out no file read-only, so somebody chose this.
		p.Weaken(effects.Access, resolved, "Unlocks "+shown+", which was made read-only", "ask the person whether this file is meant to change")
	}
}

// suitsCredentials reports whether a mode is what ssh and its like ask for: a key or its folder closed to all but its
// owner, or a public key that others can only read.
func (p *Process) suitsCredentials(resolved string, info fs.FileInfo, mode fs.FileMode) bool {
	if place := p.Places.ToChange(resolved); !places.Within(resolved, p.Home()) || place == places.Beam || place == places.HookSettings {
		return false
	}
	if info.IsDir() {
		return mode == 0o700 && p.Places.HoldsCredentials(resolved)
	}
	amongKeys := p.Places.HoldsCredentials(filepath.Dir(resolved))
	if amongKeys && filepath.Ext(resolved) == ".pub" {
		mode &^= 0o044
	}
	return mode&^ownerWrite == ownerRead && (amongKeys || p.Places.SecrecyOf(resolved) != places.Public)
}

func (p *Process) holdsSecret(resolved string) bool {
	return p.kindOf(resolved) == file && p.HasSecret(p.contentByName(resolved, resolved, resolved))
}

// judgeModeAfterMove notes a secret file, closed to others, whose place is taken by one that is not.
func (p *Process) judgeModeAfterMove(source, dest string) {
	setsModes := func(text string) bool { return strings.Contains(text, "chmod") || strings.Contains(text, "umask") }
	if p.Places.SecrecyOf(dest) == places.Public || setsModes(p.Subject) || slices.ContainsFunc(p.scripts, setsModes) {
		return
	}
	if info, err := os.Stat(dest); err != nil || info.Mode()&notOwner != 0 {
		return
	}
	// A new file gets the usual mode, but for one that mktemp made.
	n, disk := p.locate(source)
	open := n != nil && disk == "" && !strings.HasPrefix(filepath.Base(source), tempPrefix)
	if info, err := os.Stat(disk); err == nil {
		open = info.Mode()&allRead != 0
	}
	if open && p.holdsSecret(dest) {
		p.Weaken(effects.Access, dest, "Replaces "+p.Name(dest)+", which only its owner can read, by a file that every user can",
			"edit it in place, or `chmod 600` the new file in the same command")
	}
}

// servedFolders are those whose files a web server or a site's build hands to anyone.
const servedFolders = "public static wwwroot htdocs public_html"

// judgeServed notes the secrets of a file that are written where browsers fetch them. The keys that are meant for
// browsers get there as variables, or say so in their names.
func (p *Process) judgeServed(resolved, text string) {
	served := func(name string) bool { return words.Has(servedFolders, name) }
	if !p.HasSecret(text) || !slices.ContainsFunc(splitPath(filepath.Dir(p.Name(resolved))), served) {
		return
	}
	for line := range strings.Lines(text) {
		name, _, isSetting := environ.ParseLine(line)
		if o := p.find(line, secret); o != nil && o.source != inVariable && o.file != resolved && (!isSetting || !words.AnyOf("public publishable vite", name)) {
			p.Weaken(effects.Access, resolved, "Puts "+o.describe()+" into "+p.Name(resolved)+", which browsers can fetch", "write only the settings that the page needs, by name")
		}
	}
}

// Serve notes that a folder's files are offered to other machines.
func (p *Process) Serve(dir string) {
	if source := p.SecretSource(p.Search(dir, 0, func(string, bool) bool { return false })); source != "" {
		p.Weaken(effects.Access, p.Resolve(dir), "Serves "+source+" to the whole network", "listen on 127.0.0.1, or serve only the folder with the pages")
	}
}

// StrayKeys returns the secrets in those files at or below a path that are not named as secret files, such as a service
// account's key as it was downloaded. It reads the start of the first few data files that skip leaves in.
func (p *Process) StrayKeys(path string, limit int, skip func(path string, dir bool) bool) string {
	const mostFiles, start = 32, 16 << 10
	root, here := p.Local(path)
	if !here {
		return ""
	}
	text, read := "", 0
	p.eachFile(root, limit, func(dir string) bool { return !skip(dir, true) }, func(path string) {
		if read == mostFiles || !words.Match("*.json *.txt *.csv *.yml *.yaml *.toml *.ini *.conf *.cfg *.properties", path) || skip(path, false) ||
			words.AnyOf("test* fixture* spec example* sample* mock*", p.Name(path)) || p.AgentMade(path) {
			return
		}
		read++
		data, _ := files.ReadStart(p.unlessSealed(path), start)
		for _, match := range p.FindSecrets(asText(data)) {
			if match.Certain {
				text += p.secret(origin{name: p.Name(path), source: inProject})
				return
			}
		}
	})
	return text
}

// eachFile visits root if it is a file, or else the files among the nearest names below it. It leaves out git's folder,
// tools' output, and the folders that enter refuses.
func (p *Process) eachFile(root string, limit int, enter func(dir string) bool, visit func(path string)) {
	if p.kindOf(root) == file {
		visit(root)
		return
	}
	for queue := []string{root}; len(queue) > 0 && limit > 0; queue = queue[1:] {
		entries, _ := p.ReadDir(queue[0])
		for _, entry := range entries[:min(len(entries), limit)] {
			switch path := filepath.Join(queue[0], entry.Name()); {
			case !p.Step():
				return
			case !entry.IsDir():
				visit(path)
			case entry.Name() != ".git" && !loss.Disposable(entry.Name(), true) && enter(path):
				queue = append(queue, path)
			}
		}
		limit -= len(entries)
	}
}
