package code

import "github.com/beamguard/beam/core/words"

// atTypedField tells a class's "name: string = value" from a pattern's "name: alias = default".
func (p *parser) atTypedField() bool {
	return p.at(":") && p.peek(2).is("=") && words.Has("string number boolean any", p.peek(1).text)
}

// The longest TypeScript type, in tokens outside brackets, that is skipped as one.
const longestType = 64

// annotation skips a TypeScript ": Type".
func (p *parser) annotation() {
	_ = p.accept("?") || p.accept("!")
	if p.accept(":") {
		p.skipType()
	}
}

func (p *parser) skipType() {
	for range longestType {
		for p.atAny("| & typeof keyof readonly new") {
			p.pos++
		}
		function := p.at("(")
		p.next()
		p.typeArguments()
		for p.at("[") && !p.endsLine() {
			p.next()
		}
		if !p.atAny("| & . is") && (!function || !p.at("=>")) {
			return
		}
		p.pos++
	}
}

// typeArguments skips <A, B>, if that is what stands here.
func (p *parser) typeArguments() bool {
	if !p.at("<") {
		return false
	}
	start, open := p.pos, 0
	for range longestType {
		if p.done() || p.atAny("; && || + - * / ==") {
			break
		}
		open += oneIf(p.at("<")) - oneIf(p.at(">"))
		if p.next(); open == 0 {
			return true
		}
	}
	p.pos = start
	return false
}

// typeSuffix skips what TypeScript may write after a value: "!", "as Type", or a call's type arguments.
func (p *parser) typeSuffix() bool {
	start := p.pos
	switch {
	case p.endsLine():
	case p.accept("!"):
	case p.accept("as") || p.accept("satisfies"):
		p.skipType()
	case p.typeArguments() && !p.at("("):
		p.pos = start
	}
	return p.pos > start
}
