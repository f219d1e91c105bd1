package mdm

import (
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
		if Settings.index(s.Key) != i || s.Description == "" || !s.Layers.Has(Managed) || !strings.HasPrefix(s.Key, s.File.prefix()) {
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
