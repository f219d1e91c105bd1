package install

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/lazy"
)

const quoted = `"(?:[^"\\\n]|\\\r\n|\\(?s:.))*"|'(?:[^'\\\n]|\\\r\n|\\(?s:.))*'`

var (
	stringOrComment = lazy.Regexp(quoted + `|//[^\n]*|/\*(?s:.*?)\*/`)
	json5Token      = lazy.Regexp(quoted + `|[\pL\pM\pN_$+.-]+|,`)
	// json5Escapes turns the inside of a JSON5 string into that of a JSON one.
	json5Escapes = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`, "\t", `\t`, "\\\r\n", "", "\\\n", "",
		`\x`, `\u00`, `\0`, `\u0000`, `\v`, `\u000b`, `\b`, `\b`, `\f`, `\f`, `\n`, `\n`, `\r`, `\r`, `\t`, `\t`, `\u`, `\u`, `\`, "")
)

// blankComments returns a text of the same length, without the comments that the dialect allows.
func (d jsonDialect) blankComments(text string) string {
	if d == strictJSON {
		return text
	}
	return stringOrComment().ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '/' {
			return strings.Repeat(" ", len(token))
		}
		return token
	})
}

// translation is a text written again as strict JSON, so that a JSON parser can check it and locate its values.
type translation struct {
	strict string
	// ends pairs the offset at which each rewritten token ends with the one in the source.
	ends []struct{ strict, source int }
}

// source returns the offset in the source for one in the strict text.
func (t translation) source(offset int) int {
	if i := sort.Search(len(t.ends), func(i int) bool { return t.ends[i].strict > offset }); i > 0 {
		return offset - t.ends[i-1].strict + t.ends[i-1].source
	}
	return offset
}

// translate rewrites a text that has no comments. What is not valid in the dialect is left for check to find.
func (d jsonDialect) translate(code string) translation {
	if d != json5 {
		return translation{strict: code}
	}
	var t translation
	var strict strings.Builder
	done := 0
	for _, match := range json5Token().FindAllStringIndex(code, -1) {
		before, token, after := code[:match[0]], code[match[0]:match[1]], code[match[1]:]
		if rewritten := strictToken(strings.TrimRight(before, blanks), token, strings.TrimLeft(after, blanks)); rewritten != token {
			strict.WriteString(before[done:] + rewritten)
			done = match[1]
			t.ends = append(t.ends, struct{ strict, source int }{strict.Len(), done})
		}
	}
	t.strict = strict.String() + code[done:]
	return t
}

func strictToken(before, token, after string) string {
	switch {
	case token == ",":
		if before != "" && after != "" && !strings.ContainsAny(before[len(before)-1:], "[{,") && strings.ContainsAny(after[:1], "]}") {
			return " "
		}
		return token
	case token[0] == '"' || token[0] == '\'':
		return `"` + json5Escapes.Replace(token[1:len(token)-1]) + `"`
	case strings.HasPrefix(after, ":"):
		return `"` + token + `"`
	}
	_, floatErr := strconv.ParseFloat(token, 64)
	_, intErr := strconv.ParseInt(token, 0, 64)
	if (floatErr == nil || intErr == nil) && !jsontext.Value(token).IsValid() {
		return "0" // Beam reads no number that is spelled as 0x1F, .5 or NaN.
	}
	return token
}

// check takes what JavaScript's JSON.parse takes, and names the usual mistakes.
func (t *jsonTree) check() error {
	var value jsontext.Value
	err := json.Unmarshal([]byte(t.strict), &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	offset := min(t.source(int(syntax.ByteOffset)), len(t.code))
	before, rest := t.code[:beforeBlanks(t.code, offset)], strings.TrimLeft(t.code[offset:], ","+blanks)
	atComma := strings.HasSuffix(before, ",") || strings.HasPrefix(t.code[offset:], ",")
	cause := syntax.Err.Error()
	switch next := rest[:min(1, len(rest))]; {
	case strings.Contains(t.text[:min(4, len(t.text))], "\x00"):
		cause = "the file is not saved as UTF-8"
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file ends before its last bracket or quote is closed"
	case next == "/" || next == "#":
		cause = "a comment, of a kind that this agent does not read"
	case atComma && (next == "}" || next == "]"):
		cause = "a comma after the last item, which this agent does not read"
		offset = strings.LastIndexByte(t.code[:offset+1], ',')
	}
	return fmt.Errorf("line %d: %s", lineAt(t.text, offset), cause)
}
