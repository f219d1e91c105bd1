package code

import (
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/plain"
)

type tokenKind uint8

const (
	tEnd tokenKind = iota
	tName
	tNumber
	tString
	tOp
	tMark  // text that the shell put into the program, outside any string
	tRegex // a pattern, or Perl's s/// and tr///
	tInput // Perl's <FH> and <*.txt>
)

// A string with code in it becomes a bracket that holds tString tokens and {code} groups.
const (
	openText     = `"(`
	openBacktick = "`("
)

type token struct {
	text   string
	match  int32 // for an opening bracket, the index of the token that closes it
	column int16
	kind   tokenKind
	line   bool // first on its line
	space  bool // follows white space
}

type lexer struct {
	lang    Language
	src     string
	pos     int
	tokens  []token
	open    []int32 // brackets not yet closed
	depth   int
	tooDeep bool

	lineStart   int
	line, space bool
	afterHere   int // where code resumes after this line's heredocs
	noRegex     int // no pattern starts before here
}

// lex splits a program into tokens and pairs its brackets.
func lex(lang Language, src string) (tokens []token, tooDeep bool) {
	src = plain.Normalize(src)
	l := lexer{lang: lang, src: src, line: true, tokens: make([]token, 0, min(len(src)/4+4, 4096))}
	if strings.HasPrefix(src, "#!") {
		l.pos = l.find("\n")
	}
	l.code(false)
	l.closeTo(0)
	return l.tokens, l.tooDeep
}

func (l *lexer) peek(ahead int) byte {
	if l.pos+ahead < len(l.src) {
		return l.src[l.pos+ahead]
	}
	return 0
}

func (l *lexer) has(prefix string) bool { return strings.HasPrefix(l.src[l.pos:], prefix) }

// find returns the position of the next s, or the end of the text.
func (l *lexer) find(s string) int {
	if i := strings.Index(l.src[l.pos:], s); i >= 0 {
		return l.pos + i
	}
	return len(l.src)
}

func (l *lexer) skip(n int) { l.pos = min(l.pos+n, len(l.src)) }

func (l *lexer) emit(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{kind: kind, text: text, line: l.line, space: l.space})
	if l.line {
		l.tokens[len(l.tokens)-1].column = int16(min(l.lineStart, 1<<14))
	}
	l.line, l.space = false, false
}

func (l *lexer) take(kind tokenKind, n int) {
	start := l.pos
	l.skip(n)
	l.emit(kind, l.src[start:l.pos])
}

func (l *lexer) push(bracket string) {
	l.open = append(l.open, int32(len(l.tokens)))
	l.emit(tOp, bracket)
}

// closeTo closes brackets until only height are open.
func (l *lexer) closeTo(height int) {
	for len(l.open) > height {
		top := len(l.open) - 1
		l.tokens[l.open[top]].match = int32(len(l.tokens))
		l.open = l.open[:top]
		l.emit(tOp, ")")
	}
}

// closeBracket also closes the few brackets that misread syntax may have left open inside. A stray one is dropped.
func (l *lexer) closeBracket(c byte, base int) {
	l.pos++
	for i := len(l.open) - 1; i >= max(base, len(l.open)-4); i-- {
		if closerOf(l.tokens[l.open[i]].text[0]) == c {
			l.closeTo(i)
			return
		}
	}
}

// code reads tokens to the end of the text or, inside a string, to the end of the embedded expression.
func (l *lexer) code(embedded bool) {
	base := len(l.open)
	for l.pos < len(l.src) {
		c := l.src[l.pos]
		switch {
		case embedded && len(l.open) == base && l.endsEmbedded(c):
			return
		case c == ' ' || c == '\t' || c == '\r' || c == '\f':
			l.pos++
			l.lineStart++
			l.space = true
		case c == '\n':
			l.newline()
		case c == '\\' && l.peek(1) == '\n':
			l.pos += 2
			l.space = true
		case l.comment(c), l.literal(c):
		case ascii.IsDigit(c):
			l.number()
		case l.wordEnd(l.pos) > l.pos:
			l.word()
		case c >= utf8.RuneSelf:
			l.take(tMark, len(mark.Unknown))
		case c == '(' || c == '[' || c == '{':
			l.push(l.src[l.pos : l.pos+1])
			l.pos++
		case c == ')' || c == ']' || c == '}':
			l.closeBracket(c, base)
		default:
			l.take(tOp, l.operatorLength())
		}
	}
}

func (l *lexer) endsEmbedded(c byte) bool {
	return c == '}' || l.lang == Python && (c == ':' || c == '!' && l.peek(1) != '=' || c == '=' && l.peek(1) == '}')
}

func (l *lexer) newline() {
	l.pos = min(max(l.pos+1, l.afterHere), len(l.src))
	l.lineStart, l.space = 0, true
	l.line = l.lang != Python || len(l.open) == 0
}

func (l *lexer) comment(c byte) bool {
	documented := (l.lang == Ruby || l.lang == Perl) && (l.pos == 0 || l.src[l.pos-1] == '\n')
	switch {
	case c == '#' && l.lang != JavaScript, c == '/' && l.lang == JavaScript && l.peek(1) == '/':
		l.pos = l.find("\n")
	case c == '/' && l.lang == JavaScript && l.peek(1) == '*':
		l.pos += 2
		l.pos = l.find("*/")
		l.skip(2)
	case documented && c == '=' && startsName(l.peek(1)):
		end := "\n=cut"
		if l.lang == Ruby {
			end = "\n=end"
		}
		l.pos = l.find(end)
		l.skip(len(end))
	case documented && (l.has("__END__") || l.has("__DATA__")):
		l.pos = len(l.src)
	default:
		return false
	}
	return true
}

func (l *lexer) number() {
	n := 1
	for c := l.peek(n); isWord(c) || c == '.' && ascii.IsDigit(l.peek(n+1)); c = l.peek(n) {
		n++
	}
	l.take(tNumber, n)
}

// wordEnd returns where the name that starts at i ends.
func (l *lexer) wordEnd(i int) int {
	for i < len(l.src) {
		switch c := l.src[i]; {
		case isWord(c), l.lang == JavaScript && (c == '$' || c == '#'):
			i++
		case c == ':' && l.lang == Perl && i+2 < len(l.src) && l.src[i+1] == ':' && startsName(l.src[i+2]):
			i += 2
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.src[i:])
			if mark.Is(r) {
				return i
			}
			i += size
		default:
			return i
		}
	}
	return i
}

func (l *lexer) word() {
	n := l.wordEnd(l.pos) - l.pos
	if l.prefixedString(l.src[l.pos : l.pos+n]) {
		return
	}
	if c := l.peek(n); l.lang == Ruby && (c == '?' || c == '!') && l.peek(n+1) != '=' {
		n++
	}
	l.take(tName, n)
}

func (l *lexer) operatorLength() int {
	rest := l.src[l.pos:]
	if len(rest) >= 3 {
		switch rest[:3] {
		case "===", "!==", "...", "**=", "//=", "||=", "&&=", "??=", "<<=", "<=>":
			return 3
		}
	}
	if len(rest) >= 2 {
		switch rest[:2] {
		case "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "**", "//", "<<", "=>", "->":
			return 2
		case ":=":
			return 1 + oneIf(l.lang == Python)
		case "??", "?.":
			return 1 + oneIf(l.lang == JavaScript)
		case "++", "--":
			return 1 + oneIf(l.lang == JavaScript || l.lang == Perl)
		case "=~", "!~", "..", "::", "&.", ".=":
			return 1 + oneIf(l.lang == Ruby || l.lang == Perl)
		}
	}
	return 1
}

// wantsOperand reports whether a value would start here, which tells /pattern/ from division and %w[] from modulo.
func (l *lexer) wantsOperand() bool {
	if len(l.tokens) == 0 || l.line && l.lang == Ruby {
		return true
	}
	switch last := l.tokens[len(l.tokens)-1]; last.kind {
	case tOp:
		return last.text != ")" && last.text != "++" && last.text != "--" && (last.text != "<" || l.space)
	case tName:
		switch last.text {
		case "return", "typeof", "case", "await", "yield", "if", "unless", "when", "and", "or", "not", "split":
			return true
		}
		return l.lang != JavaScript && startsName(last.text[0]) && l.space && l.peek(1) != ' ' && l.peek(1) != '='
	}
	return false
}

func closerOf(c byte) byte {
	if i := strings.IndexByte("([{<", c); i >= 0 {
		return ")]}>"[i]
	}
	return c
}

func startsName(c byte) bool { return ascii.IsLetter(c) || c == '_' }
func isWord(c byte) bool     { return startsName(c) || ascii.IsDigit(c) }

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
