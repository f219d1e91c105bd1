package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

func unknownNode() *node { return newNode(nText, mark.Unknown) }

// How tightly operators bind.
const (
	logical = iota + 1
	comparing
	adding
	multiplying
	formatting
	ranging
)

// expression reads one. Among a method's arguments a comma ends it, and otherwise makes an array.
func (p *parser) expression(commas bool) *node {
	defer p.deeper()()
	n := p.binary(logical, commas)
	if p.skip(""); p.take("? ") {
		p.skip("\n")
		chosen := p.expression(false)
		p.want(":")
		p.skip("\n")
		return newNode(nGroup, "", newNode(nIf, "", n, chosen, p.expression(false)))
	}
	return n
}

func (p *parser) binary(least int, commas bool) *node {
	defer p.deeper()()
	left := p.list(commas)
	for {
		p.skip("")
		operator, binding := p.operator()
		if binding < least {
			return left
		}
		p.rest = p.rest[len(operator):]
		p.deeper()
		p.skip("\n")
		left = newNode(nBinary, operator, left, p.binary(binding+1, commas))
	}
}

// operator returns the binary operator that is next, and takes nothing.
func (p *parser) operator() (string, int) {
	ahead := *p
	switch {
	case len(p.rest) < 2 || p.rest[1] == '=' || strings.HasPrefix(p.rest, "??=") || strings.HasPrefix(p.rest, "*>"):
	case ahead.take("-") && ascii.IsLetter(ahead.rest[0]):
		switch name := strings.ToLower(ahead.while(ascii.IsLetter)); {
		case words.Has("and or xor", name):
			return "-" + name, logical
		case name == "f":
			return "-f", formatting
		default:
			return "-" + name, comparing
		}
	case p.at("+-"):
		return p.rest[:1], adding
	case p.at("*/%"):
		return p.rest[:1], multiplying
	case p.rest[:2] == ".." || p.rest[:2] == "??":
		return p.rest[:2], ranging
	}
	return "", 0
}

func (p *parser) list(commas bool) *node {
	first := p.unary()
	if p.skip(""); !commas || !p.at(",") {
		return first
	}
	array := newNode(nArray, "", first)
	for ; p.take(","); p.skip("") {
		p.skip("\n")
		array.kids = append(array.kids, p.unary())
	}
	return array
}

func (p *parser) unary() *node {
	defer p.deeper()()
	var operator string
	switch {
	case p.take("++"), p.take("--"):
		operator = "++"
	case p.at("!+,"):
		operator, p.rest = p.rest[:1], p.rest[1:]
	case p.take("-"):
		operator = "-" + strings.ToLower(p.while(ascii.IsLetter))
	case p.at("["):
		name := p.typeName()
		if p.skip(""); !p.at(`$(@'"[{0123456789`) {
			return p.members(newNode(nType, name))
		}
		operator = "[" + name + "]"
	default:
		n := p.postfix()
		if p.take("++") || p.take("--") {
			return newNode(nUnary, "++", n)
		}
		return n
	}
	p.skip("\n")
	return newNode(nUnary, operator, p.unary())
}

// typeName reads an attribute in brackets, or a type, which it returns without its namespace.
func (p *parser) typeName() string {
	start := p.rest
	for depth := 0; depth > 0 || len(p.rest) == len(start); {
		switch {
		case p.rest == "":
			p.fail("]")
			return ""
		case p.at(`'"{`):
			p.primary()
			continue
		case p.at("["):
			depth++
		case p.at("]"):
			depth--
		}
		p.rest = p.rest[1:]
	}
	return bareType(start[1 : len(start)-len(p.rest)-1])
}

// bareType drops the namespace, which a using statement lets a script leave out.
func bareType(name string) string {
	end := strings.IndexAny(name+"(", "([")
	return strings.ToLower(name[strings.LastIndexByte(name[:end], '.')+1:])
}

func (p *parser) postfix() *node { return p.members(p.primary()) }

func (p *parser) members(n *node) *node {
	defer p.deeper()()
	for ; ; p.deeper() {
		switch before := p.rest; {
		case p.take("["), p.take("?["):
			p.skip("\n")
			n = newNode(nIndex, "", n, p.expression(true))
			p.want("]")
		case strings.HasPrefix(p.rest, ".."):
			return n
		case p.take("."), p.take("?."), p.take("::"):
			if p.at("\n") {
				p.skip("\n")
			}
			name := newNode(nText, p.while(isName))
			if name.text == "" && !p.at(`$('"`) {
				p.rest = before
				return n
			} else if name.text == "" {
				name = p.primary()
			}
			n = p.invocation(newNode(nMember, "", n, name))
		default:
			return n
		}
	}
}

// invocation makes a member a method, if arguments follow.
func (p *parser) invocation(n *node) *node {
	if p.at("{") {
		n.kind, n.kids = nMethod, append(n.kids, p.primary())
	} else if p.take("(") {
		for n.kind = nMethod; p.rest != "" && !p.at(")"); p.next(",") {
			if p.skip("\n"); !p.at(")") {
				n.kids = append(n.kids, p.expression(false))
			}
		}
		p.want(")")
	}
	return n
}

func (p *parser) primary() *node {
	defer p.deeper()()
	switch {
	case p.at("("):
		return newNode(nGroup, "", p.enclosed("(", ")"))
	case p.take("{"):
		block := p.body(newNode(nBlock, "", nil))
		p.want("}")
		return block
	case p.take("$"):
		return p.variable()
	case p.take("@{"):
		return p.table()
	case p.take("@'"):
		p.rest = strings.TrimLeft(p.rest, " \t")
		return newNode(nText, strings.TrimPrefix(p.until("\n'@"), "\n"))
	case p.take(`@"`):
		p.rest = strings.TrimLeft(p.rest, " \t")
		inner := parser{rest: strings.TrimPrefix(p.until("\n\"@"), "\n"), nesting: p.nesting, block: p.block}
		n := inner.expandable("")
		if inner.err != nil {
			p.fail("a whole subexpression")
		}
		return n
	case p.take("@"):
		return newNode(nGroup, "@", p.enclosed("(", ")"))
	case p.take("'"):
		parts := []string{p.until("'")}
		for p.take("'") {
			parts = append(parts, p.until("'"))
		}
		return newNode(nText, strings.Join(parts, "'"))
	case p.take(`"`):
		n := p.expandable(`"`)
		for p.take(`""`) {
			n.kids = append(append(n.kids, newNode(nText, `"`)), p.expandable(`"`).kids...)
		}
		p.want(`"`)
		return n
	}
	if n := p.number(); n != nil {
		return n
	}
	p.fail("a value")
	return unknownNode()
}

func (p *parser) number() *node {
	start := p.rest
	p.while(ascii.IsDigit)
	if len(p.rest) > 1 && p.at(".") && ascii.IsDigit(p.rest[1]) {
		p.rest = p.rest[1:]
		p.while(ascii.IsDigit)
	}
	if len(p.rest) == len(start) {
		return nil
	}
	if ahead := *p; words.Match("kb mb gb tb l d e* x*", strings.ToLower(ahead.while(isName))) {
		p.rest = ahead.rest
	}
	return newNode(nWord, start[:len(start)-len(p.rest)])
}

// variable reads what follows a dollar sign.
func (p *parser) variable() *node {
	switch {
	case p.at("("):
		return newNode(nGroup, "", p.enclosed("(", ")"))
	case p.take("{"):
		return newNode(nVariable, strings.ToLower(p.until("}")))
	case p.at("?$^"):
		p.rest = p.rest[1:]
		return unknownNode()
	}
	name := p.while(isName)
	if len(p.rest) > 1 && p.at(":") && isName(p.rest[1]) {
		p.take(":")
		name += ":" + p.while(isName)
	}
	if name == "" {
		return newNode(nText, "$")
	}
	return newNode(nVariable, strings.ToLower(name))
}

// expandable reads text with variables and escapes in it, up to one of the characters in ends.
func (p *parser) expandable(ends string) *node {
	joined := newNode(nJoined, "")
	for p.rest != "" && !p.at(ends) {
		part := newNode(nText, p.while(func(char byte) bool { return char != '$' && char != '`' && strings.IndexByte(ends, char) < 0 }))
		switch {
		case part.text != "":
		case p.take("$"):
			part = p.variable()
		case p.take("`") && p.rest != "":
			part.text, p.rest = p.rest[:1], p.rest[1:]
			if at := strings.Index("nrt0", part.text); at >= 0 {
				part.text = [...]string{"\n", "", "\t", ""}[at]
			}
		}
		joined.kids = append(joined.kids, part)
	}
	return joined
}

func (p *parser) table() *node {
	table := newNode(nTable, "")
	for p.skip("\n;"); p.rest != "" && !p.at("}"); p.skip("\n;") {
		key := newNode(nText, p.while(func(char byte) bool { return isName(char) || char == '-' || char == '.' }))
		if key.text == "" {
			key = p.unary()
		}
		p.want("=")
		p.skip("\n")
		table.kids = append(table.kids, key, p.statement())
	}
	p.want("}")
	return table
}
