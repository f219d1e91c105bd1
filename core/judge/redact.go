package judge

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/jsonc"
)

const (
	maxDepth = 20
	withheld = "[redacted:field]"
)

// Read reads a case that a person wrote.
func Read(r io.Reader) (c opinion.Case, err error) {
	// A file may be indented, so it is the case that is held to its limit.
	const mostRead = 8 * opinion.MaxCase
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), mostRead))
	switch {
	case err != nil:
		return c, err
	case len(data) == mostRead:
		return c, opinion.ErrTooLarge
	}
	// The library's errors may quote the file, which is not yet redacted.
	err = json.Unmarshal(jsonc.Standard(data), &c, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return c, fmt.Errorf("line %d is not valid JSON", jsonc.Line(data, syntax.ByteOffset))
	}
	if err != nil || len(c.Action) == 0 {
		return c, errors.New(`it must hold an object "action", and may hold a string "context", as in {"action": {"tool": "Bash", "command": "ls"}}`)
	}
	return c, nil
}

// redacted returns a copy of a case with no secrets, or why it cannot be shown.
func redacted(c opinion.Case, redact func(string) string) (opinion.Case, error) {
	r := redactor{text: redact}
	c.Action, c.Context = r.object(c.Action, 1), redact(c.Context)
	data, err := encode(c)
	switch {
	case r.tooDeep:
		err = fmt.Errorf("the action is nested more than %d levels deep", maxDepth)
	case len(data) > opinion.MaxCase:
		err = opinion.ErrTooLarge
	}
	return c, err
}

type redactor struct {
	text    func(string) string
	tooDeep bool
}

func (r *redactor) value(value any, depth int) any {
	switch value := value.(type) {
	case string:
		return r.text(value)
	case map[string]any:
		return r.object(value, depth+1)
	case []any:
		return r.list(value, depth+1)
	}
	return value
}

func (r *redactor) object(members map[string]any, depth int) map[string]any {
	if r.tooDeep = r.tooDeep || depth > maxDepth; r.tooDeep {
		return nil
	}
	// Variables, headers and form fields often come as {"name": "API_KEY", "value": "..."}.
	labelled := false
	for name, member := range members {
		label, _ := member.(string)
		labelled = labelled || words.Has("name key field label", strings.ToLower(name)) && isSensitive(label)
	}
	clean := make(map[string]any, len(members))
	for name, member := range members {
		shown := r.text(name)
		for _, taken := clean[shown]; taken; _, taken = clean[shown] {
			shown += "'" // Two names that were secrets must not become one member.
		}
		if _, isSwitch := member.(bool); !isSwitch && (isSensitive(name) || labelled && words.Has("value values text", strings.ToLower(name))) {
			clean[shown] = withheld
		} else {
			clean[shown] = r.value(member, depth)
		}
	}
	return clean
}

func (r *redactor) list(items []any, depth int) []any {
	if r.tooDeep = r.tooDeep || depth > maxDepth; r.tooDeep {
		return nil
	}
	clean, previous := make([]any, len(items)), ""
	for i, item := range items {
		// A command's arguments, or a pair, have the name in one item and the secret in the next.
		if (strings.HasPrefix(previous, "-") || len(items) == 2) && isSensitive(strings.TrimLeft(previous, "-")) {
			clean[i] = withheld
		} else {
			clean[i] = r.value(item, depth)
		}
		previous, _ = item.(string)
	}
	return clean
}

// isSensitive reports whether a field's name says that all it holds is secret.
func isSensitive(name string) bool {
	return !strings.ContainsAny(name, "=\n") &&
		(secrets.IsSecretName(name) || words.Match("*authorization cookie cookies set-cookie credentials secrets passwords", strings.ToLower(name)))
}
