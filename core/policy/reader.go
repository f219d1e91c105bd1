package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/jsonc"
	"github.com/beamguard/beam/platform/typo"
)

const (
	maxProblems = 50
	maxText     = 1000
)

// reader streams a file's JSON. After a value that is wrong it goes on, so that one run tells of every mistake.
// After bad syntax every read gives nothing.
type reader struct {
	*File
	decoder *jsontext.Decoder
	text    string
	// offset is where the last token ended. Up to counted, the text has that many newlines.
	offset, counted, newlines int
	// mistakes counts the problems, also past maxProblems.
	mistakes int
	// guards is true while what is being read could stop a call or hide a secret.
	guards bool
	ended  bool
}

func newReader(f *File, data []byte) *reader {
	text := jsonc.Standard(data)
	// Keys are compared in any letter case, so the decoder's own search for repeated ones would not do.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	return &reader{File: f, decoder: decoder, text: string(text), guards: true}
}

func (r *reader) wrong(format string, args ...any) { r.wrongAt(r.line(), format, args...) }

func (r *reader) wrongAt(line int, format string, args ...any) {
	if r.ended {
		return
	}
	if r.mistakes++; r.mistakes <= maxProblems {
		r.Problems = append(r.Problems, Problem{r.Origin, line, secrets.RedactEvident(fmt.Sprintf(format, args...)), r.guards})
	} else if r.guards {
		r.Problems[maxProblems-1].Broken = true
	}
}

// unknown reports a word that is none of the choices.
func (r *reader) unknown(line int, what, word string, choices []string) {
	hint := "choose from " + strings.Join(choices, ", ")
	if r.mistakes < maxProblems {
		if meant := typo.Nearest(word, choices); meant != "" {
			hint = fmt.Sprintf("did you mean %q?", meant)
		} else if what == "rule" {
			hint = "see `beam policy rules`; another file's rules cannot be named"
		}
	}
	r.wrongAt(line, "there is no %s %.60q; %s", what, word, hint)
}

// peek returns the first byte of the next token, or 0 at the end. The decoder checks it when it is read.
func (r *reader) peek() byte {
	for i := r.offset; i < len(r.text) && !r.ended; i++ {
		if c := r.text[i]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
	return 0
}

// line returns the line of the last token.
func (r *reader) line() int {
	r.newlines, r.counted = r.newlines+strings.Count(r.text[r.counted:r.offset], "\n"), r.offset
	return r.newlines + 1
}

// advance moves on after a read, and ends the file at bad syntax.
func (r *reader) advance(err error) bool {
	if r.offset = int(r.decoder.InputOffset()); err == nil {
		return !r.ended
	}
	r.guards = true
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.wrongAt(jsonc.Line([]byte(r.text), syntax.ByteOffset), "%v", syntax.Err)
	} else {
		r.wrong("the file ends before its last bracket or quote is closed")
	}
	r.ended = true
	return false
}

// value reads a value of any kind, and returns it as it is written.
func (r *reader) value() string {
	value, err := r.decoder.ReadValue()
	if !r.advance(err) {
		return ""
	}
	return r.text[r.offset-len(value) : r.offset]
}

// expect reports whether the next value starts with the byte. Any other is skipped, and is a mistake.
func (r *reader) expect(first byte, want string) bool {
	if r.peek() != first {
		r.value()
		r.wrong("expected %s here", want)
		return false
	}
	return true
}

// bracket reads the start or end of an object or list.
func (r *reader) bracket() bool {
	_, err := r.decoder.ReadToken()
	return r.advance(err)
}

// more reports whether an object or list goes on, and closes it if not.
func (r *reader) more(end byte) bool {
	if r.peek() == end {
		r.bracket()
		return false
	}
	return !r.ended
}

// unquote gives the content of a string that the decoder has checked. Most have no escape, and need no copy.
func unquote(quoted string) string {
	if len(quoted) >= 2 && !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// object yields each key as it is spelt in keys, of which the first required must be there. The caller reads its value.
func (r *reader) object(keys []string, required int) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !r.expect('{', "an object in { }") || !r.bracket() {
			return
		}
		line, mistakes, seen := r.line(), r.mistakes, 0
		for r.more('}') {
			name := unquote(r.value()) // The decoder takes nothing but a string here.
			i := slices.Index(keys, name)
			if i < 0 {
				i = slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, name) })
			}
			switch {
			case i < 0:
				r.unknown(r.line(), "key", name, keys)
				r.value()
			case seen&(1<<i) != 0:
				r.wrong("%q is there twice; put its values in one place", keys[i])
				r.value()
			default:
				if seen |= 1 << i; !yield(keys[i]) {
					return
				}
			}
		}
		for i, key := range keys[:required] {
			if seen&(1<<i) == 0 && r.mistakes == mistakes {
				r.wrongAt(line, "%q is missing", key)
			}
		}
	}
}

// list calls item for each value of a list.
func (r *reader) list(item func()) {
	if r.expect('[', "a list in [ ]") && r.bracket() {
		for r.more(']') {
			item()
		}
	}
}

// string reads a text that is not empty. It returns "" after a mistake.
func (r *reader) string() string {
	if !r.expect('"', "a text in quotes") {
		return ""
	}
	text := strings.TrimSpace(unquote(r.value()))
	if text == "" || len(text) > maxText {
		r.wrong("a text must have between 1 and %d characters", maxText)
		return ""
	}
	return text
}

// strings calls use for one text, or for each in a list of them.
func (r *reader) strings(use func(string)) {
	one := func() {
		if text := r.string(); text != "" {
			use(text)
		}
	}
	if r.peek() == '[' {
		r.list(one)
	} else {
		one()
	}
}
