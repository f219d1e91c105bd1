package logline

import (
	"bytes"

	"github.com/beamguard/beam/core/ascii"
)

func isSpace(c byte) bool { return c <= ' ' && c != escape }

func skipSpace(b []byte) []byte {
	for len(b) > 0 && isSpace(b[0]) {
		b = b[1:]
	}
	return b
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// cut splits b at the first c. Without one, everything is before.
func cut(b []byte, c byte) (before, after []byte) {
	if i := bytes.IndexByte(b, c); i >= 0 {
		return b[:i], b[i+1:]
	}
	return b, nil
}

// word splits off what stands before the first space.
func word(b []byte) (first, rest []byte) { return cut(b, ' ') }

func skipWords(b []byte, n int) []byte {
	for range n {
		_, b = word(b)
	}
	return b
}

// value turns the dash that logs write for nothing into nothing.
func value(b []byte) []byte {
	if len(b) == 0 || len(b) == 1 && b[0] == '-' {
		return nil
	}
	return b
}

// number reads a whole number, and returns -1 for anything else.
func number(b []byte) int64 {
	if len(b) == 0 || len(b) > 18 {
		return -1
	}
	var n int64
	for _, c := range b {
		if !ascii.IsDigit(c) {
			return -1
		}
		n = n*10 + int64(c-'0')
	}
	return n
}

// status reads an HTTP status. Servers write "-", 0 or -1 for a request that they never answered.
func status(b []byte) (code int, ok bool) {
	n := number(b)
	if len(b) == 3 && n >= 100 {
		return int(n), true
	}
	return 0, n == 0 || string(b) == "-" || string(b) == "-1"
}

// closingQuote finds the first quote in b that no backslash escapes, or returns len(b).
func closingQuote(b []byte) int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(b[at:], '"')
		if i < 0 {
			return len(b)
		}
		at += i
		start := at
		for start > 0 && b[start-1] == '\\' {
			start--
		}
		if (at-start)%2 == 0 {
			return at
		}
	}
}

// quoted splits off a field that starts with a quote. It ends at a quote before a space, or with a line cut short.
func quoted(b []byte) (inside, rest []byte) {
	b = b[1:]
	for at := 0; ; at++ {
		at += closingQuote(b[at:])
		if at >= len(b)-1 {
			return b[:at], nil
		}
		if b[at+1] == ' ' {
			return b[:at], b[at+2:]
		}
	}
}

// token splits off a word or a quoted field.
func token(b []byte) (first, rest []byte) {
	if hasPrefix(b, `"`) {
		return quoted(b)
	}
	return word(b)
}

// pair splits off a token with the name that it may have, as in name="value".
func pair(b []byte) (name, first, rest []byte) {
	for i, c := range b {
		if c == '=' && i > 0 {
			name, b = b[:i], b[i+1:]
		}
		if c == '=' || c == ' ' || c == '"' {
			break
		}
	}
	first, rest = token(b)
	return name, first, rest
}

// requestLine reads "GET /path HTTP/1.1". Bytes that are not HTTP become a target with no method.
func (l *Line) requestLine(b []byte) {
	method, target := word(b)
	switch i := bytes.LastIndexByte(target, ' '); {
	case i >= 0 && len(target)-i <= len(" HTTP/1.1") && hasPrefix(target[i:], " HTTP/"):
		target = target[:i] // Some servers answer any method, however it is spelt.
	case string(b) == "- - -":
		return
	case !isMethod(method):
		l.Target = value(b)
		return
	}
	l.Method = method
	l.setTarget(bytes.TrimLeft(target, " "))
}

func isMethod(b []byte) bool {
	for _, c := range b {
		if !ascii.IsUpper(c) && c != '-' && c != '_' {
			return false
		}
	}
	return len(b) >= 3
}

// setTarget takes the site off an absolute URL, which servers answer as they would its path.
func (l *Line) setTarget(target []byte) {
	l.Target = target
	if len(target) == 0 || target[0] == '/' {
		return
	}
	scheme, rest := cut(target, ':')
	if len(scheme) > len("https") || !hasPrefix(rest, "//") {
		return
	}
	rest = rest[2:]
	end := bytes.IndexAny(rest, "/?")
	if end < 0 {
		return
	}
	// Anything stranger than a site's name stays where the rules will see it.
	for _, c := range rest[:end] {
		if !isNameByte(c) && c != ':' && c != '[' && c != ']' {
			return
		}
	}
	l.Host, l.Target = rest[:end], rest[end:]
}

func isNameByte(c byte) bool {
	return ascii.IsAlnum(c) || c == '.' || c == '-' || c == '_'
}
