package repo

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
)

const maxTreeDepth = 2048

var errTooDeep = errors.New("folders are nested too deeply")

// Staged returns the files at or below an absolute path whose content is in the index but not in HEAD. A file that was
// only renamed, emptied or given another mode is left out, and so is what a merge in progress staged by itself.
func (r *Repo) Staged(path string) ([]string, error) {
	f, diff, err := r.diffAt(path)
	if err != nil {
		return nil, err
	}
	staged := diff.changed
	var paths []string
	if f.parent != nil {
		if e, ok := f.parent.Entry(filepath.Base(path)); ok && e.sparse == "" {
			if _, found := slices.BinarySearch(staged, e.position); found {
				paths = append(paths, path)
			}
		}
	}
	first, _ := slices.BinarySearch(staged, f.entries.from)
	for _, i := range staged[first:] {
		if i >= f.entries.to {
			break
		}
		paths = append(paths, filepath.Join(path, string(f.index.rest(f.entries, i))))
	}
	return paths, nil
}

func (r *Repo) diffAt(path string) (*Folder, *stagedDiff, error) {
	f, err := r.Folder(path)
	if err != nil {
		return nil, nil, err
	}
	diff, err := r.staged.get(func() (*stagedDiff, error) { return r.loadStaged(f.index) })
	return f, diff, err
}

// stagedDiff compares the index with HEAD.
type stagedDiff struct {
	repo     *Repo
	index    *index
	cached   map[string]Hash // the tree that each folder of the index would become, where git has noted it
	changed  []int           // entries with content that git has nowhere else
	replaced map[Hash]bool   // contents of HEAD that are no longer at their path

	differing []int    // entries that differ from HEAD in any way
	removed   []string // files of HEAD that the index lacks
}

func (r *Repo) loadStaged(x *index) (*stagedDiff, error) {
	head, err := r.ref("HEAD")
	if err != nil {
		return nil, err
	}
	var tree Hash
	if head != "" {
		c, err := r.commit(head)
		if err != nil {
			return nil, err
		}
		tree = c.tree
	}
	d := &stagedDiff{repo: r, index: x, cached: map[string]Hash{}, replaced: map[Hash]bool{}}
	d.readCacheTree(x.cacheTree, "", tree, 0)
	if err := d.compare("", span{to: len(x.slots)}, tree, 0); err != nil {
		return nil, err
	}
	d.replaced[Hash(blobHasher(x.hashSize, 0).Sum(nil))] = true
	merging := slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(name string) bool {
		return exists(filepath.Join(r.GitDir, name))
	})
	d.changed = slices.DeleteFunc(d.changed, func(i int) bool {
		content := Hash(x.hash(i))
		return d.replaced[content] || merging && r.mergeResult(string(x.name(i))) == content
	})
	return d, nil
}

// readCacheTree notes one node and those below it, and returns what follows. The cache only saves work, so damage
// just ends the reading, as does finding that the whole index is the tree of HEAD.
func (d *stagedDiff) readCacheTree(data []byte, path string, head Hash, depth int) []byte {
	name, data, _ := bytes.Cut(data, []byte{0})
	counts, data, _ := bytes.Cut(data, []byte("\n"))
	entries, subtrees, _ := bytes.Cut(counts, []byte(" "))
	count, err := strconv.Atoi(string(subtrees))
	if err != nil || depth > maxTreeDepth || len(path) > 32<<10 {
		return nil
	}
	if depth > 0 {
		path += string(name) + "/"
	}
	if size := d.index.hashSize; !bytes.HasPrefix(entries, []byte("-")) {
		if len(data) < size {
			return nil
		}
		if d.cached[path], data = Hash(data[:size]), data[size:]; depth == 0 && d.cached[path] == head {
			return nil
		}
	}
	for ; count > 0 && len(data) > 0; count-- {
		data = d.readCacheTree(data, path, head, depth+1)
	}
	return data
}

func (d *stagedDiff) compare(path string, s span, tree Hash, depth int) error {
	x := d.index
	if tree != "" && d.cached[path] == tree {
		return nil
	}
	if depth > maxTreeDepth {
		return errTooDeep
	}
	if s.from < s.to && len(x.rest(s, s.from)) == 0 { // A sparse folder: its tree came from a commit.
		return nil
	}
	entries, err := d.repo.tree(tree)
	seen := make([]bool, len(entries))
	x.children(s, func(name string, child span, dir bool) {
		var old Hash
		var mode uint64
		if at, ok := findEntry(entries, name, dir); ok {
			old, seen[at] = entries[at].hash, true
			mode, _ = strconv.ParseUint(entries[at].mode, 8, 32)
		}
		if i := child.from; !dir && (string(x.hash(i)) != string(old) || uint64(x.field(i, atMode)) != mode || x.conflicted(i)) {
			d.differing = append(d.differing, i)
		}
		switch i := child.from; {
		case err != nil:
		case dir:
			err = d.compare(path+name+"/", child, old, depth+1)
		case x.conflicted(i) || x.intentToAdd(i) || x.kind(i) != modeFile:
		case string(x.hash(i)) != string(old):
			d.changed, d.replaced[old] = append(d.changed, i), true
		}
	})
	for at, entry := range entries {
		switch {
		case err != nil || seen[at]:
		case !entry.tree:
			d.replaced[entry.hash], d.removed = true, append(d.removed, path+entry.name)
		case !d.replaced[entry.hash]:
			d.replaced[entry.hash] = true
			err = d.compare(path+entry.name+"/", span{}, entry.hash, depth+1)
		}
	}
	return err
}
