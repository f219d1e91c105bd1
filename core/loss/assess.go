package loss

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

// Outside a repository, only this many folders above a path can make it disposable.
const namesOutside = 6

// Assessor answers the queries of one tool call. It keeps what it has read, so it does not see later changes. It is
// not safe for concurrent use.
type Assessor struct {
	home    string
	nearest map[string]*repo.Repo // by folder; nil for none
	repos   map[[2]string]*repo.Repo
	places  map[string]place
}

// NewAssessor returns an Assessor that reads the user's git configuration from home.
func NewAssessor(home string) *Assessor { return &Assessor{home: home} }

// Repo returns the nearest repository at or above dir, or nil.
func (a *Assessor) Repo(dir string) *repo.Repo {
	r, ok := a.nearest[dir]
	if !ok {
		if a.nearest == nil {
			a.nearest = map[string]*repo.Repo{}
		}
		r = a.share(repo.Find(dir, a.home))
		a.nearest[dir] = r
	}
	return r
}

// share returns the one value that stands for a repository, so that nothing is read twice.
func (a *Assessor) share(r *repo.Repo) *repo.Repo {
	if r == nil {
		return nil
	}
	key := [2]string{r.Root, r.GitDir}
	if a.repos == nil {
		a.repos = map[[2]string]*repo.Repo{}
	}
	if a.repos[key] == nil {
		a.repos[key] = r
	}
	return a.repos[key]
}

// Close releases the repositories. A process that is about to exit need not call it.
func (a *Assessor) Close() error {
	var err error
	for _, r := range a.repos {
		err = errors.Join(err, r.Close())
	}
	*a = Assessor{home: a.home}
	return err
}

// Assess counts what the query would lose.
func (a *Assessor) Assess(q Query) Loss {
	q.Path = filepath.Clean(q.Path)
	w := &walk{assessor: a, query: q}
	w.run()
	return w.loss
}

func (w *walk) run() {
	w.guarded(w.start)
	w.workers.Wait()
	w.loss.Files = int(w.files.Load())
	w.settle()
}

func (w *walk) start() {
	a, path := w.assessor, w.query.Path
	stat, err := files.Lstat(path)
	if err != nil && !errors.Is(err, files.ErrNameTooLong) { // No program could reach such a path either.
		w.fail(err)
	}
	choice := w.choose(w.query.Select == nil, path, stat.Dir)
	if choice == Skip {
		return
	}
	dir := filepath.Dir(path)
	if stat.Dir {
		dir = path
	}
	r := a.Repo(dir)
	if w.query.Scope&Staged != 0 && r != nil {
		w.staged(r, path, choice)
	}
	isLink := stat.Mode&fs.ModeSymlink != 0 && w.query.Stock != nil
	if !stat.Dir && (!stat.Regular && !isLink || choice != Take) {
		return
	}
	if gitDir := enclosingGitDir(path, r); gitDir != "" {
		if w.query.Scope&History != 0 && !isLink {
			w.gitDir(&place{}, gitDir, path, stat.Dir, choice)
		}
		return
	}
	p, err := a.place(r, dir)
	if err != nil {
		if !isLink {
			w.unchecked(err)
		}
		return
	}
	p.scope, p.taken = w.query.Scope, choice == Take
	if stat.Dir {
		w.list(p)
		return
	}
	defer w.shelve(&p)()
	switch name, describe := filepath.Base(path), func(string) (files.Stat, error) { return stat, nil }; {
	case name == ".git":
		p.keepAsItIs(name, describe)
	case isLink:
		w.link(&p, name, describe)
	default:
		w.file(&p, name, describe)
	}
}

// enclosingGitDir returns the git directory of r if path is that or is inside it.
func enclosingGitDir(path string, r *repo.Repo) string {
	if r == nil || len(path) < len(r.GitDir) || !strings.EqualFold(path[:len(r.GitDir)], r.GitDir) {
		return ""
	}
	if len(path) > len(r.GitDir) && path[len(r.GitDir)] != filepath.Separator {
		return ""
	}
	return path[:len(r.GitDir)]
}

// place works out what the folders down to dir say about its content.
func (a *Assessor) place(r *repo.Repo, dir string) (p place, err error) {
	if p, ok := a.places[dir]; ok {
		return p, nil
	}
	switch {
	case r == nil:
		p = a.placeOutside(dir, namesOutside)
	case len(dir) <= len(r.Root):
		p.path = dir
		p.folder, err = r.Folder(dir)
	default:
		if p, err = a.place(r, filepath.Dir(dir)); err == nil {
			p = a.judge(p.child(filepath.Base(dir)), &p)
		}
	}
	if err != nil {
		return place{}, err
	}
	if a.places == nil {
		a.places = map[string]place{}
	}
	a.places[dir] = p
	return p, nil
}

func (a *Assessor) placeOutside(dir string, names int) place {
	if names == 0 || dir == a.home || filepath.Dir(dir) == dir {
		return place{path: dir}
	}
	parent := a.placeOutside(filepath.Dir(dir), names-1)
	return a.judge(parent.child(filepath.Base(dir)), &parent)
}
