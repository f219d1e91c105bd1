package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat edits only what Codex's requirements need: groups of hooks, as arrays of tables, and a switch in a table.
type tomlFormat struct{}

func (tomlFormat) decode(text string) (object, error) {
	var data object
	err := toml.Unmarshal([]byte(text), &data)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return data, err
}

// tomlLine is a table's header or a key with its value, from the start of its line to the end of its last one.
type tomlLine struct {
	span
	// path is the whole key, and depth how much of it is the header's.
	path   key
	depth  int
	header bool
}

// tomlLines takes a text that has been decoded.
func tomlLines(text string) (lines []tomlLine) {
	var parser unstable.Parser
	var table key
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		line, last := tomlLine{header: node.Kind != unstable.KeyValue}, node.Raw
		for steps := node.Key(); steps.Next(); {
			if line.path == nil {
				line.start = strings.LastIndexByte(text[:steps.Node().Raw.Offset], '\n') + 1
			}
			if line.path = line.path.with(string(steps.Node().Data)); line.header {
				last = steps.Node().Raw
			}
		}
		if line.header {
			table = line.path
		} else {
			line.path = table.with(line.path...)
		}
		line.depth, line.end = len(table), int(last.Offset+last.Length)
		line.end += strings.IndexAny(text[line.end:]+"\n", "\r\n")
		lines = append(lines, line)
	}
	return lines
}

// tomlFind locates a key, or a table with all that is under it. An index picks one of an array of tables.
func tomlFind(text string, at key) (span, bool) {
	index, inArray := at[len(at)-1].(int)
	if inArray {
		at = at.parent()
	}
	lines := tomlLines(text)
	for i, line := range lines {
		if !slices.Equal(line.path, at) || inArray && !line.header {
			continue
		}
		if index--; index >= 0 {
			continue
		}
		for _, next := range lines[i+1:] {
			if !line.header || len(next.path) <= len(at) || !next.path.under(at) {
				break
			}
			line.end = next.end
		}
		return line.span, true
	}
	return span{}, false
}

func notOnItsOwnLines(at key) error {
	return fmt.Errorf("%v is written in a form that Beam does not edit; give it a [table] of its own", at[0])
}

func (f tomlFormat) put(text string, at key, value any) (edited string, err error) {
	switch value := value.(type) {
	case hookGroup:
		edited, err = putTOMLGroup(text, at, value.Hooks[0])
	case bool:
		edited = putTOMLSwitch(text, at, value)
	default:
		err = notOnItsOwnLines(at)
	}
	// What was added must not clash with a table that is there, nor land in another.
	data, invalid := f.decode(edited)
	if at[len(at)-1] == any(end) {
		at = at.parent().with(max(0, len(get[[]any](data, at.parent()))-1))
	}
	if invalid != nil || !same(get[any](data, at), value) {
		err = notOnItsOwnLines(at)
	}
	return edited, err
}

func putTOMLGroup(text string, at key, hook hookEntry) (string, error) {
	fields, err := toml.Marshal(hook)
	tables := fmt.Sprintf("[[hooks.%s]]\n[[hooks.%[1]s.hooks]]\n%s", at[1], strings.TrimSpace(string(fields)))
	tables = strings.ReplaceAll(tables, "\n", newlineOf(text))
	if at[len(at)-1] == any(end) {
		return appendTOML(text, tables), err
	}
	place, ok := tomlFind(text, at)
	if !ok {
		return "", notOnItsOwnLines(at)
	}
	return place.replace(text, tables), err
}

// putTOMLSwitch puts TABLE.NAME under the table's header, or beside the dotted keys that stand for one.
func putTOMLSwitch(text string, at key, on bool) string {
	newline, pair := newlineOf(text), fmt.Sprintf("%s = %t", at[1], on)
	for _, line := range tomlLines(text) {
		if line.header && slices.Equal(line.path, at[:1]) {
			return insert(text, line.end, newline+pair)
		}
		if line.depth == 0 && line.path.under(at[:1]) {
			return insert(text, line.end, fmt.Sprint(newline, at[0], ".", pair))
		}
	}
	return appendTOML(text, fmt.Sprint("[", at[0], "]", newline, pair))
}

// appendTOML leaves the blanks at the text's end where they are, so that cut gives the same bytes back.
func appendTOML(text, tables string) string {
	newline := newlineOf(text)
	last := strings.LastIndexFunc(text, func(r rune) bool { return !strings.ContainsRune(blanks, r) })
	if last < 0 {
		return tables + newline + text
	}
	return insert(text, last+strings.IndexAny(text[last:]+"\n", "\r\n"), newline+newline+tables)
}

func (tomlFormat) cut(text string, at key) (string, error) {
	place, ok := tomlFind(text, at)
	if !ok {
		return "", notOnItsOwnLines(at)
	}
	if lead := strings.TrimRight(text[:place.start], "\r\n"); lead != "" {
		return lead + text[place.end:], nil
	}
	return strings.TrimPrefix(strings.TrimPrefix(text[place.end:], "\r"), "\n"), nil
}

// empty finds a header with nothing under it, which has no spelling to keep.
func (tomlFormat) empty(text string, at key) (span, bool) {
	if len(at) == 0 {
		return span{}, false
	}
	_, ok := tomlFind(text, at)
	return span{}, ok
}
