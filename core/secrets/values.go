package secrets

import "strings"

// value is the place of a candidate secret, without its quotes.
type value struct {
	start, end int
	quoted     bool
}

// readValue reads the quoted string or bare word at i. If that is longer than a
// window it stops there, and finish reads the rest once it is known to be secret.
func readValue(text string, i int) value { return readUpTo(near(text, i+4), i) }

// finish returns the true end of the value at i.
func finish(text string, i int) int { return readUpTo(text, i).end }

func readUpTo(text string, i int) value {
	open := i
	if isOneOf(text, open, "$bNE@") && isOneOf(text, open+1, `'"`) && is(text, open+2, alnum) {
		open++ // a string prefix of the shell, Python, SQL or C#
	}
	if end := skipQuote(text, open); end > open {
		if strings.HasPrefix(text[open:], `"""`) || strings.HasPrefix(text[open:], "'''") {
			end += 2
		}
		return value{end, quotedEnd(text, end, text[open:end]), true}
	}
	return value{i, bareEnd(text, i), false}
}

// skipQuote steps over a quote at i, and over the backslashes that escape it inside another string.
func skipQuote(text string, i int) int {
	end := i
	for byteAt(text, end) == '\\' && end-i < 7 {
		end++
	}
	if is(text, end, quote) {
		return end + 1
	}
	return i
}

// quotedEnd finds the closing quote. Without one the value ends with its line,
// unless it is wrapped: then the lines up to the quote hold no blanks.
func quotedEnd(text string, i int, closing string) int {
	lineEnd := -1
	for ; i < len(text); i++ {
		switch {
		case text[i] == closing[0] && strings.HasPrefix(text[i:], closing):
			if closing != "'" || byteAt(text, i+1) != '\'' || !is(text, i+2, alnum) {
				return i
			}
			i++ // SQL and YAML double a quote to escape it
		case is(text, i, lineBreak):
			if lineEnd < 0 {
				lineEnd = i
			}
		case lineEnd >= 0 && !is(text, i, base64|base64URL):
			return lineEnd
		case text[i] == '\\' && (len(closing) == 1 || byteAt(text, i+1) == '\\'):
			i++
		}
	}
	return len(text)
}

// bareEnd finds the end of an unquoted word. A password in an env file may hold
// bytes that separate commands elsewhere, so those end the word only when more follows it.
func bareEnd(text string, start int) int {
	end, separator := start, -1
	for ; end < len(text) && !is(text, end, space) && text[end] != 0x1b; end++ {
		c := text[end]
		if is(text, end, base64|dotted) {
			continue
		}
		if c == '\\' && byteAt(text, end+1) == ' ' {
			end++
			continue
		}
		if isEscapedSpace(text, end) || c == '\\' && is(text, end+1, lineBreak) || startsNextField(text, end) {
			break
		}
		if after := skipQuote(text, end); after > end && (!is(text, end-1, alnum) || !is(text, after, alnum)) {
			break
		}
		if separator < 0 && isOneOf(text, end, ";&|<>") && text[start] != '<' {
			separator = end
		}
	}
	if separator >= 0 && is(text, end, blank) && !endsLine(text, end) {
		end = separator
	}
	for end > start && isTrailing(text[start:end]) {
		end--
	}
	return end
}

// startsNextField reports whether "&name=", ";name=", ",name=", "&&" or a closing tag is at i.
func startsNextField(text string, i int) bool {
	if rest := text[i:]; strings.HasPrefix(rest, "&&") || strings.HasPrefix(rest, "</") {
		return true
	}
	if !isOneOf(text, i, "&;,") {
		return false
	}
	end := skip(text, i+1, dotted)
	return end > i+1 && byteAt(text, end) == '='
}

// isTrailing reports whether the last byte of word belongs to the text around it.
func isTrailing(word string) bool {
	switch last := word[len(word)-1]; last {
	case ',', ';':
		return true
	case ':':
		return strings.HasSuffix(word, "):")
	case ')', ']', '}':
		opening := "([{"[strings.IndexByte(")]}", last)]
		return strings.IndexByte(near(word, 0), opening) < 0
	}
	return false
}

// closesString reports whether the quote at i ends a string that began before
// it, as in grep "password=" or input("Password: "), and so opens no value.
func closesString(text string, i int) bool {
	after := skipQuote(text, i)
	if after == i || is(text, after, alnum) {
		return false
	}
	if is(text, after, space) {
		return true
	}
	for j := i - 1; j >= max(0, i-window) && !is(text, j, lineBreak); j-- {
		if text[j] == text[after-1] {
			return !is(text, j-1, alnum) || is(text, j+1, alnum)
		}
	}
	return false
}

// isLiteral reports whether a value could be a secret, and not a stand-in for one or the place of one.
func isLiteral(v string) bool { return !IsPlaceholder(v) && !isPath(v) && !isPattern(v) }

// isPattern reports whether v starts like a regular expression given to grep or sed.
func isPattern(v string) bool {
	return strings.HasPrefix(v, ".*") || strings.HasPrefix(v, ".+") || strings.HasPrefix(v, "[^") ||
		byteAt(v, 0) == '\\' && isOneOf(v, 1, "KSsw(u")
}

func isPath(v string) bool {
	if strings.HasPrefix(v, "./") || strings.HasPrefix(v, "../") || strings.HasPrefix(v, "~/") ||
		strings.HasPrefix(v, `.\`) || is(v, 0, letter) && strings.HasPrefix(v[1:], `:\`) {
		return true
	}
	if !only(v, dotted|slash) {
		return false
	}
	// Base64 may start with a slash too, but hardly with a whole lower-case folder.
	if end := skip(v, 1, lower); byteAt(v, 0) == '/' && end > 3 && (end == len(v) || v[end] == '/') || strings.HasPrefix(v, "/Users/") {
		return true
	}
	switch v[strings.LastIndexByte(v, '.')+1:] {
	case "pem", "key", "crt", "pub", "p12", "pfx", "jks", "json", "yaml", "yml", "toml", "txt", "env",
		"go", "py", "js", "ts", "rs", "rb", "sh", "md", "html":
		return has(v, dot)
	}
	return false
}

// isExpression reports whether a bare word reads as code: f(x), a[0], a.b, &x, *p, !ok.
func isExpression(v string) bool {
	if isOneOf(v, 0, "([{") {
		return true
	}
	v = strings.TrimLeft(v, "&*!@:-^")
	end := skip(v, 0, identifier|dot)
	name, rest := v[:end], v[end:]
	switch {
	case !is(v, 0, letter|underscore), isGenerated(name):
		return false
	case rest == "":
		return has(name, dot) && !is(name, len(name)-1, dot) && !is(name, strings.LastIndexByte(name, '.')+1, digit)
	case isOneOf(rest, 0, "([{<"):
		return len(rest) == 1 || isOneOf(rest, len(rest)-1, ")]}>([") || strings.Contains(rest, ").") ||
			only(rest[1:], identifier|dot|equals) && !has(rest, digit)
	}
	return strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "?.")
}

// isGenerated reports whether v goes between letters and digits more often than a name would.
func isGenerated(v string) bool {
	changes := 0
	for i := 1; i < len(v); i++ {
		if is(v, i, digit) && is(v, i-1, letter) {
			changes++
		}
	}
	return changes >= 3
}

// looksChosen reports whether v is unlike a word of prose or a variable: it is
// long enough, and mixes letters with digits or with a password's symbols.
func looksChosen(v string) bool {
	return len(v) >= 6 && has(v, letter) && (has(v, digit) || strings.ContainsAny(v[1:], "!@#$%^+")) && !isTypeName(v) ||
		len(v) >= 24 && only(v, base64) && isKeyLine(v)
}

func isTypeName(v string) bool {
	switch strings.TrimRight(v, "0123456789") {
	case "str", "String", "SecretStr", "bytes", "bool", "boolean", "number", "int", "uint", "float", "any", "unknown",
		"object", "text", "Text", "Optional", "u", "i", "read", "write", "inherit":
		return true
	}
	return false
}
