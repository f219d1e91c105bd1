package registry

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/environ"
	"github.com/beamguard/beam/platform/files"
)

// settings is what the package managers' files and variables say about registries.
type settings struct {
	// scopes maps "@scope" to its npm registry, and "" to the one for the rest.
	scopes map[string]address
	// indexes maps the name of each of Python's settings to its addresses.
	indexes map[string][]address
	// keys maps a host and the start of a path to an Authorization header.
	keys map[string]string
}

type address struct {
	url       string
	untrusted bool
}

func (s settings) addresses(ecosystem names.Ecosystem, name string) []address {
	if ecosystem == names.PyPI {
		return slices.Concat(s.indexes[mainIndex], s.indexes[extraIndex])
	}
	scope, _, _ := strings.Cut(name, "/")
	return []address{cmp.Or(s.scopes[scope], s.scopes[""])}
}

// reader gathers settings, from the lowest layer to the highest.
type reader struct {
	Place
	settings
	// named holds the addresses that the user's own settings name.
	named map[string]bool
	// stranger is true while the file of an untrusted project is read.
	stranger bool
	err      error
}

func readSettings(place Place) (settings, error) {
	r := &reader{Place: place, named: map[string]bool{}, settings: settings{
		scopes:  map[string]address{"": {url: "https://registry.npmjs.org"}},
		indexes: map[string][]address{mainIndex: {{url: "https://pypi.org/simple"}}},
		keys:    map[string]string{},
	}}
	r.readNode()
	r.readPython()
	return r.settings, r.err
}

func (r *reader) getenv(name string) string { return environ.Last(r.Env, name) }

// expand puts in the variables: ${NAME}, npm's ${NAME?}, and yarn's ${NAME:-default}.
func (r *reader) expand(text string) string {
	var done strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return done.String() + text
		}
		name, fallback, _ := strings.Cut(inside, "-")
		if !r.stranger {
			fallback = cmp.Or(r.getenv(strings.TrimRight(name, ":?")), fallback)
		}
		done.WriteString(before + fallback)
		text = after
	}
}

// file gives the text of a file to parse, if there is one at the joined path.
func (r *reader) file(parse func(text string) error, parts ...string) {
	path := filepath.Join(parts...)
	if parts[0] == "" || path == os.DevNull {
		return
	}
	data, err := files.ReadLimited(path, 1<<20)
	if err == nil {
		err = parse(plain.Normalize(string(data)))
	}
	if err != nil && !files.Missing(err) && r.err == nil {
		r.err = fmt.Errorf("read %s: %w", path, err)
	}
}

// projectFiles reads a file in the working folder and in those above it, as far as the repository's root or the home.
func (r *reader) projectFiles(parse func(text string) error, name string) {
	var dirs []string
	for dir := r.Dir; dir != "" && dir != r.Home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
	}
	r.stranger = !r.TrustProject
	for _, dir := range slices.Backward(dirs) {
		r.file(parse, dir, name)
	}
	r.stranger = false
}

// address takes the user and password out of a registry's address, and notes who named it.
func (r *reader) address(text string) address {
	parsed, err := url.Parse(text)
	if err != nil {
		return address{text, r.stranger}
	}
	if password, _ := parsed.User.Password(); parsed.User != nil {
		r.setKey("//"+parsed.Host, basic(parsed.User.Username(), password))
		parsed.User = nil
	}
	prefix := outbound.Place(parsed)
	r.named[prefix] = r.named[prefix] || !r.stranger
	return address{parsed.String(), !r.named[prefix] && r.keyFor(parsed) == "" && !sourceAt(text).Public}
}

func (r *reader) setKey(address, header string) {
	if parsed, err := url.Parse(address); err == nil && !r.stranger && !strings.HasSuffix(header, " ") {
		r.keys[outbound.Place(parsed)] = header
	}
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}
