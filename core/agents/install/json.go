package install

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonDialect is what an agent's reader takes beyond strict JSON. A blank file counts as an empty object.
type jsonDialect int

const (
	strictJSON jsonDialect = iota
	commentedJSON
	json5
)

// jsonTree is a parsed text. Its values are those of the text's translation into strict JSON.
type jsonTree struct {
	bracketed
	translation
	root hujson.Value
}

func (d jsonDialect) parse(text string) (*jsonTree, error) {
	if strings.Trim(text, blanks) == "" {
		text = "{}" + newlineOf(text) + text
	}
	// Most files are strict JSON, and some are megabytes of it, which take a hundred times as long to translate as to check.
	t := &jsonTree{bracketed: bracketed{text, text}, translation: translation{strict: text}}
	err := t.check()
	if err != nil && d != strictJSON {
		t.code = d.blankComments(text)
		t.translation = d.translate(t.code)
		err = t.check()
	}
	if err == nil {
		t.root, err = hujson.Parse([]byte(t.strict))
	}
	if err == nil && t.root.Value.Kind() != '{' {
		err = wrongKind(lineAt(text, t.span(&t.root).start), nil, "")
	}
	return t, err
}

func (t *jsonTree) span(value *hujson.Value) span {
	return span{t.source(value.StartOffset), t.source(value.EndOffset)}
}

func (d jsonDialect) decode(text string) (object, error) {
	t, err := d.parse(text)
	if err != nil {
		return nil, err
	}
	return as[object](jsonData(t.root)), nil
}

// jsonData reads a value as JavaScript does: the last of two members with one name wins, and no number is too large.
func jsonData(value hujson.Value) any {
	switch content := value.Value.(type) {
	case *hujson.Object:
		members := object{}
		for _, member := range content.Members {
			members[as[string](jsonData(member.Name))] = jsonData(member.Value)
		}
		return members
	case *hujson.Array:
		list := []any{}
		for _, element := range content.Elements {
			list = append(list, jsonData(element))
		}
		return list
	}
	switch literal := as[hujson.Literal](value.Value); literal.Kind() {
	case '"':
		return literal.String()
	case '0':
		return literal.Float()
	case 'n':
		return nil
	default:
		return literal.Bool()
	}
}

// jsonItem is a member or an element. Its head is the member's name, or the element itself.
type jsonItem struct{ head, value *hujson.Value }

func (item jsonItem) items() []jsonItem {
	var list []jsonItem
	switch content := item.value.Value.(type) {
	case *hujson.Object:
		for i := range content.Members {
			list = append(list, jsonItem{&content.Members[i].Name, &content.Members[i].Value})
		}
	case *hujson.Array:
		for i := range content.Elements {
			list = append(list, jsonItem{&content.Elements[i], &content.Elements[i]})
		}
	}
	return list
}

// locate follows the key as far as it leads, and returns the item there and the steps that are left.
func (d jsonDialect) locate(text string, at key) (t *jsonTree, item jsonItem, rest key, err error) {
	if t, err = d.parse(text); err != nil {
		return nil, item, nil, err
	}
	item = jsonItem{&t.root, &t.root}
steps:
	for depth, step := range at {
		_, named := step.(string)
		if kind := item.value.Value.Kind(); named && kind != '{' || !named && kind != '[' {
			return nil, item, nil, wrongKind(lineAt(t.text, t.span(item.value).start), at[:depth], step)
		}
		for i, inner := range slices.Backward(item.items()) {
			if step == any(i) || named && step == jsonData(*inner.head) {
				item = inner
				continue steps
			}
		}
		return t, item, at[depth:], nil
	}
	return t, item, nil, nil
}

// margin returns the indentation of an item, and whether it has a line of its own.
func (t *jsonTree) margin(item jsonItem) (string, bool) {
	return marginAt(t.text, t.span(item.head).start)
}

// indent is the text's step of indentation.
func (t *jsonTree) indent() string {
	if members := (jsonItem{value: &t.root}).items(); len(members) > 0 {
		if margin, ownLine := t.margin(members[0]); ownLine {
			return margin
		}
	}
	return "  "
}

func (t *jsonTree) spell(value any, margin string, ownLine bool) (string, error) {
	var layout []json.Options
	if ownLine {
		layout = append(layout, jsontext.WithIndent(t.indent()), jsontext.WithIndentPrefix(margin))
	}
	text, err := json.Marshal(value, layout...)
	return strings.ReplaceAll(string(text), "\n", newlineOf(t.text)), err
}

func (d jsonDialect) put(text string, at key, value any) (string, error) {
	t, holder, rest, err := d.locate(text, at)
	if err != nil {
		return "", err
	}
	place, newline := t.span(holder.value), newlineOf(text)
	margin, ownLine := t.margin(holder)
	if len(rest) == 0 {
		spelled, err := t.spell(value, margin, ownLine)
		return place.replace(t.text, spelled), err
	}

	// A new item is laid out like the one before it. A first one also gives the closing bracket a line of its own.
	var lead, name string
	if items := holder.items(); len(items) > 0 {
		last := items[len(items)-1]
		if margin, ownLine = t.margin(last); !ownLine && strings.HasSuffix(t.text[:t.span(last.head).start], " ") {
			lead = " "
		}
	} else if outer := margin; ownLine {
		margin += t.indent()
		if inside := t.text[place.start+1 : place.end-1]; strings.Trim(inside, " \t") == "" {
			t.text, t.code = insert(t.text, place.end-1, newline+outer), insert(t.code, place.end-1, newline+outer)
			place.end += len(newline + outer)
		}
	}
	if ownLine {
		lead = newline + margin
	}
	if step, named := rest[0].(string); named {
		name = string(hujson.String(step)) + ":"
		if lead != "" {
			name += " "
		}
	}
	spelled, err := t.spell(rest[1:].wrap(value), margin, ownLine)
	return t.add(place, lead, name+spelled), err
}

func (d jsonDialect) cut(text string, at key) (string, error) {
	t, item, rest, err := d.locate(text, at)
	if err != nil || len(rest) > 0 {
		return text, err
	}
	return t.cut(span{t.span(item.head).start, t.span(item.value).end}), nil
}

// empty takes the blanks around the file's own object as part of its spelling, so that a blank file has one too.
func (d jsonDialect) empty(text string, at key) (span, bool) {
	t, item, rest, err := d.locate(text, at)
	if err != nil || len(rest) > 0 {
		return span{}, false
	}
	place := t.span(item.value)
	if len(at) == 0 && strings.Trim(text, "{}"+blanks) == "" {
		place = span{0, len(text)}
	}
	if strings.Trim(text[place.start:place.end], "{}[]"+blanks) != "" {
		return span{}, false
	}
	return place, true
}
