package guardtest

import (
	_ "embed"
	"strings"
)

//go:embed twins.txt
var twins string

// Twin is a command in one dialect, and the rule that must stop it in the fixture, or "".
type Twin struct{ Dialect, Command, Rule string }

// Twins returns model-labelled PowerShell and cmd commands, with the POSIX ones that do the same.
func Twins() []Twin {
	var all []Twin
	rule := ""
	for line := range strings.Lines(twins) {
		line = strings.TrimSuffix(line, "\n")
		switch word, rest, _ := strings.Cut(line, " "); {
		case line == "" || word == "#":
		case line[0] == '\t':
			all[len(all)-1].Command += "\n" + line[1:]
		case word == "=":
			rule = strings.TrimPrefix(rest, "passes")
		default:
			all = append(all, Twin{map[string]string{"ps": "powershell", "cmd": "cmd"}[word], rest, rule})
		}
	}
	return all
}
