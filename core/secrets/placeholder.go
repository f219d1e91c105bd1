package secrets

import "strings"

// IsPlaceholder reports whether value only stands in for a secret: it is empty,
// a reference ($VAR, {{ var }}), a blank to fill in (<token>, xxx, changeme,
// your-key-here) or a switch (true, none). A value does not become one by
// containing "fake" or "example", because planted canaries look like that.
func IsPlaceholder(value string) bool {
	value = strings.Trim(value, " \t\r\n\"'`")
	if len(value) > window {
		return false
	}
	return isPunctuation(value) || isReference(value) || isMask(value) || isStockPhrase(value)
}

// isPunctuation reports whether value is at most a few ASCII signs.
func isPunctuation(value string) bool {
	return len(value) < 6 && !has(value, alnum) && !strings.ContainsFunc(value, func(r rune) bool { return r > '~' })
}

// isReference reports whether something else fills the value in.
func isReference(value string) bool {
	first, last := byteAt(value, 0), byteAt(value, len(value)-1)
	switch {
	case strings.HasPrefix(value, markerPrefix), strings.HasPrefix(value, "op://"):
		return true
	case strings.Contains(value, "$("), strings.Contains(value, "${"), strings.Contains(value, "#{") && last == '}',
		strings.Contains(value, "{{") && strings.Contains(value, "}}"):
		return true
	case first == '<' && (last == '>' || only(value[1:], letter|dash|underscore)), first == '[' && last == ']', first == '{' && last == '}' && !has(value, quote):
		return true
	case first == '%':
		// %VAR%, %(name)s or a formatting verb.
		return last == '%' || len(value) <= 3 || value[1] == '(' || is(value, 1, letter) && !is(value, 2, alnum)
	case first == '\\':
		return byteAt(value, 1) == '$' || len(value) == 2
	case first == '$':
		// A password hash such as $2b$12$... starts with a dollar too.
		end := skip(value, 1, identifier)
		return len(value) == 2 || is(value, 1, letter|underscore) &&
			(end == len(value) || !has(value[:end], lower) || isOneOf(value, end, "/:.-[ \\"))
	}
	return strings.HasPrefix(value, "env(") && last == ')' || strings.HasPrefix(value, "process.env.") ||
		strings.HasPrefix(value, "os.environ")
}

// isMask reports whether the value is blanked out, perhaps after a vendor's prefix: xxx, sk-..., ghp_****.
func isMask(value string) bool {
	shown := strings.TrimRight(value, "xX*.-_•…")
	hidden := value[len(shown):]
	switch {
	case shown == "":
		return true
	case len(shown) > len("sk-ant-api03") || len(hidden) < 3:
		return false
	}
	return is(hidden, 0, dash|underscore|dot) || strings.HasPrefix(hidden, "***") || strings.HasPrefix(hidden, "…")
}

func isStockPhrase(value string) bool {
	if !only(value, dotted|blank|slash) && !strings.HasSuffix(value, "!") {
		return false
	}
	switch strings.TrimSuffix(strings.ToLower(value), "!") {
	case "true", "false", "yes", "no", "on", "off", "0", "1", "null", "nil", "none", "undefined", "empty", "n/a",
		"set", "unset", "not set", "not-set", "not_set", "notset", "missing", "required", "optional", "enabled", "disabled",
		"test", "testing", "example", "sample", "dummy", "fake", "mock", "default", "unused", "not-needed",
		"todo", "tbd", "fixme", "redacted", "hidden", "masked", "string", "value", "foo", "bar":
		return true
	}
	return isInstruction(value)
}

// isInstruction reports whether the value is words that ask to be replaced, or
// that only name what belongs there: your-key-here, CHANGE_ME, test-token.
func isInstruction(value string) bool {
	if has(value, digit) && !strings.HasPrefix(value, "sk-") {
		return false
	}
	var first, last string
	count := 0
	for start, end := nextWord(value, 0); start < end; start, end = nextWord(value, end) {
		last = strings.ToLower(value[start:end])
		if count++; count == 1 {
			first = last
		}
		if last == "your" || last == "placeholder" || last == "changeme" || last == "replaceme" {
			return true
		}
	}
	switch first {
	case "change", "replace", "insert", "enter", "paste", "fill":
		return count > 1
	case "test", "dummy", "example", "sample":
		return (count == 2 || count == 3) && (last == "key" || last == "token")
	}
	return count > 1 && last == "here" || count == 1 && strings.HasPrefix(first, "your")
}
