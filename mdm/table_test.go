package mdm

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestEveryRowIsSound(t *testing.T) {
	for i := range Settings {
		s := &Settings[i]
		for _, value := range []Value{s.Default, s.safe()} {
			if parsed, err := s.parse(string(value)); parsed != value {
				t.Errorf("%s: %q reads as %q, %v", s.Key, value, parsed, err)
			}
		}
		if Settings.index(s.Key) != i || s.Description == "" || s.Layers&Organisation != Organisation || !strings.HasPrefix(s.Key, s.File.prefix()) {
			t.Errorf("%s needs a key of its own that suits its file, a description, and to be open to the organisation", s.Key)
		}
		if s.Secret && (s.Type != String || s.Default != "" || s.Layers&^Personal != 0) {
			t.Errorf("%s is secret, so it must be a string with no default that no repository can set", s.Key)
		}
		if s.File == SettingsFile && s.Layers.Has(Project) && s.Tightens == nil {
			t.Errorf("a repository could loosen %s", s.Key)
		}
	}
}

func TestTheManualListsEverySetting(t *testing.T) {
	table := "| Key | Values | Default | Set by | A project may set | Meaning |\n|---|---|---|---|---|---|\n"
	for i := range Settings {
		s := &Settings[i]
		values, setBy := s.Choices, "any layer"
		if s.Type == Bool {
			values = []string{"true", "false"}
		}
		switch s.Layers {
		case Organisation:
			setBy = "the organisation"
		case Personal:
			setBy = "the organisation or user"
		}
		var tighter []string
		for _, to := range values {
			for _, from := range values {
				if s.Layers.Has(Project) && from != to && s.tightens(Value(from), Value(to)) {
					tighter = append(tighter, to)
					break
				}
			}
		}
		if s.Type == Int {
			values = []string{fmt.Sprintf("%d to %d", s.Min, s.Max)}
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s |\n",
			s.Key, strings.Join(values, ", "), s.Default, setBy, strings.Join(tighter, ", "), s.Description)
	}
	if page, err := os.ReadFile("../docs/settings.md"); !strings.Contains(string(page), "\n"+table+"\n") {
		t.Errorf("docs/settings.md (%v) should have this table:\n%s", err, table)
	}
}
