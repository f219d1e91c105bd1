package powershell

import (
	"fmt"
	"strings"

	"github.com/beamguard/beam/core/ascii"
)

// maxNesting bounds the recursion of the parser, and of what walks its tree.
const maxNesting = 1000

// parser reads straight from the text, since what a token is depends on where it stands. After an error it is at
// the end, so that every loop stops.
type parser struct {
	rest    string
	err     error
	nesting int
	// block is the one being read, to which a param statement belongs.
	block *node
}

// parse returns a script as a block. PowerShell runs no part of one that does not parse.
func parse(text string) (*node, error) {
	// PowerShell takes typographic quotes and dashes for plain ones.
	p := &parser{rest: strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "\u00a0", " ", "\r\n", "\n").Replace(text)}
	block := p.body(newNode(nBlock, "", nil))
	if p.rest != "" {
		p.fail("a statement")
	}
	return block, p.err
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = fmt.Errorf("%s should come before %.1q", wanted, p.rest)
		if p.rest == "" {
			p.err = fmt.Errorf("%s is missing at the end", wanted)
		}
	}
	p.rest = ""
}

// deeper counts one more level, until the function that it returns is called.
func (p *parser) deeper() (back func()) {
	outer := p.nesting
	if p.nesting++; p.nesting > maxNesting {
		p.fail("less nesting")
	}
	return func() { p.nesting = outer }
}

// skip passes spaces, comments and any of the characters in also.
func (p *parser) skip(also string) {
	for {
		switch p.rest = strings.TrimLeft(p.rest, " \t\r"+also); {
		case p.take("`\n"):
		case p.take("<#"):
			p.until("#>")
		case p.at("#"):
			p.while(func(char byte) bool { return char != '\n' })
		default:
			return
		}
	}
}

// at reports whether the next character is one of chars.
func (p *parser) at(chars string) bool {
	return p.rest != "" && strings.IndexByte(chars, p.rest[0]) >= 0
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// next takes a token that may be on a later line, or else takes nothing.
func (p *parser) next(token string) bool {
	before := p.rest
	p.skip("\n")
	if ascii.IsLetter(token[0]) && p.keyword() == token || !ascii.IsLetter(token[0]) && strings.HasPrefix(p.rest, token) {
		p.rest = p.rest[len(token):]
		return true
	}
	if p.err == nil {
		p.rest = before
	}
	return false
}

func (p *parser) want(token string) {
	if !p.next(token) {
		p.skip("\n")
		p.fail(token)
	}
}

func (p *parser) while(accepts func(char byte) bool) string {
	end := 0
	for end < len(p.rest) && accepts(p.rest[end]) {
		end++
	}
	taken := p.rest[:end]
	p.rest = p.rest[end:]
	return taken
}

func (p *parser) until(end string) (taken string) {
	taken, rest, ok := strings.Cut(p.rest, end)
	if p.rest = rest; !ok {
		p.fail(strings.TrimSpace(end))
	}
	return taken
}

// keyword returns the next word in lower case if it stands alone, and takes nothing.
func (p *parser) keyword() string {
	ahead := *p
	if word := ahead.while(ascii.IsLetter); ahead.rest == "" || ahead.at(" \t\n;({})[$'\"@") {
		return strings.ToLower(word)
	}
	return ""
}

// isName takes in letters of other scripts, but not marks.
func isName(char byte) bool {
	return ascii.IsAlnum(char) || char == '_' || char >= 0x80 && char < 0xF0
}
