package mdm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConcealPassword(t *testing.T) {
	for address, want := range map[Value]Value{
		"":                             "",
		"http://proxy:3128":            "http://proxy:3128",
		"http://ann:pw@proxy:3128":     "http://ann:*****@proxy:3128",
		"ann:pw@proxy:3128":            "ann:*****@proxy:3128",
		"ann:a://b@proxy":              "ann:*****@proxy",
		"http://ann:p@w:/#?@proxy":     "http://ann:*****@proxy",
		"https://token@feed.example/a": "https://*****@feed.example/a",
		"token@proxy:3128":             "*****@proxy:3128",
	} {
		if got := concealPassword(address); got != want {
			t.Errorf("%s is shown as %s, want %s", address, got, want)
		}
	}
}

func TestAPasswordIsInNothingThatIsShown(t *testing.T) {
	const address = "http://ann:hunter2@proxy:3128"
	for _, value := range []string{`"` + address + `"`, `["` + address + `"]`, `{"password": "hunter2"}`, `"` + address} {
		state := t.TempDir()
		if err := os.WriteFile(filepath.Join(state, "settings.json"), []byte(`{"network.proxy": `+value+`}`), 0o600); err != nil {
			t.Fatal(err)
		}
		config := Settings.Load(Input{Folders: Folders{State: state}, Flags: []string{Proxy + "=" + address + "0"}})
		entry, _ := config.Find(Proxy)
		if shown := fmt.Sprint(entry.Value, entry.Note, entry.Unapplied, config.Problems); strings.Contains(shown, "hunter2") {
			t.Errorf("%s shows %s", value, shown)
		}
		if entry.Whole() != address+"0" {
			t.Errorf("the whole value is %s", entry.Whole())
		}
		if _, err := Settings.Set(t.Context(), Folders{State: state}, User, Proxy, string(entry.Value)); err == nil {
			t.Errorf("%s was saved as the address", entry.Value)
		}
	}
}
