package loss

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

// Stock lists all that a query takes and that undo should bring back. That is more than is lost: the agent's own files,
// empty ones, links, folders, and what git could restore. Dependencies, build output and caches are left out.
type Stock struct {
	Shelves []Shelf
	// Indexes holds the entries of each index that the query resets.
	Indexes []Index
	// GitDirs are the git directories that go whole.
	GitDirs []string
	// Gap says why the list is not complete, if it is not.
	Gap string

	// filled is true once it has been walked.
	filled bool
	// later is what is listed only when the stock is wanted, since judging does not need it.
	later []later
}

// Shelf is the items of one folder.
type Shelf struct {
	Dir string
	// Objects is the git directory that holds the items' blobs.
	Objects string
	// InGit is true in a git directory.
	InGit bool
	Items []Item

	aside bool
}

// Item is a file or link. With no Name it is the folder itself.
type Item struct {
	Name string
	files.Stat
	// Blob is set when git holds the content.
	Blob repo.Hash
	// Lost is true when it would exist nowhere else, and is not the agent's own.
	Lost bool
}

// Index is a part of a repository's index.
type Index struct {
	Repo    *repo.Repo
	Entries []repo.IndexEntry
}

// later is a git directory, or a path that is listed as it is.
type later struct {
	path, gitDir string
	choice       Choice
	// aside is true in a repository among build output, which is a dependency unless it holds unsaved work.
	aside bool
}

// List returns the stock of a query. It walks again only if Assess has not filled q.Stock.
func (a *Assessor) List(q Query) Stock {
	q.Path = filepath.Clean(q.Path)
	w := &walk{assessor: a, query: q}
	switch {
	case q.Verbatim:
		w.query.Stock = &Stock{later: []later{{path: q.Path, choice: Take}}}
	case q.Stock == nil || !q.Stock.filled:
		w.query.Stock = &Stock{}
		w.run()
	}
	stock := w.query.Stock
	w.guarded(func() {
		for _, l := range stock.later {
			w.verbatim(l)
		}
	})
	stock.later, stock.Gap = nil, cmp.Or(stock.Gap, w.loss.Unchecked)
	return *stock
}

// settle ends a walk's part in its stock.
func (w *walk) settle() {
	stock := w.query.Stock
	if stock == nil {
		return
	}
	stock.filled, stock.Gap = true, w.loss.Unchecked
	if !w.lostAside.Load() {
		stock.Shelves = slices.DeleteFunc(stock.Shelves, func(s Shelf) bool { return s.aside })
		stock.later = slices.DeleteFunc(stock.later, func(l later) bool { return l.aside })
	}
}

// shelve gives a place a shelf, and returns what adds it to the stock.
func (w *walk) shelve(p *place) (done func()) {
	if w.query.Stock == nil {
		return func() {}
	}
	shelf := &Shelf{Dir: p.path, aside: p.aside}
	if p.shelf = shelf; p.folder != nil {
		shelf.Objects = p.folder.CommonDir()
	}
	return func() { w.add(*shelf) }
}

func (w *walk) add(shelf Shelf) {
	if len(shelf.Items) > 0 {
		locked(&w.mu, func() { w.query.Stock.Shelves = append(w.query.Stock.Shelves, shelf) })
	}
}

func (p *place) keep(item Item) {
	if p.shelf != nil {
		p.shelf.Items = append(p.shelf.Items, item)
	}
}

// keepAsItIs lists something that is never counted as lost.
func (p *place) keepAsItIs(name string, describe func(string) (files.Stat, error)) {
	if p.shelf == nil {
		return
	}
	if info, err := describe(name); err == nil {
		p.keep(Item{Name: name, Stat: info})
	}
}

// takesTracked reports whether tracked files with no edits go from a place, as they do with their repository.
func (w *walk) takesTracked(p *place) bool { return w.query.Tracked || p.scope&History != 0 }

// link lists a symbolic link that the query takes.
func (w *walk) link(p *place, name string, describe func(string) (files.Stat, error)) {
	entry, tracked := p.entry(name)
	standing := Edits
	if !tracked {
		standing = p.standingOf(name)
	}
	if p.scope&standing == 0 || !tracked && p.generated(standing) {
		return
	}
	if info, err := describe(name); err == nil && (!tracked || w.takesTracked(p) || !entry.Fresh(info) && !entry.LinksTo(p.join(name))) {
		p.keep(Item{Name: name, Stat: info})
	}
}

func (w *walk) listLater(l later) {
	if stock := w.query.Stock; stock != nil {
		locked(&w.mu, func() {
			if stock.later = append(stock.later, l); l.path == l.gitDir && l.choice == Take && !l.aside {
				stock.GitDirs = append(stock.GitDirs, l.gitDir)
			}
		})
	}
}

// resets lists the index entries that the query takes, and the files that they stand for.
func (w *walk) resets(r *repo.Repo, path string, takes func(path string) bool) {
	var entries []repo.IndexEntry
	var err error
	if locked(&w.shared, func() { entries, err = r.IndexEntries(path, w.query.Tracked) }); err != nil {
		return // Counting the staged files has met the same error.
	}
	folders := map[string]bool{}
	entries = slices.DeleteFunc(entries, func(e repo.IndexEntry) bool {
		file := filepath.Join(r.Root, e.Name)
		if !takes(file) {
			return true
		}
		if info, err := files.Lstat(file); e.Changed && err == nil && !info.Dir && files.RealPath(filepath.Dir(file)) == filepath.Dir(file) {
			w.listLater(later{path: file, choice: Take})
			// Git removes the folders that it empties.
			for dir := filepath.Dir(file); len(dir) > len(r.Root) && !folders[dir]; dir = filepath.Dir(dir) {
				if info, err := files.Lstat(dir); err == nil {
					w.add(Shelf{Dir: dir, Items: []Item{{Stat: info}}})
				}
				folders[dir] = true
			}
		}
		return false
	})
	if len(entries) > 0 {
		locked(&w.mu, func() { w.query.Stock.Indexes = append(w.query.Stock.Indexes, Index{r, entries}) })
	}
}

// verbatim lists a path and all that is taken below it, whatever the names and whatever git says.
func (w *walk) verbatim(l later) {
	info, err := files.Lstat(l.path)
	if err != nil {
		w.fail(err)
		return
	}
	inGit := l.gitDir != ""
	// A lock that came back would stop git.
	wanted := func(name string, info files.Stat) bool {
		return (info.Regular || info.Mode&fs.ModeSymlink != 0) && (!inGit || !strings.HasSuffix(name, ".lock"))
	}
	if name := filepath.Base(l.path); !info.Dir {
		if l.choice == Take && wanted(name, info) {
			w.add(Shelf{Dir: filepath.Dir(l.path), InGit: inGit, Items: []Item{{Name: name, Stat: info}}})
		}
		return
	}
	shelf := Shelf{Dir: l.path, InGit: inGit, Items: []Item{{Stat: info}}}
	var folders []later
	w.each(l.path, func(dir files.Dir, entries []os.DirEntry) bool {
		for _, entry := range entries {
			path := filepath.Join(l.path, entry.Name())
			switch choice := w.choose(l.choice == Take, path, entry.IsDir()); {
			case entry.IsDir() && choice != Skip:
				folders = append(folders, later{path: path, gitDir: l.gitDir, choice: choice})
			case choice == Take:
				if info, err := dir.Lstat(entry.Name()); err != nil {
					w.fail(err)
				} else if wanted(entry.Name(), info) {
					shelf.Items = append(shelf.Items, Item{Name: entry.Name(), Stat: info})
				}
			}
		}
		return true
	})
	w.add(shelf)
	for _, folder := range folders {
		w.verbatim(folder)
	}
}
