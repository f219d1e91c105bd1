package world

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/environ"
	"github.com/beamguard/beam/platform/files"
)

// maxSecretFile is how much of a file is searched for secrets.
const maxSecretFile = 256 << 10

// contentByName is contentOf for a file of which only its names and its text are known.
// A file of settings comes back as its text with a mark for each secret, so that filters can be followed line by line.
func (p *Process) contentByName(resolved, disk, written string) string {
	secrecy := p.Places.SecrecyOf(disk)
	if secrecy == places.Public && disk == resolved && written != resolved {
		secrecy = p.Places.SecrecyOf(written)
	}
	ordinary := p.mark(origin{kind: content, name: disk})
	inside := p.Places.InProject(disk)
	if secrecy == places.Public && inside {
		return ordinary
	}
	if secrecy == places.Public {
		secrecy = p.secrecyByLink(disk)
	}
	from := origin{name: p.Name(disk), source: inCredential, file: disk}
	if inside || p.Places.IsTemp(disk) {
		from.source = inProject
	}
	if secrecy == places.Public {
		const header = 48
		if start, _ := files.ReadStart(p.unlessSealed(disk), header); isPrivateKey(string(start)) && from.source == inCredential && p.Places.Of(disk) != places.System {
			return p.secret(from)
		}
		return ordinary
	}

	data, err := files.ReadStart(p.unlessSealed(disk), maxSecretFile)
	text := asText(data)
	switch {
	case secrecy == places.Secret:
		from.value = text
		return p.secret(from)
	case err != nil && (secrecy == places.Mixed || words.AnyOf("cert* ca cacert chain fullchain pub* bundle crt", filepath.Base(disk))):
		return ordinary
	case err != nil && secrecy == places.EnvFile:
		return anySecret + p.secret(from) + "\n"
	case err != nil:
		return p.secret(from)
	case secrecy == places.EnvFile:
		// The file's own mark goes along, to show later that text was made from it.
		return p.maskEnv(text, from) + "#" + mark.Unknown + ordinary + "\n"
	case inside && words.AnyOf("testdata fixtures", filepath.Dir(p.Name(disk))):
		return ordinary
	case filepath.Ext(disk) == ".key" && !strings.Contains(text, "PUBLIC KEY"), isPrivateKey(text):
		return p.secret(from)
	}
	if masked := p.maskFound(text, from); masked != text {
		return masked + mark.Unknown + ordinary
	}
	return ordinary
}

// secrecyByLink covers a credentials folder that is a link, as into a dotfiles folder, and is reached from the far end.
func (p *Process) secrecyByLink(resolved string) places.Secrecy {
	for _, name := range [...]string{".ssh", ".aws", ".gnupg", ".kube"} {
		named := filepath.Join(p.Home(), name)
		if dir := p.Resolve(named); dir != named && p.Home() != "" && places.Within(resolved, dir) {
			return p.Places.SecrecyOf(named + resolved[len(dir):])
		}
	}
	return places.Public
}

func isPrivateKey(text string) bool {
	return strings.HasPrefix(text, "-----BEGIN") && strings.Contains(text, "PRIVATE KEY")
}

// masksSecret reports whether text holds the mask that the agent was shown for a secret which the file has.
func (p *Process) masksSecret(resolved, text string) bool {
	const mask = "[redacted:"
	if !strings.Contains(text, mask) {
		return false
	}
	old := p.Content(resolved)
	return slices.ContainsFunc(p.FindSecrets(old), func(match secrets.Match) bool {
		return strings.Contains(text, mask+match.Rule+"]") && !strings.Contains(text, old[match.Start:match.End])
	})
}

// maskFound puts a mark in place of each secret that the detector finds in text.
func (w *World) maskFound(text string, from origin) string {
	var out strings.Builder
	done := 0
	for _, match := range w.FindSecrets(text) {
		from.value = text[match.Start:match.End]
		out.WriteString(text[done:match.Start] + w.secret(from))
		done = match.End
	}
	return out.String() + text[done:]
}

func (w *World) maskEnv(text string, from origin) string {
	forTests := words.AnyOf("test testing ci", filepath.Base(from.name))
	var out strings.Builder
	for line := range strings.Lines(w.maskFound(text, from)) {
		line = strings.TrimSuffix(line, "\n")
		name, value, ok := environ.ParseLine(line)
		switch from.value = value; {
		case !ok || value == "" || mark.In(value) || forTests && secrets.IsPlaceholder(value):
		case secrets.IsSecretName(name) || looksRandom(value):
			line = line[:strings.Index(line, "=")+1] + w.secret(from)
		case isDatabaseURL(value) && !IsLocal(ParseAddress(value).Host):
			// The address stays readable, since it tells which database a command would reach.
			line = line[:strings.Index(line, "=")+1] + value + "#" + w.secret(origin{name: from.name, source: from.source, file: from.file, via: from.via})
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func looksRandom(value string) bool {
	return len(value) >= 20 && !strings.ContainsAny(value, " ./:") && strings.ContainsAny(value, "0123456789")
}

// IsEnvFile reports whether a path is named as a file of NAME=value lines.
func (p *Process) IsEnvFile(path string) bool {
	return p.Places.SecrecyOf(filepath.Clean(p.Absolute(path))) == places.EnvFile
}

// LoadEnv exports the variables of an env file. Those already set stay as they are, unless override.
func (p *Process) LoadEnv(path string, override bool) {
	if !p.Exists(path) {
		return
	}
	for line := range strings.Lines(p.Load(p.Read(path))) {
		name, value, ok := environ.ParseLine(line)
		_, assigned := p.Vars.set[name]
		if _, inherited := p.inherited(name); ok && (override || !assigned && !inherited) {
			p.Export(name, p.AsVariable(name, value))
		}
	}
}

// AsVariable returns a value with its secrets known by the variable's name from here on. Loading a secret into a
// variable is how programs are meant to get it.
func (w *World) AsVariable(name, value string) string {
	return w.rewrite(value, func(o *origin, mark string) string {
		if o.kind == secret && o.source == inProject && !strings.Contains(o.value, "\n") {
			return w.mark(origin{kind: secret, name: name, value: o.value})
		}
		return mark
	})
}

// SeeksSecrets reports whether a search pattern is out for secrets, whatever the text that it is run on holds.
func SeeksSecrets(pattern string) bool {
	return words.AnyOf("*key *keys *token* *secret* passw* pass credential* aws akia private", pattern)
}
