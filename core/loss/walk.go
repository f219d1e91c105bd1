package loss

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

const (
	// Past this many entries, several goroutines share the walk.
	fewEntries  = 2000
	maxEntries  = 2_000_000
	maxCompared = 2 << 30 // bytes of tracked files read
	maxWorkers  = 8
	batch       = 256

	// The look inside generated output: how deep, and how many folders of each folder.
	glanceDepth   = 2
	glanceFolders = 16
)

// How telling a lost file is as the example.
const (
	rankHistory = iota + 1
	rankIgnored
	rankUntracked
	rankPrecious
	rankEdited
)

// walk is one query in progress. It goes to the end, so that its figures are the same each time: an approval holds only
// while they are.
type walk struct {
	assessor *Assessor
	query    Query

	entries, files, compared atomic.Int64
	running                  atomic.Int32
	hasEdits                 atomic.Bool
	lostAside                atomic.Bool // a repository among generated files holds unsaved work
	workers                  sync.WaitGroup

	serial sync.Mutex // held while calling the query's functions
	shared sync.Mutex // held while using the assessor, or a repository other than through its folders

	mu     sync.Mutex // guards what follows
	loss   Loss
	rank   int
	edited map[string]bool
}

// guarded turns a crash, such as a mapped file being cut short, into an unchecked answer.
func (w *walk) guarded(work func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			w.fail(fmt.Errorf("reading stopped: %v", cause))
		}
	}()
	work()
}

func locked(mu *sync.Mutex, work func()) {
	mu.Lock()
	defer mu.Unlock()
	work()
}

// fail records what could not be read. A path that has gone loses nothing.
func (w *walk) fail(err error) {
	if !files.Missing(err) {
		w.unchecked(err)
	}
}

func (w *walk) unchecked(err error) {
	locked(&w.mu, func() { w.loss.Unchecked = min(cmp.Or(w.loss.Unchecked, err.Error()), err.Error()) })
}

func (w *walk) partial() { locked(&w.mu, func() { w.loss.Partial = true }) }

// lose adds n to one of the loss's counts.
func (w *walk) lose(count *int, n int, path string, rank int) {
	if n == 0 {
		return
	}
	locked(&w.mu, func() {
		*count += n
		if rank > w.rank || rank == w.rank && path < w.loss.Example {
			w.rank, w.loss.Example = rank, path
		}
	})
}

// loseEdit counts a file once, though it may be both staged and edited.
func (w *walk) loseEdit(path string) {
	var counted bool
	locked(&w.mu, func() {
		if w.edited == nil {
			w.edited = map[string]bool{}
		}
		counted, w.edited[path] = w.edited[path], true
	})
	if !counted {
		w.hasEdits.Store(true)
		w.files.Add(1)
		w.lose(&w.loss.Edited, 1, path, rankEdited)
	}
}

func (w *walk) countedAsEdit(path string) (counted bool) {
	locked(&w.mu, func() { counted = w.edited[path] })
	return counted
}

// proceed counts n more entries, and reports whether the walk should look at them.
func (w *walk) proceed(n int) bool {
	if w.entries.Add(int64(n)) <= maxEntries {
		return true
	}
	w.unchecked(errors.New("there are more than " + amount.Number(maxEntries) + " files"))
	w.partial()
	return false
}

// choose decides on a path. All below a taken folder is taken.
func (w *walk) choose(taken bool, path string, dir bool) (choice Choice) {
	if taken {
		return Take
	}
	locked(&w.serial, func() { choice = w.query.Select(path, dir) })
	return choice
}

func (w *walk) made(path string) (made bool) {
	if w.query.Made == nil {
		return false
	}
	if info, err := os.Lstat(path); err == nil {
		locked(&w.serial, func() { made = w.query.Made(path, info) })
	}
	return made
}

// each lists a folder until visit returns false.
func (w *walk) each(path string, visit func(dir files.Dir, entries []os.DirEntry) bool) {
	dir, err := files.OpenDir(path)
	if err != nil {
		w.fail(err)
		return
	}
	defer dir.Close()
	for {
		entries, err := dir.ReadDir(batch)
		if err != nil && !errors.Is(err, io.EOF) {
			w.fail(err)
		}
		if len(entries) == 0 || !w.proceed(len(entries)) || !visit(dir, entries) || len(entries) < batch {
			return
		}
	}
}

// list goes through a folder's files, then its folders.
func (w *walk) list(p place) {
	tracked := p.tracked()
	glance := p.output != "" && !tracked
	switch {
	case !tracked && !p.mayHoldScope():
		return
	case glance && (p.certain || p.depth >= glanceDepth):
		w.partial()
		return
	case glance:
		p.depth++
	}
	if !tracked && p.output == "" && repo.Open(p.path, "") != nil {
		if p.scope&History != 0 {
			w.gitDir(&p, p.path, p.path, true, p.choice())
		}
		return
	}
	var folders []string
	shelved := w.shelve(&p)
	if tracked && w.takesTracked(&p) || !tracked && !glance && p.scope&p.standing() != 0 {
		p.keepAsItIs("", func(string) (files.Stat, error) { return files.Lstat(p.path) })
	}
	w.each(p.path, func(dir files.Dir, entries []os.DirEntry) bool {
		describe := dir.Lstat
		if p.shelf != nil && tracked && p.taken && w.takesTracked(&p) {
			p.shelf.Items = slices.Grow(p.shelf.Items, len(entries))
		}
		taken := func(name string) bool { return p.taken || w.choose(false, p.join(name), false) == Take }
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name == ".git" && !entry.IsDir():
				if p.scope&History != 0 && taken(name) {
					p.keepAsItIs(name, describe)
				}
			case name == ".git" && w.dotGit(&p):
			case entry.IsDir():
				folders = append(folders, name)
			case entry.Type().IsRegular() && taken(name):
				w.file(&p, name, describe)
			case entry.Type()&fs.ModeSymlink != 0 && p.shelf != nil && taken(name):
				w.link(&p, name, describe)
			}
		}
		if glance && (len(entries) == batch || len(folders) > glanceFolders) {
			folders = folders[:min(len(folders), glanceFolders)]
			w.partial()
			return false
		}
		return true
	})
	shelved()
	for _, name := range folders {
		if !w.proceed(0) {
			return
		}
		w.fork(func() { w.enter(&p, name) })
	}
}

// fork does work on another goroutine if the walk is large and a core is free, or else at once.
func (w *walk) fork(work func()) {
	if w.entries.Load() < fewEntries {
		work()
		return
	}
	// One more than there are cores, so that none idles while the goroutine that hands out folders is inside one.
	if int(w.running.Add(1)) > min(runtime.GOMAXPROCS(0), maxWorkers) {
		w.running.Add(-1)
		work()
		return
	}
	w.workers.Go(func() {
		defer w.running.Add(-1)
		w.guarded(work)
	})
}

// dotGit handles a folder named .git, unless git would not recognise it.
func (w *walk) dotGit(p *place) bool {
	path := p.join(".git")
	if p.scope&History == 0 {
		return true
	}
	if repo.Open(path, "") == nil {
		return false
	}
	if choice := w.choose(p.taken, path, true); choice != Skip {
		w.gitDir(p, path, path, true, choice)
	}
	return true
}

func (w *walk) enter(parent *place, name string) {
	choice := w.choose(parent.taken, parent.join(name), true)
	if choice == Skip {
		return
	}
	p := parent.child(name)
	p.taken = choice == Take
	if !p.tracked() && !p.certain && !certainFolder(strings.ToLower(name)) {
		if nested := repo.At(p.path, w.assessor.home); nested != nil {
			w.enterRepo(parent, p, nested)
			return
		}
	}
	w.list(w.assessor.judge(p, parent))
}

// enterRepo goes on under the index and rules of a nested repository.
func (w *walk) enterRepo(parent *place, p place, nested *repo.Repo) {
	if w.query.SkipNested {
		return
	}
	entry, tracked := parent.entry(filepath.Base(p.path))
	if !tracked || !entry.Submodule() {
		if p.scope&(p.standing()|History) == 0 {
			return
		}
		if p.scope&(Edits|History) == 0 {
			p.scope = OnDisk // To git clean -ff a nested repository is one untracked thing, which goes whole.
		}
	}
	var root *repo.Folder
	var err error
	locked(&w.shared, func() {
		nested = w.assessor.share(nested)
		root, err = nested.Folder(nested.Root)
	})
	if err != nil {
		w.unchecked(err)
		return
	}
	if p.scope&Staged != 0 {
		w.staged(nested, p.path, p.choice())
	}
	w.list(place{path: p.path, folder: root, scope: p.scope, taken: p.taken, aside: p.aside || p.output != ""})
}

// file judges one regular file that the query takes.
func (w *walk) file(p *place, name string, describe func(string) (files.Stat, error)) {
	if entry, ok := p.entry(name); ok {
		if p.scope&Edits != 0 {
			w.trackedFile(p, name, entry, describe)
		}
		return
	}
	if p.scope&(Untracked|Ignored) == 0 {
		return
	}
	standing, count, rank := p.standingOf(name), &w.loss.Untracked, rankUntracked
	if standing == Ignored {
		count, rank = &w.loss.Ignored, rankIgnored
	}
	if p.scope&standing == 0 {
		return
	}
	w.files.Add(1)
	lower := strings.ToLower(name)
	if p.generated(standing) && (p.certain || !precious(lower)) {
		return
	}
	if disposableFile(lower) {
		if keepsake(lower, p.taken && len(p.path) >= len(w.query.Path), standing) {
			p.keepAsItIs(name, describe)
		}
		return
	}
	path := p.join(name)
	info, err := describe(name)
	if err != nil {
		w.fail(err)
		return
	}
	reproduced := info.Size > 0 && reproducible(p, name, standing)
	lost := info.Size > 0 && !reproduced && !w.made(path)
	if !reproduced || precious(lower) && p.output == "" {
		w.keepFile(p, Item{Name: name, Stat: info, Lost: lost})
	}
	if precious(lower) {
		rank = rankPrecious
	}
	if lost {
		w.lose(count, 1, path, rank)
	}
}

func (w *walk) trackedFile(p *place, name string, entry repo.Entry, describe func(string) (files.Stat, error)) {
	info, err := describe(name)
	item, edited := Item{Name: name, Stat: info}, false
	fresh := entry.Fresh(info)
	if err == nil && !fresh {
		path := p.join(name)
		if w.compared.Add(info.Size) > maxCompared {
			err = errors.New("there is too much to compare with the git index")
		} else if edited, err = entry.Edited(path); err == nil && edited && info.Size > 0 && !compiled(head(path)) {
			item.Lost = true
			w.keepFile(p, item)
			w.loseEdit(path)
			return
		}
	}
	switch {
	case err != nil:
		w.fail(err)
	case p.shelf == nil:
	case edited:
		p.keep(item)
	case w.takesTracked(p) || !fresh && entry.Unlike(info):
		item.Blob = entry.Blob()
		p.keep(item)
	}
	if !w.hasEdits.Load() || !w.countedAsEdit(p.join(name)) {
		w.files.Add(1)
	}
}

func (w *walk) keepFile(p *place, item Item) {
	if p.keep(item); item.Lost && p.aside {
		w.lostAside.Store(true)
	}
}
