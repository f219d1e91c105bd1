package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/words"
)

func (p *parser) body(block *node) *node {
	outer := p.block
	p.block = block
	statements := p.statements()
	block.kids[0], p.block = statements, outer
	return block
}

func (p *parser) statements() *node {
	list := newNode(nList, "")
	for p.skip("\n;"); p.rest != "" && !p.at(")}"); p.skip("\n;") {
		list.kids = append(list.kids, p.statement())
	}
	return list
}

func (p *parser) enclosed(open, end string) *node {
	p.want(open)
	list := p.statements()
	p.want(end)
	return list
}

func (p *parser) braces() *node { return p.enclosed("{", "}") }

func (p *parser) statement() *node {
	defer p.deeper()()
	if p.take(":") { // a loop's label
		p.while(isName)
		p.skip("\n")
	}
	word := p.keyword()
	ahead := parser{rest: p.rest[len(word):]}
	isSection := words.Has("begin process end clean dynamicparam", word) && ahead.next("{")
	if !isSection && !words.Has("if foreach for while do switch try trap function filter param class enum return exit throw break continue", word) {
		return p.chain()
	}
	p.rest = p.rest[len(word):]
	switch word {
	case "if":
		return p.ifStatement()
	case "foreach":
		p.want("(")
		p.want("$")
		name := p.variable().text
		p.want("in")
		items := p.statements()
		p.want(")")
		return newNode(nEach, name, items, p.braces())
	case "for": // Its counter is not followed, so all three parts are read as the condition.
		return newNode(nLoop, "", newNode(nList, "", p.enclosed("(", ")"), unknownNode()), p.braces())
	case "while":
		return newNode(nLoop, "", p.enclosed("(", ")"), p.braces())
	case "do":
		body := p.braces()
		if !p.next("until") {
			p.want("while")
		}
		return newNode(nLoop, "", unknownNode(), newNode(nList, "", body, newNode(nIf, "", p.enclosed("(", ")"), nil, nil)))
	case "switch":
		return p.switchStatement()
	case "try":
		return p.tryStatement()
	case "trap":
		p.attributes()
		return newNode(nIf, "", unknownNode(), p.braces(), nil)
	case "function", "filter":
		return p.function(word)
	case "param":
		p.parameters(p.block)
		return nil
	case "begin", "end", "clean", "dynamicparam":
		return p.braces()
	case "process":
		return newNode(nProcess, "", p.braces())
	case "class":
		return p.class()
	case "enum":
		p.until("}")
		return nil
	}
	if p.skip(""); p.rest == "" || p.at("\n;)}") {
		return newNode(nJump, word, nil)
	}
	if word == "break" || word == "continue" {
		p.argument()
		return newNode(nJump, word, nil)
	}
	return newNode(nJump, word, p.chain())
}

func (p *parser) ifStatement() *node {
	defer p.deeper()()
	n := newNode(nIf, "", p.enclosed("(", ")"), p.braces(), nil)
	if p.next("elseif") {
		n.kids[2] = p.ifStatement()
	} else if p.next("else") {
		n.kids[2] = p.braces()
	}
	return n
}

func (p *parser) switchStatement() *node {
	n := newNode(nSwitch, "-eq", nil)
	for p.next("-") {
		switch option := strings.ToLower(p.while(ascii.IsLetter)); {
		case strings.HasPrefix(option, "r"):
			n.text = "-match"
		case strings.HasPrefix(option, "w"):
			n.text = "-like"
		case strings.HasPrefix(option, "f"):
			p.skip("")
			n.kids[0] = newNode(nCommand, "", newNode(nWord, "Get-Content"), p.argument())
		}
	}
	if n.kids[0] == nil {
		n.kids[0] = p.enclosed("(", ")")
	}
	p.want("{")
	for p.skip("\n;"); p.rest != "" && !p.at("}"); p.skip("\n;") {
		n.kids = append(n.kids, p.argument(), p.braces())
	}
	p.want("}")
	return n
}

func (p *parser) tryStatement() *node {
	body, handlers, final := p.braces(), newNode(nList, ""), (*node)(nil)
	for p.next("catch") {
		p.attributes()
		handlers.kids = append(handlers.kids, p.braces())
	}
	if p.next("finally") {
		final = p.braces()
	}
	return newNode(nTry, "", body, handlers, final)
}

func (p *parser) function(word string) *node {
	p.skip("\n")
	name := strings.ToLower(p.while(func(char byte) bool { return !strings.ContainsRune(" \t\n({", rune(char)) }))
	block := newNode(nBlock, "", nil)
	if p.skip("\n"); p.at("(") {
		p.parameters(block)
	}
	if p.next(":") { // A constructor calls that of its base.
		p.want("base")
		p.invocation(newNode(nMember, ""))
	}
	p.want("{")
	if p.body(block); word == "filter" {
		block.kids[0] = newNode(nProcess, "", block.kids[0])
	}
	p.want("}")
	return newNode(nFunction, name[strings.IndexByte(name, ':')+1:], block)
}

// class reads a class as the functions that its methods are. Each is called ::name, since types are not followed.
func (p *parser) class() *node {
	p.skip("\n")
	class, methods := strings.ToLower(p.while(isName)), newNode(nList, "")
	p.until("{")
	for p.skip("\n;"); p.rest != "" && !p.at("}"); p.skip("\n;") {
		switch p.attributes(); {
		case p.next("static"), p.next("hidden"):
		case p.at("$"):
			p.pipeline()
		default:
			method := p.function("function")
			if method.text == class {
				method.text = class + "::new"
			} else {
				method.text = "::" + method.text
			}
			methods.kids = append(methods.kids, method)
		}
	}
	p.want("}")
	return methods
}

// attributes passes types and attributes in brackets, and returns their text.
func (p *parser) attributes() (text string) {
	for p.skip("\n,"); p.at("["); p.skip("\n,") {
		text += "[" + p.typeName() + "]"
	}
	return text
}

func (p *parser) parameters(block *node) {
	p.want("(")
	for p.rest != "" && !p.next(")") {
		attributes := p.attributes()
		p.want("$")
		parameter := p.variable()
		if parameter.kids = []*node{nil}; strings.Contains(attributes, "[switch]") {
			parameter.kids[0] = newNode(nVariable, "false")
			parameter.kind = nParameter
		} else if strings.Contains(attributes, "valuefrompipeline") {
			parameter.kids[0] = newNode(nVariable, "input")
		}
		if p.next("=") {
			p.skip("\n")
			parameter.kids[0] = p.expression(false)
		}
		block.kids = append(block.kids, parameter)
	}
}
