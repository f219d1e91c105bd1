package mdm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/typo"
)

// Type is the kind of value that a setting takes.
type Type string

// The types.
const (
	Bool   Type = "bool"
	Int    Type = "int"
	String Type = "string"
	Enum   Type = "enum"
	List   Type = "list" // of strings
	Object Type = "object"
)

// Setting is one row of a Table.
type Setting struct {
	Key, Description string
	Type             Type
	Choices          []string // of an Enum
	Min, Max         int      // of an Int
	Default          Value
	// Fallback is the safe value, where that is not the default. It stands in for a value that could not be read.
	Fallback Value
	File     File
	// Layers are those that may set it.
	Layers Layers
	// Tightens reports whether a change makes Beam no less safe. A project may make only such changes. Without it,
	// a project among Layers may set any value, and the hook's environment none.
	Tightens func(from, to Value) bool
	// Relaxes is true if to loosen it relaxes built-in rules, which the organisation may forbid.
	Relaxes bool
	// Check, if set, says what else is wrong with a value of the right type that a layer gives.
	Check func(Layer, Value) error
	// Conceal is set if a value may hold a secret, and returns it without. Entry.Whole still has it.
	Conceal func(Value) Value
	// Secret is true for a String that is never shown. Its Entry holds Hidden, and gives the value only through Whole.
	Secret bool
}

// Value is a setting's value in its one spelling: JSON, but for a string or enum, which has no quotes.
type Value string

// Bool returns the value of a Bool setting.
func (v Value) Bool() bool { return v == "true" }

// Int returns the value of an Int setting.
func (v Value) Int() int {
	n, _ := strconv.Atoi(string(v)) // It was checked when it was read.
	return n
}

// List returns the value of a List setting.
func (v Value) List() []string {
	items, _ := parseList(string(v)) // It was checked when it was read.
	return items
}

// JSON returns one of the setting's values as a file holds it.
func (s *Setting) JSON(v Value) jsontext.Value {
	if s.Type != String && s.Type != Enum {
		return jsontext.Value(v)
	}
	return quote(string(v))
}

func quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // It replaces bytes that are not UTF-8, which is all that can go wrong.
	return quoted
}

// Variable returns the name of the setting's environment variable: BEAM_SECRETS_MASK_OUTPUT for secrets.maskOutput.
func (s *Setting) Variable() string {
	name := []byte(variablePrefix)
	for _, c := range []byte(s.Key) {
		switch {
		case c == '.':
			name = append(name, '_')
		case 'A' <= c && c <= 'Z':
			name = append(name, '_', c)
		default:
			name = append(name, c)
		}
	}
	return strings.ToUpper(string(name))
}

// parse reads a value as a person types it.
func (s *Setting) parse(text string) (Value, error) {
	if s.Type == String {
		return Value(text), nil
	}
	text = strings.TrimSpace(text)
	switch s.Type {
	case Bool:
		switch strings.ToLower(text) {
		case "true", "on", "yes", "1":
			return "true", nil
		case "false", "off", "no", "0":
			return "false", nil
		}
		return "", s.refuse(text, "true or false", []string{"true", "false"})
	case Int:
		if n, err := strconv.Atoi(strings.TrimSuffix(text, ".0")); err == nil && s.Min <= n && n <= s.Max {
			return Value(strconv.Itoa(n)), nil
		}
		return "", s.refuse(text, fmt.Sprintf("a whole number from %d to %d", s.Min, s.Max), nil)
	case Enum:
		if i := slices.IndexFunc(s.Choices, func(choice string) bool { return strings.EqualFold(choice, text) }); i >= 0 {
			return Value(s.Choices[i]), nil
		}
		return "", s.refuse(text, "one of "+strings.Join(s.Choices, ", "), s.Choices)
	case List:
		items, err := parseList(text)
		if err != nil {
			return "", s.refuse(text, "a list of strings", nil)
		}
		for i, item := range items {
			items[i] = string(quote(item))
		}
		return Value("[" + strings.Join(items, ",") + "]"), nil
	default:
		object := jsontext.Value(text)
		if object.Kind() != '{' || object.Compact() != nil {
			return "", s.refuse(text, "a JSON object", nil)
		}
		return Value(object), nil
	}
}

func (s *Setting) refuse(text, want string, choices []string) error {
	if s.holdsSecret() {
		return fmt.Errorf("%s must be %s", s.Key, want)
	}
	return fmt.Errorf("%s must be %s, not %.60q%s", s.Key, want, text, suggestion(typo.Nearest(text, choices)))
}

func suggestion(word string) string {
	if word == "" {
		return ""
	}
	return "; did you mean " + word + "?"
}

// parseList reads a JSON list of strings, or items between commas.
func parseList(text string) ([]string, error) {
	var items []string
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return items, nil
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	token, err := decoder.ReadToken()
	for ok := token.Kind() == '['; ok && err == nil; ok = token.Kind() == '"' {
		if token, err = decoder.ReadToken(); token.Kind() == '"' {
			items = append(items, token.String())
		}
	}
	if token.Kind() != ']' || decoder.InputOffset() != int64(len(text)) {
		return nil, errors.New("not a list of strings")
	}
	return items, nil
}

func (s *Setting) tightens(from, to Value) bool {
	return from == to || s.Tightens != nil && s.Tightens(from, to)
}

func (s *Setting) safe() Value { return cmp.Or(s.Fallback, s.Default) }

// mayBeSetBy returns an error unless the layer is one that may set it.
func (s *Setting) mayBeSetBy(layer Layer) error {
	switch {
	case s.Layers.Has(layer):
		return nil
	case s.Layers == Organisation:
		return fmt.Errorf("only the organisation may set %s", s.Key)
	}
	return fmt.Errorf("the %s layer may not set %s", layer, s.Key)
}

// Table is a list of settings.
type Table []Setting

// index finds a key in any letter case. It is -1 if there is none.
func (t Table) index(key string) int {
	for i := range t {
		if strings.EqualFold(t[i].Key, key) {
			return i
		}
	}
	return -1
}

// nearest finds the setting that a key which is not in the table was meant to be. It is -1 if there is none.
func (t Table) nearest(key string) int {
	var keys, lastParts []string
	for i := range t {
		keys, lastParts = append(keys, t[i].Key), append(lastParts, lastPart(t[i].Key))
	}
	if i := slices.Index(keys, typo.Nearest(key, keys)); i >= 0 {
		return i
	}
	return slices.Index(lastParts, typo.Nearest(lastPart(key), lastParts))
}

func lastPart(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

func (t Table) unknown(key string) error {
	if i := t.nearest(key); i >= 0 {
		return fmt.Errorf("there is no setting %.60q%s", key, suggestion(t[i].Key))
	}
	return fmt.Errorf("there is no setting %.60q; see `beam config show`", key)
}
