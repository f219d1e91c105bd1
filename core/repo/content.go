package repo

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"slices"
	"strconv"

	"github.com/beamguard/beam/platform/files"
)

// A larger file is not tried with other line endings.
const maxTextContent = 16 << 20

// Fresh reports whether a file is known from its size and times alone to match the index. Flags that tell git not to
// look, such as assume-unchanged, are disregarded: edits that git overlooks are lost all the same.
func (e Entry) Fresh(stat files.Stat) bool {
	x, i := e.folder.index, e.position
	if e.sparse != "" || x.conflicted(i) || x.intentToAdd(i) || x.field(i, atSize) != uint32(stat.Size) {
		return false
	}
	modified, step := x.time(i, atModified)
	changed, changedStep := x.time(i, atChanged)
	// A file written in the same tick as the index may have changed again without its time showing it.
	return stat.Modified/step == modified/step && modified/step < x.written/step &&
		(stat.Changed == 0 || stat.Changed/changedStep == changed/changedStep)
}

// time returns a recorded time and its precision, both in nanoseconds. Some builds of git record whole seconds.
func (x *index) time(i, at int) (nanoseconds, step int64) {
	seconds, fraction := int64(x.field(i, at)), int64(x.field(i, at+4))
	if fraction == 0 {
		return seconds * 1e9, 1e9
	}
	return seconds*1e9 + fraction, 1
}

// Edited reads the file at path and reports whether git holds no copy of its content under this entry.
//
// CRLF in place of LF is no edit, whatever the settings: the one that usually causes it is in git's system
// configuration, which only git can locate. A Git LFS file is compared with its pointer. No other filter is
// imitated, so a filtered file that is not Fresh counts as edited.
func (e Entry) Edited(path string) (bool, error) {
	known := e.versions()
	if len(known) == 0 {
		return true, nil
	}
	file, info, err := files.Open(path)
	if err != nil {
		return true, err
	}
	defer file.Close()
	x, size := e.folder.index, info.Size()
	sameSize := e.sparse != "" || x.field(e.position, atSize) == uint32(size)
	blob, plain := blobHasher(x.hashSize, size), sha256.New()
	held := func(content []byte) bool {
		h := blobHasher(x.hashSize, int64(len(content)))
		h.Write(content)
		return slices.Contains(known, Hash(h.Sum(nil)))
	}
	if size > maxTextContent {
		if !sameSize && x.field(e.position, atSize) != 0 {
			return true, nil
		}
		if _, err := io.CopyN(io.MultiWriter(blob, plain), file, size); err != nil {
			return true, fmt.Errorf("read %s: %w", path, err)
		}
		return !slices.Contains(known, Hash(blob.Sum(nil))) && !held(lfsPointer(plain, size)), nil
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(file, content); err != nil {
		return true, fmt.Errorf("read %s: %w", path, err)
	}
	if held(content) {
		return false, nil
	}
	crlf := []byte("\r\n")
	if bytes.Contains(content, crlf) && bytes.IndexByte(content, 0) < 0 && held(bytes.ReplaceAll(content, crlf, crlf[1:])) {
		return false, nil
	}
	plain.Write(content)
	return !held(lfsPointer(plain, size)), nil
}

// versions lists the contents that git can give back for the entry. In a conflict those are each side, and the file
// with conflict markers as the merge wrote it.
func (e Entry) versions() []Hash {
	x, i, r := e.folder.index, e.position, e.folder.repo
	switch {
	case e.sparse != "":
		return []Hash{e.sparse}
	case x.intentToAdd(i):
		return nil
	case !x.conflicted(i):
		return []Hash{Hash(x.hash(i))}
	}
	var known []Hash
	for ; i < len(x.slots) && bytes.Equal(x.name(i), x.name(e.position)); i++ {
		known = append(known, Hash(x.hash(i)))
	}
	r.objects.Lock()
	defer r.objects.Unlock()
	return append(known, r.mergeResult(string(x.name(e.position))))
}

// mergeResult returns the content that git's last merge gave a path, or "" if that is not on record.
func (r *Repo) mergeResult(path string) Hash {
	tree, _ := r.ref("AUTO_MERGE")
	entry, _ := r.lookup(tree, path)
	return entry.hash
}

func blobHasher(hashSize int, size int64) hash.Hash {
	h := sha1.New()
	if hashSize == sha256.Size {
		h = sha256.New()
	}
	h.Write([]byte("blob " + strconv.FormatInt(size, 10) + "\x00"))
	return h
}

func lfsPointer(content hash.Hash, size int64) []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", content.Sum(nil), size)
}
