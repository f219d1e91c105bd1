package undo

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

// Record is a saved call with all that was saved. Close it when done.
type Record struct {
	Call
	// Saved lists files, links and folders, each folder before what is in it.
	Saved        []File
	Repositories []*Repository
	// Checked is true when the disk was looked at right after the call, so that Untouched, After and Kept are known.
	Checked bool

	folder Folder
	file   *os.File
	head   head
}

// File is a file, link or folder as it was before the call.
type File struct {
	Path string
	Mode fs.FileMode
	// Modified and Changed are in nanoseconds since 1970.
	Size, Modified, Changed int64
	// Blob, if set, is the object in the git directory Objects that holds the content.
	Blob, Objects string
	// InGit is true for one of git's own files.
	InGit bool
	// Untouched is true when the call ended without having changed it.
	Untouched bool
	Copy      Copy
}

// Copy says where a record keeps some content.
type Copy struct {
	// how is one of the ways below.
	how, at, size, sum int64
}

const (
	notCopied = iota
	packed    // at is the place in the record's file
	cloned    // at is the number of a file of its own
)

// Exists reports whether there is such a copy.
func (c Copy) Exists() bool { return c.how != notCopied }

// Repository is the state in git that the call would change.
type Repository struct {
	Root, GitDir string
	// Tree is true when the call makes the working tree follow HEAD.
	Tree bool
	Refs []Ref
	// Stashes is the whole stash, oldest first.
	Stashes []Stash
	Index   []Entry
	// StillStaged is true when the call ended with all that was staged as it had been.
	StillStaged bool
}

// Ref is a branch, a tag or HEAD. Its values are hashes, or for HEAD perhaps the name of a branch.
type Ref struct {
	Name string
	// Value is from before the call, and After from its end.
	Value, After string
	// Remote and Merge are a branch's upstream.
	Remote, Merge string
}

// Stash is one entry of the stash.
type Stash struct {
	Hash, Message string
	// Time is in seconds since 1970.
	Time int64
	// Kept is true when the call ended without having dropped it.
	Kept bool
}

// Entry is one line of the index. See repo.IndexEntry.
type Entry struct {
	Name, Hash        string
	Mode, Stage       int64
	Intended, Changed bool
	Copy              Copy
}

// ErrDamaged is returned for a record or a copy that is not as it was written.
var ErrDamaged = errors.New("the saved copy is damaged")

// Close ends the use of the record.
func (r *Record) Close() error { return r.file.Close() }

// Read writes a copy's content to w. It fails, at the end, if the content is not what was saved.
func (r *Record) Read(c Copy, w io.Writer) error {
	var from io.Reader = io.NewSectionReader(r.file, c.at, c.size)
	if c.how == cloned {
		file, _, err := files.Open(r.folder.clone(r.ID, c.at))
		if err != nil {
			return err
		}
		defer file.Close()
		from = file
	}
	sum := crc32.NewIEEE()
	n, err := io.Copy(io.MultiWriter(w, sum), from)
	if err == nil && (n != c.size || c.how == packed && int64(sum.Sum32()) != c.sum) {
		return ErrDamaged
	}
	return err
}

// MarkUndone notes that a call from List has been undone, or with false that its work is back.
func (f Folder) MarkUndone(call Call, undone bool) error {
	return f.changeHead(call, func(h *head) {
		if h.undone = 0; undone {
			h.undone = time.Now().UnixNano()
		}
	})
}

func (f Folder) changeHead(call Call, change func(*head)) error {
	r, err := f.reopen(call)
	if err != nil {
		return err
	}
	change(&r.head)
	_, err = r.file.WriteAt(r.head.bytes(), 0)
	return errors.Join(err, r.Close())
}

// rewind brings to the present the calls that ran at a time which is still to come. The clock has been set back, and
// the next call would seem to have run before them.
func (f Folder) rewind(calls []Call) (err error) {
	now := time.Now()
	ahead := slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return !c.Ran.After(now) })
	for i, call := range InOrderRun(ahead) {
		err = errors.Join(err, f.changeHead(call, func(h *head) { h.ran = now.UnixNano() - int64(i) }))
	}
	return err
}

// Compare orders calls by when they were saved.
func (c Call) Compare(other Call) int {
	saved := func(c Call) time.Time {
		if !c.Ran.IsZero() && c.Ran.Before(c.Time) {
			return c.Ran // It has been rewound.
		}
		return c.Time
	}
	return saved(c).Compare(saved(other))
}

// InOrderRun sorts calls from List so that the one that ran last is first. A call that waited at the agent's prompt was
// saved before others that ran first.
func InOrderRun(calls []Call) []Call {
	sort.SliceStable(calls, func(a, b int) bool { return calls[a].Ran.After(calls[b].Ran) })
	return calls
}

// maxChecked bounds the list of files that is gone through after a call, which is some 50,000.
const maxChecked = 2 << 20

// MarkRan notes that the latest call saved under a key has run, and which of its files and refs it really changed.
// A call may name more than it destroys, and undo should not put those back over later work.
func (f Folder) MarkRan(key string) error {
	r, err := f.open(keyName(key), os.O_RDWR)
	if files.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	if r.Ran.IsZero() {
		if r.head.table <= maxChecked && r.load() == nil {
			r.check()
			var c codec
			r.aftermath(&c)
			if _, err = r.file.WriteAt(c.data, r.head.end()); err == nil {
				r.head.after = int64(len(c.data))
			}
		}
		r.head.ran = time.Now().UnixNano()
		_, err = r.file.WriteAt(r.head.bytes(), 0)
	}
	return errors.Join(err, r.Close())
}

// clockStep is how far apart two changes to a file must be for its times to tell them apart.
const clockStep = 20 * time.Millisecond

func (r *Record) check() {
	settled := r.Time.Add(-clockStep).UnixNano()
	for i := range r.Saved {
		file := &r.Saved[i]
		now, err := files.Lstat(file.Path)
		// Linking one of git's objects changes its ctime.
		file.Untouched = err == nil && now.Mode == file.Mode && (now.Dir ||
			now.Size == file.Size && now.Modified == file.Modified && file.Modified < settled && (now.Changed == file.Changed || file.InGit))
	}
	for _, saved := range r.Repositories {
		saved.StillStaged = saved.stillStaged()
		now := repo.Open(saved.GitDir, "")
		if now == nil {
			continue
		}
		for i, ref := range saved.Refs {
			saved.Refs[i].After, _ = now.Value(ref.Name)
		}
		stashes := now.Stashes()
		for i, stash := range saved.Stashes {
			saved.Stashes[i].Kept = slices.ContainsFunc(stashes, func(s repo.Stash) bool { return s.Hash.String() == stash.Hash })
		}
		_ = now.Close() // It only read.
	}
}

func (saved *Repository) stillStaged() bool {
	staged := map[Entry]bool{}
	for _, e := range saved.Index {
		if e.Copy = (Copy{}); e.Changed {
			staged[e] = true
		}
	}
	if len(staged) == 0 {
		return true
	}
	if now := repo.At(saved.Root, ""); now != nil {
		defer now.Close()
		entries, _ := now.IndexEntries(now.Root, false)
		for _, e := range entries {
			delete(staged, entryOf(e))
		}
	}
	return len(staged) == 0
}

func entryOf(e repo.IndexEntry) Entry {
	return Entry{Name: e.Name, Mode: int64(e.Mode), Hash: e.Hash.String(), Stage: int64(e.Stage), Intended: e.Intended, Changed: e.Changed}
}

// open reads as much of a record as describes its call.
func (f Folder) open(name string, flag int) (*Record, error) {
	file, info, err := files.OpenFile(filepath.Join(string(f), name), flag, 0)
	if err != nil {
		return nil, err
	}
	r := &Record{folder: f, file: file}
	if err = r.readCall(info.Size()); err != nil {
		return nil, errors.Join(fmt.Errorf("read %s: %w", file.Name(), err), file.Close())
	}
	r.name = name
	return r, nil
}

func (f Folder) clones(id string) string { return filepath.Join(string(f), id+clonesSuffix) }

func (f Folder) clone(id string, number int64) string {
	return filepath.Join(f.clones(id), strconv.FormatInt(number, 10))
}

const clonesSuffix = ".files"
