// Package lockfile finds a project's lockfiles and reads the packages in them. It runs nothing and sends nothing.
//
// A reader drops no entry in silence. What has no version to look up is returned with the reason, and a file that is
// not understood is an error. Only the project's own packages, such as a workspace's members, are left out.
//
// osv-scalibr reads the names and versions, and Beam adds where each package comes from. Where scalibr would lose
// packages, or their origin could be had only by parsing the file again, the reader is Beam's own and says why.
package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/jsonc"
)

// Dependency is a package that a lockfile names.
type Dependency struct {
	advisory.Package
	// Unchecked says why it cannot be looked up by version, which is then empty.
	Unchecked string
}

// The reasons for which a dependency has no version.
const (
	NotPinned   = "not pinned to one version"
	NotARelease = "pinned to a commit or a branch, which no advisory names"
	FromGit     = "taken from git, not from a registry"
	FromFile    = "taken from a file or an address, not from a registry"
	OnlyMinimum = "go.mod has no toolchain line to say which Go builds it"
)

// format is one kind of lockfile.
type format struct {
	// names are globs for the end of a path.
	names     string
	ecosystem string
	read      func(*reading) error
	// manager has the settings that say which registry serves an entry that does not name one.
	manager string
}

var formats = []format{
	{"package-lock.json npm-shrinkwrap.json", advisory.NPM, readPackageLock, "npm"},
	{"yarn.lock", advisory.NPM, readYarn, "yarn"},
	{"pnpm-lock.yaml", advisory.NPM, readPNPM, "pnpm"},
	{"bun.lock", advisory.NPM, readBun, "bun"},
	{requirementsNames, advisory.PyPI, readRequirements, "pip"},
	{"poetry.lock", advisory.PyPI, readPoetry, ""},
	{"pdm.lock", advisory.PyPI, readPDM, ""},
	{"uv.lock", advisory.PyPI, readUV, ""},
	{"pipfile.lock", advisory.PyPI, readPipfile, ""},
	{"go.mod", advisory.Go, readGoMod, ""},
	{"cargo.lock", advisory.Crates, readCargo, ""},
	{"composer.lock", advisory.Packagist, readComposer, ""},
	{"gemfile.lock *.gemfile.lock gems.locked", advisory.RubyGems, readGemfile, ""},
	{"packages.lock.json packages.*.lock.json", advisory.NuGet, readNuGet, ""},
	{"gradle.lockfile *-gradle.lockfile dependency-locks/*.lockfile", advisory.Maven, readGradle, ""},
	{"mix.lock", advisory.Hex, readMix, ""},
	{"package.resolved", advisory.Swift, readSwift, ""},
	{".github/workflows/*.yml .github/workflows/*.yaml .github/actions/*/action.yml .github/actions/*/action.yaml", advisory.Actions, readWorkflow, ""},
}

func formatOf(name string) (format, bool) {
	for _, f := range formats {
		if matchesEnd(f.names, name) {
			return f, true
		}
	}
	return format{}, false
}

// matchesEnd takes globs between spaces.
func matchesEnd(globs, name string) bool {
	for glob := range strings.FieldsSeq(globs) {
		if matchesGlob(glob, name) {
			return true
		}
	}
	return false
}

// matchesGlob reports whether a glob in lower case matches the end of a path with slashes, in any letter case.
func matchesGlob(glob, name string) bool {
	start := len(name)
	for range strings.Count(glob, "/") + 1 {
		start = strings.LastIndexByte(name[:max(start, 0)], '/')
	}
	matched, _ := path.Match(glob, strings.ToLower(name[start+1:])) // A faulty glob matches nothing.
	return matched
}

const maxBytes = 128 << 20

// ReadText returns a file as UTF-8 with Unix line ends. PowerShell's > writes UTF-16.
func ReadText(path string) ([]byte, error) {
	data, err := files.ReadLimited(path, maxBytes)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, fmt.Errorf("it is larger than %d MB", maxBytes>>20)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, err
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if bytes.HasPrefix(data, []byte("<<<<<<< ")) || bytes.Contains(data, []byte("\n<<<<<<< ")) {
		return nil, errors.New("it holds an unresolved merge conflict")
	}
	return data, nil
}

// reading is one file while it is read.
type reading struct {
	*Search
	ecosystem string
	// root is the folder that is searched, and path the file. Both are absolute.
	root, path string
	text       []byte
	found      []Dependency
}

func (r *reading) add(name, version, registry string) {
	if version == "" {
		r.found = append(r.found, Dependency{advisory.Package{Ecosystem: r.ecosystem, Name: name, Registry: registry}, NotPinned})
		return
	}
	r.found = append(r.found, Dependency{Package: advisory.Package{Ecosystem: r.ecosystem, Name: name, Version: version, Registry: registry}})
}

func (r *reading) skip(name, reason string) {
	r.found = append(r.found, Dependency{advisory.Package{Ecosystem: r.ecosystem, Name: name}, reason})
}

// skipForeign skips what comes from a source other than a registry.
func (r *reading) skipForeign(name, source string) {
	if isGit(source) {
		r.skip(name, FromGit)
	} else {
		r.skip(name, FromFile)
	}
}

func isGit(source string) bool {
	return hasPrefix(source, "git+", "git:", "git@", "github:", "gitlab:", "bitbucket:", "ssh:", "https://codeload.github.com/") ||
		strings.Contains(source, ".git#") || strings.HasSuffix(source, ".git")
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// hasLine reports whether a line of the file starts with one of the prefixes.
func (r *reading) hasLine(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return bytes.HasPrefix(r.text, []byte(prefix)) || bytes.Contains(r.text, []byte("\n"+prefix))
	})
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func startsWithDigit(text string) bool { return text != "" && ascii.IsDigit(text[0]) }

// firstPrivate returns the first of several registries that is private, as any of them may serve a name.
func (r *reading) firstPrivate(registries []string) string {
	for _, registry := range registries {
		if r.Privacy.Withholds(advisory.Package{Registry: registry}) {
			return registry
		}
	}
	return ""
}

var errOtherFormat = errors.New("it is not in the format that its name says")

func lineError(number int) error { return fmt.Errorf("line %d is not understood", number) }

func decodeJSON(text []byte, into any) error {
	err := json.Unmarshal(text, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", jsonc.Line(text, syntax.ByteOffset), syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		return lineError(jsonc.Line(text, meaning.ByteOffset))
	}
	return err
}

// tidy sorts dependencies and takes out the repeats.
func tidy(all []Dependency) []Dependency {
	slices.SortFunc(all, func(a, b Dependency) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Version, b.Version), strings.Compare(a.Unchecked, b.Unchecked), strings.Compare(a.Registry, b.Registry))
	})
	return slices.CompactFunc(all, func(a, b Dependency) bool {
		return a.Name == b.Name && a.Version == b.Version && a.Unchecked == b.Unchecked
	})
}
