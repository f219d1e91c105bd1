package undo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// Folder is where the saved calls are. Any number of processes may use it at once.
type Folder string

// In returns the folder of a state folder. With none, nothing is saved.
func In(stateDir string) Folder {
	if stateDir == "" {
		return ""
	}
	return Folder(filepath.Join(stateDir, FolderName))
}

// ErrUnknown is returned for an id that no saved call has.
var ErrUnknown = errors.New("no saved call has that id")

// List returns the saved calls, newest first. It changes nothing.
func (f Folder) List() ([]Call, error) {
	calls, _, err := f.scan()
	return calls, err
}

// scan also returns the entries that belong to no call: those being written, damaged, or of another version.
func (f Folder) scan() (calls []Call, others []fs.DirEntry, err error) {
	entries, err := os.ReadDir(string(f))
	if files.Missing(err) {
		return nil, nil, nil
	}
	owned := map[string]bool{tallyName: true}
	for _, entry := range entries {
		if r, err := f.open(entry.Name(), os.O_RDONLY); err == nil {
			calls, owned[r.name], owned[r.ID+clonesSuffix] = append(calls, r.Call), true, true
			_ = r.Close() // It only read.
		}
	}
	sort.SliceStable(calls, func(a, b int) bool { return calls[a].Compare(calls[b]) > 0 })
	return calls, slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return owned[e.Name()] }), err
}

// Unreadable returns an error if List passes over a call that was saved after that time: one that is damaged, or is a
// newer Beam's. Given no time, it also tells of a save that was never finished.
func (f Folder) Unreadable(since time.Time) error {
	_, others, _ := f.scan() // List reports it.
	for _, entry := range others {
		if info, err := entry.Info(); err != nil || !info.ModTime().After(since) {
			continue
		}
		if err := f.whyUnread(entry); versioned.IsNewer(err) {
			return err
		} else if path := filepath.Join(string(f), entry.Name()); errors.Is(err, ErrDamaged) && (since.IsZero() || hasHead(path)) {
			return fmt.Errorf("%w; delete that file", err)
		}
	}
	return nil
}

// whyUnread is nil for a record that was still being written a moment ago.
func (f Folder) whyUnread(entry fs.DirEntry) error {
	r, err := f.open(entry.Name(), os.O_RDONLY)
	if err != nil {
		return err
	}
	return r.Close()
}

func hasHead(path string) bool {
	start, _ := files.ReadStart(path, headSize)
	return len(bytes.Trim(start, "\x00")) > 0
}

// Find returns the call whose id is, or starts with, the text.
func Find(calls []Call, id string) (Call, error) {
	const shortest = 4
	prefix := strings.ToLower(strings.TrimSpace(id))
	var found []Call
	for i := range calls {
		if len(prefix) >= shortest && strings.HasPrefix(calls[i].ID, prefix) {
			found = append(found, calls[i])
		}
	}
	switch len(found) {
	case 0:
		return Call{}, fmt.Errorf("%q: %w", id, ErrUnknown)
	case 1:
		return found[0], nil
	}
	return Call{}, fmt.Errorf("the ids of %d saved calls start with %q; give more of it", len(found), id)
}

// Open returns all that was saved for the call with that id.
func (f Folder) Open(id string) (*Record, error) {
	calls, err := f.List()
	if err != nil {
		return nil, err
	}
	call, err := Find(calls, id)
	if err != nil {
		return nil, err
	}
	return f.OpenCall(call)
}

// OpenCall is Open for a call from List.
func (f Folder) OpenCall(call Call) (*Record, error) {
	r, err := f.reopen(call)
	if err != nil {
		return nil, err
	}
	if err := r.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("read the saved call %s: %w", call.ID, err), r.Close())
	}
	return r, nil
}

func (f Folder) reopen(call Call) (*Record, error) {
	r, err := f.open(call.name, os.O_RDWR)
	if err == nil && r.ID != call.ID {
		// Another has taken its name since it was listed.
		return nil, errors.Join(fmt.Errorf("%s: %w", call.ID, ErrUnknown), r.Close())
	}
	return r, err
}

// Purge deletes the calls with these ids, or with none all that the folder holds.
func (f Folder) Purge(ids ...string) error {
	if len(ids) == 0 {
		return os.RemoveAll(string(f))
	}
	calls, err := f.List()
	for _, id := range ids {
		call, findErr := Find(calls, id)
		if findErr == nil {
			findErr = f.remove(call)
		}
		err = errors.Join(err, findErr)
	}
	return err
}

func (f Folder) remove(call Call) error {
	return errors.Join(os.RemoveAll(filepath.Join(string(f), call.name)), os.RemoveAll(f.clones(call.ID)))
}

// The tally spares each save a look at every record. It is a list of numbers: its version, when the folder was last
// gone through, and then sizes, whose sum is never less than what is used. Saves only append, so they need no lock.
const (
	tallyName    = "tally"
	tallyVersion = 1
	maxTally     = 8 << 10
	// tidyEvery is how long a copy may outlast its time.
	tidyEvery = time.Hour
	// block is the least disk that a file takes.
	block = 4 << 10
	// keptFree is how much of a disk undo never uses, or a tenth of a small one.
	keptFree = 2 << 30
)

// count adds to the tally, and returns it. It is false when the folder needs going through.
func (f Folder) count(bytes int64) (used int64, current bool) {
	file, info, err := files.OpenFile(filepath.Join(string(f), tallyName), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	if _, err := file.Write(binary.LittleEndian.AppendUint64(nil, uint64(bytes+block))); err != nil {
		return 0, false
	}
	// There is room for what others have added meanwhile.
	data := make([]byte, min(info.Size(), maxTally)+512)
	n, _ := file.ReadAt(data, 0)
	number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(data[8*i:])) }
	for i := 2; i < n/8; i++ {
		used += number(i)
	}
	age := time.Since(time.Unix(0, number(1)))
	if info.ModTime().After(time.Now()) {
		return used, false // The clock has been set back.
	}
	return used, n > 16 && n <= maxTally && n%8 == 0 && number(0) == tallyVersion && age >= 0 && age < tidyEvery
}

// capacity returns what all copies together may take, if there is to be one more of this size, and what bounds that.
func (f Folder) capacity(limits Limits, size int64) (bytes int64, why string) {
	dir := string(f)
	free, total, err := files.Space(dir)
	for files.Missing(err) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		free, total, err = files.Space(dir)
	}
	if spare := free - min(keptFree, total/10); err == nil && total > 0 && spare < size {
		// The room that older copies take can be had again.
		calls, _ := f.List()
		if spare += used(calls); spare < limits.MaxBytes {
			return max(spare, 0), "the disk is nearly full"
		}
	}
	return limits.MaxBytes, "its limit is " + amount.Size(limits.MaxBytes)
}

func used(calls []Call) (bytes int64) {
	for _, call := range calls {
		bytes += call.Bytes + block
	}
	return bytes
}

func usedByPrecious(calls []Call) int64 {
	return used(slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return !c.precious }))
}

// reserve makes room for a save.
func (f Folder) reserve(p promise, limits Limits) {
	if used, current := f.count(p.bytes); !current || used > p.capacity || p.capacity < limits.MaxBytes {
		_ = os.MkdirAll(string(f), 0o700)
		_ = f.tidy(p, limits.Keep) // What cannot be dropped is no reason not to save.
	}
}

// Tidy drops the calls that are past their time, and the oldest of those that are past the size.
func (f Folder) Tidy(limits Limits) error {
	if _, err := os.Lstat(string(f)); err != nil {
		return nil // Nothing was ever saved.
	}
	// That something else has filled the disk since is no reason to give up what was promised.
	return f.tidy(promise{capacity: limits.MaxBytes}, limits.Keep)
}

// TidyIfDue is Tidy, unless the folder was gone through lately, which takes one look to tell.
func (f Folder) TidyIfDue(limits Limits) error {
	if f == "" {
		return nil
	}
	if _, current := f.count(0); current {
		return nil
	}
	return f.Tidy(limits)
}

func (f Folder) tidy(coming promise, keep time.Duration) error {
	calls, others, err := f.scan()
	err = errors.Join(err, f.rewind(calls))
	total, capacity := used(calls)+coming.bytes, coming.capacity
	// A newer Beam's copies are kept as long as any, with whatever lies beside them, as that may be theirs.
	patience := tidyEvery
	if slices.ContainsFunc(others, func(e fs.DirEntry) bool { return versioned.IsNewer(f.whyUnread(e)) }) {
		patience = keep
	}
	for _, entry := range others {
		if info, infoErr := entry.Info(); infoErr == nil && time.Since(info.ModTime()) > patience {
			err = errors.Join(err, os.RemoveAll(filepath.Join(string(f), entry.Name())))
		} else if infoErr == nil {
			total += info.Size()
		}
	}
	if total > capacity {
		capacity -= capacity / 10 // Otherwise every save would go through the folder.
	}
	// A call that still has not run was most likely refused at the agent's own prompt.
	refused := func(c Call) bool { return c.Ran.IsZero() && time.Since(c.Time) > 24*time.Hour }
	// A long session's edits must not push out someone's only copy.
	routine := used(calls) - usedByPrecious(calls)
	for _, doomed := range []func(Call) bool{
		func(c Call) bool { return time.Since(c.Time) > keep },
		func(c Call) bool { return total > capacity && refused(c) },
		func(c Call) bool { return total > capacity && !c.precious && routine > capacity/4 },
		func(c Call) bool { return total > capacity && (!c.precious || !coming.yields) },
	} {
		for i, call := range slices.Backward(calls) {
			if call.name != "" && doomed(call) {
				err, total, calls[i].name = errors.Join(err, f.remove(call)), total-call.Bytes-block, ""
				if !call.precious {
					routine -= call.Bytes + block
				}
			}
		}
	}
	var tally []byte
	for _, number := range []int64{tallyVersion, time.Now().UnixNano(), total + block} {
		tally = binary.LittleEndian.AppendUint64(tally, uint64(number))
	}
	return errors.Join(err, files.ReplaceUnsynced(filepath.Join(string(f), tallyName), tally, 0o600))
}
