package code

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/words"
)

func (p *parser) perlStatement() *node {
	if p.at("{") {
		return p.braces()
	}
	if p.peek(0).kind != tName {
		return p.modifiers(p.sequence())
	}
	switch word := p.peek(0).text; word {
	case "use", "no", "package":
		for !p.done() && !p.at(";") && !p.at("{") {
			p.next()
		}
		return nil
	case "BEGIN", "END":
		p.pos++
		return p.braces()
	case "if", "unless":
		return p.elsifChain(p.condition, p.braces)
	case "while", "until":
		p.pos++
		test := p.condition()
		if word == "until" {
			test = p.not(test)
		}
		return p.while(test, p.braces())
	case "for", "foreach":
		p.pos++
		if p.accept("my"); p.at("(") {
			return p.forLoop()
		}
		return p.node(node{kind: nFor, a: p.leaf(nName, p.next()), b: p.primary(), c: p.braces()})
	case "sub":
		if p.peek(1).kind == tName {
			return p.define(p.perlWord())
		}
	}
	return p.modifiers(p.sequence())
}

// while makes a loop. Perl's while (<FH>) is a loop over lines.
func (p *parser) while(test, body *node) *node {
	if p.lang == Perl {
		target, input := p.leaf(nName, "$_"), test
		if test.is(nDeclare) || test.is(nAssign) {
			target, input = test.a, test.b
		}
		if input.is(nCall) && input.a.text == "readline" {
			return p.node(node{kind: nFor, a: target, b: input, c: body})
		}
	}
	return p.node(node{kind: nWhile, a: test, c: body})
}

// perlInput turns <FH> and <*.txt> into the calls they stand for.
func (p *parser) perlInput(inner string) *node {
	if strings.ContainsAny(inner, "*/.") {
		return p.call(p.leaf(nName, "glob"), p.leaf(nString, inner))
	}
	if inner == "" {
		inner = "STDIN"
	}
	return p.call(p.leaf(nName, "readline"), p.leaf(nName, inner))
}

func (p *parser) perlWord() *node {
	word := p.peek(0).text
	switch word {
	case "return", "last", "next", "die":
		return p.jump()
	case "if", "unless", "while", "for", "foreach", "or", "and":
		return nil
	}
	p.pos++
	switch {
	case strings.HasPrefix(word, "@$") || strings.HasPrefix(word, "%$"):
		return p.leaf(nName, word[1:])
	case !startsName(word[0]) || p.at("->"):
		return p.leaf(nName, word)
	case word == "my" || word == "our" || word == "local":
		if p.at("(") {
			return p.node(node{kind: nDeclare, text: "my", a: p.group(nList, p.items(p.element)...)})
		}
		return p.node(node{kind: nDeclare, text: "my", a: p.leaf(nName, p.next())})
	case word == "sub":
		n := p.leaf(nFunction, "")
		if p.peek(0).kind == tName {
			n.text = p.next()
		}
		if p.at("(") {
			n.list = p.items(p.parameter)
		}
		n.a = p.braces()
		return n
	case (word == "do" || word == "eval") && p.at("{"):
		return p.node(node{kind: nTry, a: p.braces(), list: []*node{nil}})
	case word == strings.ToUpper(word) && !p.at("(") && !p.atArguments(): // a file handle
		return p.leaf(nName, word)
	}
	return p.perlCall(word)
}

func (p *parser) perlCall(name string) *node {
	n := p.call(p.leaf(nName, name))
	read := func() {
		t, next := p.peek(0), p.peek(1)
		switch {
		case words.Has("map grep sort", name) && t.is("{"):
			n.list = append(n.list, p.node(node{kind: nFunction, list: []*node{p.leaf(nName, "$_")}, a: p.braces()}))
		case words.Has("print printf say", name) && t.kind == tName && (ascii.IsUpper(t.text[0]) || t.text[0] == '$') && next.space &&
			(next.kind == tString || next.is(openText) || next.kind == tName && !startsName(next.text[0])):
			n.list = append(n.list, p.pair("file", p.leaf(nName, p.next())))
		}
	}
	switch {
	case p.at("("):
		p.inside(func() {
			read()
			n.list = append(n.list, p.repeat(nil, p.element)...)
		})
	case words.Has("defined exists length lc uc ref scalar shift", name) && p.atArguments():
		n.list = []*node{p.expr(bindSum)}
	default:
		read()
		n.list = append(n.list, p.bareArguments()...)
	}
	if words.Has("open opendir", name) && len(n.list) > 1 { // these set their first argument
		handle := n.list[0]
		if n.list = n.list[1:]; handle.kind == nDeclare {
			handle = handle.a
		}
		return p.assign(handle, n)
	}
	return n
}
