package code

func (p *parser) jsStatement() *node {
	t, next := p.peek(0), p.peek(1)
	if t.is("{") {
		return p.braces()
	}
	if t.kind != tName {
		return p.sequence()
	}
	switch t.text {
	case "const", "let", "var":
		return p.jsDeclaration()
	case "function", "class", "async":
		n := p.sequence()
		if (n.is(nFunction) || n.is(nClass)) && n.text != "" {
			return p.define(n)
		}
		return n
	case "if":
		p.pos++
		n := p.node(node{kind: nIf, a: p.condition(), b: p.braces()})
		if p.accept("else") {
			n.c = p.braces()
		}
		return n
	case "for":
		p.pos++
		p.accept("await")
		return p.forLoop()
	case "while":
		p.pos++
		return p.while(p.condition(), p.braces())
	case "do":
		p.pos++
		return p.while(nil, p.braces())
	case "switch":
		return p.jsSwitch()
	case "try":
		return p.jsTry()
	case "return", "throw", "break", "continue":
		return p.jump()
	case "import":
		if !next.is("(") && !next.is(".") {
			return p.jsImport()
		}
	case "export":
		return p.jsExport()
	case "interface", "enum", "type", "declare":
		if next.kind == tName && !next.line {
			for p.pos++; !p.done() && !p.at(";") && !p.endsLine(); {
				p.next()
			}
			return nil
		}
	}
	if next.is(":") { // a label
		p.pos += 2
		return nil
	}
	return p.sequence()
}

// condition reads a (test).
func (p *parser) condition() *node {
	list := p.items(p.sequence)
	if len(list) != 1 {
		return p.group(nOpaque, list...)
	}
	return list[0]
}

func (p *parser) jsDeclaration() *node {
	keyword := p.next()
	var list []*node
	for more := true; more; more = p.accept(",") {
		n := p.node(node{kind: nDeclare, text: keyword, a: p.primary()})
		p.annotation()
		if p.accept("=") {
			n.b = p.operand()
		}
		list = append(list, n)
	}
	if len(list) == 1 {
		return list[0]
	}
	return p.node(node{kind: nDeclare, text: keyword, list: list})
}

// forLoop reads the header and body of a JavaScript or Perl "for".
func (p *parser) forLoop() *node {
	loop := p.node(node{kind: nFor})
	var start *node
	p.inside(func() {
		if !p.at(";") {
			start = p.statement()
		}
		switch {
		case start.is(nBinary) && start.text == "in":
			loop.a, loop.b = start.a, p.call(p.leaf(nName, "Object.keys"), start.b)
		case p.accept("of"):
			loop.a, loop.b = start, p.sequence()
		case p.accept("in"):
			loop.a, loop.b = start, p.call(p.leaf(nName, "Object.keys"), p.sequence())
		case p.lang == Perl && p.done():
			loop.a, loop.b = p.leaf(nName, "$_"), start
		default:
			loop.kind, loop.a = nWhile, p.group(nOpaque, p.repeat(nil, p.sequence)...)
		}
	})
	loop.c = p.braces()
	if loop.kind == nWhile {
		return p.node(node{kind: nBlock, text: "scope", list: []*node{start, loop}})
	}
	return loop
}

func (p *parser) jsSwitch() *node {
	p.pos++
	n := p.node(node{kind: nSwitch, a: p.condition()})
	n.list = p.items(func() *node {
		option := p.group(nCase)
		if p.next() == "case" {
			option.list = []*node{p.operand()}
		}
		p.accept(":")
		option.a = p.statements(func() bool { return p.at("case") || p.at("default") })
		return option
	})
	return n
}

func (p *parser) jsTry() *node {
	p.pos++
	n := p.node(node{kind: nTry, a: p.braces()})
	if p.accept("catch") {
		if p.at("(") {
			p.next()
		}
		n.list = []*node{p.braces()}
	}
	if p.accept("finally") {
		n.c = p.braces()
	}
	return n
}

func (p *parser) jsImport() *node {
	p.pos++
	module := p.leaf(nImport, "")
	block := p.group(nBlock)
	typesOnly := p.at("type") && !p.peek(1).is("from")
	for !p.done() && p.peek(0).kind != tString && !p.at(";") {
		switch t := p.peek(0); {
		case t.is("{"):
			block.list = append(block.list, p.assign(p.group(nDict, p.items(p.importedName)...), module))
		case t.is("as"):
			p.pos++
			block.list = append(block.list, p.assign(p.leaf(nName, p.next()), module))
		case t.kind == tName && p.peek(1).is("="): // import fs = require("fs")
			return p.sequence()
		case t.kind == tName && !t.is("from"):
			block.list = append(block.list, p.assign(p.leaf(nName, p.next()), p.attr(module, "default")))
		default:
			p.next()
		}
	}
	module.text = p.next()
	if typesOnly {
		return nil
	}
	block.list = append(block.list, module)
	return block
}

// jsExport drops the keyword: every top-level name of a module can be imported.
func (p *parser) jsExport() *node {
	p.pos++
	if !p.accept("default") {
		if p.at("{") {
			p.next()
			return nil
		}
		return p.statement()
	}
	exported := p.attr(p.leaf(nName, "exports"), "default")
	n := p.operand()
	if (n.is(nFunction) || n.is(nClass)) && n.text != "" {
		return p.group(nBlock, p.define(n), p.assign(exported, p.leaf(nName, n.text)))
	}
	return p.assign(exported, n)
}

func (p *parser) jsWord() *node {
	next := p.peek(1)
	if next.is("=>") {
		return p.jsFunction("")
	}
	switch p.peek(0).text {
	case "async", "new":
		if (next.kind == tName || next.is("(")) && p.enter() {
			defer func() { p.depth-- }()
			p.pos++
			return p.primary()
		}
	case "function":
		p.pos++
		p.accept("*")
		if p.peek(0).kind == tName {
			return p.jsFunction(p.next())
		}
		return p.jsFunction("")
	case "class":
		return p.jsClass()
	case "yield":
		p.pos++
		p.accept("*")
		return p.node(node{kind: nYield, a: p.operand()})
	}
	return p.leaf(nName, p.next())
}

// atArrow reports whether the parenthesis here holds an arrow function's parameters.
func (p *parser) atArrow() bool {
	if !p.afterGroup().is(":") {
		return p.afterGroup().is("=>")
	}
	start := p.pos
	p.next()
	p.annotation()
	arrow := p.at("=>")
	p.pos = start
	return arrow
}

// jsFunction reads a function from its parameters on.
func (p *parser) jsFunction(name string) *node {
	n := p.leaf(nFunction, name)
	p.typeArguments()
	if p.at("(") {
		n.list = p.items(p.parameter)
	} else if p.peek(0).kind == tName {
		n.list = []*node{p.leaf(nName, p.next())}
	}
	p.annotation()
	arrow := p.accept("=>")
	if p.at("{") {
		n.a = p.braces()
	} else if arrow {
		n.a = p.node(node{kind: nReturn, a: p.operand()})
	}
	return n
}

func (p *parser) jsClass() *node {
	p.pos++
	n := p.leaf(nClass, "")
	if p.peek(0).kind == tName && !p.at("extends") {
		n.text = p.next()
	}
	p.typeArguments()
	if p.accept("extends") {
		n.list = []*node{p.expr(bindUnary)}
	}
	for !p.done() && !p.at("{") {
		p.next()
	}
	n.a = p.group(nBlock)
	for _, member := range p.items(p.jsMember) {
		if member.kind == nPair && member.a.is(nString) {
			n.a.list = append(n.a.list, p.node(node{kind: nDefine, text: member.a.text, a: member.b}))
		}
	}
	return n
}

// jsMember reads one member of an object, a pattern or a class.
func (p *parser) jsMember() *node {
	if p.at("...") {
		return p.operand()
	}
	for p.at("*") || (p.peek(1).kind == tName || p.peek(1).is("*")) && !p.peek(1).line &&
		p.atAny("async static get set public private protected readonly override") {
		p.pos++
	}
	n := p.node(node{kind: nPair})
	name := p.peek(0).text
	switch {
	case p.at("["):
		n.a = p.condition()
	case p.peek(0).kind == tOp:
		return nil
	default:
		n.a = p.leaf(nString, p.next())
	}
	switch {
	case p.at("(") || p.at("<"):
		n.b = p.jsFunction("")
	case p.atTypedField():
		p.annotation()
		p.accept("=")
		n.b = p.operand()
	case p.accept(":"):
		n.b = p.operand()
	case p.accept("="):
		n.b = p.node(node{kind: nAssign, text: "default", a: p.leaf(nName, name), b: p.operand()})
	default:
		n.b = p.leaf(nName, name)
	}
	return n
}
