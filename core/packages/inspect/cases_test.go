package inspect

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/names"
)

// labelled writes out the cases, each named LABEL/MANAGER/NAME.
func labelled(t *testing.T, save func(string) string) map[string]Target {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root, cases := t.TempDir(), map[string]Target{}
	for _, file := range archive.Files {
		parts := strings.SplitN(file.Name, "/", 4)
		name, to := strings.Join(parts[:3], "/"), filepath.Join(root, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, []byte(save(string(file.Data))), 0o600)); err != nil {
			t.Fatal(err)
		}
		target := Target{Ecosystem: names.NPM, Dir: filepath.Join(root, name), Files: append(cases[name].Files, parts[3])}
		if parts[1] == "pip" {
			target.Ecosystem, target.Source = names.PyPI, slices.Contains(target.Files, "setup.py")
		}
		cases[name] = target
	}
	return cases
}

func TestLabelledCases(t *testing.T) {
	for saved, save := range map[string]func(string) string{
		"unix": func(text string) string { return text },
		"padded": func(text string) string {
			if text[0] == '{' {
				return text
			}
			return text + strings.Repeat(" \n", 3000)
		},
		"windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		for name, target := range labelled(t, save) {
			result, got := new(Inspector).Inspect(target), "ordinary/"
			if slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Severity == finding.Critical }) {
				got = "blocked/"
			} else if len(result.Findings) > 0 {
				got = "warned/"
			}
			if !strings.HasPrefix(name, got) && (got != "blocked/" || !strings.HasPrefix(name, "warned/")) || len(result.Unread) > 0 {
				t.Errorf("%s, saved on %s: %+v %v", name, saved, result.Findings, result.Unread)
			}
		}
	}
}

func TestOrdinaryLinesAroundADropperDoNotHideIt(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{
		"// a note\n", "/* one\n * two */\n", "\r\n", "const n = 1;\n", "pattern.exec(text);\n", "const code = '';\n", "'é';\n", "let a = `\n`;\n",
	}), 0, 20)
	rapid.Check(t, func(t *rapid.T) {
		around := func(label string) string { return strings.Join(lines.Draw(t, label), "") }
		script := around("before") + "const blob = atob(text);\n" + around("between") + "eval(blob);\n" + around("after")
		if found, _ := Hidden("a.js", []byte(script)); len(found) != 1 {
			t.Errorf("%q gave %+v", script, found)
		}
	})
}
