package follow

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/platform/files"
)

// errRewritten says that a file no longer holds what was read from it.
var errRewritten = errors.New("the file was truncated or rewritten")

// reader is an open file and the position in it. Offsets in a gzip file count unpacked bytes.
type reader struct {
	file   *os.File
	info   fs.FileInfo
	packed bool
	mark   *mark
	// head is the start of the content, and tail what stands just before the position.
	head, tail []byte
	grew       time.Time
}

func open(path string) (*reader, error) {
	file, info, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	r := &reader{file: file, info: info, mark: &mark{}, grew: time.Now()}
	if r.head, err = r.readAt(0, window); err == nil {
		err = unreadable(r.head)
	}
	if r.packed = bytes.HasPrefix(r.head, []byte(gzipMagic)); r.packed && err == nil {
		r.head, err = r.readAt(0, window)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *reader) close() { _ = r.file.Close() } // Nothing was written.

// from returns the content from an offset on.
func (r *reader) from(offset int64) (io.Reader, error) {
	if !r.packed {
		return io.NewSectionReader(r.file, offset, math.MaxInt64-offset), nil
	}
	unpacked, err := gzip.NewReader(io.NewSectionReader(r.file, 0, math.MaxInt64))
	if err == nil {
		_, err = io.CopyN(io.Discard, unpacked, offset)
	}
	return unpacked, err
}

// readAt returns n bytes of the content, or as many as there are.
func (r *reader) readAt(offset, n int64) ([]byte, error) {
	content, err := r.from(offset)
	if err != nil {
		return nil, unlessEOF(err)
	}
	return io.ReadAll(io.LimitReader(content, n))
}

// locate returns the furthest of the marks that lies in this content, and the bytes before it.
// If there is none, short says whether the content is a marked one that ends before its mark.
func (r *reader) locate(marks []*mark) (found *mark, tail []byte, short bool) {
	marks = slices.DeleteFunc(slices.Clone(marks), func(m *mark) bool { return !m.startsLike(r.head) })
	slices.SortFunc(marks, func(a, b *mark) int { return cmp.Compare(b.Offset, a.Offset) })
	for _, m := range marks {
		n := min(m.Offset, window)
		tail, err := r.readAt(m.Offset-n, n)
		if err == nil && hash(tail) == m.Tail {
			return m, tail, short
		}
		short = short || err == nil && int64(len(tail)) < n
	}
	return nil, nil, short
}

// advance moves the position past bytes that have been passed on.
func (r *reader) advance(used []byte, midLine bool) {
	if len(used) == 0 {
		return
	}
	m := r.mark
	if m.Offset < window {
		r.head = append(r.head[:m.Offset], used[:min(len(used), window-int(m.Offset))]...)
		m.Head = hash(r.head)
	}
	r.tail = append(r.tail, used[max(0, len(used)-window):]...)
	r.tail = slices.Delete(r.tail, 0, max(0, len(r.tail)-window))
	m.Offset += int64(len(used))
	m.Tail, m.MidLine, r.grew = hash(r.tail), midLine, time.Now()
}

// skip moves the position of a plain file that was just opened to the end of its last whole line.
func (r *reader) skip() error {
	start := max(0, r.info.Size()-logline.MaxLength)
	end, err := r.readAt(start, r.info.Size()-start)
	if err != nil {
		return err
	}
	n := bytes.LastIndexByte(end, '\n') + 1
	offset := start + int64(n)
	if r.tail, err = r.readAt(max(0, offset-window), min(offset, window)); err != nil {
		return err
	}
	if r.head, err = r.readAt(0, window); err != nil {
		return err
	}
	if int64(len(r.head)) < min(offset, window) {
		return errRewritten
	}
	*r.mark = mark{
		Offset: offset, Head: hash(r.head[:min(offset, window)]), Tail: hash(r.tail),
		Modified: r.info.ModTime(), MidLine: n == 0 && start > 0,
	}
	return nil
}

// drain passes on the lines that the file has now, and calls between after each stretch of them. A last line with no
// newline waits for the rest, unless the file is at its end for good.
func (r *reader) drain(buffer []byte, end bool, line func([]byte), between func() error) error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	r.info, r.mark.Modified = info, info.ModTime()
	lines := splitter{line: line, midLine: r.mark.MidLine}
	passed := func(used []byte) error {
		r.advance(used, lines.midLine)
		return between()
	}
	if r.packed {
		content, err := r.from(r.mark.Offset)
		if err != nil {
			return unlessEOF(err)
		}
		return lines.stream(content, buffer[:logline.MaxLength], passed)
	}
	for {
		// What was read last is read again in the same call, so a truncation is seen even if the file has grown back.
		known, before := r.tail, len(r.tail)
		if r.mark.Offset == 0 && r.mark.Live { // Copies were sought while it started this way.
			known = r.head
		}
		size := before + int(min(max(0, info.Size()-r.mark.Offset), logline.MaxLength))
		n, err := r.file.ReadAt(buffer[:size], r.mark.Offset-int64(before))
		if unlessEOF(err) != nil {
			return err
		}
		if !bytes.HasPrefix(buffer[:n], known) || r.mark.Live && len(known) == 0 && n > 0 {
			return errRewritten
		}
		last := n-before < logline.MaxLength
		used := lines.split(buffer[before:n], end && last)
		if err := passed(buffer[before : before+used]); err != nil || last {
			return err
		}
	}
}

// columns returns the latest W3C header before the position. The lines after it cannot be read without it.
func (r *reader) columns() (header []byte) {
	if !bytes.HasPrefix(bytes.TrimPrefix(r.head, []byte("\xef\xbb\xbf")), []byte("#")) {
		return nil
	}
	content, err := r.from(0)
	if err != nil {
		return nil
	}
	for lines := bufio.NewScanner(io.LimitReader(content, r.mark.Offset)); lines.Scan(); {
		if bytes.HasPrefix(lines.Bytes(), []byte(logline.ColumnsHeader)) {
			header = append(header[:0], lines.Bytes()...)
		}
	}
	return header
}
