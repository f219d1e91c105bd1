package batch

import (
	"errors"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// node is a command, or several. Their texts keep their quotes.
type node struct {
	// operator is &, &&, || or | between the kids, "if", "for", or "" for a simple command.
	operator string
	// text is a simple command's line, or what stands between if or for and its commands.
	text string
	kids []*node
	// items is what a for goes through.
	items     string
	redirects []redirect
}

type redirect struct{ operator, path string }

const maxNesting = 200

var (
	errOpenBlock = errors.New("a parenthesis is not closed")
	errTooDeep   = errors.New("it is nested too deeply")
	errBadFor    = errors.New("a for lacks its in or do")
)

// parser reads one statement. It takes further lines as it needs them, since cmd fills in the variables of a whole
// block before it runs any of it.
type parser struct {
	rest string
	// more returns the next line.
	more    func() (string, bool)
	blocks  int
	nesting int
	err     error
}

func (p *parser) fail(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), prefix)
	return ok
}

// keyword takes a word in any letter case.
func (p *parser) keyword(word string) bool {
	rest := strings.TrimLeft(p.rest, " \t")
	if len(rest) < len(word) || !strings.EqualFold(rest[:len(word)], word) || !strings.ContainsAny((rest + " ")[len(word):][:1], " \t(") {
		return false
	}
	p.rest = rest[len(word):]
	return true
}

// until reads up to one of the characters in ends that is neither in quotes nor after a caret.
func (p *parser) until(ends string) string {
	var text strings.Builder
	for quoted := false; p.rest != "" && (quoted || !strings.Contains(ends, p.rest[:1])); {
		if p.rest == "^" && !quoted {
			p.rest, _ = p.more()
			continue
		}
		if p.rest[0] == '^' && !quoted {
			p.rest = p.rest[1:]
		} else if p.rest[0] == '"' {
			quoted = !quoted
		}
		text.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
	return text.String()
}

func (p *parser) word(ends string) string {
	p.rest = strings.TrimLeft(p.rest, " \t")
	return p.until(" \t" + ends)
}

// sequence reads commands joined by the operators, of which the first binds least.
func (p *parser) sequence(operators ...string) *node {
	if len(operators) == 0 {
		return p.command()
	}
	n := &node{operator: operators[0]}
	for more := true; more; more = p.take(operators[0]) {
		n.kids = append(n.kids, p.sequence(operators[1:]...))
		if doubled := operators[0] + operators[0]; len(doubled) == 2 && strings.HasPrefix(strings.TrimLeft(p.rest, " \t"), doubled) {
			break
		}
	}
	if len(n.kids) == 1 {
		return n.kids[0]
	}
	return n
}

func (p *parser) statement() *node { return p.sequence("&", "||", "&&", "|") }

func (p *parser) command() *node {
	defer func() { p.nesting-- }()
	if p.nesting++; p.nesting > maxNesting {
		p.fail(errTooDeep)
	}
	n := &node{}
	switch p.rest = strings.TrimLeft(p.rest, " \t@,;"); {
	case p.keyword("rem") || p.take(":"):
		p.rest = ""
	case p.keyword("if"):
		n.operator, n.text = "if", p.condition()
		if n.kids = []*node{p.statement(), {}}; p.keyword("else") {
			n.kids[1] = p.statement()
		}
	case p.keyword("for"):
		p.forHead(n)
		n.kids = []*node{p.statement()}
	case p.take("("):
		p.block(n)
		for p.redirect(n, "") {
		}
	default:
		p.simple(n)
	}
	return n
}

func (p *parser) block(n *node) {
	n.operator = "&"
	for p.blocks++; p.err == nil && !p.take(")"); {
		if p.rest != "" {
			n.kids = append(n.kids, p.statement())
		} else {
			p.nextLine()
		}
	}
	p.blocks--
}

func (p *parser) nextLine() {
	var ok bool
	if p.rest, ok = p.more(); !ok {
		p.fail(errOpenBlock)
	}
}

// condition returns the parts of an if's test, one on each line.
func (p *parser) condition() string {
	var parts []string
	p.keyword("/i")
	if p.keyword("not") {
		parts = append(parts, "not")
	}
	first := p.word("=")
	if parts = append(parts, first); p.take("==") {
		parts = append(parts, "==")
	} else if !words.Has("exist defined errorlevel", strings.ToLower(first)) {
		parts = append(parts, p.word(""))
	}
	return strings.Join(append(parts, p.word("")), "\n")
}

func (p *parser) forHead(n *node) {
	n.operator = "for"
	for p.rest != "" && !p.keyword("in") {
		n.text += " " + p.word("")
	}
	if !p.take("(") {
		p.fail(errBadFor)
	}
	// A command in single quotes may have parentheses of its own.
	if end := strings.Index(p.rest, "')"); end > 0 && strings.HasPrefix(strings.TrimSpace(p.rest), "'") {
		n.items, p.rest = (&parser{rest: p.rest[:end], more: p.more}).until(""), p.rest[end:]
	}
	for n.items += p.until(")"); p.err == nil && !p.take(")"); n.items += " " + p.until(")") {
		p.nextLine()
	}
	if !p.keyword("do") {
		p.fail(errBadFor)
	}
}

func (p *parser) simple(n *node) {
	var text strings.Builder
	for {
		part := p.until(p.ends())
		stream := ""
		if last := len(part) - 1; strings.HasPrefix(p.rest, ">") && words.Match("1 2", strings.TrimLeft(part[max(0, last-1):], " \t")) {
			part, stream = part[:last], part[last:]
		}
		if text.WriteString(part); !p.redirect(n, stream) {
			n.text = text.String()
			return
		}
	}
}

func (p *parser) ends() string {
	if p.blocks > 0 {
		return "&|<>)"
	}
	return "&|<>"
}

func (p *parser) redirect(n *node, stream string) bool {
	for _, operator := range [...]string{"<", ">>", ">", "1>>", "1>", "2>>", "2>"} {
		if !p.take(operator) {
			continue
		}
		if !p.take("&1") && !p.take("&2") {
			n.redirects = append(n.redirects, redirect{strings.TrimPrefix(stream+operator, "1"), p.word(p.ends())})
		}
		return true
	}
	return false
}
