package code

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/effects/mark"
)

type escapes uint8

const (
	allEscapes   escapes = iota
	quoteEscapes         // only the delimiter and the backslash
	noEscapes            // a backslash stays, though it still hides a delimiter
)

// quoting describes one form of string.
type quoting struct {
	end     string // empty: the end of the text
	nest    byte   // the opening delimiter, when it is a bracket
	escapes escapes
	group   string // the bracket to emit when the string may hold code
	oneLine bool
}

// literal reads a string, pattern, symbol or sigil variable, if one starts here.
func (l *lexer) literal(c byte) bool {
	scripting := l.lang == Ruby || l.lang == Perl
	switch c {
	case '"', '\'':
		switch {
		case l.lang == Python:
			l.pythonString("")
		case l.lang == JavaScript:
			l.delimited(quoting{oneLine: true})
		case c == '"':
			l.delimited(quoting{group: openText})
		default:
			l.delimited(quoting{escapes: quoteEscapes})
		}
		return true
	case '`':
		if l.lang != Python {
			l.delimited(quoting{group: openBacktick})
			return true
		}
	case '/':
		return l.lang != Python && l.wantsOperand() && l.regex()
	case '<':
		return scripting && (l.heredoc() || l.lang == Perl && l.wantsOperand() && l.perlInput())
	case '%':
		return scripting && l.wantsOperand() && (l.lang == Ruby && l.percentString() || l.lang == Perl && l.variable())
	case '$', '@':
		return scripting && l.variable()
	case ':':
		if l.lang == Ruby && startsName(l.peek(1)) && (l.pos == 0 || !isWord(l.src[l.pos-1])) {
			l.pos++
			n := l.wordEnd(l.pos) - l.pos
			l.take(tString, n+count(l.peek(n) == '?' || l.peek(n) == '!'))
			return true
		}
	}
	return false
}

func (l *lexer) variable() bool {
	start := l.pos + 1 + count(l.has("@@") || l.has("$#") || l.has("@$") || l.has("%$"))
	end := l.wordEnd(min(start, len(l.src)))
	if end == l.pos+1 {
		if l.peek(0) != '$' || strings.IndexByte("!@?&/\\,.;|\"'$*:<>~", l.peek(1)) < 0 {
			return false
		}
		end++
	}
	l.take(tName, end-l.pos)
	return true
}

// prefixedString reads Python's f"" and r"" and Perl's quote operators.
func (l *lexer) prefixedString(word string) bool {
	if len(word) > 2 {
		return false
	}
	next := l.peek(len(word))
	if l.lang == Python && (next == '"' || next == '\'') && strings.Trim(word, "rbfutRBFUT") == "" {
		l.pos += len(word)
		l.pythonString(strings.ToLower(word))
		return true
	}
	if l.lang != Perl || !oneOf(word, "q qq qw qx qr m s tr y") || l.pos > 0 && strings.IndexByte("->", l.src[l.pos-1]) >= 0 {
		return false
	}
	gap := count(next == ' ')
	if strings.IndexByte("([{</|!#'\"~:@%", l.peek(len(word)+gap)) < 0 {
		return false
	}
	l.pos += len(word) + gap
	l.quoteOperator(word)
	return true
}

func (l *lexer) percentString() bool {
	letter := count(startsName(l.peek(1)))
	i := strings.Index("%q %Q %w %W %i %x %r", l.src[l.pos:l.pos+1+letter])
	if i < 0 || strings.IndexByte("([{<|!/'\"", l.peek(1+letter)) < 0 {
		return false
	}
	l.pos += 1 + letter
	l.quoteOperator([...]string{"q", "qq", "qw", "qw", "qw", "qx", "qr"}[max(i/3, 1-letter)])
	return true
}

// quoteOperator reads the body of a Perl quote operator, or of the Ruby form that means the same.
func (l *lexer) quoteOperator(name string) {
	switch name {
	case "q":
		l.delimited(quoting{escapes: quoteEscapes})
	case "qq":
		l.delimited(quoting{group: openText})
	case "qx":
		l.delimited(quoting{group: openBacktick})
	case "qw":
		words := strings.Fields(l.body())
		l.push("[")
		for _, word := range words {
			l.emit(tString, word)
			l.emit(tOp, ",")
		}
		l.closeTo(len(l.open) - 1)
	default:
		delimiter := l.peek(0)
		pattern := l.body()
		if oneOf(name, "s tr y") && l.pos < len(l.src) {
			l.pos -= count(closerOf(delimiter) == delimiter)
			l.body()
			l.emit(tRegex, "")
		} else {
			l.emit(tRegex, "/"+pattern)
		}
		l.pos = l.wordEnd(l.pos)
	}
}

// body returns the text between the delimiter here and its partner.
func (l *lexer) body() string {
	line, space := l.line, l.space
	l.delimited(quoting{escapes: noEscapes})
	last := len(l.tokens) - 1
	text := l.tokens[last].text
	l.tokens, l.line, l.space = l.tokens[:last], line, space
	return text
}

func (l *lexer) pythonString(prefix string) {
	q := quoting{end: l.src[l.pos : l.pos+1], oneLine: true}
	if l.has(`"""`) || l.has("'''") {
		q = quoting{end: l.src[l.pos : l.pos+3]}
	}
	if strings.Contains(prefix, "r") {
		q.escapes = noEscapes
	}
	if strings.Contains(prefix, "f") {
		q.group = openText
	}
	l.pos += len(q.end)
	l.quoted(q)
}

func (l *lexer) delimited(q quoting) {
	c := l.peek(0)
	q.end = l.src[l.pos : l.pos+1]
	if closerOf(c) != c {
		q.end, q.nest = string(closerOf(c)), c
	}
	l.pos++
	l.quoted(q)
}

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
				nested += count(c == q.nest) - count(c == q.end[0])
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
		l.pos += count(l.peek(0) == '}')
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
		l.pos += 1 + count(l.lang != Python)
		l.code(true)
		for open := 1; open > 0 && l.pos < len(l.src); l.pos++ { // Python's format comes before the brace
			open += count(l.peek(0) == '{') - count(l.peek(0) == '}')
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

func (l *lexer) regex() bool {
	if l.pos < l.noRegex {
		return false
	}
	inClass := false
	i := l.pos + 1
	for ; i < len(l.src) && l.src[i] != '\n'; i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.emit(tRegex, l.src[l.pos:i])
			l.pos = l.wordEnd(i + 1)
			return true
		}
	}
	l.noRegex = i
	return false
}

func (l *lexer) perlInput() bool {
	const longest = 256
	inner, _, ok := strings.Cut(l.src[l.pos+1:min(l.pos+longest, len(l.src))], ">")
	if !ok || strings.ContainsAny(inner, "\n;=") {
		return false
	}
	l.emit(tInput, inner)
	l.pos += len(inner) + 2
	return true
}

func (l *lexer) heredoc() bool {
	at := 2 + count(l.peek(2) == '~' || l.peek(2) == '-')
	quote := l.peek(at)
	quoted := count(quote == '"' || quote == '\'')
	if !l.has("<<") || !ascii.IsUpper(l.peek(at+quoted)) {
		return false
	}
	start := l.pos + at + quoted
	label := l.src[start:l.wordEnd(start)]
	resume := min(start+len(label)+quoted, len(l.src))
	if l.afterHere <= l.pos {
		l.afterHere = l.find("\n") + 1
	}
	l.pos = min(l.afterHere, len(l.src))
	end, after := l.pos, len(l.src)
	for line := range strings.Lines(l.src[l.pos:]) {
		if strings.TrimSpace(line) == label {
			after = end + len(line)
			break
		}
		end += len(line)
	}
	q := quoting{group: openText}
	if quote == '\'' {
		q = quoting{escapes: noEscapes}
	}
	l.afterHere = 0
	l.within(end, func() { l.quoted(q) })
	l.pos, l.afterHere = resume, after
	return true
}
