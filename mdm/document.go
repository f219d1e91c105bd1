package mdm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/jsonc"
)

const (
	// version is that of the format of the settings files.
	version = 1

	maxSettingsSize = 64 << 10
	maxPolicySize   = 1 << 20
	maxMembers      = 256
	maxDepth        = 4
)

// The names in a document that are not settings.
const (
	versionName = "version"
	schemaName  = "$schema"
	// LockedName holds the list of keys to lock.
	LockedName = "locked"
	// PolicyName holds the policy in a store, which has no files.
	PolicyName = "policyDocument"
)

// member is a name in a document. One in a group has the group's name before its own, so {"policy": {"mode": ...}}
// and {"policy.mode": ...} are the same.
type member struct {
	name string
	kind jsontext.Kind
	// text is a string's content, or any other value's JSON.
	text string
	// The offsets of its name, its value and its end.
	start, value, end int
}

func (m member) is(name string) bool { return strings.EqualFold(m.name, name) }

// document is a settings file, or a store's values.
type document struct {
	table  Table
	prefix string
	// text is the content as standard JSON, at the same offsets.
	text    []byte
	members []member
}

var errBlank = errors.New("the file is empty")

func (t Table) parse(data []byte, prefix string) (document, error) {
	d := document{table: t, prefix: prefix, text: jsonc.Standard(data)}
	switch content := bytes.TrimSpace(d.text); {
	case len(content) == 0:
		return d, errBlank
	case bytes.IndexByte(content, 0) >= 0:
		return d, errors.New("the file is not saved as UTF-8")
	case content[0] != '{':
		return d, errors.New("the file must hold an object, as in {\"version\": 1}")
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(d.text), jsontext.AllowDuplicateNames(true))
	if err := d.readObject(decoder, ""); err != nil {
		return d, d.explain(err)
	}
	if end := d.next(int(decoder.InputOffset()), ""); end < len(d.text) {
		return d, fmt.Errorf("line %d: there is text after the closing bracket", d.line(end))
	}
	for _, m := range d.members {
		if !m.is(versionName) {
			continue
		}
		if n, _ := strconv.ParseFloat(m.text, 64); n > version {
			return d, fmt.Errorf("it is version %.20s, and this Beam reads version %d; update Beam", m.text, version)
		} else if n != version {
			return d, fmt.Errorf("its version must be %d, not %.20q", version, m.text)
		}
	}
	return d, nil
}

func (d *document) readObject(decoder *jsontext.Decoder, group string) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for {
		m := member{start: d.next(int(decoder.InputOffset()), ",")}
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		m.name = group + name.String()
		m.kind = decoder.PeekKind()
		if m.kind == '{' && decoder.StackDepth() < maxDepth && d.isGroup(m) {
			if err := d.readObject(decoder, m.name+"."); err != nil {
				return err
			}
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		m.end = int(decoder.InputOffset())
		if m.value = m.end - len(value); m.kind == '"' {
			value, _ = jsontext.AppendUnquote(nil, value) // The decoder has checked it.
		}
		m.text = string(value)
		if d.members = append(d.members, m); len(d.members) > maxMembers {
			return fmt.Errorf("it has more than %d keys", maxMembers)
		}
	}
}

// isGroup reports whether an object holds settings, rather than being a value.
func (d *document) isGroup(m member) bool {
	return !m.is(PolicyName) && !m.is(LockedName) && !m.is(versionName) && d.table.index(d.key(m.name)) < 0
}

// key returns the key that a name in the document stands for.
func (d *document) key(name string) string {
	if len(name) >= len(d.prefix) && strings.EqualFold(name[:len(d.prefix)], d.prefix) {
		return name
	}
	return d.prefix + name
}

// next returns the first offset from here on that holds neither a blank nor one of the separators.
func (d *document) next(offset int, separators string) int {
	for offset < len(d.text) && (d.text[offset] <= ' ' || strings.IndexByte(separators, d.text[offset]) >= 0) {
		offset++
	}
	return offset
}

func (d *document) line(offset int) int { return jsonc.Line(d.text, int64(offset)) }

func (d *document) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file ends before its last bracket or quote is closed")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: %w", d.line(int(syntax.ByteOffset)), syntax.Err)
	}
	return err
}
