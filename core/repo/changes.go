package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// This file gives what is needed to put a repository back as it is now.

// IndexEntry is one line of the index.
type IndexEntry struct {
	// Name is the path below the root, with forward slashes.
	Name string
	// Mode is git's own number. It is 0 for a file of HEAD that the index does not have.
	Mode  uint32
	Hash  Hash
	Stage uint8
	// Intended is true for a file that git add -N has only announced.
	Intended bool
	// Changed is true when HEAD says otherwise.
	Changed bool
}

// IsFile reports whether the entry's hash names a file's content or a link's target.
func (e IndexEntry) IsFile() bool { return e.Mode != 0 && e.Mode != modeGitlink && !e.Intended }

// IndexEntries returns the entries at or below an absolute path that differ from HEAD in any way, or all of them.
func (r *Repo) IndexEntries(path string, all bool) ([]IndexEntry, error) {
	f, diff, err := r.diffAt(path)
	if err != nil {
		return nil, err
	}
	x, name := f.index, strings.Trim(filepath.ToSlash(path[len(r.Root):]), "/")
	within := func(other string) bool {
		rest, ok := strings.CutPrefix(x.fold(other), x.fold(name))
		return ok && (name == "" || rest == "" || rest[0] == '/')
	}
	var entries []IndexEntry
	add := func(i int) {
		_, changed := slices.BinarySearch(diff.differing, i)
		// The name of a sparse folder ends in a slash.
		if own := string(x.name(i)); within(own) && !strings.HasSuffix(own, "/") {
			entries = append(entries, IndexEntry{own, x.field(i, atMode), Hash(x.hash(i)), uint8(x.flags(i) & flagStage >> 12), x.intentToAdd(i), changed})
		}
	}
	if all {
		for i := x.search(span{to: len(x.slots)}, name); i < len(x.slots) && strings.HasPrefix(string(x.name(i)), name); i++ {
			add(i)
		}
	} else {
		for _, i := range diff.differing {
			add(i)
		}
	}
	for _, removed := range diff.removed {
		if within(removed) {
			entries = append(entries, IndexEntry{Name: removed, Changed: true})
		}
	}
	return entries, nil
}

// Blob returns the object from which the entry's file can be written again, or "" when there is no one such object or
// it would take a filter program.
func (e Entry) Blob() Hash {
	x := e.folder.index
	switch {
	case e.folder.repo.filters():
		return ""
	case e.sparse != "":
		return e.sparse
	case x.conflicted(e.position) || x.intentToAdd(e.position):
		return ""
	}
	return Hash(x.hash(e.position))
}

// Unlike reports whether a file with no edits might still come out otherwise if git wrote it again: with other line
// ends, or with the usual mode in place of its own.
func (e Entry) Unlike(info files.Stat) bool {
	x, perm := e.folder.index, uint32(info.Mode.Perm())|0o020
	if e.sparse != "" {
		return false
	}
	return x.field(e.position, atSize) != uint32(info.Size) || perm != x.field(e.position, atMode)&0o777|0o020 && e.folder.repo.enabled("core.fileMode")
}

// filters reports whether a filter other than Git LFS is set up.
func (r *Repo) filters() bool {
	filtered, _ := r.filtered.get(func() (bool, error) {
		values, _ := r.config.get(r.loadConfig)
		for key := range values {
			if strings.HasPrefix(key, "filter.") && !strings.HasPrefix(key, "filter.lfs.") {
				return true, nil
			}
		}
		return false, nil
	})
	return filtered
}

// ReadBlob returns a file's content as git keeps it.
func (r *Repo) ReadBlob(h Hash) ([]byte, error) {
	o, err := r.object(h, kindBlob)
	return o.data, err
}

// Holds reports whether a commit has a file or folder at an absolute path.
func (r *Repo) Holds(commit Hash, path string) bool {
	r.objects.Lock()
	defer r.objects.Unlock()
	c, err := r.commit(commit)
	if err != nil || len(path) <= len(r.Root) {
		return err == nil
	}
	entry, _ := r.lookup(c.tree, filepath.ToSlash(path[len(r.Root)+1:]))
	return entry.hash != ""
}

// Value returns what a full ref name stands for: a hash in hexadecimal, the name of another ref, or "" for nothing.
func (r *Repo) Value(name string) (string, error) {
	h, err := r.ref(name)
	if target := r.symbolic(name); target != "" {
		return target, err
	}
	return h.String(), err
}

// LocalRefs returns the full names of the branches and tags, sorted.
func (r *Repo) LocalRefs() []string {
	refs, _ := r.allRefs.get(r.loadRefs)
	var names []string
	for name := range refs {
		if !strings.HasPrefix(name, remotePrefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// CommonDir returns the git directory that holds the objects of the folder's repository.
func (f *Folder) CommonDir() string { return f.repo.CommonDir }

// LinksTo reports whether the symbolic link at path is the one that the entry stands for.
func (e Entry) LinksTo(path string) bool {
	target, err := os.Readlink(path)
	h := blobHasher(e.folder.index.hashSize, int64(len(target)))
	h.Write([]byte(filepath.ToSlash(target)))
	return err == nil && slices.Contains(e.versions(), Hash(h.Sum(nil)))
}
