package mcp

import (
	"bytes"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/beamguard/beam/core/secrets"
)

// Strings are unquoted here, and not by the JSON library, so that an offset in a text can be found again in its message.

// textOf returns the text of a valid JSON string, and "" for any other value.
func textOf(value []byte) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if value = value[1 : len(value)-1]; bytes.IndexByte(value, '\\') < 0 {
		return string(value)
	}
	if len(value) <= lineBuffer {
		return string(unescape(value))
	}
	// No escape holds a space, so a long text can be cut at any for the processors to share.
	parts := make([][]byte, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for i := range parts {
		end := len(value) / (len(parts) - i)
		before, _, _ := bytes.Cut(value[end:], []byte(" "))
		part := value[:end+len(before)]
		value = value[len(part):]
		workers.Go(func() { parts[i] = unescape(part) })
	}
	workers.Wait()
	var text strings.Builder
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	text.Grow(size)
	for _, part := range parts {
		text.Write(part)
	}
	return text.String()
}

var escapes = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '\\': '\\', '/': '/'}

func unescape(quoted []byte) []byte {
	text := make([]byte, 0, len(quoted))
	for {
		at := bytes.IndexByte(quoted, '\\')
		if at < 0 {
			return append(text, quoted...)
		}
		text = append(text, quoted[:at]...)
		// Escapes come in runs, as at the start of an indented line.
		for quoted = quoted[at:]; len(quoted) > 0 && quoted[0] == '\\'; {
			if quoted[1] != 'u' {
				text, quoted = append(text, escapes[quoted[1]]), quoted[2:]
				continue
			}
			r, width := unescapeUnicode(quoted)
			text, quoted = utf8.AppendRune(text, r), quoted[width:]
		}
	}
}

// unescapeUnicode reads the valid \u escape that quoted starts with.
func unescapeUnicode(quoted []byte) (r rune, width int) {
	unit := func(at int) rune {
		n, _ := strconv.ParseUint(string(quoted[at+2:at+6]), 16, 16)
		return rune(n)
	}
	if r = unit(0); !utf16.IsSurrogate(r) {
		return r, 6
	}
	if bytes.HasPrefix(quoted[6:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, unit(6)); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

// spelledIn returns how many bytes of a valid JSON string's inside spell the first bytes of its text.
func spelledIn(quoted []byte, size int) (n int) {
	for size > 0 && n < len(quoted) {
		part, _, _ := bytes.Cut(quoted[n:min(n+size, len(quoted))], []byte(`\u`))
		// After an odd number of backslashes it would end within an escape.
		part = part[:len(part)-(len(part)-len(bytes.TrimRight(part, `\`)))%2]
		switch {
		case len(part) > 0:
			// Each escape in it is two bytes for one, and only that of a backslash has two of them.
			n, size = n+len(part), size-len(part)+bytes.Count(part, []byte(`\`))-bytes.Count(part, []byte(`\\`))
		case quoted[n+1] != 'u':
			n, size = n+2, size-1
		default:
			r, width := unescapeUnicode(quoted[n:])
			n, size = n+width, size-utf8.RuneLen(r)
		}
	}
	return n
}

// appendMasked appends a valid JSON string with masks in the place of the matches, whose offsets count from lead bytes
// before its text.
func appendMasked(out, value []byte, lead int, matches []secrets.Match) []byte {
	out, rest, done := append(out, '"'), value[1:len(value)-1], lead
	for _, match := range matches {
		start := max(match.Start, done)
		kept := spelledIn(rest, start-done)
		hidden := spelledIn(rest[kept:], match.End-start)
		if out, rest, done = append(out, rest[:kept]...), rest[kept+hidden:], max(start, match.End); hidden > 0 {
			mask := encode(match.Marker())
			out = append(out, mask[1:len(mask)-1]...)
		}
	}
	return append(append(out, rest...), '"')
}
