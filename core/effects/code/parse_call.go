package code

import "github.com/beamguard/beam/core/ascii"

// element reads an item of a list or of a call's arguments.
func (p *parser) element() *node {
	if t, next := p.peek(0), p.peek(1); t.kind == tName || t.kind == tString {
		if p.lang == Python && next.is("=") || p.lang == Ruby && next.is(":") && !next.space ||
			p.lang == Perl && next.is("=>") && t.kind == tName && startsName(t.text[0]) {
			p.pos += 2
			return p.pair(t.text, p.operand())
		}
	}
	floor := bindAssign
	if p.lang == Perl && p.tokens[max(p.pos-1, 0)].is("(") {
		floor = bindWords
	}
	n := p.expr(floor)
	if n != nil && p.lang != JavaScript && p.accept("=>") {
		return p.node(node{kind: nPair, a: n, b: p.operand()})
	}
	return p.comprehension(n)
}

func (p *parser) entry() *node {
	n := p.element()
	if n != nil && p.accept(":") {
		return p.comprehension(p.node(node{kind: nPair, a: n, b: p.operand()}))
	}
	return n
}

// parameter reads a name or pattern, its type and its default.
func (p *parser) parameter() *node {
	for p.lang == JavaScript && p.peek(1).kind == tName && p.atAny("public private protected readonly") {
		p.pos++
	}
	n := p.expr(bindUnary)
	if n == nil {
		return nil
	}
	switch p.lang {
	case JavaScript:
		p.annotation()
	case Python:
		if p.accept(":") {
			p.expr(bindOr)
		}
	case Ruby:
		if p.accept(":") {
			return p.assign(n, p.operand())
		}
	}
	if p.accept("=") {
		return p.assign(n, p.operand())
	}
	return n
}

// postfix reads the attributes, subscripts and calls that follow n.
func (p *parser) postfix(n *node) *node {
	for n != nil {
		t := p.peek(0)
		dot := t.is(".") && p.lang != Perl || t.is("?.") || t.is("&.") || t.is("::") || t.is("->") && p.lang == Perl
		switch {
		case t.line && (p.lang == Python || p.lang == Ruby && !dot):
			return n
		case dot:
			p.pos++
			n = p.member(n, t.text)
		case t.is("(") && (p.lang == Python || p.lang == JavaScript):
			n = p.call(n, p.items(p.element)...)
		case t.is("[") || t.is("{") && p.lang == Perl && !t.space && (n.kind == nName || n.kind == nIndex):
			if p.lang == Perl && n.kind == nName && n.text[0] == '$' {
				n.text = [...]string{"@", "%"}[oneIf(t.is("{"))] + n.text[1:]
			}
			n = p.subscript(n)
		case (t.is("++") || t.is("--")) && !t.line:
			p.pos++
			n = p.node(node{kind: nAssign, text: "-=", a: n})
		case p.lang == JavaScript && t.is(openBacktick):
			text := p.template()
			if text.kind == nTemplate && n.text != "raw" {
				text.text = "quoted"
			}
			n = p.call(n, text)
		case p.lang != JavaScript || !p.typeSuffix():
			return n
		}
	}
	return nil
}

func (p *parser) member(n *node, dot string) *node {
	t := p.peek(0)
	switch {
	case t.is("("):
		return p.call(n, p.items(p.element)...)
	case t.is("[") || t.is("{"):
		return p.subscript(n)
	case t.kind != tName:
		return n
	}
	n = p.attr(n, p.next())
	switch {
	case p.lang == Perl && p.at("("):
		return p.call(n, p.items(p.element)...)
	case p.lang == Perl:
		return p.call(n)
	case p.lang == Ruby && (dot != "::" || !ascii.IsUpper(t.text[0])):
		return p.rubyCall(n)
	}
	return n
}

func (p *parser) subscript(of *node) *node {
	n := p.node(node{kind: nIndex, a: of})
	word := p.at("{") && p.peek(1).kind == tName && startsName(p.peek(1).text[0]) && p.peek(2).is(")")
	p.inside(func() {
		if word {
			n.b = p.leaf(nString, p.next())
			return
		}
		n.b = p.operand()
		if p.accept(":") {
			n.kind, n.c = nSlice, p.operand()
		}
		if !p.done() {
			*n = node{kind: nOpaque, list: append(p.repeat(nil, p.operand), of, n.b, n.c)}
		}
	})
	return n
}
