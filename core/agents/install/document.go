package install

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// format reads one kind of settings file. An error gives the line and the cause.
type format interface {
	decode(text string) (object, error)
}

// editor is a format that can be edited in place. What it adds takes the indentation and line ends of the text,
// and cutting it out again leaves the bytes that were there, but for the spelling of an empty list or object.
type editor interface {
	format
	// put replaces the value at the key, or adds it last, with whatever objects and lists lead to it.
	put(text string, at key, value any) (string, error)
	cut(text string, at key) (string, error)
	// empty locates the spelling of an empty list or object that holds no comment.
	empty(text string, at key) (span, bool)
}

// span is a part of a text, by its offsets.
type span struct{ start, end int }

func (s span) replace(text, with string) string { return text[:s.start] + with + text[s.end:] }

func insert(text string, offset int, added string) string {
	return span{offset, offset}.replace(text, added)
}

const (
	blanks = " \t\r\n"
	bom    = "\ufeff"
)

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// beforeBlanks moves an offset back over the blanks that lead up to it.
func beforeBlanks(text string, offset int) int { return len(strings.TrimRight(text[:offset], blanks)) }

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// wrongKind is the error for a value that cannot hold the step that follows it.
func wrongKind(line int, at key, step any) error {
	kind := "a list"
	if _, named := step.(string); named {
		kind = "an object"
	}
	if len(at) == 0 {
		return fmt.Errorf("line %d: the file must hold %s", line, kind)
	}
	return fmt.Errorf("line %d: %q must be %s", line, fmt.Sprint(at[len(at)-1]), kind)
}

const maxSettings = 8 << 20

// readText reads an agent's file. A missing one is empty.
func readText(path string) (string, error) {
	data, err := files.ReadLimited(path, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w (it must be a file of up to %d MB that you can read)", err, maxSettings>>20)
	}
	return string(data), nil
}

// document is a settings file that is being edited.
type document struct {
	editor    editor
	bom, text string
	data      object
	// empties holds the spelling of each list or object that was empty before Beam added to it, by its key.
	empties map[string]string
}

func parseDocument(e editor, content string, empties map[string]string) (*document, error) {
	text := strings.TrimPrefix(content, bom)
	d := &document{editor: e, bom: content[:len(content)-len(text)], empties: empties}
	return d, d.become(text, nil)
}

func (d *document) content() string { return d.bom + d.text }

func (d *document) become(text string, err error) error {
	if err == nil {
		d.text = text
		d.data, err = d.editor.decode(text)
	}
	return err
}

func (d *document) put(at key, value any) error {
	if holder, reached := at.reach(d.data); len(reached) < len(at) && isEmpty(holder) {
		spelling, _ := d.editor.empty(d.text, reached)
		d.empties[fmt.Sprint(reached)] = d.text[spelling.start:spelling.end]
	}
	return d.become(d.editor.put(d.text, at, value))
}

// cut removes a value, and then the lists and objects that were there only to hold it.
func (d *document) cut(at key) error {
	if err := d.become(d.editor.cut(d.text, at)); err != nil {
		return err
	}
	holder := at.parent()
	if !isEmpty(get[any](d.data, holder)) {
		return nil
	}
	spelling, wasThere := d.empties[fmt.Sprint(holder)]
	switch now, bare := d.editor.empty(d.text, holder); {
	case bare && wasThere && (spelling != "" || len(holder) == 0):
		return d.become(now.replace(d.text, spelling), nil)
	case bare && !wasThere && len(holder) > 0:
		return d.cut(holder)
	}
	return nil
}
