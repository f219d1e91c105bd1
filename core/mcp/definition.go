package mcp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/injection"
	"github.com/beamguard/beam/core/secrets"
)

// instructionsName stands among the tools for the text with which a server introduces itself. No tool may have such a name.
const instructionsName = "(instructions)"

// Definition is what a server says of a tool.
type Definition struct {
	Digest string `json:"digest"`
	Text   string `json:"text"`
	Writes bool   `json:"writes,omitzero"`
	// Poison is the title of the attack in it, and Excerpt the words that gave it away.
	Poison  string `json:"poison,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
	// Damaged is true if the file of pins could not be read when it came.
	Damaged bool `json:"damaged,omitzero"`

	tool map[string]any
}

// readDefinition covers all that a model may be shown of a tool. The order of members and of required names is no part of it.
func readDefinition(raw jsontext.Value) (name string, d Definition) {
	_ = json.Unmarshal(raw, &d.tool, lenient) // The proxy has left out what cannot be read.
	name, _ = d.tool["name"].(string)
	delete(d.tool, "_meta")
	delete(d.tool, "icons")
	hints, _ := d.tool["annotations"].(map[string]any)
	d.Writes = hints["readOnlyHint"] == false || hints["destructiveHint"] == true && hints["readOnlyHint"] != true
	var text strings.Builder
	outline(&text, "", d.tool)
	d.Text = text.String()
	d.Digest = approval.Fingerprint(d.Text)
	return name, d
}

// outline writes a line for each value, led by the names of its place, so that a line of a diff can be read alone.
func outline(out *strings.Builder, place string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			fmt.Fprintf(out, "%s: {}\n", place)
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			outline(out, strings.TrimPrefix(place+"."+strings.ReplaceAll(name, "\n", `\n`), "."), value[name])
		}
	case []any:
		if strings.HasSuffix(place, ".required") || strings.HasSuffix(place, ".enum") {
			value = slices.SortedFunc(slices.Values(value), func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
		for _, item := range value {
			outline(out, place+"[]", item)
		}
	case string:
		fmt.Fprintf(out, "%s: %s\n", place, strings.ReplaceAll(value, "\n", "\n    "))
	default:
		fmt.Fprintf(out, "%s= %v\n", place, value)
	}
}

// examine looks for poison, and makes the text fit to be stored. A definition that is pinned needs neither.
func (d *Definition) examine(detector secrets.Detector) {
	if found := injection.CheckDefinition(d.Text); len(found) > 0 {
		d.Poison, d.Excerpt = found[0].Title, strings.ToValidUTF8(detector.Redact(found[0].Excerpt), "")
	}
	d.Text = strings.ToValidUTF8(detector.Redact(d.Text), "\uFFFD")
}

// Hold is a definition that waits for a person. Its texts come from the server: show them through package plain.
type Hold struct {
	Server   Server `json:"server"`
	Tool     string `json:"tool"`
	Digest   string `json:"digest"`
	Reason   string `json:"reason"`
	Poisoned bool   `json:"poisoned"`
	Excerpt  string `json:"excerpt,omitempty"`
	// Diff has the lines that went, led by "-", those that came, by "+", and some around them.
	Diff string `json:"diff"`
}

// Holds returns the record's definitions that wait, by name.
func (r Record) Holds() (holds []Hold) {
	for _, name := range slices.Sorted(maps.Keys(r.Tools)) {
		if pin := r.Tools[name]; pin.Held != nil {
			_, hunks, _ := strings.Cut(string(diff.Diff("pinned", []byte(pin.Text), "now", []byte(pin.Held.Text))), "+++ now\n")
			holds = append(holds, Hold{r.Server, name, pin.Held.Digest, pin.Describe(r.Server.Name, name) + ".", pin.Held.Poison != "", pin.Held.Excerpt, hunks})
		}
	}
	return holds
}

// IsTool reports whether a pin's name is that of a tool.
func IsTool(name string) bool { return name != instructionsName }
