package install

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// orderedValue is written with its members in the order of their names, so that an edit always gives the same text.
type orderedValue struct{ value any }

func ordered(value any) orderedValue { return orderedValue{value} }

func (o orderedValue) MarshalJSON() ([]byte, error) {
	return json.Marshal(o.value, json.Deterministic(true))
}

// inlineValue spells a value on one line, as JSON does or, with " = ", as TOML does.
func inlineValue(value any, colon string) string {
	var items []string
	switch value := value.(type) {
	case orderedValue:
		return inlineValue(value.value, colon)
	case object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			spelled := name
			if !plainWord().MatchString(name) || strings.ContainsAny(name, "/:.~") {
				spelled = inlineValue(name, colon)
			}
			items = append(items, spelled+colon+inlineValue(value[name], colon))
		}
		return "{ " + strings.Join(items, ", ") + " }"
	case []any:
		for _, item := range value {
			items = append(items, inlineValue(item, colon))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	text, _ := json.Marshal(value) // What cannot be spelled is noticed when the edit is read back.
	return string(text)
}

func (d jsonDialect) place(text string, at key) (span, bool) {
	t, item, rest, err := d.locate(text, at)
	if err != nil || len(rest) > 0 {
		return span{}, false
	}
	return t.span(item.value), true
}

func (yamlFormat) place(text string, at key) (span, bool) {
	item, rest, err := locateYAML(text, at)
	if err != nil || len(rest) > 0 {
		return span{}, false
	}
	if place, ok := item.brackets(); ok {
		return place, true
	}
	place, _ := item.lines(true)
	return place, true
}

// tomlServers edits the members of any table.
type tomlServers struct{ tomlFormat }

// place takes in a table's header and all the lines under it, and of a key only the value.
func (tomlServers) place(text string, at key) (whole span, found bool) {
	for _, line := range tomlLines(text) {
		switch {
		case !line.header && slices.Equal(line.path, at):
			_, value, _ := strings.Cut(text[line.start:line.end], "=")
			return span{line.end - len(strings.TrimLeft(value, blanks)), line.end}, true
		case line.path.under(at) && found:
			whole.end = line.end
		case line.path.under(at):
			whole, found = line.span, true
		}
	}
	return whole, found
}

func (f tomlServers) put(text string, at key, value any) (string, error) {
	spelled, last := inlineValue(value, " = "), tomlLine{}
	for _, line := range tomlLines(text) {
		switch {
		case !line.header && slices.Equal(line.path, at):
			place, _ := f.place(text, at)
			return span{place.start, f.valueEnd(text, place)}.replace(text, spelled), nil
		case line.path.under(at.parent()) && line.depth < len(at):
			last = line
		}
	}
	if last.path == nil {
		return "", errors.ErrUnsupported
	}
	var names []string
	for _, name := range at[last.depth:] {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(inlineValue(object{as[string](name): 0}, "="), "{ "), "=0 }"))
	}
	margin, _ := marginAt(text, last.start+len(text[last.start:])-len(strings.TrimLeft(text[last.start:], " \t")))
	return insert(text, last.end, newlineOf(text)+margin+strings.Join(names, ".")+" = "+spelled), nil
}

// valueEnd leaves out a comment after a value: the value ends at the first # before which it can be read.
func (f tomlServers) valueEnd(text string, value span) int {
	for end := value.start; end < value.end; end++ {
		if text[end] != '#' {
			continue
		}
		if _, err := f.decode("a = " + text[value.start:end]); err == nil {
			return beforeBlanks(text, end)
		}
	}
	return beforeBlanks(text, value.end)
}

// cut removes every line at or under the key.
func (tomlServers) cut(text string, at key) (string, error) {
	for _, line := range slices.Backward(tomlLines(text)) {
		if !line.path.under(at) {
			continue
		}
		before := strings.TrimSuffix(strings.TrimSuffix(text[:line.start], "\n"), "\r")
		if line.header {
			before = strings.TrimRight(before, "\r\n")
		}
		text = before + text[line.end:]
	}
	return text, nil
}
