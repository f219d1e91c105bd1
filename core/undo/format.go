package undo

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/platform/versioned"
)

// A record is one file: a head, the copied content, the table of files and refs, the call, and later what was found
// after the call. The head is written last, so a record that was cut short has none. It is not JSON because the hook
// writes one for each edit, and because a path may be any bytes.
const (
	magic   = "beam undo "
	version = 1
	// firstLine is the magic and the version.
	firstLine = magic + "1\n"
	headSize  = int64(len(firstLine)) + 8*8
)

type head struct {
	// content, call, table and after are the sizes of the parts.
	content, call, table, after int64
	callSum, tableSum           int64
	ran, undone                 int64
}

func (h *head) fields() []*int64 {
	return []*int64{&h.content, &h.call, &h.table, &h.after, &h.callSum, &h.tableSum, &h.ran, &h.undone}
}

func (h *head) bytes() []byte {
	data := append(make([]byte, 0, headSize), firstLine...)
	for _, field := range h.fields() {
		data = binary.LittleEndian.AppendUint64(data, uint64(*field))
	}
	return data
}

// end is where the call ends.
func (h *head) end() int64 { return headSize + h.content + h.call + h.table }

func checksum(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) }

func (r *Record) readCall(size int64) error {
	data := make([]byte, headSize)
	if _, err := r.file.ReadAt(data, 0); err != nil || !strings.HasPrefix(string(data), firstLine) {
		var found int
		_, _ = fmt.Sscanf(string(data), magic+"%d\n", &found) // With no number it is damaged.
		return cmp.Or(versioned.Check("it", found, version), ErrDamaged)
	}
	for i, field := range r.head.fields() {
		*field = int64(binary.LittleEndian.Uint64(data[len(firstLine)+8*i:]))
	}
	h := &r.head
	if min(h.content, h.call, h.table, h.after) < 0 || max(h.content, h.call, h.table, h.after) > size || h.end() > size {
		return ErrDamaged
	}
	c := r.part(h.end()-h.call, h.call)
	if checksum(c.data) != h.callSum {
		return ErrDamaged
	}
	r.code(c)
	r.Ran, r.Undone = moment(h.ran), moment(h.undone)
	// The id becomes part of a path.
	if _, err := hex.DecodeString(r.ID); err != nil || c.failed || r.ID == "" {
		return ErrDamaged
	}
	return nil
}

func moment(nanoseconds int64) time.Time {
	if nanoseconds == 0 {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}

func (r *Record) part(at, size int64) *codec {
	data := make([]byte, size)
	n, _ := r.file.ReadAt(data, at)
	return &codec{data: data[:n], reading: true}
}

// load reads the rest of a record.
func (r *Record) load() error {
	c := r.part(headSize+r.head.content, r.head.table)
	if checksum(c.data) != r.head.tableSum {
		return ErrDamaged
	}
	if r.readTable(c); c.failed {
		return ErrDamaged
	}
	if r.head.after > 0 {
		// This part is not synced. Without it, undo puts back all that differs.
		c = r.part(r.head.end(), r.head.after)
		r.aftermath(c)
		r.Checked = !c.failed
	}
	return nil
}

func (r *Record) readTable(c *codec) {
	var shelf loss.Shelf
	for more := true; !c.failed; {
		if c.flag(&more); !more {
			break
		}
		codeShelf(c, &shelf)
		for last := int64(0); !c.failed; {
			var item loss.Item
			var kept Copy
			if c.flag(&more); !more {
				break
			}
			codeItem(c, &item, &kept, &last)
			r.Saved = append(r.Saved, File{Path: filepath.Join(shelf.Dir, item.Name), Mode: item.Mode, Size: item.Size, Modified: item.Modified,
				Changed: item.Changed, Blob: item.Blob.String(), Objects: shelf.Objects, InGit: shelf.InGit, Copy: kept})
		}
		c.failed = c.failed || !filepath.IsAbs(shelf.Dir)
	}
	codeRepositories(c, &r.Repositories)
}

// codec writes values, or reads them into the same variables, so that one function says both.
type codec struct {
	data            []byte
	reading, failed bool
}

func (c *codec) numbers(values ...*int64) {
	for _, value := range values {
		if !c.reading {
			c.data = binary.AppendVarint(c.data, *value)
		} else if n, width := binary.Varint(c.data); width > 0 {
			*value, c.data = n, c.data[width:]
		} else {
			*value, c.failed = 0, true
		}
	}
}

// length codes the size of something that takes at least a byte for each of its parts.
func (c *codec) length(n int) int {
	size := int64(n)
	if c.numbers(&size); c.reading && (size < 0 || size > int64(len(c.data))) {
		size, c.failed = 0, true
	}
	return int(size)
}

func (c *codec) texts(values ...*string) {
	for _, value := range values {
		if size := c.length(len(*value)); c.reading {
			*value, c.data = string(c.data[:size]), c.data[size:]
		} else {
			c.data = append(c.data, *value...)
		}
	}
}

func (c *codec) flag(value *bool) {
	var n int64
	if *value {
		n = 1
	}
	c.numbers(&n)
	*value = n == 1
}

func list[T any](c *codec, items *[]T, code func(*T)) {
	for i := range c.length(len(*items)) {
		if c.failed {
			return
		}
		if c.reading {
			*items = append(*items, *new(T))
		}
		code(&(*items)[i])
	}
}

func (call *Call) code(c *codec) {
	at := call.Time.UnixNano()
	c.numbers(&at, &call.Files, &call.Refs, &call.Staged, &call.Bytes)
	c.texts(&call.ID, &call.Agent, &call.Session, &call.Project, &call.Worktree, &call.Subject, &call.NotCovered)
	c.flag(&call.ByUndo)
	c.flag(&call.precious)
	list(c, &call.Undoes, func(id *string) { c.texts(id) })
	call.Time = time.Unix(0, at)
}

func codeShelf(c *codec, shelf *loss.Shelf) {
	c.texts(&shelf.Dir, &shelf.Objects)
	c.flag(&shelf.InGit)
}

// codeItem writes times as steps from the last, which in one folder are mostly short.
func codeItem(c *codec, item *loss.Item, kept *Copy, last *int64) {
	mode, modified, changed := int64(item.Mode), item.Modified-*last, item.Changed-item.Modified
	c.texts(&item.Name, (*string)(&item.Blob))
	c.numbers(&mode, &item.Size, &modified, &changed)
	*last += modified
	item.Mode, item.Modified, item.Changed = fs.FileMode(mode), *last, *last+changed
	kept.code(c)
}

func (kept *Copy) code(c *codec) {
	if c.numbers(&kept.how); kept.Exists() {
		c.numbers(&kept.at, &kept.size, &kept.sum)
	}
}

func codeRepositories(c *codec, all *[]*Repository) {
	list(c, all, func(each **Repository) {
		if c.reading {
			*each = &Repository{}
		}
		r := *each
		c.texts(&r.Root, &r.GitDir)
		c.flag(&r.Tree)
		list(c, &r.Refs, func(ref *Ref) { c.texts(&ref.Name, &ref.Value, &ref.Remote, &ref.Merge) })
		list(c, &r.Stashes, func(stash *Stash) {
			c.texts(&stash.Hash, &stash.Message)
			c.numbers(&stash.Time)
		})
		list(c, &r.Index, func(entry *Entry) {
			c.texts(&entry.Name, &entry.Hash)
			c.numbers(&entry.Mode, &entry.Stage)
			c.flag(&entry.Intended)
			c.flag(&entry.Changed)
			entry.Copy.code(c)
		})
	})
}

// aftermath codes what was found after the call.
func (r *Record) aftermath(c *codec) {
	for i := range r.Saved {
		c.flag(&r.Saved[i].Untouched)
	}
	for _, saved := range r.Repositories {
		c.flag(&saved.StillStaged)
		for i := range saved.Refs {
			c.texts(&saved.Refs[i].After)
		}
		for i := range saved.Stashes {
			c.flag(&saved.Stashes[i].Kept)
		}
	}
}
