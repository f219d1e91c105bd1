// Package environ reads variables from a list of NAME=value entries, and from the lines of an env file.
package environ

import (
	"slices"
	"strings"
)

// First returns a variable as a process that was started with env sees it: if a name stands twice, the first counts.
func First(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Last returns a variable from a list in which later entries override earlier ones, as in that of an exec.Cmd.
func Last(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// ParseLine reads a NAME=value line of an env file.
func ParseLine(line string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		value, _, _ = strings.Cut(value[1:], value[:1])
	} else {
		value, _, _ = strings.Cut(value, " #")
	}
	return name, value, ok && name != "" && !strings.ContainsAny(name, "# ")
}
