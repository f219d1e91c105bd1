package follow

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"

	"github.com/beamguard/beam/core/monitor/logline"
)

const (
	gzipMagic  = "\x1f\x8b"
	utf16Magic = "\xff\xfe"
	magicSize  = 6
)

// Read passes on each line of r, which may be compressed with gzip, as soon as it has arrived. raw has no line ending,
// and is valid only during the call. A line longer than logline.MaxLength comes in pieces.
func Read(r io.Reader, line func(raw []byte)) error {
	buffered := bufio.NewReader(r)
	// This waits for one read only, so that a short first line on a pipe is not held back.
	if _, err := buffered.Peek(1); err != nil {
		return unlessEOF(err)
	}
	start, _ := buffered.Peek(min(magicSize, buffered.Buffered()))
	if start[0] == gzipMagic[0] || start[0] == utf16Magic[0] {
		start, _ = buffered.Peek(len(gzipMagic))
	}
	r = buffered
	switch {
	case bytes.HasPrefix(start, []byte(gzipMagic)):
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return fmt.Errorf("unpack gzip: %w", err)
		}
		r = unpacked
	case bytes.HasPrefix(start, []byte(utf16Magic)): // as Windows PowerShell redirects
		r = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r)
	default:
		if err := unreadable(start); err != nil {
			return err
		}
	}
	lines := splitter{line: line}
	return lines.stream(r, make([]byte, logline.MaxLength), func([]byte) error { return nil })
}

// unreadable explains why a file that starts this way has no lines to be read, if it has none.
func unreadable(start []byte) error {
	for _, kind := range [...]struct{ magic, name string }{
		{"\x28\xb5\x2f\xfd", "compressed with zstd"}, {"\xfd7zXZ\x00", "compressed with xz"}, {"BZh91A", "compressed with bzip2"},
		{"PK\x03\x04", "a zip archive"}, {utf16Magic, "UTF-16"}, {"\xfe\xff", "UTF-16"},
	} {
		if bytes.HasPrefix(start, []byte(kind.magic)) {
			return fmt.Errorf("it is %s, and Beam reads UTF-8 text or gzip", kind.name)
		}
	}
	return nil
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// splitter cuts bytes into lines.
type splitter struct {
	line func(raw []byte)
	// midLine is set while the next bytes continue a line that was too long.
	midLine bool
}

// split passes on the whole lines in b, which holds at most logline.MaxLength, and returns how much it used.
// At the end of a file, what remains is a line too.
func (s *splitter) split(b []byte, end bool) (used int) {
	for {
		// A program that does not append leaves a hole at the start of a file that was truncated under it.
		for used < len(b) && b[used] == 0 {
			used++
		}
		i := bytes.IndexByte(b[used:], '\n')
		if i < 0 {
			break
		}
		s.pass(b[used:used+i], false)
		used += i + 1
	}
	switch rest := b[used:]; {
	case end:
		s.pass(rest, false)
		return len(b)
	case len(rest) >= logline.MaxLength:
		s.pass(rest, true)
		return len(b) - logline.Overlap
	}
	return used
}

func (s *splitter) pass(raw []byte, more bool) {
	if s.midLine {
		raw = append([]byte(logline.Continued), raw...)
	}
	s.midLine = more
	if raw = bytes.TrimSuffix(raw, []byte("\r")); len(raw) > 0 {
		s.line(raw)
	}
}

// stream splits all of r, and tells passed of each stretch that it has used.
func (s *splitter) stream(r io.Reader, buffer []byte, passed func(used []byte) error) error {
	for held := 0; ; {
		n, err := r.Read(buffer[held:])
		held += n
		used := s.split(buffer[:held], errors.Is(err, io.EOF))
		if err := passed(buffer[:used]); err != nil {
			return err
		}
		if err != nil {
			return unlessEOF(err)
		}
		held = copy(buffer, buffer[used:held])
	}
}
