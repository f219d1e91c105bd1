package follow

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/beamguard/beam/platform/files"
)

// keptMarks is how many finished files of a source are still recognised, should one be compressed or moved later.
const keptMarks = 4

// source is one name that is followed, and every file that has borne it.
type source struct {
	Path string `json:"path"`
	// Target is where the name led, if it is a link.
	Target string `json:"target,omitzero"`
	// Since is a file time. All that was written before it has been passed on.
	Since time.Time `json:"since,omitzero"`
	// Fresh is set until a log that was there before Beam has been opened. Its history is not read.
	Fresh bool    `json:"fresh,omitzero"`
	Marks []*mark `json:"marks"`

	live *reader
	// old are files that lost the name. A server writes to one until it is told to reopen its log.
	old []*reader
	// settled is set while nothing is left to look for in rotated copies.
	settled bool
	// truncated is the position in content that was taken from under the live file, until its copy has been sought.
	truncated *mark

	// brokenAs is how a gzip file looked when it could not be unpacked. It is tried again once it has changed.
	brokenAs fs.FileInfo
	brokenBy error

	problem       string
	missing, grew time.Time
	patience      time.Duration
	saidQuiet     bool
}

// poll passes on what is new under a source's name.
func (f *follower) poll(s *source) error {
	info, err := os.Stat(s.Path)
	if err == nil && !info.Mode().IsRegular() {
		err = files.ErrNotRegular
	}
	if s.live != nil && (err != nil || !os.SameFile(info, s.live.info)) {
		s.live.grew = time.Now()
		s.old = append(s.old, s.live)
		s.loseLive()
	}
	if err := f.drainOld(s); err != nil {
		return err
	}
	if err != nil {
		if files.Missing(err) && !s.settled {
			s.Fresh = false
			if err := f.catchUp(s, nil); err != nil {
				return err
			}
			s.settled = true
		}
		return err
	}
	// With nothing read yet there is nothing to compare, so any change may hide a copy and a truncation.
	if s.live != nil && s.live.mark.Offset == 0 && (info.Size() != s.live.info.Size() || !info.ModTime().Equal(s.Since)) {
		s.live.close()
		s.loseLive()
	}
	if s.live == nil {
		if err := f.attach(s, info); err != nil || s.live == nil {
			return err
		}
	}
	live := s.live
	err = f.drain(s, live, false)
	if err == nil {
		s.Since = info.ModTime()
		s.prune()
	}
	if errors.Is(err, errRewritten) {
		s.truncated = live.mark
	}
	if live.packed && err != nil {
		s.brokenAs, s.brokenBy = info, err
	}
	if live.packed || s.truncated == live.mark {
		live.close()
		s.loseLive()
	}
	return err
}

func (s *source) loseLive() {
	s.live.mark.Live, s.live, s.settled = false, nil, false
}

func (s *source) readers() []*reader {
	if s.live == nil {
		return s.old
	}
	return append(slices.Clip(s.old), s.live)
}

func (s *source) holds(m *mark) bool {
	return slices.ContainsFunc(s.readers(), func(r *reader) bool { return r.mark == m })
}

// prune forgets the oldest files that can hold nothing new.
func (s *source) prune() {
	spare := len(s.Marks) - len(s.old) - 1 - keptMarks
	s.Marks = slices.DeleteFunc(s.Marks, func(m *mark) bool {
		forget := (m.Offset == 0 || spare > 0 && !changedSince(m.Modified, s.Since)) && !s.holds(m)
		if forget {
			spare--
		}
		return forget
	})
}

func (f *follower) drain(s *source, r *reader, end bool) error {
	before := r.mark.Offset
	err := r.drain(f.buffer, end, func(raw []byte) {
		f.pending += len(raw)
		f.Line(s.Path, raw)
	}, f.between)
	if r.mark.Offset != before {
		f.noteGrowth(s)
	}
	return err
}

// drainOld reads the files that lost the name, and closes each once the server has left it.
func (f *follower) drainOld(s *source) (err error) {
	if len(s.old) == 0 {
		return nil
	}
	latest := s.old[len(s.old)-1]
	s.old = slices.DeleteFunc(s.old, func(r *reader) bool {
		if err != nil {
			return false
		}
		awaited := r == latest && s.live != nil && s.live.mark.Offset == 0
		if err = f.drain(s, r, false); err == nil && (awaited || time.Since(r.grew) < f.pace.linger) {
			return false
		}
		if err == nil {
			err = f.drain(s, r, true)
		}
		r.close()
		return true
	})
	return err
}

// attach opens the file that now has the name, after reading whatever came before it.
func (f *follower) attach(s *source, info fs.FileInfo) error {
	if i := slices.IndexFunc(s.old, func(r *reader) bool { return os.SameFile(r.info, info) }); i >= 0 {
		s.live, s.old = s.old[i], slices.Delete(s.old, i, i+1) // The name has come back to it.
		s.live.mark.Live = true
		return nil
	}
	if f.isOpen(info) {
		s.Fresh = false // It is read under another name, and the mark there will say how far.
		return nil
	}
	if unpackedName(s.Path) != s.Path && (s.Fresh || info.ModTime().Equal(s.Since)) {
		s.Fresh, s.Since = false, info.ModTime()
		return nil
	}
	if was := s.brokenAs; was != nil && was.Size() == info.Size() && was.ModTime().Equal(info.ModTime()) {
		return s.brokenBy
	}
	r, err := open(s.Path)
	if err != nil {
		return err
	}
	switch {
	case !os.SameFile(r.info, info):
		err = errMoved
	case s.Fresh:
		err = f.skipHistory(s, r)
	default:
		if err = f.catchUp(s, r); err == nil {
			found, tail, _ := r.locate(f.marksFor(s, r))
			s.resume(r, found, tail)
		}
	}
	if err != nil {
		r.close()
		return err
	}
	for _, m := range s.Marks {
		m.Live = m == r.mark
	}
	s.live, s.Fresh, s.Target = r, false, s.target()
	f.repeatColumns(s, r)
	return nil
}

func (s *source) target() string {
	if info, err := os.Lstat(s.Path); err != nil || !files.IsLink(s.Path, info) {
		return ""
	}
	return files.RealPath(s.Path)
}

// marksFor returns the marks that may lie in a file that has just taken a source's name. Different logs can start with
// the same few lines, so a short mark counts only where the file is the same by other signs.
func (f *follower) marksFor(s *source, r *reader) (marks []*mark) {
	for _, other := range f.Sources {
		for _, m := range other.Marks {
			if m.Live && other == s || !m.Live && (m.Offset >= window || m.Modified.Equal(r.info.ModTime()) && m.Offset == r.info.Size()) {
				marks = append(marks, m)
			}
		}
	}
	return marks
}

// resume puts a reader at a mark that lies in its content, or at the start if found is nil.
func (s *source) resume(r *reader, found *mark, tail []byte) {
	if r.tail = tail; found != nil && slices.Contains(s.Marks, found) && !s.holds(found) {
		r.mark = found
		return
	}
	if found != nil {
		*r.mark = *found
	}
	s.Marks = append(s.Marks, r.mark)
}

func (f *follower) repeatColumns(s *source, r *reader) {
	if header := r.columns(); header != nil {
		f.Line(s.Path, header)
	}
}

// skipHistory marks a log and its latest copies as read, so that none is taken for new when it is rotated or compressed.
func (f *follower) skipHistory(s *source, live *reader) error {
	s.Marks, s.Since, s.Target = nil, live.info.ModTime(), s.target()
	copies := filesIn(s.folders(), s.namesakes())
	for i, c := range copies {
		recent := changedSince(c.info.ModTime(), s.Since)
		if !recent && (i < len(copies)-keptMarks || unpackedName(c.path) != c.path) || os.SameFile(c.info, live.info) {
			continue
		}
		if r, err := open(c.path); err == nil {
			if f.skip(r) == nil {
				s.Marks = append(s.Marks, r.mark)
			}
			r.close()
		}
	}
	s.Marks = append(s.Marks, live.mark)
	return f.skip(live)
}

func (f *follower) skip(r *reader) error {
	if r.packed {
		return r.drain(f.buffer, true, func([]byte) {}, f.ctx.Err)
	}
	return r.skip()
}
