package repo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is one folder of the working tree, as the index and the ignore rules see it. It need not exist on disk.
// It is safe for concurrent use.
type Folder struct {
	Path string

	repo     *Repo
	index    *index
	parent   *Folder
	parts    []string // the path below the root, in lower case where case is ignored
	entries  span
	sparse   Hash // the tree that stands for the entries in a sparse index
	ignored  lazy[bool]
	patterns lazy[[]pattern]
	folded   lazy[map[string][]span]
}

// Entry is a tracked file.
type Entry struct {
	folder   *Folder
	position int  // in the index
	sparse   Hash // instead, the content of a file below a sparse folder
}

// Folder returns the folder at an absolute path in the working tree.
func (r *Repo) Folder(path string) (*Folder, error) {
	x, err := r.index.get(r.loadIndex)
	if err != nil {
		return nil, err
	}
	if r.folders == nil {
		r.folders = map[string]*Folder{}
	}
	return r.folderIn(x, r.folders, path)
}

// folderIn returns a folder as the index x sees it. known holds the folders that were made for x before.
func (r *Repo) folderIn(x *index, known map[string]*Folder, path string) (*Folder, error) {
	f := known[path]
	switch above := filepath.Dir(path); {
	case f != nil:
	case x.fold(path) == x.fold(r.Root):
		f = &Folder{Path: path, repo: r, index: x, entries: span{to: len(x.slots)}}
	case above == path:
		return nil, fmt.Errorf("the path is outside %s", r.Root)
	default:
		parent, err := r.folderIn(x, known, above)
		if err != nil {
			return nil, err
		}
		f = parent.Child(filepath.Base(path))
	}
	known[path] = f
	return f, nil
}

// Tracked reports whether an absolute path is in the index, or is a folder with index entries.
func (r *Repo) Tracked(path string) bool {
	f, err := r.Folder(path)
	if err != nil {
		return false
	}
	if f.Tracked() || f.parent == nil {
		return f.Tracked()
	}
	_, ok := f.parent.Entry(filepath.Base(path))
	return ok
}

// Tracked reports whether the index has anything below the folder.
func (f *Folder) Tracked() bool { return f.entries.from < f.entries.to || f.sparse != "" }

// Child returns the folder of that name in f.
func (f *Folder) Child(name string) *Folder {
	x := f.index
	child := &Folder{
		Path: filepath.Join(f.Path, name), repo: f.repo, index: x, parent: f,
		parts: append(slices.Clip(f.parts), x.fold(name)), entries: x.folder(f.entries, name),
	}
	if !child.Tracked() {
		if others := f.spellings(name + "/"); others != nil {
			child.entries = others[0]
		}
	}
	if first := child.entries.from; child.Tracked() && len(x.rest(child.entries, first)) == 0 {
		child.sparse = Hash(x.hash(first))
	} else if entry := f.sparseEntry(name); entry.tree {
		child.sparse = entry.hash
	}
	return child
}

// Entry returns the tracked file or submodule of that name in f.
func (f *Folder) Entry(name string) (Entry, bool) {
	if i, ok := f.index.file(f.entries, name); ok {
		return Entry{folder: f, position: i}, true
	}
	if others := f.spellings(name); others != nil {
		return Entry{folder: f, position: others[0].from}, true
	}
	entry := f.sparseEntry(name)
	return Entry{folder: f, sparse: entry.hash}, entry.hash != "" && !entry.tree
}

// Submodule reports whether the entry stands for another repository.
func (e Entry) Submodule() bool {
	return e.sparse == "" && e.folder.index.kind(e.position) == modeGitlink
}

// spellings returns, where case is ignored, the entries for a name in any case. A folder's name ends in a slash.
// The index may spell one folder in several ways.
func (f *Folder) spellings(name string) []span {
	if !f.index.ignoreCase || !f.Tracked() {
		return nil
	}
	folded, _ := f.folded.get(func() (map[string][]span, error) {
		spans := []span{f.entries}
		if f.parent != nil {
			spans = f.parent.spellings(f.parts[len(f.parts)-1] + "/")
		}
		folded := map[string][]span{}
		for _, s := range spans {
			f.index.children(s, func(name string, child span, dir bool) {
				if name = strings.ToLower(name); dir {
					name += "/"
				}
				folded[name] = append(folded[name], child)
			})
		}
		return folded, nil
	})
	return folded[strings.ToLower(name)]
}

// sparseEntry finds a name in a sparse folder's tree. If that cannot be read, the file counts as untracked.
func (f *Folder) sparseEntry(name string) treeEntry {
	if f.sparse == "" {
		return treeEntry{}
	}
	f.repo.objects.Lock()
	defer f.repo.objects.Unlock()
	entry, _ := f.repo.lookup(f.sparse, name)
	return entry
}
