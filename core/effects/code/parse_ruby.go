package code

import "github.com/beamguard/beam/core/words"

const rubyClauses = "end else elsif when rescue ensure"

func (p *parser) rubyWord() *node {
	switch word := p.peek(0).text; word {
	case "end", "else", "elsif", "when", "rescue", "ensure", "then", "do":
		return nil
	case "if", "unless":
		defer p.accept("end")
		return p.elsifChain(p.rubyHeader, p.rubyStatements)
	case "while", "until":
		p.pos++
		test := p.rubyHeader()
		if word == "until" {
			test = p.not(test)
		}
		return p.while(test, p.rubyBody())
	case "for":
		p.pos++
		target := p.leaf(nName, p.next())
		p.accept("in")
		return p.node(node{kind: nFor, a: target, b: p.rubyHeader(), c: p.rubyBody()})
	case "case":
		return p.rubyCase()
	case "begin":
		p.pos++
		return p.rubyBody()
	case "def":
		return p.rubyDef()
	case "class", "module":
		p.pos++
		n := p.leaf(nClass, p.next())
		if p.accept("<") {
			n.list = []*node{p.operand()}
		}
		n.a = p.rubyBody()
		return p.define(n)
	case "return", "break", "next", "raise":
		return p.jump()
	}
	name := p.leaf(nName, p.next())
	if startsName(name.text[0]) && (p.atArguments() || p.at("(") && !p.endsLine() || p.at("{") || p.at("do") && !p.noDo) {
		return p.rubyCall(name)
	}
	return name
}

func (p *parser) rubyHeader() *node {
	noDo := p.noDo
	p.noDo = true
	n := p.expr(bindWords)
	p.noDo = noDo
	_ = p.accept("do") || p.accept("then")
	return n
}

func (p *parser) rubyStatements() *node {
	return p.statements(func() bool { return p.atAny(rubyClauses) })
}

// rubyBody reads statements and their handlers, up to and including "end".
func (p *parser) rubyBody() *node {
	n := p.node(node{kind: nTry, a: p.rubyStatements()})
	for p.accept("rescue") || p.accept("else") {
		n.list = append(n.list, p.rubyStatements())
	}
	if p.accept("ensure") {
		n.c = p.rubyStatements()
	}
	p.accept("end")
	return n
}

func (p *parser) rubyCase() *node {
	p.pos++
	n := p.node(node{kind: nSwitch, a: p.operand()})
	p.accept(";")
	for p.at("when") || p.at("else") {
		var values []*node
		for more := p.next() == "when"; more; more = p.accept(",") {
			values = append(values, p.operand())
		}
		p.accept("then")
		n.list = append(n.list, p.closedCase(values, p.rubyStatements()))
	}
	p.accept("end")
	return n
}

func (p *parser) rubyDef() *node {
	p.pos++
	n := p.leaf(nFunction, p.next())
	if p.accept(".") {
		n.text = p.next()
	}
	if p.at("(") {
		n.list = p.items(p.parameter)
	} else {
		n.list = p.repeat(func() bool { return p.endsLine() || p.at(";") }, p.parameter)
	}
	if p.accept("=") {
		n.a = p.statement()
	} else {
		n.a = p.rubyBody()
	}
	return p.define(n)
}

// atArguments reports whether arguments without parentheses start here, in Ruby or Perl.
func (p *parser) atArguments() bool {
	t := p.peek(0)
	if p.done() || p.endsLine() {
		return false
	}
	switch t.kind {
	case tName:
		return !words.Has("if unless while until for foreach and or do then in eq ne", t.text) && !words.Has(rubyClauses, t.text) &&
			(p.lang != Perl || t.text != "x")
	case tOp:
		return t.is(openText) || t.is(openBacktick) || t.space && (t.is("[") || p.atAny("* & ! \\ @") && !p.peek(1).space)
	}
	return true
}

func (p *parser) bareArguments() (list []*node) {
	for more := p.atArguments(); more; more = p.accept(",") {
		if n := p.element(); n != nil {
			list = append(list, n)
		}
	}
	return list
}

// rubyCall reads the arguments and block of a call. The block becomes the last argument.
func (p *parser) rubyCall(callee *node) *node {
	n := p.call(callee)
	noDo := p.noDo
	if p.at("(") && !p.peek(0).space {
		n.list = p.items(p.element)
	} else {
		p.noDo = true
		if p.at("(") && !p.endsLine() {
			n.list = p.items(p.element)
		} else {
			n.list = p.bareArguments()
		}
		p.noDo = noDo
	}
	if !p.endsLine() && (p.at("{") || p.at("do") && !noDo) {
		n.list = append(n.list, p.rubyBlock())
	}
	return n
}

func (p *parser) rubyBlock() *node {
	n := p.group(nFunction, p.leaf(nName, "it"))
	params := func() {
		if p.accept("|") {
			n.list = p.repeat(func() bool { return p.accept("|") }, func() *node { return p.expr(bindUnary) })
		}
	}
	if p.accept("do") {
		params()
		n.a = p.rubyBody()
		return n
	}
	p.inside(func() {
		params()
		n.a = p.statements(nil)
	})
	return n
}
