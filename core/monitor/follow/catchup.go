package follow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/beamguard/beam/platform/files"
)

// errMoved says that files were renamed while they were being looked at, so that the look has to be repeated.
var errMoved = errors.New("files are being rotated")

// catchUp reads the lines that left a source's name before they were read: the rest of the old file, wherever it went,
// and all of each file that came and went after it. next is the file that has the name now, if any does.
func (f *follower) catchUp(s *source, next *reader) error {
	dirs, isNamesake := s.folders(), s.namesakes()
	// A mark is still live here only if it was saved before Beam stopped.
	var sought *mark
	if i := slices.IndexFunc(s.Marks, func(m *mark) bool { return m.Live && m.Offset > 0 }); i >= 0 {
		sought = s.Marks[i]
	}
	if next != nil && sought != nil {
		if found, _, _ := next.locate([]*mark{sought}); found != nil {
			sought = nil
		}
	}
	elsewhere := s.search(dirs, cmp.Or(sought, s.truncated))
	if elsewhere == "" && sought != nil {
		f.Notice(s.Path, "was rotated while Beam was stopped, and no readable copy was found; lines may have been missed")
	}
	list := func() []candidate {
		found := filesIn(dirs, func(path string) bool { return path == elsewhere || isNamesake(path) })
		found = slices.DeleteFunc(found, func(c candidate) bool { return !changedSince(c.info.ModTime(), s.Since) })
		// While both are there, the compressed one is still being written.
		return slices.DeleteFunc(slices.Clone(found), func(c candidate) bool {
			plain := unpackedName(c.path)
			return plain != c.path && slices.ContainsFunc(found, func(other candidate) bool { return other.path == plain })
		})
	}
	copies := list()
	for _, c := range copies {
		if f.isOpen(c.info) || next != nil && os.SameFile(c.info, next.info) || f.isAnotherSource(s, c.path) {
			continue
		}
		switch err := f.readCopy(s, c, next); {
		case files.Missing(err) || errors.Is(err, errMoved) || errors.Is(err, errRewritten):
			return errMoved
		case f.ctx.Err() != nil:
			return f.ctx.Err()
		case err != nil:
			f.Notice(s.Path, fmt.Sprintf("lines may have been missed: the rotated copy %s cannot be read: %v", filepath.Base(c.path), err))
		}
	}
	if !slices.EqualFunc(copies, list(), candidate.same) {
		return errMoved
	}
	if s.truncated = nil; sought != nil {
		sought.Live = false
	}
	return nil
}

// isAnotherSource reports whether path is another source, with a position of its own.
func (f *follower) isAnotherSource(s *source, path string) bool {
	other := f.byPath[path]
	return other != nil && other != s && len(other.Marks) > 0
}

// search returns the file in the folders that holds a mark, whatever its name.
func (s *source) search(dirs []string, m *mark) string {
	if m == nil || m.Offset == 0 {
		return ""
	}
	// Namesakes come first: a server may write the same lines to a second log.
	isNamesake := s.namesakes()
	for _, wanted := range [...]func(string) bool{isNamesake, func(path string) bool { return path != s.Path && !isNamesake(path) }} {
		for _, c := range filesIn(dirs, wanted) {
			if changedSince(c.info.ModTime(), s.Since) && c.holds(m) {
				return c.path
			}
		}
	}
	return ""
}

func (c candidate) holds(m *mark) bool {
	r, err := open(c.path)
	if err != nil {
		return false
	}
	defer r.close()
	found, _, short := r.locate([]*mark{m})
	return found != nil || short
}

// readCopy passes on what has not been read of a rotated file.
func (f *follower) readCopy(s *source, c candidate, next *reader) error {
	r, err := open(c.path)
	if err != nil {
		return err
	}
	if !os.SameFile(r.info, c.info) {
		r.close()
		return errMoved
	}
	found, tail, short := r.locate(s.Marks)
	// Beam can have read more than a copy holds: lines that were written between the copy and the truncation.
	if short || found != nil && s.holds(found) {
		r.close()
		return nil
	}
	s.resume(r, found, tail)
	f.repeatColumns(s, r)
	err = f.drain(s, r, false)
	// A copy of a file that is yet to be truncated grows only by lines that the file itself has.
	if twin := next != nil && len(r.head) > 0 && bytes.HasPrefix(next.head, r.head); err != nil || r.packed || twin {
		r.close()
	} else {
		s.old = append(s.old, r)
	}
	return err
}
