package agents

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is a decoded JSON object. A missing member, or one of another type, reads as the zero value.
type object map[string]any

func decodePayload(payload []byte) (object, error) {
	payload = bytes.TrimPrefix(payload, []byte("\ufeff"))
	if len(bytes.TrimSpace(payload)) == 0 {
		return nil, errors.New("the payload is empty")
	}
	// Agents are written in JavaScript, whose strings may hold half a surrogate pair.
	var value any
	if err := json.Unmarshal(payload, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return leadingTexts(payload), fmt.Errorf("the payload is not valid JSON (%w)", err)
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("the payload is not a JSON object")
	}
	return fields, nil
}

// leadingTexts returns the strings that a broken or cut payload holds before the fault, which say who sent it and why.
// Only the top level counts, as the model writes what is below.
func leadingTexts(payload []byte) object {
	fields, decoder := object{}, jsontext.NewDecoder(bytes.NewReader(payload), jsontext.AllowInvalidUTF8(true))
	token, err := decoder.ReadToken()
	for open := token.Kind() == '{'; open && err == nil && decoder.PeekKind() == '"'; {
		var name, text string
		if err = json.UnmarshalDecode(decoder, &name); decoder.PeekKind() != '"' {
			err = decoder.SkipValue()
		} else if err = errors.Join(err, json.UnmarshalDecode(decoder, &text)); err == nil {
			fields[name] = text
		}
	}
	return fields
}

// parseObject returns nil for text that is not a JSON object.
func parseObject(text []byte) object {
	fields, err := decodePayload(text)
	if err != nil {
		return nil
	}
	return fields
}

func asObject(value any) object {
	fields, _ := value.(map[string]any)
	return fields
}

func (o object) has(name string) bool { return o[name] != nil }

func (o object) text(name string) string {
	value, _ := o[name].(string)
	return value
}

// texts reads a list of strings, or a single one.
func (o object) texts(name string) (texts []string) {
	for _, item := range append([]any{o[name]}, o.list(name)...) {
		if text, ok := item.(string); ok && text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (o object) flag(name string) bool {
	value, _ := o[name].(bool)
	return value
}

// count reads a whole number that cannot be negative.
func (o object) count(name string) int64 {
	value, _ := o[name].(float64)
	return int64(min(max(value, 0), 1<<40))
}

func (o object) milliseconds(name string) time.Duration {
	return time.Duration(o.count(name)) * time.Millisecond
}

func (o object) object(name string) object { return asObject(o[name]) }

// embedded reads an object that may have been sent as JSON text.
func (o object) embedded(name string) object {
	if text, ok := o[name].(string); ok {
		return parseObject([]byte(text))
	}
	return o.object(name)
}

func (o object) list(name string) []any {
	value, _ := o[name].([]any)
	return value
}
