package secrets

import (
	"strings"
)

// This file matches values that a name gives away: NAME=value, "name": "value", --name value.

// syntax is how a value is tied to its name. The more a syntax is used for
// code and prose, the more a bare value has to look like a secret.
type syntax uint8

const (
	unrelated syntax = iota
	assigned         // NAME=value, --name=value, <name>value: the value is data
	argument         // --name value, set name value
	spaced           // name = value: a settings file, or code
	labelled         // name: value: YAML or a header, or code, or prose
)

// field is a name in the text, and the value that follows it.
type field struct {
	text       string
	start, end int
	kind       nameKind
	syntax     syntax
	value      value
}

func (f *field) name() string { return f.text[f.start:f.end] }

func (s *scanner) matchName(at int) {
	if at < s.nameEnd {
		return
	}
	text := s.text
	f := field{text: text, end: skip(text, at, dotted)}
	s.nameEnd = f.end
	if !is(text, f.end, equals|colon|space|quote) && !isOneOf(text, f.end, `\>`) {
		return
	}
	f.start = skipBack(text, at, dotted)
	if f.start < at && isEscapedSpace(text, f.start-1) {
		f.start++
	}
	var from int
	if f.syntax, from = f.findValue(); f.syntax == unrelated {
		return
	}
	if f.kind = f.classify(); f.kind == notSecret {
		return
	}
	if skipQuote(text, f.end) == f.end && closesString(text, from) {
		return
	}
	f.value = readValue(text, from)
	if s.matchHeader(&f) || !f.holdsSecret() {
		return
	}
	rule := "secret"
	if f.kind == passwordName {
		rule = "password"
	}
	s.nameEnd = finish(text, from)
	s.guess(f.value.start, s.nameEnd, rule)
}

// classify adds the names that are secret only in a query or a connection string.
func (f *field) classify() nameKind {
	name := f.name()
	if f.syntax == assigned && isOneOf(f.text, f.start-1, "?&;") {
		switch strings.ToLower(name) {
		case "pwd", "pass":
			return passwordName
		case "key", "sig", "signature", "x-amz-signature", "x-goog-signature":
			if v := readValue(f.text, f.end+1); v.end-v.start >= 16 && looksChosen(f.text[v.start:v.end]) {
				return tokenName
			}
		}
	}
	return classify(name)
}

// findValue reads what follows the name, and returns where a value would start.
func (f *field) findValue() (syntax, int) {
	text := near(f.text, f.end)
	afterName := skipQuote(text, f.end)
	quoted := afterName > f.end
	if quoted && byteAt(text, afterName) == ']' {
		afterName++
	}
	i := skip(text, afterName, blank)
	rest := text[i:]
	switch {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "://"):
		return unrelated, 0
	case strings.HasSuffix(text[:f.start], "${"):
		if strings.HasPrefix(rest, ":-") || strings.HasPrefix(rest, ":=") {
			return argument, i + 2
		}
		return unrelated, 0
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "?="):
		return spaced, skip(text, i+2, blank)
	case byteAt(text, i) == '=' && i == f.end:
		return assigned, i + 1 // with a blank after it, the value is empty
	case byteAt(text, i) == '=':
		return spaced, skip(text, i+1, blank)
	case byteAt(text, i) == ':':
		return f.afterColon(text, i+1, quoted)
	case byteAt(text, i) == '>' && byteAt(text, f.start-1) == '<':
		// Each element's text ends at the next tag, so this reads nothing twice.
		if n := strings.IndexByte(f.text[i:], '<'); n > 0 && byteAt(f.text, i+n+1) == '/' && !has(f.text[i:i+n], space) {
			return assigned, i + 1
		}
	}
	if from := valueAttribute(text, afterName); from > 0 {
		return assigned, from
	}
	if quoted && byteAt(text, i) == ',' && isSetterCall(text, f.start-1) {
		return spaced, skip(text, i+1, blank)
	}
	if from := nextInList(text, i); quoted && from > 0 && strings.HasPrefix(f.name(), "--") && !opensCall(text, f.start) {
		return argument, from
	}
	if !quoted && i > f.end && f.takesArgument(i) {
		if byteAt(text, i) == '\\' && is(text, i+1, lineBreak) {
			i = skip(text, i+1, space)
		}
		return argument, i
	}
	return unrelated, 0
}

func (f *field) afterColon(text string, i int, quotedName bool) (syntax, int) {
	from := skip(text, i, blank)
	if !quotedName && isOneOf(text, f.start-1, "/$") || quotedName && is(text, i-2, blank) && byteAt(text, skipBack(text, f.start-1, blank)-1) == '?' {
		return unrelated, 0 // a path, a variable, or a branch of a ? b : c
	}
	if byteAt(text, from) == '{' {
		if inner := wrappedValue(text, from+1); inner > 0 {
			return labelled, inner
		}
	}
	// A declared type, as in password: str = "x".
	if typeEnd := skip(text, from, letter); typeEnd > from && strings.HasPrefix(text[typeEnd:], " = ") {
		return spaced, typeEnd + len(" = ")
	}
	return labelled, from
}

// valueAttribute finds the value in the pairs of Kubernetes, ECS and XML: name: API_KEY, value: x.
func valueAttribute(text string, i int) int {
	if byteAt(text, i) == ',' {
		i++
	}
	i = skipQuote(text, skip(text, i, space))
	if !hasPrefixFold(text[i:], "value") {
		return 0
	}
	if i = skipQuote(text, i+len("value")); !is(text, i, colon|equals) {
		return 0
	}
	return skip(text, i+1, blank)
}

// wrappedValue finds the value in an object that only wraps it: {"value": x}, or as Terraform prints its outputs,
// {"sensitive": true, "type": "string", "value": x}. i is past the brace.
func wrappedValue(text string, i int) int {
	from := valueAttribute(text, i)
	for ; from == 0 && i < len(text) && !isOneOf(text, i, "{}"); i++ {
		if text[i] == ',' {
			from = valueAttribute(text, i)
		}
	}
	return from
}

// nextInList finds the string after the comma at i, as in ["--token", "x"], unless that is another flag.
func nextInList(text string, i int) int {
	from := skip(text, i+1, space)
	if inside := skipQuote(text, from); byteAt(text, i) != ',' || inside == from || is(text, inside, dash) {
		return 0
	}
	return from
}

// opensCall reports whether the quoted word at i is a call's first argument, as where a program declares its flags.
func opensCall(text string, i int) bool {
	return byteAt(text, skipBack(text, i-1, space)-1) == '('
}

// isSetterCall reports whether the quote at i opens the first argument of Setenv, setHeader or the like.
func isSetterCall(text string, i int) bool {
	if byteAt(text, i-1) != '(' {
		return false
	}
	callee := wordBefore(text, i-1)
	return hasPrefixFold(callee, "set") || hasPrefixFold(callee, "put") || hasPrefixFold(callee, "getenv") || callee == "define"
}

// takesArgument reports whether the word at i is the name's value, though only blanks are between them.
func (f *field) takesArgument(i int) bool {
	text, name := f.text, f.name()
	if is(text, i, dash) {
		return false
	}
	if is(name, 0, dash) {
		return byteAt(text, f.start-1) != ')'
	}
	before := wordBefore(text, f.start)
	switch before {
	case "ENV", "setenv", "setx", "-gx", "-Ux":
		return true
	case "set", "SET":
		return has(name, underscore|dot) || name == "requirepass"
	}
	switch name {
	case "requirepass", "masterauth":
		return startsLine(text, f.start)
	case "password": // a netrc file
		user := skipBack(text, skipBack(text, f.start, space), dotted)
		if byteAt(text, user-1) == '@' {
			user = skipBack(text, user-1, dotted|plus)
		}
		return wordBefore(text, user) == "login"
	}
	return name == "_authToken"
}

// holdsSecret decides whether the field's value is a literal secret.
func (f *field) holdsSecret() bool {
	text := f.text
	v := text[f.value.start:f.value.end]
	switch {
	case f.kind != passwordName && (len(v) < 3 || has(v, blank) && !isGenerated(v)),
		f.kind == vagueName && (len(v) < 7 || !looksChosen(v)) && !f.isLoginPair(v),
		f.value.quoted && text[f.value.start-1] == '`' && f.syntax <= argument,
		!f.value.quoted && !f.isBareSecret(v):
		return false
	case f.syntax > argument && has(v, blank) && strings.Contains(strings.ToLower(v), "password"):
		return false // a label or an error message
	case strings.Contains(v, "://") && !strings.Contains(v, "@"):
		return false // a secret in its query is matched by itself
	case f.syntax > argument && strings.EqualFold(v, f.name()) && f.kind != passwordName:
		return false // a constant that spells its own name
	}
	return isLiteral(v)
}

// isLoginPair reports whether a vague name is used in a way that leaves no doubt: pass: "x", --auth user:x.
func (f *field) isLoginPair(v string) bool {
	return f.name() == "pass" && f.value.quoted || f.name() == "PASS" && f.syntax == assigned && len(v) > 5 ||
		f.syntax <= argument && has(v, colon)
}

// isBareSecret tells an unquoted value from code and prose.
func (f *field) isBareSecret(v string) bool {
	text, name := f.text, f.name()
	flag, env := is(name, 0, dash), !has(name, lower)
	switch {
	case v == "", isOneOf(v, 0, "|>"):
		return false
	case f.syntax == argument:
		return !isProse(v) && !strings.HasPrefix(v, "id=") && !isOneOf(v, 0, "<>|&#([") &&
			(!only(v, upper|underscore) || !IsSecretName(v))
	case f.syntax == assigned && (flag || env || isOneOf(text, f.start-1, "?&=")):
		return !isOneOf(v, 0, "([") && (!isExpression(v) || !strings.ContainsAny(v, "([") && !isOneOf(text, f.value.end, ",)"))
	case isExpression(v), isTypeName(v), name == "PASS", f.syntax == spaced && strings.HasPrefix(v, "0x") && len(v) < 20:
		return false
	}
	variable := only(strings.TrimLeft(v, "&*!@:"), identifier)
	next := byteAt(text, f.value.end)
	inCode := next == ')' || next == ',' && !is(text, f.value.end+1, alnum) || next == ';' && f.syntax != assigned
	switch {
	case inCode && strings.ContainsAny(v, "([{"), strings.Contains(v, ");"):
		return false
	case isGenerated(v), f.kind == passwordName && only(v, digit) && is(text, f.end, quote):
		return true
	case variable && (inCode || f.isCopyOf(v)):
		return false
	case f.syntax == assigned:
		return true
	case f.syntax == labelled && is(text, f.start-1, quote) && is(text, f.value.end, quote) && has(name, dash):
		return true // a header given to curl
	case f.syntax == labelled && !is(text, f.value.start-1, blank):
		return looksChosen(v) && startsLine(text, f.start)
	case looksChosen(v):
		return true
	}
	// What is left is a plain word or number, which counts only as the whole line of a settings file.
	return startsLine(text, f.start) && endsLine(text, f.value.end) && !inCode && has(v, alnum) &&
		name != "passwd" && // a line of nsswitch.conf
		(f.kind == passwordName || f.syntax == labelled && len(v) > 4 || !variable && len(v) > 7)
}

// isCopyOf reports whether v is another variable for the same thing, as in
// self.token = token. A password is often just such a word, so it gets less doubt.
func (f *field) isCopyOf(v string) bool {
	if f.kind == passwordName && (f.syntax == labelled || has(v, digit) || !has(f.name(), lower)) {
		return false
	}
	if f.syntax == assigned {
		return strings.HasSuffix(f.name(), v)
	}
	return classify(v) != notSecret && (f.syntax == spaced || has(v, upper))
}

// isProse lists the words that follow a flag in a sentence about it.
func isProse(v string) bool {
	switch strings.TrimRight(v, ".:") {
	case "flag", "flags", "option", "options", "argument", "parameter", "support", "a", "an", "the", "and", "or",
		"is", "are", "was", "to", "for", "in", "if", "of", "as", "with", "when", "from", "instead", "must", "can":
		return true
	}
	return false
}
