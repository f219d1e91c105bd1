// Package agents speaks each agent's hook protocol: it turns a payload into an event, and a decision into the
// reply that the agent obeys. A payload that cannot be understood is an error, which the hook answers as not checked.
package agents

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/policy"
)

// Protocol is one agent's side of the hook.
type Protocol interface {
	// Decode reads a payload. With an error, the event holds what could be read.
	Decode(payload []byte) (action.Event, error)
	// Reply answers a BeforeTool event. It is empty when the agent's own checks should simply go on.
	Reply(decision policy.Decision) []byte
}

// Named returns the protocol of the agent called name on the hook's command line.
func Named(name string) (Protocol, bool) {
	if name == claudeName {
		return Claude{}, true
	}
	return nil, false
}

// object is a decoded JSON object. A missing member, or one of another type, reads as the zero value.
type object map[string]any

func decodeObject(payload []byte) (object, error) {
	payload = bytes.TrimPrefix(payload, []byte("\ufeff"))
	if len(bytes.TrimSpace(payload)) == 0 {
		return nil, errors.New("the payload is empty")
	}
	// Agents are written in JavaScript, whose strings may hold half a surrogate pair.
	var value any
	if err := json.Unmarshal(payload, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("the payload is not valid JSON (%w)", err)
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("the payload is not a JSON object")
	}
	return fields, nil
}

func (o object) text(name string) string {
	value, _ := o[name].(string)
	return value
}

func (o object) flag(name string) bool {
	value, _ := o[name].(bool)
	return value
}

func (o object) number(name string) float64 {
	value, _ := o[name].(float64)
	return value
}

func (o object) object(name string) object {
	value, _ := o[name].(map[string]any)
	return value
}

func (o object) list(name string) []any {
	value, _ := o[name].([]any)
	return value
}

func quote(text string) []byte {
	// The only error is invalid UTF-8, which has then been replaced.
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}
