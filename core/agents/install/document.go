package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// document is a JSON object that is edited in place. What is added takes the indentation and line ends of the file.
type document struct {
	bom, original   []byte
	tree            hujson.Value
	newline, indent string
}

// node is a value in a document. The zero node is a missing value, which has no members or elements.
// Adding to a node makes stale the nodes that were taken from it.
type node struct {
	doc   *document
	value *hujson.Value
	// margin is the indentation of the line on which the value starts. An inline value shares its line with
	// its parent's bracket or a sibling, and stays on that one line.
	margin string
	inline bool
}

// parseDocument takes what JavaScript's JSON.parse takes, after a byte order mark; and a blank file as empty.
func parseDocument(data []byte) (*document, error) {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	doc := &document{bom: data[:len(data)-len(text)], newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	if len(bytes.Trim(text, blanks)) == 0 {
		text = append([]byte("{}"+doc.newline), text...)
	}
	doc.original = text
	err := checkStrict(text)
	if err == nil {
		doc.tree, err = hujson.Parse(text)
	}
	if err != nil {
		return nil, err
	}
	object, ok := doc.tree.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("line %d: the file must hold an object", lineAt(text, doc.tree.StartOffset))
	}
	if len(object.Members) > 0 {
		if first := doc.root().child(nil, object.Members[0].Name.BeforeExtra); !first.inline {
			doc.indent = first.margin
		}
	}
	return doc, nil
}

const blanks = " \t\r\n"

func checkStrict(text []byte) error {
	var value jsontext.Value
	err := json.Unmarshal(text, &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	offset := min(int(syntax.ByteOffset), len(text))
	before, rest := bytes.TrimRight(text[:offset], blanks), bytes.TrimLeft(text[offset:], ","+blanks)
	atComma := bytes.HasSuffix(before, []byte(",")) || bytes.HasPrefix(text[offset:], []byte(","))
	cause := syntax.Err.Error()
	switch next, _ := utf8.DecodeRune(rest); {
	case bytes.IndexByte(text[:min(4, len(text))], 0) >= 0:
		cause = "the file is not saved as UTF-8"
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file ends before its last bracket or quote is closed"
	case next == '/' || next == '#':
		cause = "a comment, which strict JSON does not allow"
	case atComma && (next == '}' || next == ']'):
		cause = "a comma after the last item, which strict JSON does not allow"
		offset = bytes.LastIndexByte(text[:offset+1], ',')
	}
	return fmt.Errorf("line %d: %s", lineAt(text, offset), cause)
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func (d *document) bytes() []byte {
	for value := range d.tree.All() {
		sweep(value)
	}
	return slices.Concat(d.bom, d.tree.Pack())
}

func (d *document) root() node { return node{doc: d, value: &d.tree} }

func (n node) exists() bool { return n.value != nil }

func (n node) content() hujson.ValueTrimmed {
	if !n.exists() {
		return nil
	}
	return n.value.Value
}

// is reports whether the node is spelled exactly as the literal.
func (n node) is(literal string) bool {
	spelling, _ := n.content().(hujson.Literal)
	return string(spelling) == literal
}

// text is a string's value, and "" for anything else.
func (n node) text() string {
	spelling, _ := n.content().(hujson.Literal)
	if spelling.Kind() != '"' {
		return ""
	}
	return spelling.String()
}

func (n node) raw() []byte { return hujson.Value{Value: n.content()}.Pack() }

// child is the node for a value of n's, given the blanks that lead up to it or its name.
func (n node) child(value *hujson.Value, lead hujson.Extra) node {
	if end := bytes.LastIndexAny(lead, "\r\n"); end >= 0 {
		return node{doc: n.doc, value: value, margin: string(lead[end+1:])}
	}
	return node{doc: n.doc, value: value, margin: n.margin, inline: true}
}

// member returns the last member with the name, which is the one that JavaScript keeps.
func (n node) member(name string) node {
	if object, ok := n.content().(*hujson.Object); ok {
		for i := range slices.Backward(object.Members) {
			if member := &object.Members[i]; member.Value.Value != nil && (node{value: &member.Name}).text() == name {
				return n.child(&member.Value, member.Name.BeforeExtra)
			}
		}
	}
	return node{}
}

func (n node) elements() []node {
	var list []node
	if array, ok := n.content().(*hujson.Array); ok {
		for i := range array.Elements {
			list = append(list, n.child(&array.Elements[i], array.Elements[i].BeforeExtra))
		}
	}
	return list
}

// ensure returns the member of an object that has the name, adding it as the empty object or list given if it is
// missing. A member of another type is an error.
func (n node) ensure(name string, empty any) (node, error) {
	fresh, err := n.format(empty)
	if err != nil {
		return node{}, err
	}
	found := n.member(name)
	if object, ok := n.content().(*hujson.Object); ok && !found.exists() {
		var last *hujson.Value
		if count := len(object.Members); count > 0 {
			last = &object.Members[count-1].Name
		}
		member := hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: n.leadAfter(last, &object.AfterExtra), Value: hujson.String(name)},
			Value: hujson.Value{Value: fresh},
		}
		if len(member.Name.BeforeExtra) > 0 {
			member.Value.BeforeExtra = hujson.Extra(" ")
		}
		object.Members = append(object.Members, member)
		return n.member(name), nil
	}
	if found.content().Kind() != fresh.Kind() {
		return node{}, fmt.Errorf("line %d: %q must be %s", lineAt(n.doc.original, found.value.StartOffset), name, kindName(fresh))
	}
	return found, nil
}

func kindName(value hujson.ValueTrimmed) string {
	if value.Kind() == '[' {
		return "a list"
	}
	return "an object"
}

// remove marks the node as gone. It keeps its slot until the document is written, so other nodes stay valid.
func (n node) remove() { n.value.Value = nil }

// sweep drops the removed items of a list or object.
func sweep(value *hujson.Value) {
	switch content := value.Value.(type) {
	case *hujson.Array:
		content.Elements = slices.DeleteFunc(content.Elements, func(v hujson.Value) bool { return v.Value == nil })
		if count := len(content.Elements); count > 0 {
			content.Elements[count-1].AfterExtra = nil // Or hujson writes a comma after it.
		}
	case *hujson.Object:
		content.Members = slices.DeleteFunc(content.Members, func(m hujson.ObjectMember) bool { return m.Value.Value == nil })
		if count := len(content.Members); count > 0 {
			content.Members[count-1].Value.AfterExtra = nil
		}
	}
}

// append adds a value at the end of a list.
func (n node) append(value any) error {
	array, ok := n.content().(*hujson.Array)
	if !ok {
		return errors.New("not a list")
	}
	var last *hujson.Value
	if count := len(array.Elements); count > 0 {
		last = &array.Elements[count-1]
	}
	lead := n.leadAfter(last, &array.AfterExtra)
	array.Elements = append(array.Elements, hujson.Value{BeforeExtra: lead})
	return n.child(&array.Elements[len(array.Elements)-1], lead).set(value)
}

// leadAfter returns the blanks to put before a new last item of n: those of the item before it, if there is one.
// For a first item it also gives the closing bracket a line of its own.
func (n node) leadAfter(last *hujson.Value, closing *hujson.Extra) hujson.Extra {
	if last != nil {
		if sibling := n.child(last, last.BeforeExtra); !sibling.inline {
			return hujson.Extra(n.doc.newline + sibling.margin)
		}
		return last.BeforeExtra
	}
	if n.inline {
		return nil
	}
	if !bytes.ContainsAny(*closing, "\r\n") {
		*closing = slices.Concat(*closing, hujson.Extra(n.doc.newline+n.margin))
	}
	return hujson.Extra(n.doc.newline + n.margin + n.doc.indent)
}

// set replaces the node's value.
func (n node) set(value any) (err error) {
	n.value.Value, err = n.format(value)
	return err
}

func (n node) format(value any) (hujson.ValueTrimmed, error) {
	var layout []json.Options
	if !n.inline {
		layout = append(layout, jsontext.WithIndent(n.doc.indent), jsontext.WithIndentPrefix(n.margin))
	}
	text, err := json.Marshal(value, layout...)
	if err != nil {
		return nil, err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(n.doc.newline)))
	return parsed.Value, err
}
