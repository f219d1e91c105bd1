package template

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
)

var update = flag.Bool("update", false, "rewrite installer/mdm and the table of keys in docs/settings.md")

func TestCommittedCopiesAreCurrent(t *testing.T) {
	const manual = "docs/settings.md"
	page, err := os.ReadFile("../../" + manual)
	must.Succeed(t, err)
	keysTable := regexp.MustCompile(`(?m)^\| Key \| Values \|.*\n(\|.*\n)*`)
	if !keysTable.Match(page) {
		t.Fatalf("%s has no table of keys", manual)
	}
	wanted := []File{{manual, keysTable.ReplaceAllLiteral(page, []byte(reference(mdm.Settings)))}}
	for _, kind := range Kinds {
		files, err := Make(mdm.Settings, kind)
		must.Succeed(t, err)
		for _, file := range files {
			wanted = append(wanted, File{"installer/mdm/" + file.Path, file.Content})
		}
	}
	for _, file := range wanted {
		path := filepath.Join("../..", file.Path)
		switch have, _ := os.ReadFile(path); {
		case string(have) == string(file.Content):
		case *update:
			must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o755))
			must.Succeed(t, os.WriteFile(path, file.Content, 0o644))
		default:
			t.Errorf("%s is behind mdm/table.go. Run this, and commit what it changes:\n\n\tgo test ./mdm/template -update\n", file.Path)
		}
	}
}

// reference is the manual's table of keys.
func reference(table mdm.Table) string {
	var page strings.Builder
	page.WriteString("| Key | Values | Default | Set by | A project may set | Meaning |\n|---|---|---|---|---|---|\n")
	for i := range table {
		s := &table[i]
		setBy := "any layer"
		switch s.Layers {
		case mdm.Administrator:
			setBy = "the managed layer"
		case mdm.Organisation:
			setBy = "the organisation"
		case mdm.Personal:
			setBy = "the organisation or user"
		case mdm.Operator:
			setBy = "any layer but a project"
		}
		choices := s.Choices
		if s.Type == mdm.Bool {
			choices = []string{"true", "false"}
		}
		values := strings.Join(choices, ", ")
		switch {
		case s.Secret:
			values = "[a secret](#secrets)"
		case s.Type == mdm.Int:
			values = fmt.Sprintf("%d to %d", s.Min, s.Max)
		case choices == nil:
			values = map[mdm.Type]string{mdm.String: "text", mdm.List: "a list", mdm.Object: "an object"}[s.Type]
		}
		var byDefault mdm.Value
		if hasDefault(s) {
			byDefault = s.Default
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s | %s |\n", s.Key, values, byDefault, setBy,
			strings.Join(openToProject(s, choices), ", "), strings.ReplaceAll(s.Description, "|", `\|`))
	}
	return page.String()
}

// openToProject returns the choices that tighten some other.
func openToProject(s *mdm.Setting, choices []string) (tighter []string) {
	for _, to := range choices {
		for _, from := range choices {
			if s.Layers.Has(mdm.Project) && from != to && s.Tightens != nil && s.Tightens(mdm.Value(from), mdm.Value(to)) {
				tighter = append(tighter, to)
				break
			}
		}
	}
	return tighter
}
