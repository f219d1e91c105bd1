package install

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/beamguard/beam/core/lazy"
)

// yamlFormat edits YAML as text, at the places where the library finds each node. The library does not say where a
// node ends, and YAML can be written in many ways, so every edit is read back and must mean just what was intended.
type yamlFormat struct{}

func (yamlFormat) decode(text string) (object, error) {
	var data any
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		cause := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "unmarshal errors:")
		return nil, errors.New(strings.Join(strings.Fields(cause), " "))
	}
	if _, isObject := data.(object); !isObject && data != nil {
		return nil, wrongKind(1, nil, "")
	}
	return as[object](data), nil
}

// yamlItem is a member or an element. Its head is the member's name, or the element itself.
type yamlItem struct {
	text         string
	head, value  *yaml.Node
	inFlow, root bool
}

func (item yamlItem) isFlow() bool { return item.value.Style&yaml.FlowStyle != 0 }

func (item yamlItem) items() []yamlItem {
	var list []yamlItem
	width := 1
	if item.value.Kind == yaml.MappingNode {
		width = 2
	}
	for nodes := range slices.Chunk(item.value.Content, width) {
		list = append(list, yamlItem{text: item.text, head: nodes[0], value: nodes[width-1], inFlow: item.isFlow()})
	}
	return list
}

// locateYAML follows the key as far as it leads, and returns the item there and the steps that are left.
func locateYAML(text string, at key) (item yamlItem, rest key, err error) {
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return item, nil, err
	}
	top := &yaml.Node{Kind: yaml.MappingNode, Line: 1, Column: 1}
	if len(file.Content) > 0 {
		top = file.Content[0]
	}
	item = yamlItem{text: text, head: top, value: top, root: true}
steps:
	for depth, step := range at {
		_, named := step.(string)
		if kind := item.value.Kind; item.value.Tag != "!!null" && (named && kind != yaml.MappingNode || !named && kind != yaml.SequenceNode) {
			return item, nil, wrongKind(item.value.Line, at[:depth], step)
		}
		for i, inner := range item.items() {
			if step == any(i) || step == any(inner.head.Value) {
				item = inner
				continue steps
			}
		}
		return item, at[depth:], nil
	}
	return item, nil, nil
}

// offset returns where a node starts. The library counts lines and characters.
func (item yamlItem) offset(node *yaml.Node) int {
	line, column := 1, 1
	for offset, char := range item.text {
		if line == node.Line && column == node.Column {
			return offset
		}
		if column++; char == '\n' {
			line, column = line+1, 1
		}
	}
	return len(item.text)
}

// brackets locates a list or object in flow style: it ends at the first bracket after which it can be read.
func (item yamlItem) brackets() (span, bool) {
	start := item.offset(item.value)
	for i := start; i < len(item.text) && item.isFlow(); i++ {
		if strings.ContainsAny(item.text[i:i+1], "]}") && yaml.Unmarshal([]byte(item.text[start:i+1]), new(yaml.Node)) == nil {
			return span{start, i + 1}, true
		}
	}
	return span{}, false
}

// lines locates an item in block style, from its margin to the end of its last line. Comments that follow it,
// indented further, may count as its own.
func (item yamlItem) lines(withComments bool) (place span, margin string) {
	start := item.offset(item.head)
	margin, _ = marginAt(item.text, start)
	place.start = strings.LastIndexByte(item.text[:start], '\n') + 1
	offset := place.start
	for line := range strings.Lines(item.text[offset:]) {
		content := strings.TrimLeft(line, blanks)
		depth, isComment := len(line)-len(content), strings.HasPrefix(content, "#")
		// A list may stand at the margin of its own name.
		inside := depth > len(margin) || depth == len(margin) && item.head != item.value && strings.HasPrefix(content, "-")
		switch {
		case offset == place.start || inside && content != "" && (withComments || !isComment):
			place.end = offset + len(strings.TrimRight(line, "\r\n"))
		case content != "" && !isComment:
			return place, margin
		}
		offset += len(line)
	}
	return place, margin
}

var emptyYAML = lazy.Regexp(`^[^:\n]*:([ \t]+(?:\{\s*\}|\[\s*\]|~|null\b|Null\b|NULL\b))?`)

// spelling locates the value of a member that is empty, which may be no text at all.
func (item yamlItem) spelling() (span, bool) {
	start := item.offset(item.head)
	match := emptyYAML().FindStringSubmatch(item.text[start:])
	if match == nil || item.head == item.value || len(item.value.Content) > 0 {
		return span{}, false
	}
	return span{start + len(match[0]) - len(match[1]), start + len(match[0])}, true
}

func (yamlFormat) empty(text string, at key) (span, bool) {
	item, rest, err := locateYAML(text, at)
	if err != nil || len(rest) > 0 {
		return span{}, false
	}
	return item.spelling()
}

func flowYAML(value any) (string, error) {
	text, err := json.Marshal(value, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	return string(text), err
}

// blockYAML spells a value by way of JSON, which keeps the order of a struct's fields.
func blockYAML(value any, margin, newline string) (string, error) {
	flow, err := flowYAML(value)
	var root yaml.Node
	if err == nil {
		err = yaml.Unmarshal([]byte(flow), &root)
	}
	if err != nil {
		return "", err
	}
	for queue := []*yaml.Node{&root}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		queue[0].Style = 0
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(&root), encoder.Close())
	return margin + strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", newline+margin), err
}

func (f yamlFormat) put(text string, at key, value any) (string, error) {
	item, rest, err := locateYAML(text, at)
	if err != nil {
		return "", err
	}
	var edited string
	switch {
	case len(rest) == 0:
		edited, err = item.replace(at[len(at)-1:], value)
	case item.isFlow() && (item.inFlow || item.root || len(item.value.Content) > 0):
		edited, err = item.addInFlow(rest, value)
	default:
		edited, err = item.addInBlock(rest.wrap(value))
	}
	if err != nil {
		return "", err
	}
	return edited, f.verify(item, edited, at, value)
}

func (item yamlItem) replace(step key, value any) (string, error) {
	if place, ok := item.brackets(); ok {
		spelled, err := flowYAML(value)
		return place.replace(item.text, spelled), err
	}
	place, margin := item.lines(false)
	spelled, err := blockYAML(step.wrap(value), margin, newlineOf(item.text))
	return place.replace(item.text, spelled), err
}

func (item yamlItem) addInFlow(rest key, value any) (string, error) {
	place, ok := item.brackets()
	spelled, err := flowYAML(rest.wrap(value))
	if !ok || err != nil {
		return item.text, err
	}
	return bracketed{item.text, item.text}.add(place, " ", spelled[1:len(spelled)-1]), nil
}

func (item yamlItem) addInBlock(value any) (string, error) {
	text, newline := item.text, newlineOf(item.text)
	var place span
	var margin string
	if items := item.items(); len(items) > 0 {
		place, margin = items[len(items)-1].lines(true)
	} else if !item.root {
		place, margin = item.lines(true)
		margin += "  "
	}
	if item.root {
		place.end = len(strings.TrimSuffix(text, newline))
	}
	spelled, err := blockYAML(value, margin, newline)
	if text == "" {
		return spelled + newline, err
	}
	text = insert(text, place.end, newline+spelled)
	if spelling, ok := item.spelling(); ok {
		text = spelling.replace(text, "")
	}
	return text, err
}

func (f yamlFormat) cut(text string, at key) (string, error) {
	item, rest, err := locateYAML(text, at)
	if err != nil {
		return "", err
	}
	edited := text
	if place, ok := item.brackets(); ok && item.inFlow {
		edited = bracketed{text, text}.cut(span{item.offset(item.head), place.end})
	} else if place, _ := item.lines(false); !item.inFlow && len(rest) == 0 {
		// The line break before the item goes with it, or else the one after it.
		before, after := text[:place.start], text[place.end:]
		if before == "" {
			after = strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")
		}
		edited = strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r") + after
	}
	return edited, f.verify(item, edited, at, nil)
}

// verify checks that the edited text differs from the item's in the value at the key, and in nothing else.
func (f yamlFormat) verify(item yamlItem, edited string, at key, value any) error {
	before, beforeErr := f.decode(item.text)
	after, afterErr := f.decode(edited)
	if beforeErr != nil || afterErr != nil || fmt.Sprint(withoutEmpties(with(before, at, decoded(value)))) != fmt.Sprint(withoutEmpties(after)) {
		return fmt.Errorf("line %d: Beam cannot edit YAML that is written this way; write %q as plain indented lines, with no anchors", item.head.Line, at[0])
	}
	return nil
}

// with returns a copy of the data that has the value at the key.
func with(data any, at key, value any) any {
	if len(at) == 0 {
		return value
	}
	if name, named := at[0].(string); named {
		members := object{}
		maps.Copy(members, as[object](data))
		members[name] = with(members[name], at[1:], value)
		return members
	}
	list, i := append(slices.Clone(as[[]any](data)), nil), as[int](at[0])
	if i == end {
		i = len(list) - 1
	}
	list[i] = with(list[i], at[1:], value)
	return list
}

// withoutEmpties leaves out all that is empty.
func withoutEmpties(data any) any {
	switch data := data.(type) {
	case object:
		members := object{}
		for name, member := range data {
			if member = withoutEmpties(member); !isEmpty(member) {
				members[name] = member
			}
		}
		return members
	case []any:
		var list []any
		for _, element := range data {
			if element = withoutEmpties(element); !isEmpty(element) {
				list = append(list, element)
			}
		}
		return list
	}
	return data
}
