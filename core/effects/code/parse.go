package code

import "github.com/beamguard/beam/core/words"

type nodeKind uint8

// The comments say what text, a, b, c and list hold.
const (
	nOpaque   nodeKind = iota // list: parts of something that is not modelled
	nString                   // text
	nNumber                   // text
	nMark                     // text
	nName                     // text
	nTemplate                 // list: pieces; text: "quoted" when values are quoted for a shell
	nList                     // list
	nDict                     // list: pairs and spreads
	nPair                     // a: key, b: value
	nSpread                   // a; text: the operator
	nAttr                     // a.text
	nIndex                    // a[b]
	nSlice                    // a[b:c]
	nCall                     // a(list)
	nUnary                    // text a
	nBinary                   // a text b
	nAssign                   // a text b; in a pattern, a with the default b
	nDeclare                  // a = b; text: the keyword
	nGlobal                   // list: names
	nBlock                    // list; text: "scope" when it has variables of its own
	nIf                       // if a then b else c
	nSwitch                   // a: subject; list: cases
	nCase                     // list: values, none for the default; a: body
	nFor                      // for a in b do c
	nWhile                    // while a do c
	nCollect                  // a comprehension; a: loops around an nItem; text: "dict" or ""
	nItem                     // a
	nFunction                 // text(list) a; b: decorators
	nDefine                   // text: name, a: function or class
	nClass                    // text: name, list: bases, a: body
	nReturn                   // a
	nYield                    // a
	nJump                     // text: break, continue or raise; a
	nTry                      // a, list: handlers, c: finally
	nWith                     // with b as a do c
	nImport                   // text: module
)

type node struct {
	kind    nodeKind
	text    string
	a, b, c *node
	list    []*node
}

func (n *node) is(kind nodeKind) bool { return n != nil && n.kind == kind }

// parser builds a tree from any tokens at all. What it does not understand it skips, and a mistake inside brackets
// never reaches past them.
type parser struct {
	lang     Language
	tokens   []token
	pos, end int // end is the closing bracket of the group being read
	past     token
	spare    []node
	depth    int
	tooDeep  bool
	noDo     bool // Ruby: "do" belongs to something further out
}

// parse returns a program's tree, and whether part of it was nested too deeply to read.
func parse(lang Language, src string) (program *node, tooDeep bool) {
	tokens, tooDeep := lex(lang, src)
	p := parser{lang: lang, tokens: tokens, end: len(tokens), tooDeep: tooDeep}
	program = p.statements(func() bool { return false })
	program.text = ""
	return program, p.tooDeep
}

func (p *parser) node(n node) *node {
	if len(p.spare) == 0 {
		p.spare = make([]node, min(len(p.tokens)+4, 128))
	}
	made := &p.spare[0]
	*made, p.spare = n, p.spare[1:]
	return made
}

func (p *parser) leaf(kind nodeKind, text string) *node { return p.node(node{kind: kind, text: text}) }
func (p *parser) group(kind nodeKind, list ...*node) *node {
	return p.node(node{kind: kind, list: list})
}
func (p *parser) not(n *node) *node { return p.node(node{kind: nUnary, text: "!", a: n}) }
func (p *parser) attr(n *node, name string) *node {
	return p.node(node{kind: nAttr, a: n, text: name})
}
func (p *parser) call(callee *node, args ...*node) *node {
	return p.node(node{kind: nCall, a: callee, list: args})
}
func (p *parser) pair(key string, v *node) *node {
	return p.node(node{kind: nPair, a: p.leaf(nString, key), b: v})
}
func (p *parser) assign(target, v *node) *node {
	return p.node(node{kind: nAssign, text: "=", a: target, b: v})
}

func (p *parser) peek(ahead int) *token {
	if p.pos+ahead < p.end {
		return &p.tokens[p.pos+ahead]
	}
	return &p.past
}

func (p *parser) done() bool { return p.pos >= p.end }

func (t *token) is(text string) bool { return (t.kind == tOp || t.kind == tName) && t.text == text }

func (p *parser) at(text string) bool { return p.peek(0).is(text) }

func (p *parser) atAny(list string) bool {
	t := p.peek(0)
	return (t.kind == tOp || t.kind == tName) && words.Has(list, t.text)
}

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.pos++
	return true
}

// next passes one token, or a whole bracket, and returns its text.
func (p *parser) next() string {
	t := p.peek(0)
	p.pos = min(max(p.pos, int(t.match))+1, p.end)
	return t.text
}

// afterGroup returns the token that follows the bracket here.
func (p *parser) afterGroup() *token { return p.peek(max(int(p.peek(0).match)-p.pos, 0) + 1) }

// inside runs read on the content of the bracket here, and passes the bracket.
func (p *parser) inside(read func()) {
	closer := int(p.peek(0).match)
	if closer == 0 {
		return
	}
	end, noDo := p.end, p.noDo
	p.pos, p.end, p.noDo = p.pos+1, closer, false
	if p.enter() {
		read()
		p.depth--
	}
	p.pos, p.end, p.noDo = closer+1, end, noDo
}

// enter goes one level deeper, or gives up on the rest of the group.
func (p *parser) enter() bool {
	if p.depth >= maxNesting {
		p.tooDeep, p.pos = true, p.end
		return false
	}
	p.depth++
	return true
}

// repeat calls read until the group ends or stop says so, skipping the tokens that read cannot use.
func (p *parser) repeat(stop func() bool, read func() *node) (list []*node) {
	for !p.done() && (stop == nil || !stop()) {
		if p.accept(",") || p.accept(";") {
			continue
		}
		start := p.pos
		n := read()
		if p.pos == start {
			p.next()
		} else if n != nil {
			list = append(list, n)
		}
	}
	return list
}

// items reads the comma-separated content of the bracket here.
func (p *parser) items(read func() *node) (list []*node) {
	p.inside(func() { list = p.repeat(nil, read) })
	return list
}

func (p *parser) statements(stop func() bool) *node {
	block := p.group(nBlock, p.repeat(stop, p.statement)...)
	for _, n := range block.list {
		if n.kind == nDeclare && n.text != "var" {
			block.text = "scope"
		}
	}
	return block
}

// braces reads a {block}, or else one statement.
func (p *parser) braces() *node {
	if !p.at("{") {
		defer p.accept(";")
		return p.statement()
	}
	var block *node
	p.inside(func() { block = p.statements(nil) })
	return block
}

func (p *parser) statement() *node {
	if !p.enter() {
		return nil
	}
	defer func() { p.depth-- }()
	switch p.lang {
	case Python:
		return p.pythonStatement()
	case JavaScript:
		return p.jsStatement()
	case Perl:
		return p.perlStatement()
	}
	return p.modifiers(p.sequence())
}

// modifiers reads the conditions and loops that Ruby and Perl write after a statement.
func (p *parser) modifiers(n *node) *node {
	for n != nil && !p.endsLine() && p.atAny("if unless while until for foreach rescue") {
		word := p.next()
		test := p.sequence()
		if word == "unless" || word == "until" {
			test = p.not(test)
		}
		switch word {
		case "if", "unless":
			n = p.node(node{kind: nIf, a: test, b: n})
		case "while", "until":
			n = p.while(test, n)
		case "rescue":
			n = p.node(node{kind: nTry, a: n, list: []*node{test}})
		default:
			n = p.node(node{kind: nFor, a: p.leaf(nName, "$_"), b: test, c: n})
		}
	}
	return n
}

// endsLine reports whether a line break ends the statement here.
func (p *parser) endsLine() bool { return p.peek(0).line && p.lang != Perl }

// jump reads return, yield, raise, break, continue and their spellings in other languages.
func (p *parser) jump() *node {
	n := p.leaf(nJump, "raise")
	switch p.next() {
	case "return":
		n.kind = nReturn
	case "yield":
		n.kind = nYield
		_ = p.accept("from") || p.accept("*")
	case "break", "last":
		n.text = "break"
	case "continue", "next":
		n.text = "continue"
	}
	if !p.endsLine() && !p.atAny("if unless") {
		n.a = p.sequence()
	}
	return n
}

// elsifChain reads an if or unless with its elsif and else parts, as Perl and Ruby write them.
func (p *parser) elsifChain(header, body func() *node) *node {
	var first *node
	last := &first
	for first == nil || p.at("elsif") {
		negated := p.next() == "unless"
		test := header()
		if negated {
			test = p.not(test)
		}
		*last = p.node(node{kind: nIf, a: test, b: body()})
		last = &(*last).c
	}
	if p.accept("else") {
		*last = body()
	}
	return first
}
