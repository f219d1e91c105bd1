package installed

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/packages/archive"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/platform/files"
)

// searchDepth is how far below a project its packages' folders are looked for, which covers a monorepo's members.
const searchDepth = 4

// Find returns the packages in and below a folder, and says which folders could not be read.
func Find(dir string) (packages []Package, unread []string) {
	f := &finder{seen: map[string]bool{}}
	f.search(files.RealPath(dir), searchDepth)
	return f.packages, f.unread
}

type finder struct {
	packages []Package
	unread   []string
	seen     map[string]bool
}

// list returns a folder's entries the first time that it is asked for them.
func (f *finder) list(dir string) []fs.DirEntry {
	if f.seen[dir] {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !files.Missing(err) {
		f.unread = append(f.unread, err.Error())
	}
	f.seen[dir] = err == nil
	return entries
}

func (f *finder) search(dir string, depth int) {
	switch filepath.Base(dir) {
	case "node_modules":
		f.nodeModules(dir)
		return
	case "site-packages", "dist-packages":
		f.sitePackages(dir)
		return
	case ".git":
		return
	}
	entries := f.list(dir)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "pyvenv.cfg" || e.Name() == "conda-meta" }) {
		depth = max(depth, 3)
	}
	for _, entry := range entries {
		below := filepath.Join(dir, entry.Name())
		switch name := entry.Name(); {
		case name == ".pnp.cjs":
			f.yarnCache(dir)
		case name == "node_modules":
			f.nodeModules(files.RealPath(below))
		case entry.IsDir() && depth > 0:
			f.search(below, depth-1)
		case isLink(entry) && (name == ".venv" || name == "venv" || name == "env"):
			f.search(files.RealPath(below), 3)
		}
	}
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

func (f *finder) nodeModules(dir string) {
	for _, entry := range f.list(dir) {
		below := filepath.Join(dir, entry.Name())
		switch name := entry.Name(); {
		case name == ".pnpm" || name == ".bun" || name == ".store":
			for _, stored := range f.list(below) {
				f.nodeModules(filepath.Join(below, stored.Name(), "node_modules"))
				f.npmPackage(filepath.Join(below, stored.Name(), "package"), true)
			}
		case name[0] == '.':
		case isLink(entry):
			// A link into a store leads to a package, with its dependencies beside it. Any other is the project's own code.
			actual := files.RealPath(below)
			if at := strings.LastIndex(actual, string(filepath.Separator)+"node_modules"); at >= 0 && !f.seen[actual] {
				f.npmPackage(actual, true)
				f.nodeModules(filepath.Join(actual[:at], "node_modules"))
			}
		case name[0] == '@':
			f.nodeModules(below)
		case entry.IsDir():
			f.npmPackage(below, false)
		}
	}
}

func (f *finder) npmPackage(dir string, unsure bool) {
	if unsure {
		if stat, err := files.Lstat(dir); err != nil || !stat.Dir {
			return
		}
	}
	if !f.seen[dir] {
		f.seen[dir] = true
		f.packages = append(f.packages, Package{Ecosystem: names.NPM, Dir: dir})
		f.nodeModules(filepath.Join(dir, "node_modules"))
	}
}

// yarnCache finds the archives that Yarn's Plug'n'Play map names, in the project or in the cache that projects share.
func (f *finder) yarnCache(project string) {
	data, err := files.ReadLimited(filepath.Join(project, ".pnp.cjs"), 256<<20)
	if err != nil {
		f.unread = append(f.unread, err.Error())
	}
	for line := range strings.Lines(string(data)) {
		_, location, _ := strings.Cut(line, `"packageLocation": "`)
		if zip, _, ok := strings.Cut(location, ".zip/"); ok && !strings.Contains(zip, "__virtual__") {
			if zip = filepath.Join(project, zip+".zip"); !f.seen[zip] {
				f.seen[zip] = true
				f.packages = append(f.packages, Package{Ecosystem: names.NPM, Dir: zip, zipped: true})
			}
		}
	}
}

// npmName prefers a package's own word, since an alias gives its folder another name.
func npmName(dir, own string) string {
	name := filepath.Base(dir)
	if scope := filepath.Base(filepath.Dir(dir)); strings.HasPrefix(scope, "@") {
		name = scope + "/" + name
	}
	return cmp.Or(own, name)
}

// walk lists the files and folders of a package, without the packages inside it.
func walk(dir string) (names, folders, unread []string) {
	folders = []string{"."}
	for i := 0; i < len(folders); i++ {
		entries, err := os.ReadDir(filepath.Join(dir, folders[i]))
		if err != nil {
			unread = append(unread, err.Error())
		}
		for _, entry := range entries {
			switch name := path.Join(folders[i], entry.Name()); {
			case entry.Type().IsRegular(), isLink(entry) && isFile(filepath.Join(dir, name)):
				names = append(names, name)
			case entry.IsDir() && name != "node_modules" && entry.Name() != "__pycache__":
				folders = append(folders, name)
			}
		}
	}
	return names, folders, unread
}

func isFile(link string) bool {
	info, err := os.Stat(link)
	return err == nil && info.Mode().IsRegular()
}

func (p *Package) inspect(inspector *inspect.Inspector, began time.Time) record {
	target := inspect.Target{Ecosystem: p.Ecosystem, Dir: p.Dir, Files: slices.Clone(p.files)}
	var folders, unread []string
	switch {
	case p.zipped:
		temp, err := os.MkdirTemp("", "beam-package-")
		if err == nil {
			defer func() { _ = os.RemoveAll(temp) }()
			target.Dir = temp
			target.Files, err = archive.Unpack(p.Dir, temp, archive.Yarn)
		}
		if err != nil {
			unread = []string{fmt.Sprintf("%s: %v", p.Dir, err)}
		}
	case p.Ecosystem == names.NPM:
		target.Files, folders, unread = walk(p.Dir)
	}
	result := inspector.Inspect(target)
	result.Unread, result.Needs = append(unread, result.Unread...), nil
	if len(result.Runs) > 0 {
		result.Consulted = target.Files // The effect engine reads files by itself.
	}
	r := record{Key: p.key(), Paths: strings.Join(append(folders, result.Consulted...), "\x00"), Result: result}
	if p.zipped {
		r.Paths = "."
	}
	r.Result.Consulted = nil
	if len(result.Unread) == 0 {
		r.Stamp = p.stamp(r.Paths, began)
	}
	return r
}
