package browser

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Scalar is text that JSON may also give as a number or a boolean.
type Scalar string

// UnmarshalJSONFrom keeps a number as it was written.
func (s *Scalar) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	token, err := in.ReadToken()
	if err == nil && !strings.ContainsRune(`"0tf`, rune(token.Kind())) {
		return errors.New("it must be text, a number, true or false")
	}
	*s = Scalar(token.String())
	return err
}

// ParseSteps reads the JSON of a `do`: a list of steps, or an object that has them as "steps".
func ParseSteps(data []byte) ([]Step, error) {
	var list struct {
		Steps []jsontext.Value `json:"steps"`
	}
	var into any = &list.Steps
	if jsontext.Value(data).Kind() == '{' {
		into = &list
	}
	if err := json.Unmarshal(data, into); err != nil {
		return nil, notJSON(`the steps are not a JSON list such as [{"op":"click","target":"@3"}]`, err)
	}
	if len(list.Steps) == 0 || len(list.Steps) > MaxSteps {
		return nil, fmt.Errorf("give from 1 to %d steps, not %d", MaxSteps, len(list.Steps))
	}
	steps := make([]Step, len(list.Steps))
	for i, text := range list.Steps {
		err := json.Unmarshal(text, &steps[i], json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			err = describeWrongField(wrong)
		}
		steps[i].Op = Op(strings.ToLower(string(steps[i].Op)))
		if err = cmp.Or(err, steps[i].Check()); err != nil {
			return nil, fmt.Errorf("step %d: %w. Nothing was done", i+1, err)
		}
	}
	return steps, nil
}

// notJSON adds to the form that was wanted where the text departs from it, if its syntax is at fault.
func notJSON(form string, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s: at byte %d, %w", form, syntax.ByteOffset+1, syntax.Err)
	}
	return errors.New(form)
}

func describeWrongField(wrong *json.SemanticError) error {
	switch name := wrong.JSONPointer.LastToken(); {
	case name == "":
		return errors.New("a step must be an object")
	case errors.Is(wrong, json.ErrUnknownName):
		return fmt.Errorf("there is no field %.40q; `beam do --help` lists them", name)
	default:
		return fmt.Errorf("%.40q has a value of the wrong type", name)
	}
}

// parseValues reads the object of a set. Its order is kept, as one field may reveal the next.
func parseValues(data jsontext.Value) (values []Assignment, err error) {
	const form = `the values are not a JSON object such as {"label=Title":"Hello"}`
	if err := json.Unmarshal(data, new(map[string]jsontext.Value)); err != nil {
		return nil, notJSON(form, err)
	}
	in := jsontext.NewDecoder(bytes.NewReader(data))
	for _, _ = in.ReadToken(); in.PeekKind() == '"'; { // It is valid JSON.
		name, _ := in.ReadToken()
		target := name.String()
		raw, _ := in.ReadValue()
		value, ok := fieldValue(raw)
		if !ok {
			return nil, fmt.Errorf("the value for %.60q must be text, a number, true, false or a list of options", target)
		}
		values = append(values, Assignment{target, value})
	}
	if len(values) == 0 {
		return nil, errors.New(form)
	}
	return values, nil
}

func fieldValue(raw jsontext.Value) (value any, ok bool) {
	switch raw.Kind() {
	case 't', 'f':
		return raw.Kind() == 't', true
	case '[':
		var options []Scalar
		err := json.Unmarshal(raw, &options)
		return options, err == nil
	}
	var text Scalar
	err := json.Unmarshal(raw, &text)
	return string(text), err == nil
}
