package powershell

import (
	"fmt"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// node is a part of a script. The comment on each kind says what its text and kids are.
type node struct {
	kind kind
	text string
	kids []*node
}

type kind uint8

const (
	nList      kind = iota // statements
	nChain                 // && or ||; two pipelines
	nPipeline              // stages
	nCommand               // "." when dot-sourced; the name, then arguments
	nParameter             // its name; its value, if a colon joins one
	nRedirect              // the operator; the stage and the file
	nAssign                // the operator; the target and a statement
	nIf                    // the condition, then what runs if it holds and if not
	nEach                  // the variable; the items and the body
	nLoop                  // the condition and the body
	nSwitch                // the subject, then each clause's body
	nTry                   // the body, the handlers and the final block
	nFunction              // its name; a block
	nProcess               // what runs for each input of a function
	nJump                  // return, exit, throw, break or continue; a value

	nText     // literal text
	nWord     // the same without quotes, which may be a number
	nJoined   // the parts of a string with variables in it
	nVariable // its name
	nArray    // items
	nGroup    // "@" if it always gives an array; a statement whose output is the value
	nTable    // keys and values in turn
	nBlock    // the body, then an nVariable for each parameter, with its default as a kid
	nType     // its name
	nUnary    // the operator or a cast's type; the operand
	nBinary   // the operator; the operands
	nMember   // the subject and the member's name
	nMethod   // the same, then arguments
	nIndex    // the subject and the index
)

func newNode(kind kind, text string, kids ...*node) *node { return &node{kind, text, kids} }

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
	if isLetter(token[0]) && p.keyword() == token || !isLetter(token[0]) && strings.HasPrefix(p.rest, token) {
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
	if word := ahead.while(isLetter); ahead.rest == "" || ahead.at(" \t\n;({})[$'\"@") {
		return strings.ToLower(word)
	}
	return ""
}

func isLetter(char byte) bool { return char|0x20 >= 'a' && char|0x20 <= 'z' }
func isDigit(char byte) bool  { return char >= '0' && char <= '9' }

// isName takes in letters of other scripts, but not marks.
func isName(char byte) bool {
	return isLetter(char) || isDigit(char) || char == '_' || char >= 0x80 && char < 0xF0
}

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
	if !isSection && !words.Has("if foreach for while do switch try trap function filter param enum return exit throw break continue", word) {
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
	n := newNode(nSwitch, "", nil)
	for p.next("-") {
		if strings.EqualFold(p.while(isLetter), "file") {
			p.skip("")
			n.kids[0] = newNode(nCommand, "", newNode(nWord, "Get-Content"), p.argument())
		}
	}
	if n.kids[0] == nil {
		n.kids[0] = p.enclosed("(", ")")
	}
	p.want("{")
	for p.skip("\n;"); p.rest != "" && !p.at("}"); p.skip("\n;") {
		p.argument()
		n.kids = append(n.kids, p.braces())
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
	p.want("{")
	if p.body(block); word == "filter" {
		block.kids[0] = newNode(nProcess, "", block.kids[0])
	}
	p.want("}")
	return newNode(nFunction, name[strings.IndexByte(name, ':')+1:], block)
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
		return !ahead.at(`\_`) && (ahead.rest == "" || !isLetter(ahead.rest[0]))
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
	if ahead := *p; ahead.take("-") && ahead.rest != "" && isLetter(ahead.rest[0]) {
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
