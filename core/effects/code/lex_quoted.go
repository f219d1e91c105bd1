package code

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/effects/mark"
)

// quoted reads a string whose opening delimiter has been passed.
func (l *lexer) quoted(q quoting) {
	height := len(l.open)
	if q.group != "" {
		l.push(q.group)
	}
	var decoded []byte
	start, nested := l.pos, 0
	piece := func() {
		text := l.src[start:l.pos]
		if len(decoded) > 0 {
			text, decoded = string(append(decoded, text...)), decoded[:0]
		}
		l.emit(tString, text)
	}
	for l.pos < len(l.src) {
		c := l.src[l.pos]
		if c == '\n' && q.oneLine || q.end != "" && c == q.end[0] && nested == 0 && l.has(q.end) {
			break
		}
		switch {
		case c == '\\' && l.pos+1 < len(l.src):
			decoded = l.escape(append(decoded, l.src[start:l.pos]...), q)
			start = l.pos
		case q.group != "" && l.lang == Python && (c == '{' || c == '}') && l.peek(1) == c:
			decoded = append(decoded, l.src[start:l.pos+1]...)
			l.pos += 2
			start = l.pos
		case q.group != "" && l.startsEmbedded(c):
			piece()
			l.embedded()
			start = l.pos
		default:
			if q.nest != 0 {
				nested += oneIf(c == q.nest) - oneIf(c == q.end[0])
			}
			l.pos++
		}
	}
	piece()
	if l.has(q.end) {
		l.pos += len(q.end)
	}
	l.closeTo(height)
}

// escape appends what the backslash here stands for.
func (l *lexer) escape(out []byte, q quoting) []byte {
	c := l.peek(1)
	l.pos += 2
	switch {
	case c == '{' && l.lang == Python && q.group != "":
		l.pos--
		return append(out, '\\')
	case q.escapes == quoteEscapes && (c == '\\' || q.end == string(c)):
		return append(out, c)
	case q.escapes != allEscapes:
		return append(out, '\\', c)
	case c == '\n':
		return out
	case c == 'x':
		return l.codePoint(out, 16, 2)
	case c == 'u':
		return l.codePoint(out, 16, 4)
	case c == 'U' && l.lang == Python:
		return l.codePoint(out, 16, 8)
	case c >= '0' && c <= '7':
		l.pos--
		return l.codePoint(out, 8, 3)
	}
	if i := strings.IndexByte("ntrbfv", c); i >= 0 {
		return append(out, "\n\t\r\b\f\v"[i])
	}
	if l.lang == Python && c != '\\' && c != '"' && c != '\'' {
		out = append(out, '\\')
	}
	return append(out, c)
}

func (l *lexer) codePoint(out []byte, base, digits int) []byte {
	if l.peek(0) == '{' {
		l.pos++
		out = l.codePoint(out, base, 6)
		l.pos += oneIf(l.peek(0) == '}')
		return out
	}
	for n := min(digits, len(l.src)-l.pos); n > 0; n-- {
		if code, err := strconv.ParseUint(l.src[l.pos:l.pos+n], base, 31); err == nil {
			l.pos += n
			if mark.Is(rune(code)) {
				return append(out, mark.Unknown...) // a program cannot forge a mark
			}
			return utf8.AppendRune(out, rune(code))
		}
	}
	return out
}

func (l *lexer) startsEmbedded(c byte) bool {
	switch l.lang {
	case Python:
		return c == '{'
	case JavaScript:
		return c == '$' && l.peek(1) == '{'
	case Ruby:
		return c == '#' && l.peek(1) == '{'
	}
	return (c == '$' || c == '@') && (isWord(l.peek(1)) || l.peek(1) == '{')
}

// embedded reads one piece of code inside a string as a {group}.
func (l *lexer) embedded() {
	if l.depth >= maxNesting {
		l.tooDeep, l.pos = true, len(l.src)
		return
	}
	l.depth++
	height := len(l.open)
	l.push("{")
	switch {
	case l.lang == Perl && l.peek(1) != '{':
		l.within(l.perlVariableEnd(), func() { l.code(false) })
	case l.lang == Perl && startsName(l.peek(2)):
		end := l.wordEnd(l.pos + 2)
		l.emit(tName, l.src[l.pos:l.pos+1]+l.src[l.pos+2:end])
		l.pos = min(end+1, len(l.src))
	default:
		l.pos += 1 + oneIf(l.lang != Python)
		l.code(true)
		for open := 1; open > 0 && l.pos < len(l.src); l.pos++ { // Python's format comes before the brace
			open += oneIf(l.peek(0) == '{') - oneIf(l.peek(0) == '}')
		}
	}
	l.closeTo(height)
	l.depth--
}

// within reads as though the text stopped at end.
func (l *lexer) within(end int, read func()) {
	whole := l.src
	l.src = whole[:end]
	read()
	l.src, l.pos = whole, end
}

// perlVariableEnd returns where "$name", with any subscripts, ends.
func (l *lexer) perlVariableEnd() int {
	const longestSubscript = 80
	end := l.wordEnd(l.pos + 1)
	for {
		rest := l.src[end:min(end+longestSubscript, len(l.src))]
		subscript := strings.TrimPrefix(rest, "->")
		if subscript == "" || subscript[0] != '{' && subscript[0] != '[' {
			return end
		}
		n := strings.IndexByte(rest, closerOf(subscript[0]))
		if n < 0 {
			return end
		}
		end += n + 1
	}
}
