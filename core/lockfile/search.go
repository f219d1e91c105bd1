package lockfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
)

// DefaultDepth is how many levels of folders are searched below the first.
const DefaultDepth = 4

// Search says how lockfiles are found and read.
type Search struct {
	Depth int
	// Exclude holds globs for the end of a path, such as testdata or docs/*.txt.
	Exclude []string
	// Home and Env lead to the package managers' settings, which say what comes from a private registry.
	Home    string
	Env     []string
	Privacy advisory.Privacy
}

// File is a lockfile, or a folder that could not be searched.
type File struct {
	// Path starts from the folder that was searched, and has slashes.
	Path         string
	Dependencies []Dependency
	// Err is why it could not be read. It then has no dependencies.
	Err  error
	text []byte
}

// Project is what a search found.
type Project struct {
	// Dir is the folder that was searched, or the one that holds the file.
	Dir   string
	Files []File
	// Unlocked are the manifests whose dependencies no lockfile pins, and the lockfiles of kinds that are not read.
	Unlocked []string
	Excluded []string
}

// manifests name dependencies without pinning them. Each has a word that is there only if it names any.
var manifests = []struct{ name, ecosystem, word string }{
	{"package.json", advisory.NPM, `ependencies"`}, {"pyproject.toml", advisory.PyPI, "dependencies"}, {"pipfile", advisory.PyPI, "packages]"},
	{"setup.py", advisory.PyPI, "install_requires"}, {"cargo.toml", advisory.Crates, "dependencies"}, {"composer.json", advisory.Packagist, `"require`},
	{"gemfile", advisory.RubyGems, "gem"}, {"*.[cf]sproj", advisory.NuGet, "PackageReference"}, {"pom.xml", advisory.Maven, "<dependency>"},
	{"build.gradle*", advisory.Maven, "dependencies"}, {"mix.exs", advisory.Hex, "{:"}, {"package.swift", advisory.Swift, ".package("},
}

// workspaceLocks also pin the dependencies of the members in the folders below.
const workspaceLocks = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock uv.lock poetry.lock pdm.lock cargo.lock " +
	"composer.lock mix.lock package.resolved"

// unread names the lockfiles of other package managers. Nothing covers them, so that a report is not silent on one.
const unread = "bun.lockb deno.lock pylock.toml pylock.*.toml pixi.lock conda-lock.yml requirements*.lock pubspec.lock podfile.lock " +
	"cartfile.resolved paket.lock packages.config conan.lock renv.lock rebar.lock gopkg.lock stack.yaml.lock cabal.project.freeze"

// installed names the folders that hold other people's packages, whose own lockfiles do not apply.
const installed = "node_modules bower_components vendor site-packages .venv venv .git .hg .yarn .pnpm-store .build Pods .next .terraform"

// Read reads the lockfiles in a folder and below it, or the one file that is named.
func (s *Search) Read(target string) (Project, error) {
	root, err := filepath.Abs(target)
	if err != nil {
		return Project{}, err
	}
	info, err := os.Stat(root)
	if files.Missing(err) {
		return Project{}, fmt.Errorf("there is no folder or lockfile at %s", target)
	}
	if err != nil {
		return Project{}, err
	}
	if !info.IsDir() {
		f, ok := formatOf(filepath.ToSlash(root))
		if !ok {
			return Project{}, fmt.Errorf("%s is not named as a lockfile that Beam reads", target)
		}
		return Project{Dir: filepath.Dir(root), Files: []File{s.readFile(filepath.Dir(root), filepath.Base(root), f)}}, nil
	}
	project := Project{Dir: root}
	s.walk(&project, ".", 0, nil)
	return project, nil
}

// walk is given the ecosystems that have a lockfile in a folder above, which covers a workspace's members.
func (s *Search) walk(project *Project, dir string, depth int, locked []string) {
	entries, err := os.ReadDir(filepath.Join(project.Dir, dir))
	if err != nil {
		project.Files = append(project.Files, File{Path: dir, Err: err})
		return
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if dir != "." && (has("pyvenv.cfg") || has("conda-meta")) {
		return
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		name := path.Join(dir, entry.Name())
		excluded := slices.ContainsFunc(s.Exclude, func(glob string) bool { return matchesGlob(path.Clean(strings.ToLower(filepath.ToSlash(glob))), name) })
		if excluded {
			project.Excluded = append(project.Excluded, name)
		}
		return excluded
	})
	lockedHere := slices.Clip(locked)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if f, ok := formatOf(path.Join(filepath.ToSlash(project.Dir), name)); ok && !entry.IsDir() {
			project.Files, lockedHere = append(project.Files, s.readFile(project.Dir, name, f)), append(lockedHere, f.ecosystem)
			if words.Has(workspaceLocks, strings.ToLower(entry.Name())) {
				locked = append(slices.Clip(locked), f.ecosystem)
			}
		}
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case !entry.IsDir():
			if isUnlocked(filepath.Join(project.Dir, name), lockedHere) {
				project.Unlocked = append(project.Unlocked, name)
			}
		case words.Has(installed, entry.Name()) || entry.Name() == "deps" && has("mix.exs"):
		case belongsToParent(name):
			s.walk(project, name, depth, locked)
		case depth < s.Depth:
			s.walk(project, name, depth+1, locked)
		}
	}
}

// belongsToParent reports whether a folder is a tool's fixed place for a project's files, and so is not a level.
func belongsToParent(dir string) bool {
	return strings.Contains("/"+dir+"/", "/.github/") || strings.Contains(dir, ".xcodeproj") || strings.Contains(dir, ".xcworkspace")
}

func isUnlocked(file string, locked []string) bool {
	if matchesEnd(unread, filepath.Base(file)) {
		return true
	}
	for _, m := range manifests {
		// Maven has no lockfile, so Gradle's beside it covers nothing.
		if matchesEnd(m.name, filepath.Base(file)) && (!slices.Contains(locked, m.ecosystem) || m.name == "pom.xml") {
			text, err := files.ReadStart(file, 1<<20)
			return err != nil || bytes.Contains(text, []byte(m.word))
		}
	}
	return false
}

func (s *Search) readFile(root, name string, f format) File {
	r := &reading{Search: s, ecosystem: f.ecosystem, root: root, path: filepath.Join(root, name)}
	file := File{Path: name}
	if r.text, file.Err = ReadText(r.path); file.Err == nil {
		file.Err = f.read(r)
	}
	if file.Err == nil && f.manager != "" {
		file.Err = r.fillRegistries(f.manager)
	}
	if file.Err == nil {
		file.Dependencies, file.text = tidy(r.found), r.text
	}
	return file
}

// Line returns the line at which a package is pinned: the first with its name that its version follows closely.
func (f File) Line(pkg advisory.Package) int {
	const closely = 120
	name, first := []byte(pkg.Name), 0
	for at := 0; len(name) > 0; {
		next := bytes.Index(f.text[at:], name)
		if next < 0 {
			break
		}
		start := at + next
		at = start + len(name)
		if start > 0 && isNamePart(f.text[start-1]) || at < len(f.text) && isNamePart(f.text[at]) {
			continue
		}
		first = cmp.Or(first, at)
		before, _, found := bytes.Cut(f.text[at:min(at+closely, len(f.text))], []byte(pkg.Version))
		if found && !bytes.ContainsAny(before, "^~>}") {
			first = at
			break
		}
	}
	return 1 + bytes.Count(f.text[:first], []byte{'\n'})
}

func isNamePart(c byte) bool {
	return c == '-' || c == '_' || ascii.IsAlnum(c)
}
