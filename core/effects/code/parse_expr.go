package code

import (
	"strings"

	"github.com/beamguard/beam/core/words"
)

// How tightly operators bind, loosest first.
const (
	bindWords = iota + 1 // "or" and "and" in Ruby and Perl
	bindAssign
	bindChoice
	bindOr
	bindAnd
	bindNot
	bindCompare
	bindBits
	bindSum
	bindProduct
	bindUnary
)

// infix returns the operator here under the name that all languages share, and how tightly it binds.
func (p *parser) infix() (op string, binding int) {
	t := p.peek(0)
	if t.kind != tOp && t.kind != tName || t.line && (p.lang == Python || p.lang == Ruby) {
		return "", 0
	}
	switch t.text {
	case "=", ":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", ".=", "**=", "//=", "||=", "&&=", "??=", "<<=":
		return t.text, bindAssign
	case "?":
		return "?", bindChoice
	case "if":
		return "if", bindChoice * oneIf(p.lang == Python)
	case "||", "??":
		return t.text, bindOr
	case "&&":
		return "&&", bindAnd
	case "or", "and":
		op, binding = "||", bindOr
		if t.text == "and" {
			op, binding = "&&", bindAnd
		}
		if p.lang != Python {
			binding = bindWords
		}
		return op, binding
	case "==", "===", "eq", "is":
		return "==", bindCompare
	case "!=", "!==", "ne":
		return "!=", bindCompare
	case "<", ">", "<=", ">=", "<=>", "=~", "!~", "in", "instanceof":
		return t.text, bindCompare
	case "not":
		return "not in", bindCompare * oneIf(p.peek(1).is("in"))
	case "|", "&", "^", "<<", "..":
		return t.text, bindBits
	case "+", "-", ".":
		return t.text, bindSum
	case "//":
		if p.lang == Perl {
			return "??", bindOr
		}
		return "//", bindProduct
	case "*", "/", "%", "**":
		return t.text, bindProduct
	case "x":
		return "*", bindProduct * oneIf(p.lang == Perl)
	}
	return "", 0
}

// expr reads an expression whose operators bind at least as tightly as floor. It returns nil when none starts here.
func (p *parser) expr(floor int) *node {
	if !p.enter() {
		return nil
	}
	left := p.unary()
	for left != nil {
		op, binding := p.infix()
		if binding < floor {
			break
		}
		p.pos++
		left = p.operation(left, op, binding)
	}
	p.depth--
	return left
}

func (p *parser) operand() *node { return p.expr(bindAssign) }

func (p *parser) operation(left *node, op string, binding int) *node {
	switch {
	case binding == bindAssign && left.kind == nDeclare:
		left.b = p.operand()
		return left
	case binding == bindAssign:
		return p.node(node{kind: nAssign, text: strings.TrimPrefix(op, ":"), a: left, b: p.operand()})
	case op == "?":
		n := p.node(node{kind: nIf, a: left, b: p.operand()})
		p.accept(":")
		n.c = p.operand()
		return n
	case op == "if":
		n := p.node(node{kind: nIf, a: p.expr(bindOr), b: left})
		if p.accept("else") {
			n.c = p.expr(bindChoice)
		}
		return n
	case op == "not in":
		p.pos++
		return p.not(p.operation(left, "in", binding))
	case op == "!=", op == "==" && p.lang == Python && p.accept("not"):
		return p.not(p.operation(left, "==", binding))
	case op == "!~":
		return p.not(p.operation(left, "=~", binding))
	case op == ">":
		for p.accept(">") { // a shift; the lexer leaves it in pieces for the sake of TypeScript's Map<A, Set<B>>
			op = ">>"
		}
	}
	return p.node(node{kind: nBinary, text: op, a: left, b: p.expr(binding + 1)})
}

// sequence reads expressions separated by commas: a tuple, a multiple assignment, or JavaScript's comma operator.
func (p *parser) sequence() *node {
	if p.lang == Python {
		return p.pythonAssignment()
	}
	first := p.expr(bindWords)
	if first == nil || !p.at(",") {
		return first
	}
	n := p.group(nList, first)
	for p.accept(",") {
		item := p.expr(bindWords)
		if p.lang == Ruby && item.is(nAssign) {
			n.list = append(n.list, item.a)
			values := p.group(nList, item.b)
			for p.accept(",") {
				values.list = append(values.list, p.operand())
				item.b = values
			}
			return p.assign(n, item.b)
		}
		n.list = append(n.list, item)
	}
	if p.lang == JavaScript {
		n.kind = nBlock
	}
	return n
}

func (p *parser) unary() *node {
	t := p.peek(0)
	if t.kind != tOp && t.kind != tName {
		return p.postfix(p.primary())
	}
	switch t.text {
	case "!":
		p.pos++
		return p.not(p.expr(bindUnary))
	case "not":
		p.pos++
		return p.not(p.expr(bindNot))
	case "*", "**", "...":
		if p.pos++; t.text == "..." && p.lang != JavaScript {
			return p.group(nOpaque)
		}
		return p.node(node{kind: nSpread, text: t.text, a: p.expr(bindOr)})
	case "++", "--":
		p.pos++
		return p.node(node{kind: nAssign, text: "-=", a: p.expr(bindUnary)})
	case "await", "\\", "&":
		p.pos++
		if p.lang == Ruby && p.peek(0).kind == tString { // &:name
			item := p.leaf(nName, "it")
			return p.node(node{kind: nFunction, list: []*node{item}, a: p.call(p.attr(item, p.next()))})
		}
		return p.expr(bindUnary)
	case "-", "+", "~", "typeof", "void", "delete":
		if t.kind == tName && p.lang != JavaScript {
			break
		}
		p.pos++
		if p.lang == Perl && p.peek(0).kind == tName && len(p.peek(0).text) == 1 { // a file test such as -d
			p.pos++
		}
		return p.node(node{kind: nUnary, text: t.text, a: p.expr(bindUnary)})
	}
	return p.postfix(p.primary())
}

func (p *parser) primary() *node {
	switch t := p.peek(0); t.kind {
	case tString:
		return p.text()
	case tNumber:
		return p.leaf(nNumber, p.next())
	case tMark:
		return p.leaf(nMark, p.next())
	case tRegex:
		return p.pattern()
	case tInput:
		return p.perlInput(p.next())
	case tName:
		switch p.lang {
		case Python:
			return p.pythonWord()
		case JavaScript:
			return p.jsWord()
		case Ruby:
			return p.rubyWord()
		}
		return p.perlWord()
	case tOp:
		return p.bracketed()
	}
	return nil
}

// pattern reads a regular expression. In Perl, one that is not applied to anything tests $_.
func (p *parser) pattern() *node {
	applied := p.pos > 0 && words.Has("=~ !~", p.tokens[p.pos-1].text) || p.peek(1).is(",")
	source, matches := strings.CutPrefix(p.next(), "/")
	if !matches {
		return p.group(nOpaque)
	}
	n := p.call(p.leaf(nName, "<pattern>"), p.leaf(nString, source))
	if p.lang != Perl || applied {
		return n
	}
	return p.node(node{kind: nBinary, text: "=~", a: p.leaf(nName, "$_"), b: n})
}

func (p *parser) bracketed() *node {
	switch p.peek(0).text {
	case openText:
		return p.text()
	case openBacktick:
		if p.lang == JavaScript {
			return p.template()
		}
		return p.call(p.leaf(nName, "`"), p.template())
	case "(":
		return p.parentheses()
	case "[":
		return p.collection(nList, p.items(p.element))
	case "{":
		if p.lang == JavaScript {
			return p.group(nDict, p.items(p.jsMember)...)
		}
		return p.collection(nDict, p.items(p.entry))
	case "->":
		if p.lang == Ruby {
			p.pos++
			params := p.items(p.parameter)
			block := p.rubyBlock()
			block.list = params
			return block
		}
	case "@", "%", "$": // Perl's @{...}
		if p.lang == Perl && p.peek(1).is("{") {
			p.pos++
			return p.braces()
		}
	}
	return nil
}

func (p *parser) parentheses() *node {
	if p.lang == JavaScript && p.atArrow() {
		return p.jsFunction("")
	}
	if p.lang == JavaScript || p.lang == Ruby {
		var block *node
		p.inside(func() {
			if p.lang == Ruby {
				block = p.statements(nil)
			} else {
				block = p.group(nBlock, p.repeat(nil, p.sequence)...)
			}
		})
		return block
	}
	trailingComma := p.tokens[p.peek(0).match-1].is(",")
	list := p.items(p.element)
	switch {
	case len(list) > 0 && list[0].kind == nPair:
		return p.group(nDict, list...)
	case len(list) == 1 && !trailingComma:
		return list[0]
	}
	return p.group(nList, list...)
}

// collection makes a list or dict of items, unless they are a comprehension or a Python set.
func (p *parser) collection(kind nodeKind, items []*node) *node {
	if len(items) == 1 && items[0].kind == nCollect {
		return items[0]
	}
	if len(items) > 0 && items[0].kind != nPair && items[0].text != "**" {
		kind = nList
	}
	return p.group(kind, items...)
}

// text reads a string. Python joins those that stand side by side.
func (p *parser) text() *node {
	var parts []*node
	for {
		var part *node
		if p.peek(0).kind == tString {
			part = p.leaf(nString, p.next())
		} else {
			part = p.template()
		}
		if p.lang != Python || p.endsLine() || p.peek(0).kind != tString && !p.at(openText) {
			if parts == nil {
				return part
			}
			return p.group(nTemplate, append(parts, part)...)
		}
		parts = append(parts, part)
	}
}

func (p *parser) template() *node {
	parts := p.items(func() *node {
		if p.peek(0).kind == tString {
			return p.leaf(nString, p.next())
		}
		return p.group(nBlock, p.items(p.sequence)...)
	})
	if len(parts) == 1 {
		return parts[0]
	}
	return p.group(nTemplate, parts...)
}
