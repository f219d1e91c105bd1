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
	text    []byte
	// line is that of the last token, which ended at offset.
	line, offset int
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
	return &reader{File: f, decoder: decoder, text: text, line: 1, guards: true}
}

func (r *reader) wrong(format string, args ...any) { r.wrongAt(r.line, format, args...) }

func (r *reader) wrongAt(line int, format string, args ...any) {
	if r.ended {
		return
	}
	if r.mistakes++; r.mistakes <= maxProblems {
		r.Problems = append(r.Problems, Problem{r.Origin, line, fmt.Sprintf(format, args...), r.guards})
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

// advance keeps count of the line after a read, and ends the file at bad syntax.
func (r *reader) advance(err error) bool {
	offset := int(r.decoder.InputOffset())
	r.line, r.offset = r.line+bytes.Count(r.text[r.offset:offset], []byte("\n")), offset
	if err == nil {
		return !r.ended
	}
	r.guards = true
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.wrongAt(jsonc.Line(r.text, syntax.ByteOffset), "%v", syntax.Err)
	} else {
		r.wrong("the file ends before its last bracket or quote is closed")
	}
	r.ended = true
	return false
}

func (r *reader) skip() { r.advance(r.decoder.SkipValue()) }

// next reads a token of the kind. Any other value is skipped, and is a mistake.
func (r *reader) next(kind jsontext.Kind, want string) (jsontext.Token, bool) {
	if r.ended {
		return jsontext.Null, false
	}
	if r.decoder.PeekKind() != kind {
		r.skip()
		r.wrong("expected %s here", want)
		return jsontext.Null, false
	}
	token, err := r.decoder.ReadToken()
	return token, r.advance(err)
}

// more reports whether an object or list goes on, and closes it if not.
func (r *reader) more(end jsontext.Kind) bool {
	if !r.ended && r.decoder.PeekKind() == end {
		r.next(end, "")
		return false
	}
	return !r.ended
}

// object yields each key as it is spelt in keys, of which the first required must be there. The caller reads its value.
func (r *reader) object(keys []string, required int) iter.Seq[string] {
	return func(yield func(string) bool) {
		if _, ok := r.next('{', "an object in { }"); !ok {
			return
		}
		line, mistakes, seen := r.line, r.mistakes, 0
		for r.more('}') {
			token, ok := r.next('"', "a key")
			if !ok {
				return
			}
			name := token.String()
			switch i := slices.IndexFunc(keys, func(key string) bool { return len(key) == len(name) && strings.EqualFold(key, name) }); {
			case i < 0:
				r.unknown(r.line, "key", name, keys)
				r.skip()
			case seen&(1<<i) != 0:
				r.wrong("%q is there twice; put its values in one place", keys[i])
				r.skip()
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
	if _, ok := r.next('[', "a list in [ ]"); ok {
		for r.more(']') {
			item()
		}
	}
}

// string reads a text that is not empty. It returns "" after a mistake.
func (r *reader) string() string {
	token, ok := r.next('"', "a text in quotes")
	if !ok {
		return ""
	}
	text := strings.TrimSpace(token.String())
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
	if r.decoder.PeekKind() == '[' {
		r.list(one)
	} else {
		one()
	}
}
