package code

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/words"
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
			l.take(tString, n+oneIf(l.peek(n) == '?' || l.peek(n) == '!'))
			return true
		}
	}
	return false
}

func (l *lexer) variable() bool {
	start := l.pos + 1 + oneIf(l.has("@@") || l.has("$#") || l.has("@$") || l.has("%$"))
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
	if l.lang != Perl || !words.Has("q qq qw qx qr m s tr y", word) || l.pos > 0 && strings.IndexByte("->", l.src[l.pos-1]) >= 0 {
		return false
	}
	gap := oneIf(next == ' ')
	if strings.IndexByte("([{</|!#'\"~:@%", l.peek(len(word)+gap)) < 0 {
		return false
	}
	l.pos += len(word) + gap
	l.quoteOperator(word)
	return true
}

func (l *lexer) percentString() bool {
	letter := oneIf(startsName(l.peek(1)))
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
		if words.Has("s tr y", name) && l.pos < len(l.src) {
			l.pos -= oneIf(closerOf(delimiter) == delimiter)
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
	at := 2 + oneIf(l.peek(2) == '~' || l.peek(2) == '-')
	quote := l.peek(at)
	quoted := oneIf(quote == '"' || quote == '\'')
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
