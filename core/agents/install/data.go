package install

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

type object = map[string]any

// key leads to a value in a document. Each step is a member's name or an index in a list.
type key []any

// end is the step that leads past the last item of a list.
const end = -1

// dotted is the key whose steps are the names between the dots.
func dotted(names string) key {
	var steps key
	for name := range strings.SplitSeq(names, ".") {
		steps = append(steps, name)
	}
	return steps
}

func (k key) with(steps ...any) key { return slices.Concat(k, steps) }

func (k key) parent() key { return k[:len(k)-1] }

func (k key) under(outer key) bool {
	return len(k) >= len(outer) && slices.Equal(k[:len(outer)], outer)
}

// reach follows the key through decoded data as far as it leads, and returns the value there and the steps taken.
func (k key) reach(data any) (any, key) {
	for i, step := range k {
		var next any
		var found bool
		switch step := step.(type) {
		case string:
			next, found = as[object](data)[step]
		case int:
			if list := as[[]any](data); step >= 0 && step < len(list) {
				next, found = list[step], true
			}
		}
		if !found {
			return data, k[:i]
		}
		data = next
	}
	return data, k
}

// get returns the value at the key, or the zero value if there is none of that type.
func get[T any](data any, k key) T {
	value, reached := k.reach(data)
	if len(reached) < len(k) {
		value = nil
	}
	return as[T](value)
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// wrap returns the least data that holds the value at the key.
func (k key) wrap(value any) any {
	for _, step := range slices.Backward(k) {
		if name, ok := step.(string); ok {
			value = object{name: value}
		} else {
			value = []any{value}
		}
	}
	return value
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case object:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil
}

// decoded returns a value as it would be read back from a document.
func decoded(value any) any {
	var data any
	if text, err := json.Marshal(value); err != nil || json.Unmarshal(text, &data) != nil {
		return nil
	}
	return data
}

// same reports whether two values say the same, whatever their types and the order of their members.
func same(a, b any) bool {
	textA, errA := json.Marshal(decoded(a), json.Deterministic(true))
	textB, errB := json.Marshal(decoded(b), json.Deterministic(true))
	return errA == nil && errB == nil && bytes.Equal(textA, textB)
}
