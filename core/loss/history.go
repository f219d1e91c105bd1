package loss

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

// staged counts the staged files at or below path that the query takes, and reports whether there are any.
func (w *walk) staged(r *repo.Repo, path string, choice Choice) (found bool) {
	var paths []string
	var err error
	locked(&w.shared, func() { paths, err = r.Staged(path) })
	if err != nil {
		w.unchecked(err)
	}
	choices := map[string]Choice{path: choice}
	var decide func(path string, dir bool) Choice
	decide = func(path string, dir bool) Choice {
		choice, ok := choices[path]
		if parent := filepath.Dir(path); !ok && parent != path {
			if choice = decide(parent, true); choice == Look {
				choice = w.choose(false, path, dir)
			}
			choices[path] = choice
		}
		return choice
	}
	takes := func(file string) bool { return decide(file, false) == Take }
	for _, file := range paths {
		if takes(file) {
			w.loseEdit(file)
			found = true
		}
	}
	if w.query.Stock != nil && w.query.Scope&Staged != 0 {
		w.resets(r, path, takes)
	}
	return found
}

// gitDir handles a git directory, or a path inside one, that is met in a place.
func (w *walk) gitDir(p *place, gitDir, path string, dir bool, choice Choice) {
	w.listLater(later{path, gitDir, choice, p.aside || p.output != ""})
	if w.history(gitDir, path, dir, choice) && (p.aside || p.output != "") {
		w.lostAside.Store(true)
	}
}

// damage is what a query takes from one git directory.
type damage struct {
	commits, stashes, index bool
	refs                    []string
}

// history counts what goes when path, which is a git directory or is inside one, is taken or looked into.
// It reports whether any of that is lost.
func (w *walk) history(gitDir, path string, dir bool, choice Choice) bool {
	if w.made(filepath.Join(gitDir, "description")) {
		return false
	}
	var d damage
	w.inspect(&d, gitDir, path, dir, choice)
	if !d.commits && !d.stashes && !d.index && d.refs == nil {
		return false
	}
	var r *repo.Repo
	var commits, stashes int
	var err error
	locked(&w.shared, func() {
		if strings.EqualFold(filepath.Base(gitDir), ".git") {
			r = repo.At(filepath.Dir(gitDir), w.assessor.home)
		} else {
			r = repo.Open(gitDir, w.assessor.home)
		}
		if r = w.assessor.share(r); r != nil {
			commits, stashes, err = d.count(r)
		}
	})
	if err != nil {
		w.unchecked(err)
	}
	w.lose(&w.loss.Commits, commits, gitDir, rankHistory)
	w.lose(&w.loss.Stashes, stashes, gitDir, rankHistory)
	if commits >= repo.MaxCount {
		w.partial()
	}
	staged := r != nil && d.index && w.staged(r, r.Root, Take)
	return staged || commits+stashes > 0
}

func (d damage) count(r *repo.Repo) (commits, stashes int, err error) {
	if r.GitDir != r.CommonDir { // A linked worktree has only its HEAD.
		if d.commits {
			commits, err = r.Orphaned([]string{"HEAD"})
		}
		return commits, 0, err
	}
	if err := r.Check(); err != nil {
		return 0, 0, err
	}
	if d.stashes {
		stashes = len(r.Stashes())
	}
	if d.commits {
		commits, err = r.Unpushed()
	} else if d.refs != nil {
		commits, err = r.Orphaned(d.refs)
	}
	return commits, stashes, err
}

// inspect notes what taking a path inside a git directory destroys. Locks, hooks, settings, caches and the state of
// an unfinished merge or rebase hold no work.
func (w *walk) inspect(d *damage, gitDir, path string, dir bool, choice Choice) {
	inner := strings.TrimPrefix(filepath.ToSlash(path[len(gitDir):]), "/")
	lower := strings.ToLower(inner)
	top, rest, _ := strings.Cut(lower, "/")
	under := func(folder string) bool { return lower == folder || strings.HasPrefix(lower, folder+"/") }
	var effect damage
	switch name := filepath.Base(lower); {
	case strings.HasSuffix(name, ".lock") && !dir:
		return
	case top == "modules" || top == "worktrees":
		for nested := path; rest != "" && len(nested) > len(gitDir); nested = filepath.Dir(nested) {
			if repo.Open(nested, "") != nil {
				w.history(nested, path, dir, choice)
				return
			}
		}
	case lower == "index" || strings.HasPrefix(lower, "sharedindex."):
		effect.index = true
	case lower == "refs/stash" || lower == "logs/refs/stash":
		effect.stashes = true
	case under("refs/heads") || under("refs/tags"):
		if !dir && choice == Take {
			d.refs = append(d.refs, inner)
		}
	case lower == "head" || lower == "packed-refs" || lower == "logs/head" || under("logs/refs/heads"):
		effect.commits = true
	case top == "reftable" || top == "objects" && !under("objects/info") && (dir || holdsObjects(path)):
		effect = damage{commits: true, stashes: true, index: true}
	case lower == "refs":
		d.commits = d.commits || choice == Take
	case lower != "" && lower != "logs" && lower != "logs/refs":
		return
	}
	if effect.commits || effect.stashes || effect.index {
		if choice == Take {
			d.commits, d.stashes, d.index = d.commits || effect.commits, d.stashes || effect.stashes, d.index || effect.index
		}
		if choice == Take || d.commits && d.stashes && d.index {
			return
		}
	}
	if !dir {
		return
	}
	w.each(path, func(_ files.Dir, entries []os.DirEntry) bool {
		for _, entry := range entries {
			child := filepath.Join(path, entry.Name())
			if choice := w.choose(choice == Take, child, entry.IsDir()); choice != Skip {
				w.inspect(d, gitDir, child, entry.IsDir(), choice)
			}
		}
		return true
	})
}

// holdsObjects tells a pack or loose object from the leftovers of an interrupted write.
func holdsObjects(path string) bool {
	name := filepath.Base(path)
	if strings.HasPrefix(name, "tmp_") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "multi-pack-index") {
		return false
	}
	ext := filepath.Ext(name)
	if ext != "" {
		return ext == ".pack" || ext == ".idx"
	}
	stat, err := files.Lstat(path)
	return err != nil || stat.Size > 0
}
