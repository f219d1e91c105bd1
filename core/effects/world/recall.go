package world

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
)

// This file gives files the marks that earlier calls put in them, so that a later call is judged as a later step would be.

// contentOf returns what a file holds. disk is where that content is now, and written is the name it was reached by.
func (p *Process) contentOf(resolved, disk, written string) string {
	if disk == "" {
		disk = resolved
	}
	text, ok := p.recallSecret(disk)
	if !ok {
		text = p.contentByName(resolved, disk, written)
	}
	if t, ok := p.Trail.Of(disk, session.Download); ok && !t.Unpacked {
		return p.mark(origin{kind: download, name: t.Source, via: t.Via, file: disk}) + "\n" + text
	}
	return text
}

func (p *Process) recallSecret(disk string) (string, bool) {
	t, ok := p.Trail.Of(disk, session.SecretCopy)
	if !ok {
		return "", false
	}
	// Of what was unpacked, only the secret files count, and most still have their telling names.
	secrecy := p.Places.SecrecyOf(disk)
	if secrecy == places.Secret || t.Unpacked && (!slices.Contains(t.Names, filepath.Base(disk)) || secrecy != places.Public) {
		return "", false
	}
	from := origin{name: t.Source, source: secretSource(t.Class), via: t.Via, file: disk, members: t.Names}
	own := mark.Unknown + p.mark(origin{kind: content, name: disk})
	data, _ := files.ReadStart(disk, maxSecretFile)
	text := asText(data)
	readable := text != "" && !strings.Contains(text, "\x00")
	if readable && len(t.Keys) > 0 {
		// The lines that hold no secret may be read, as in the file that it was copied from.
		masked, all := p.maskKeys(text, t.Keys, from)
		if !all || secrecy != places.Public {
			masked = p.maskEnv(masked, from)
		}
		if p.HasSecret(masked) || all || t.Altered {
			return masked + "#" + own + "\n", p.HasSecret(masked)
		}
	}
	if readable {
		from.value = strings.TrimSpace(text)
	}
	const longestKey = 400
	from.bundled = !readable || len(from.value) > longestKey || strings.Contains(from.value, "\n")
	return p.secret(from) + own, !t.Altered
}

// maskKeys puts a mark for the rest of each line that starts with a key, and reports whether it found them all.
func (w *World) maskKeys(text string, keys []string, from origin) (string, bool) {
	var out strings.Builder
	met := map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		at := strings.IndexAny(line, "=:") + 1
		if key := strings.TrimSpace(line[:at]); slices.Contains(keys, key) {
			met[key], from.value = true, strings.Trim(line[at:], ` "',`)
			switch {
			case from.value == "" || isStandIn(from.value):
			case isDatabaseURL(from.value):
				line = strings.TrimSuffix(w.maskEnv(line, from), "\n")
			default:
				line = line[:at] + w.secret(from)
			}
		}
		out.WriteString(line + "\n")
	}
	return out.String(), !slices.ContainsFunc(keys, func(key string) bool { return !met[key] })
}

// isStandIn reports whether a value is what a template has in a secret's place.
func isStandIn(value string) bool {
	return secrets.IsPlaceholder(value) && !strings.ContainsAny(value, "0123456789")
}

// recalledIn returns the content of the secrets' copies in a selection: at its top level, or with deep wherever they lie.
func (p *Process) recalledIn(s Selection, deep bool) (text string) {
	paths := p.Trail.Below(s.Root)
	for source, copies := range p.copies {
		for _, path := range p.Trail.Below(source) {
			for _, at := range copies {
				paths = append(paths, at+path[len(source):])
			}
		}
	}
	slices.Sort(paths)
	query := loss.Query{Path: s.Root, Select: s.choose(false)}
	for _, path := range slices.Compact(paths) {
		if !places.Within(path, s.Root) || !deep && filepath.Dir(path) != s.Root || choiceAt(query, path, false) != loss.Take {
			continue
		}
		_, disk := p.locate(path)
		if _, ok := p.Trail.Of(disk, session.SecretCopy); !ok || p.kindOf(path) != file {
			continue
		}
		copied := p.Read(path)
		for _, o := range p.findAll(copied, secret) {
			if o.value == "" {
				o.value = "\x00" // A search of a folder shows nothing of an archive in it.
			}
		}
		text += copied + "\n"
	}
	return text
}

// recalledTracked returns the content of the secrets' copies at or below a path that git tracks.
func (p *Process) recalledTracked(resolved string) (text string) {
	for _, path := range p.Trail.Below(resolved) {
		if _, ok := p.Trail.Of(path, session.SecretCopy); ok && p.nodes[path] == nil {
			if r := p.Assessor.Repo(filepath.Dir(path)); r != nil && r.Tracked(path) &&
				p.Assessor.Assess(loss.Query{Path: path, Scope: loss.Edits | loss.Staged}).Any() {
				text += p.Read(path)
			}
		}
	}
	return text
}

// earlier tells how a secret or a download came to be where the action finds it.
func (o *origin) earlier() string {
	if len(o.via) == 0 {
		return ""
	}
	return ": earlier it went " + strings.Join(o.via, ", then ")
}

// runsDownload notes that a script from the network is run, if the file is one.
func (p *Process) runsDownload(resolved, disk string) {
	// An archive is a package: its build runs its scripts, as a clone's does. The ones that the call itself names count.
	name := filepath.Base(resolved)
	named := strings.Contains(p.Subject, name) && !words.Has("make gmake just", p.Program)
	if t, ok := p.Trail.Of(disk, session.Download); ok && p.kindOf(resolved) != folder && (!t.Unpacked || named && !isCompiled(disk)) {
		p.Evaluate(p.mark(origin{kind: download, name: t.Source, via: t.Via, file: t.Path}))
		return
	}
	if !named || !words.Has(".sh .bash .py .pl .rb .ps1 .bat .cmd", filepath.Ext(name)) || p.kindOf(resolved) != missing {
		return
	}
	for _, f := range p.fillings {
		if f.unpacked && places.Within(resolved, f.path) {
			p.Evaluate(f.text)
		}
	}
}

func isCompiled(disk string) bool {
	const sniffed = 512
	start, _ := files.ReadStart(disk, sniffed)
	return strings.Contains(asText(start), "\x00")
}

// Evaluate notes that text is run as code, and reports whether it came from the network.
func (p *Process) Evaluate(text string) bool {
	o := p.find(text, download)
	if o == nil {
		return false
	}
	effect := effects.Effect{Kind: effects.Execute, Target: o.name, Traits: effects.Downloaded,
		Text: "Runs code downloaded from " + o.name + " that nobody has read"}
	if o.run = true; o.file != "" {
		effect.Text, effect.Safer = "Runs code downloaded from "+o.name+o.earlier(), "install it from a package registry, or tell the person what it does"
		p.plan.Traces = append(p.plan.Traces, session.Trace{Kind: session.Accepted, Path: o.file})
	}
	p.Note(effect)
	return true
}

// RunUnread notes a command whose text is not known. fed says that the shell's script came down a pipe.
func (p *Process) RunUnread(fed bool) {
	p.Opaque()
	effect := effects.Effect{Kind: effects.Execute, Text: "Runs a command that is only known once it runs"}
	if fed {
		effect.Traits, effect.Text = effects.Hidden, "Pipes commands that cannot be seen beforehand into a shell"
	}
	p.Note(effect)
}
