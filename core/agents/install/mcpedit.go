package install

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// serverEditor is a format in which the entry of an MCP server can be edited.
type serverEditor interface {
	editor
	// place locates a value, with its name if the format has no clear line between the two.
	place(text string, at key) (span, bool)
}

// serverDocument is a settings file in which one server's entry is edited. Every edit is read back, and must have
// changed just what was meant.
type serverDocument struct {
	editor    serverEditor
	at        key
	bom, text string
	data      object
}

func (e MCPEntry) open() (*serverDocument, error) {
	d := &serverDocument{editor: json5, at: e.at}
	switch filepath.Ext(e.file) {
	case ".toml":
		d.editor = tomlServers{}
	case ".yaml":
		d.editor = yamlFormat{}
	}
	content, err := readText(e.file)
	if err == nil {
		d.text = strings.TrimPrefix(content, bom)
		d.bom = content[:len(content)-len(d.text)]
		d.data, err = d.editor.decode(d.text)
	}
	if err == nil && d.entry() == nil {
		err = fmt.Errorf("the server %s is no longer in it", e.Name)
	}
	if err != nil {
		return nil, untouched(e.file, err)
	}
	return d, nil
}

func (d *serverDocument) entry() object { return get[object](d.data, d.at) }

func (d *serverDocument) spelling() string {
	place, _ := d.editor.place(d.text, d.at)
	return d.text[place.start:place.end]
}

func (d *serverDocument) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(blankValues(d.spelling(), d.entry()))))
}

// respell spells the entry another way, if that means the same. An empty list or object counts for nothing.
func (d *serverDocument) respell(spelling string) {
	if place, ok := d.editor.place(d.text, d.at); ok {
		d.adopt(place.replace(d.text, spelling), d.entry())
	}
}

// adopt takes a text if it differs from the document's only in having this entry.
func (d *serverDocument) adopt(text string, entry object) bool {
	data, err := d.editor.decode(text)
	if err != nil || !same(withoutEmpties(get[any](data, d.at)), withoutEmpties(decoded(entry))) || !reflect.DeepEqual(with(data, d.at, nil), with(d.data, d.at, nil)) {
		return false
	}
	d.text, d.data = text, data
	return true
}

// set makes the entry this one, member by member where it can.
func (d *serverDocument) set(entry object) error {
	if text, err := d.editMembers(entry); err == nil && d.adopt(text, entry) {
		return nil
	}
	if text, err := d.editor.put(d.text, d.at, ordered(entry)); err == nil && d.adopt(text, entry) {
		return nil
	}
	return fmt.Errorf("the entry %v is written in a form that Beam does not edit; give each of its settings a line", d.at[len(d.at)-1])
}

func (d *serverDocument) editMembers(entry object) (text string, err error) {
	text, was := d.text, d.entry()
	// The command comes first, as people write it.
	for _, name := range append([]string{"command"}, slices.Sorted(maps.Keys(entry))...) {
		if value, ok := entry[name]; ok && !same(was[name], value) {
			was = as[object](with(was, key{name}, value))
			if edited, ok := d.editHead(text, d.at.with(name), as[[]any](d.entry()[name]), as[[]any](value)); ok {
				text = edited
			} else if text, err = d.editor.put(text, d.at.with(name), ordered(value)); err != nil {
				return "", err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if _, stays := entry[name]; !stays && err == nil {
			text, err = d.editor.cut(text, d.at.with(name))
		}
	}
	return text, err
}

// editHead adds or removes the first items of a list, so that the rest keep their lines and comments.
func (d *serverDocument) editHead(text string, at key, was, now []any) (string, bool) {
	short, long := was, now
	if len(was) > len(now) {
		short, long = now, was
	}
	place, found := d.editor.place(text, at)
	count := len(long) - len(short)
	if !found || len(short) == 0 || !same(long[count:], short) {
		return "", false
	}
	var items []string
	for _, item := range long[:count] {
		items = append(items, inlineValue(item, ": "))
	}
	start, head := place.start+1, strings.Join(items, ", ")+", "
	if text[place.start] != '[' {
		// A list in YAML's block style.
		start = place.start + strings.Index(text[place.start:place.end], "- ")
		margin, _ := marginAt(text, start)
		next := newlineOf(text) + margin
		head = "- " + strings.Join(items, next+"- ") + next
	} else if strings.ContainsAny(text[start:start+1], blanks) {
		head = strings.TrimSuffix(head, " ")
	}
	if len(now) > len(was) {
		return insert(text, start, head), true
	}
	for _, spelled := range []string{head, strings.TrimSuffix(head, " ")} {
		if strings.HasPrefix(text[start:], spelled) {
			return span{start, start + len(spelled)}.replace(text, ""), true
		}
	}
	return "", false
}
