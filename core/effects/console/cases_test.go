package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
)

// example is a command in one dialect, and the rule that must stop it in the fixture, or "".
type example struct{ Dialect, Command, Rule string }

// readCases returns the model-labelled commands in testdata.
func readCases(t testing.TB) []example {
	paths, _ := filepath.Glob("testdata/*.txt")
	var all []example
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		rule := ""
		for line := range strings.Lines(string(text)) {
			line = strings.TrimRight(line, "\r\n")
			switch word, rest, _ := strings.Cut(line, " "); {
			case line == "" || word == "#":
			case line[0] == '\t':
				all[len(all)-1].Command += "\n" + line[1:]
			case word == "=":
				rule = strings.TrimPrefix(rest, "passes")
			default:
				all = append(all, example{map[string]string{"ps": action.PowerShell, "cmd": action.Cmd}[word], rest, rule})
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no cases in testdata")
	}
	return all
}
