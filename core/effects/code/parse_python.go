package code

import "strings"

func (p *parser) pythonStatement() *node {
	column := p.peek(0).column
	if p.at("async") {
		p.pos++
	}
	t := p.peek(0)
	if t.is("@") {
		return p.pythonDecorated()
	}
	if t.kind != tName {
		return p.sequence()
	}
	switch t.text {
	case "if":
		return p.pythonIf(column)
	case "for":
		p.pos++
		target := p.pythonTuple(bindBits)
		p.accept("in")
		return p.node(node{kind: nFor, a: target, b: p.pythonTuple(bindAssign), c: p.suite(column)})
	case "while":
		p.pos++
		return p.while(p.operand(), p.suite(column))
	case "else": // of a loop
		p.pos++
		return p.node(node{kind: nIf, b: p.suite(column)})
	case "try":
		return p.pythonTry(column)
	case "with":
		return p.pythonWith(column)
	case "def", "class":
		return p.pythonDefinition(column)
	case "import":
		return p.pythonImport()
	case "from":
		return p.pythonFrom()
	case "return", "raise", "break", "continue":
		return p.jump()
	case "global", "nonlocal":
		p.pos++
		return p.group(nGlobal, p.repeat(func() bool { return p.endsLine() || p.at(";") }, p.primary)...)
	case "del", "assert":
		p.pos++
		return p.group(nOpaque, p.sequence())
	case "match":
		if next := p.peek(1); next.kind == tName || next.kind == tString {
			return p.pythonMatch(column)
		}
	}
	return p.sequence()
}

// suite reads the body of a statement that began in the given column.
func (p *parser) suite(column int16) *node {
	for !p.done() && !p.endsLine() && !p.accept(":") {
		p.next()
	}
	return p.statements(func() bool { return p.endsLine() && p.peek(0).column <= column })
}

// atClause reports whether the statement that began in column goes on with word.
func (p *parser) atClause(word string, column int16) bool {
	return p.at(word) && p.peek(0).column == column
}

func (p *parser) pythonIf(column int16) *node {
	var first *node
	last := &first
	for first == nil || p.atClause("elif", column) {
		p.pos++
		*last = p.node(node{kind: nIf, a: p.operand(), b: p.suite(column)})
		last = &(*last).c
	}
	if p.atClause("else", column) {
		p.pos++
		*last = p.suite(column)
	}
	return first
}

func (p *parser) pythonTry(column int16) *node {
	p.pos++
	n := p.node(node{kind: nTry, a: p.suite(column)})
	for p.atClause("except", column) || p.atClause("else", column) {
		p.pos++
		n.list = append(n.list, p.suite(column))
	}
	if p.atClause("finally", column) {
		p.pos++
		n.c = p.suite(column)
	}
	return n
}

func (p *parser) pythonWith(column int16) *node {
	p.pos++
	item := func() *node {
		n := p.node(node{kind: nWith, b: p.operand()})
		if p.accept("as") {
			n.a = p.expr(bindUnary)
		}
		return n
	}
	var items []*node
	if p.at("(") && p.afterGroup().is(":") {
		items = p.items(item)
	} else {
		items = p.repeat(func() bool { return p.at(":") || p.endsLine() }, item)
	}
	body := p.suite(column)
	for i := len(items) - 1; i >= 0; i-- {
		items[i].c, body = body, items[i]
	}
	return body
}

func (p *parser) pythonMatch(column int16) *node {
	p.pos++
	n := p.node(node{kind: nSwitch, a: p.pythonTuple(bindAssign)})
	p.accept(":")
	for p.at("case") && p.peek(0).column > column {
		inner := p.peek(0).column
		p.pos++
		var values []*node
		for more := !p.accept("_"); more; more = p.accept("|") {
			v := p.expr(bindUnary)
			if !v.is(nString) || p.at("if") {
				v = p.group(nOpaque)
			}
			values = append(values, v)
		}
		n.list = append(n.list, p.closedCase(values, p.suite(inner)))
	}
	return n
}

// closedCase makes a case that does not fall through to the next.
func (p *parser) closedCase(values []*node, body *node) *node {
	return p.node(node{kind: nCase, list: values, a: p.group(nBlock, body, p.leaf(nJump, "break"))})
}

func (p *parser) pythonDecorated() *node {
	decorators := p.group(nList)
	for p.accept("@") {
		decorators.list = append(decorators.list, p.operand())
	}
	n := p.statement()
	if n.is(nDefine) && n.a != nil {
		n.a.b = decorators
	}
	return n
}

func (p *parser) pythonDefinition(column int16) *node {
	kind, item := nFunction, p.parameter
	if p.next() == "class" {
		kind, item = nClass, p.element
	}
	name := p.next()
	if p.at("[") {
		p.next()
	}
	return p.define(p.node(node{kind: kind, text: name, list: p.items(item), a: p.suite(column)}))
}

func (p *parser) define(n *node) *node { return p.node(node{kind: nDefine, text: n.text, a: n}) }

func (p *parser) dottedName() string {
	var name strings.Builder
	for afterDot := true; !p.endsLine() && !p.at("import"); {
		t := p.peek(0)
		if !t.is(".") && !t.is("...") && (t.kind != tName || !afterDot) {
			break
		}
		afterDot = t.kind == tOp
		name.WriteString(p.next())
	}
	return name.String()
}

func (p *parser) pythonImport() *node {
	p.pos++
	block := p.group(nBlock)
	for more := true; more; more = p.accept(",") {
		module := p.dottedName()
		name, _, dotted := strings.Cut(module, ".")
		if p.accept("as") {
			name = p.next()
		} else if dotted {
			block.list, module = append(block.list, p.leaf(nImport, module)), name
		}
		block.list = append(block.list, p.assign(p.leaf(nName, name), p.leaf(nImport, module)))
	}
	return block
}

func (p *parser) pythonFrom() *node {
	p.pos++
	module := p.leaf(nImport, p.dottedName())
	if !p.accept("import") {
		return nil
	}
	if p.accept("*") {
		return p.call(p.leaf(nName, "<import all>"), module)
	}
	if p.at("(") {
		return p.assign(p.group(nDict, p.items(p.importedName)...), module)
	}
	names := p.repeat(func() bool { return p.endsLine() || p.at(";") }, p.importedName)
	return p.assign(p.group(nDict, names...), module)
}

// importedName reads "name" or "name as alias" as one entry of a pattern.
func (p *parser) importedName() *node {
	name := p.next()
	alias := name
	if p.accept("as") {
		alias = p.next()
	}
	return p.pair(name, p.leaf(nName, alias))
}

func (p *parser) pythonTuple(floor int) *node {
	first := p.expr(floor)
	if first == nil || !p.at(",") {
		return first
	}
	tuple := p.group(nList, first)
	for p.accept(",") && !p.endsLine() && !p.at("in") {
		tuple.list = append(tuple.list, p.expr(floor))
	}
	return tuple
}

func (p *parser) pythonAssignment() *node {
	n := p.pythonTuple(bindChoice)
	if n != nil && !p.endsLine() && p.accept(":") {
		if p.expr(bindOr); n.kind == nName && !p.at("=") { // a data class's field
			return p.node(node{kind: nDefine, text: n.text})
		}
	}
	if op, binding := p.infix(); n != nil && binding == bindAssign && p.enter() {
		p.pos++
		n = p.node(node{kind: nAssign, text: op, a: n, b: p.pythonAssignment()})
		p.depth--
	}
	return n
}

func (p *parser) pythonWord() *node {
	switch p.peek(0).text {
	case "lambda":
		p.pos++
		params := p.repeat(func() bool { return p.at(":") || p.endsLine() }, func() *node {
			n := p.expr(bindUnary)
			if p.accept("=") {
				return p.assign(n, p.operand())
			}
			return n
		})
		p.accept(":")
		return p.node(node{kind: nFunction, list: params, a: p.node(node{kind: nReturn, a: p.operand()})})
	case "yield":
		return p.jump()
	}
	return p.leaf(nName, p.next())
}

// comprehension reads the clauses, if any, that follow an item.
func (p *parser) comprehension(item *node) *node {
	if p.lang != Python || item == nil || !p.at("for") && !p.at("async") {
		return item
	}
	n := p.leaf(nCollect, [...]string{"", "dict"}[oneIf(item.kind == nPair)])
	body := &n.a
	for {
		p.accept("async")
		switch {
		case p.accept("for"):
			target := p.pythonTuple(bindBits)
			p.accept("in")
			*body = p.node(node{kind: nFor, a: target, b: p.expr(bindOr)})
			body = &(*body).c
		case p.accept("if"):
			*body = p.node(node{kind: nIf, a: p.expr(bindOr)})
			body = &(*body).b
		default:
			*body = p.node(node{kind: nItem, a: item})
			return n
		}
	}
}
