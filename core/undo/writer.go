package undo

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/platform/files"
)

const (
	// minClone is the size from which a clone is cheaper than a copy.
	minClone = 128 << 10
	chunk    = 256 << 10
	// syncEvery keeps the last wait for the disk short.
	syncEvery = 64 << 20
	// maxTime bounds the copying, as agents run the call when the hook is late.
	maxTime = 20 * time.Second
)

// writer makes one record.
type writer struct {
	folder Folder
	call   Call
	file   *os.File
	// buffer is what follows the bytes that are written.
	buffer          []byte
	written, synced int64
	clones          int64
	noClones        bool
	deadline        time.Time
	// err is a failure to write. A failure to read costs only that file.
	err error
}

func (f Folder) write(name string, call Call, s *Survey, p promise) (Call, error) {
	file, err := f.create(name)
	if err != nil {
		return call, err
	}
	call.ID, call.name, call.Time, call.NotCovered, call.precious = newID(), name, time.Now(), p.gap, s.Precious
	const slack = 2 << 10
	w := &writer{folder: f, call: call, file: file, deadline: call.Time.Add(maxTime), buffer: make([]byte, headSize, headSize+min(p.bytes, 2*chunk)+slack)}
	copies := w.content(s, p.leftOut)
	h := head{content: w.size() - headSize}
	h.tableSum = w.table(s, copies)
	h.table, w.call.Bytes = w.size()-headSize-h.content, w.call.Bytes+w.size()
	var summary codec
	w.call.code(&summary)
	h.call, h.callSum = int64(len(summary.data)), checksum(summary.data)
	if w.buffer = append(w.buffer, summary.data...); w.written == 0 {
		copy(w.buffer, h.bytes())
		w.flush()
	} else if w.flush(); w.err == nil {
		_, w.err = file.WriteAt(h.bytes(), 0)
	}
	// A file that is edited stays where it is, and waiting for the disk would cost more than the rest of the hook.
	if w.err == nil && (s.Precious || s.deletes && h.content+w.clones > 0) {
		w.err = errors.Join(file.Sync(), files.SyncDir(string(f)))
		if w.err == nil && w.clones > 0 {
			w.err = files.SyncDir(f.clones(call.ID))
		}
	}
	if err := errors.Join(w.err, file.Close()); err != nil {
		return call, errors.Join(err, f.remove(call))
	}
	return w.call, nil
}

func (w *writer) size() int64 { return w.written + int64(len(w.buffer)) }

func (w *writer) flush() {
	if w.err == nil {
		_, w.err = w.file.Write(w.buffer)
	}
	w.written, w.buffer = w.size(), w.buffer[:0]
	if w.err == nil && w.written-w.synced > syncEvery {
		w.synced, w.err = w.written, w.file.Sync()
	}
}

// content makes the copies, and returns those of the items. Of one that could not be copied there is none.
func (w *writer) content(s *Survey, leftOut map[*loss.Item]bool) map[*loss.Item]Copy {
	copies := map[*loss.Item]Copy{}
	for _, shelf := range s.shelves {
		for i := range shelf.Items {
			if item := &shelf.Items[i]; copied(item) && !leftOut[item] {
				if kept, err := w.copy(&shelf, item); err == nil {
					copies[item] = kept
				} else if !files.Missing(err) {
					w.call.NotCovered = cmp.Or(w.call.NotCovered, "what could not be copied ("+err.Error()+")")
				}
			}
		}
	}
	for _, r := range s.repos {
		w.call.Refs += int64(len(r.Refs) + len(r.Stashes))
		for i, entry := range r.Index {
			if data, ok := s.staged[entry.Hash]; ok {
				r.Index[i].Copy = w.put(data)
			}
			if entry.Changed {
				w.call.Staged++
			}
		}
	}
	return copies
}

// table lists what was saved, and returns the list's checksum.
func (w *writer) table(s *Survey, copies map[*loss.Item]Copy) int64 {
	var c codec
	var sum uint32
	add := func() {
		sum, w.buffer, c.data = crc32.Update(sum, crc32.IEEETable, c.data), append(w.buffer, c.data...), c.data[:0]
		if len(w.buffer) >= chunk {
			w.flush()
		}
	}
	more, end := true, false
	for _, shelf := range s.shelves {
		c.flag(&more)
		codeShelf(&c, &shelf)
		var last int64
		for i := range shelf.Items {
			item, kept := &shelf.Items[i], Copy{}
			if copied(item) {
				if kept = copies[item]; !kept.Exists() {
					continue
				}
			}
			if c.flag(&more); !item.Dir {
				w.call.Files++
			}
			codeItem(&c, item, &kept, &last)
		}
		c.flag(&end)
		add()
	}
	c.flag(&end)
	codeRepositories(&c, &s.repos)
	add()
	return int64(sum)
}

func (w *writer) put(data []byte) Copy {
	kept := Copy{packed, w.size(), int64(len(data)), checksum(data)}
	if w.buffer = append(w.buffer, data...); len(w.buffer) >= chunk {
		w.flush()
	}
	return kept
}

var errSlow = errors.New("the disk is too slow")

func (w *writer) copy(shelf *loss.Shelf, item *loss.Item) (Copy, error) {
	path := filepath.Join(shelf.Dir, item.Name)
	if !item.Regular {
		target, err := os.Readlink(path)
		return w.put([]byte(target)), err
	}
	file, info, err := files.Open(path)
	if err != nil {
		return Copy{}, err
	}
	defer file.Close()
	if item.Size = info.Size(); item.Size >= minClone && w.clone(file, shelf) {
		w.call.Bytes += item.Size
		return Copy{cloned, w.clones, item.Size, 0}, nil
	}
	kept, sum := Copy{how: packed, at: w.size()}, uint32(0)
	for kept.size < item.Size && w.err == nil {
		if time.Now().After(w.deadline) {
			return Copy{}, fmt.Errorf("%s: %w", item.Name, errSlow)
		}
		start, want := len(w.buffer), int(min(item.Size-kept.size, chunk))
		w.buffer = slices.Grow(w.buffer, want)
		n, err := io.ReadFull(file, w.buffer[start:start+want])
		if w.buffer = w.buffer[:start+n]; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			item.Size = kept.size + int64(n) // It shrank meanwhile.
		} else if err != nil {
			return Copy{}, err
		}
		kept.size, sum = kept.size+int64(n), crc32.Update(sum, crc32.IEEETable, w.buffer[start:])
		if len(w.buffer) >= chunk {
			w.flush()
		}
	}
	kept.sum = int64(sum)
	return kept, nil
}

// clone keeps a file without copying it, if the disk can. Git never changes an object, so a second name does for one.
func (w *writer) clone(file *os.File, shelf *loss.Shelf) bool {
	object := shelf.InGit && filepath.Base(filepath.Dir(shelf.Dir)) == "objects"
	if w.noClones && !object || os.MkdirAll(w.folder.clones(w.call.ID), 0o700) != nil {
		return false
	}
	to := w.folder.clone(w.call.ID, w.clones+1)
	w.noClones = w.noClones || files.Clone(file, to) != nil
	if !w.noClones || object && os.Link(file.Name(), to) == nil {
		w.clones++
		return true
	}
	_ = os.Remove(filepath.Dir(to)) // Only an empty folder goes.
	return false
}
