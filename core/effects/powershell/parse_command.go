package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
)

func (p *parser) chain() *node {
	defer p.deeper()()
	n := p.pipeline()
	for p.skip(""); strings.HasPrefix(p.rest, "&&") || strings.HasPrefix(p.rest, "||"); p.skip("") {
		operator := p.rest[:2]
		p.rest = p.rest[2:]
		p.deeper()
		p.skip("\n")
		n = newNode(nChain, operator, n, p.pipeline())
	}
	p.take("&") // A background job does the same things.
	return n
}

func (p *parser) pipeline() *node {
	var first *node
	if p.atExpression() {
		first = p.expression(true)
		for _, operator := range [...]string{"=", "+=", "-=", "*=", "/=", "%=", "??="} {
			if p.skip(""); p.take(operator) {
				p.skip("\n")
				return newNode(nAssign, operator, first, p.statement())
			}
		}
		for p.skip(""); p.redirect(&first); {
			p.skip("")
		}
	} else {
		first = p.command()
	}
	pipeline := newNode(nPipeline, "", first)
	for p.skip(""); !strings.HasPrefix(p.rest, "||") && p.next("|"); p.skip("") {
		p.skip("\n")
		pipeline.kids = append(pipeline.kids, p.command())
	}
	return pipeline
}

func (p *parser) atExpression() bool {
	if ahead := *p; ahead.number() != nil { // but 7z is a command
		return !ahead.at(`\_`) && (ahead.rest == "" || !ascii.IsLetter(ahead.rest[0]))
	}
	return p.at(`$(@'"[{!+,-`)
}

func (p *parser) command() *node {
	command := newNode(nCommand, "")
	if len(p.rest) > 1 && p.rest[0] == '.' && strings.ContainsRune(" \t$('\"{", rune(p.rest[1])) {
		command.text, p.rest = ".", p.rest[1:]
	}
	p.take("&")
	p.skip("")
	command.kids = []*node{p.argument()}
	stage := command
	for p.skip(""); p.rest != "" && !p.at("\n;|&)}"); p.skip("") {
		switch {
		case p.redirect(&stage):
		case p.take("--% "): // The rest goes to the program as it is.
			command.kids = append(command.kids, newNode(nUnary, "--%", newNode(nText, p.while(func(char byte) bool { return char != '\n' && char != '|' }))))
		default:
			command.kids = append(command.kids, p.parameterOrArguments())
		}
	}
	return stage
}

// redirect reads a redirection, if one is next, and puts the stage inside it.
func (p *parser) redirect(stage **node) bool {
	length := 0
	if p.at("123456*") {
		length++
	}
	if !strings.HasPrefix(p.rest[length:], ">") {
		return false
	}
	if length++; strings.HasPrefix(p.rest[length:], ">") {
		length++
	}
	operator := p.rest[:length]
	if p.rest = p.rest[length:]; !p.take("&1") && !p.take("&2") {
		p.deeper()
		p.skip("")
		*stage = newNode(nRedirect, operator, *stage, p.argument())
	}
	return true
}

func (p *parser) parameterOrArguments() *node {
	if ahead := *p; ahead.take("-") && ahead.rest != "" && ascii.IsLetter(ahead.rest[0]) {
		name := ahead.while(isName)
		if ahead.take(":") {
			p.rest = ahead.rest
			p.skip("")
			return newNode(nParameter, name, p.arguments())
		}
		if ahead.rest == "" || ahead.at(" \t\n;|&(){}") {
			p.rest = ahead.rest
			return newNode(nParameter, name)
		}
	}
	return p.arguments()
}

// arguments reads one argument, or several with commas between them.
func (p *parser) arguments() *node {
	p.take(",")
	list := newNode(nArray, "", p.argument())
	for p.skip(""); p.take(","); p.skip("") {
		p.skip("\n")
		list.kids = append(list.kids, p.argument())
	}
	if len(list.kids) == 1 {
		return list.kids[0]
	}
	return list
}

// wordEnds are the characters that end an argument without quotes.
const wordEnds = " \t\n;|&(){},"

func (p *parser) argument() *node {
	joined := newNode(nJoined, "")
	switch {
	case p.rest == "" || p.at(";|&)},<\n"):
		p.fail("an argument")
	case p.at(`({'"`) || len(p.rest) > 1 && p.at("@") && strings.ContainsRune(`({'"`, rune(p.rest[1])):
		return p.postfix()
	case p.at("$"):
		first := p.postfix()
		if p.rest == "" || p.at(wordEnds+">") {
			return first
		}
		joined.kids = append(joined.kids, first)
	case p.at("@"):
		if ahead := (parser{rest: p.rest[1:]}); ahead.while(isName) != "" && (ahead.rest == "" || ahead.at(wordEnds)) {
			p.take("@")
			return newNode(nUnary, "@", p.variable())
		}
	}
	for p.rest != "" && !p.at(wordEnds) {
		if p.at(`'"`) {
			joined.kids = append(joined.kids, p.primary())
		} else {
			joined.kids = append(joined.kids, p.expandable(wordEnds+`'"`).kids...)
		}
	}
	if len(joined.kids) == 1 && joined.kids[0].kind == nText {
		return newNode(nWord, joined.kids[0].text)
	}
	return joined
}
