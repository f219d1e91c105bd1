package rules

import (
	"bytes"
	"strings"
	"unsafe"

	"github.com/corazawaf/libinjection-go"

	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/core/pattern"
)

// matchValues gives libinjection each value of a query that has the punctuation an injection needs. Alone, it takes
// searches such as "1 or 2" for SQL.
func (s *Set) matchValues(line *logline.Line, query []byte) {
	for len(query) > 0 {
		var pair []byte
		pair, query, _ = bytes.Cut(query, []byte("&"))
		if _, value, named := bytes.Cut(pair, []byte("=")); named {
			pair = value
		}
		if len(pair) < len("1'#") {
			continue
		}
		value := s.decode(pair, true)
		if !hasPunctuation(value) {
			continue
		}
		if isSQL(view(value)) {
			s.add(s.byID["injection.sql"], line, pattern.Hit{Text: value, End: len(value)})
		}
		if isScript(view(value)) {
			s.add(s.byID["injection.xss"], line, pattern.Hit{Text: value, End: len(value)})
		}
	}
}

func hasPunctuation(value []byte) bool {
	for _, c := range value {
		switch c {
		case '\'', '"', '(', '=', '<', '>', ';':
			return true
		}
	}
	return false
}

func isSQL(value string) bool {
	found, tokens := libinjection.IsSQLi(value)
	if !found {
		return false
	}
	// The fingerprint has a letter for each of the first tokens.
	const statement, union, stacked, function, variable = "E", "U", "T", "f", "v"
	if strings.ContainsAny(tokens, statement+union+stacked) {
		// A whole statement is what someone searches for. An injection first ends the value that it is put in.
		joined := strings.Contains(tokens, union) || strings.Contains(tokens, "("+statement) ||
			strings.Contains(tokens, ";"+statement) || strings.Contains(tokens, ";"+stacked)
		return joined && strings.ContainsAny(tokens[:1], "s1)(;") && strings.ContainsAny(value, `'"(;=,*@`)
	}
	tail := strings.TrimRight(value, " -")
	if strings.HasSuffix(tokens, "c") && (strings.HasSuffix(tail, "#") || strings.HasSuffix(tail, "/*") || strings.Contains(value[len(tail):], "--")) {
		return true
	}
	// What is left is a condition. Search syntax has "and", "or" and brackets too, but compares nothing.
	if !strings.ContainsAny(tokens[:1], "s1") {
		return false
	}
	if strings.ContainsAny(tokens, function+variable) {
		return strings.ContainsAny(value, "'=") || strings.Contains(tokens, "&f")
	}
	return strings.Contains(tokens, "&") && strings.ContainsAny(value, "=<>")
}

// isScript reports whether value breaks into HTML and calls something. Markup alone is what editors send.
func isScript(value string) bool {
	if !strings.ContainsAny(value, `<"'`) || !strings.ContainsAny(value, "(`") {
		return false
	}
	return (hasHandler(value) || strings.Contains(value, "</") && strings.Contains(strings.ToLower(value), "</script")) && libinjection.IsXSS(value)
}

// hasHandler reports whether value has an attribute whose name starts with "on".
func hasHandler(value string) bool {
	for part := range strings.SplitSeq(value, "=") {
		part = strings.TrimRight(part, " \t\n")
		name := part[strings.LastIndexAny(part, " \t\n\f\r/\"'")+1:]
		if len(name) > len("on") && strings.EqualFold(name[:2], "on") {
			return true
		}
	}
	return false
}

// view reads text as a string without copying it. The string must not outlive the call that it is passed to.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
