// Package template makes what device management needs from the table of settings: a template for each tool, the
// manual's reference, and an administrator's own settings as a profile or a registry file. The hook does not link it.
package template

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/mdm"
)

// File is one file of a template. Its Path has forward slashes.
type File struct {
	Path    string
	Content []byte
}

// Kinds lists the templates by their names on a command line.
var Kinds = []string{"admx", "mobileconfig", "jamf", "json-schema"}

// Make returns a template's files, the main one first.
func Make(table mdm.Table, kind string) ([]File, error) {
	one := func(path string, write func(mdm.Table) ([]byte, error)) ([]File, error) {
		content, err := write(table)
		return []File{{path, content}}, err
	}
	switch strings.ToLower(kind) {
	case "admx":
		return groupPolicy(table)
	case "mobileconfig":
		return one("beam.mobileconfig", sampleProfile)
	case "jamf":
		return one("beam.jamf.json", jamfSchema)
	case "json-schema":
		return one("settings.schema.json", fileSchema)
	}
	return nil, fmt.Errorf("there is no template %q; name one of %s", kind, strings.Join(Kinds, ", "))
}

// What the templates say of the two names that are not settings.
const (
	lockedHelp = "The keys that users cannot change. Without this list, every setting that is configured here is locked."
	policyHelp = "The content of a policy.json: the organisation's own rules."
)

// help is what an administrator reads beside a setting.
func help(s *mdm.Setting) string {
	switch {
	case s.Secret:
		return s.Description + " Beam never shows it, but any user of the device can read where it is kept."
	case hasDefault(s):
		return s.Description + " The default is " + string(s.Default) + "."
	}
	return s.Description
}

func hasDefault(s *mdm.Setting) bool {
	return !slices.Contains([]mdm.Value{"", "[]", "{}"}, s.Default)
}

// native returns a value as a bool, an int, a []string or a string. An object stays JSON text, which every store holds.
func native(s *mdm.Setting, value mdm.Value) any {
	switch s.Type {
	case mdm.Bool:
		return value.Bool()
	case mdm.Int:
		return value.Int()
	case mdm.List:
		items := []string{}
		_ = json.Unmarshal([]byte(value), &items) // It was checked when it was read.
		return items
	}
	return string(value)
}

func keys(table mdm.Table) (keys []string) {
	for i := range table {
		keys = append(keys, table[i].Key)
	}
	return keys
}
