package logline

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/beamguard/beam/core/ascii"
)

// rewrite returns b, or a copy in which undo has replaced what starts at each mark. undo says how much it used.
func (p *Parser) rewrite(b []byte, mark byte, undo func(to, from []byte) ([]byte, int)) []byte {
	i := bytes.IndexByte(b, mark)
	if i < 0 {
		return b
	}
	start := len(p.scratch)
	for ; i >= 0; i = bytes.IndexByte(b, mark) {
		var n int
		p.scratch, n = undo(append(p.scratch, b[:i]...), b[i:])
		b = b[i+n:]
	}
	p.scratch = append(p.scratch, b...)
	return p.scratch[start:len(p.scratch):len(p.scratch)]
}

// join returns a and b with c between them.
func (p *Parser) join(a []byte, c byte, b []byte) []byte {
	start := len(p.scratch)
	p.scratch = append(append(append(p.scratch, a...), c), b...)
	return p.scratch[start:len(p.scratch):len(p.scratch)]
}

// unescape undoes the backslashes of nginx, Apache and JSON. They agree wherever they overlap, and nginx writes its own
// into JSON unless told not to.
func (p *Parser) unescape(b []byte) []byte { return p.rewrite(value(b), '\\', undoBackslash) }

func undoBackslash(to, from []byte) ([]byte, int) {
	if len(from) < 2 {
		return append(to, '\\'), 1
	}
	if i := strings.IndexByte(`"\/bfnrtv`, from[1]); i >= 0 {
		return append(to, "\"\\/\b\f\n\r\t\v"[i]), 2
	}
	if c := ascii.Hex(from[2:], 2); from[1] == 'x' && c >= 0 {
		return append(to, byte(c)), 4
	}
	r := ascii.Hex(from[2:], 4)
	if from[1] != 'u' || r < 0 {
		return append(to, '\\'), 1
	}
	if utf16.IsSurrogate(r) && hasPrefix(from[6:], `\u`) {
		if both := utf16.DecodeRune(r, ascii.Hex(from[8:], 4)); both != utf8.RuneError {
			return utf8.AppendRune(to, both), 12
		}
	}
	return utf8.AppendRune(to, r), 6
}

// revealJSON undoes the escapes that JSON does not need. It keeps the rest, so that a value cannot pass for a field.
func (p *Parser) revealJSON(b []byte) []byte {
	return p.rewrite(b, '\\', func(to, from []byte) ([]byte, int) {
		undone, n := undoBackslash(to, from)
		if c := undone[len(to)]; c < ' ' || c == '"' || c == '\\' {
			return append(to, from[:n]...), n
		}
		return undone, n
	})
}

// undoHash undoes HAProxy's #22.
func undoHash(to, from []byte) ([]byte, int) {
	if c := ascii.Hex(from[1:], 2); c >= 0 {
		return append(to, byte(c)), 3
	}
	return append(to, '#'), 1
}

// undoPlus undoes the plus that IIS writes for a space.
func undoPlus(to, _ []byte) ([]byte, int) { return append(to, ' '), 1 }

const escape = 0x1b

// undoColour drops a terminal's colour code, which development servers write into files too.
func undoColour(to, from []byte) ([]byte, int) {
	if hasPrefix(from[1:], "[") {
		if rest := bytes.TrimLeft(from[2:], "0123456789;"); hasPrefix(rest, "m") {
			return to, len(from) - len(rest) + 1
		}
	}
	return append(to, escape), 1
}
