package mdm

import (
	"os"
	"sync"
	"testing"
)

func TestEditsKeepTheRestOfTheFile(t *testing.T) {
	const mode = `"policy.mode": "observe"`
	for _, test := range []struct{ before, set, unset string }{
		{"", "{\n  \"version\": 1,\n  " + mode + "\n}\n", "{\n  \"version\": 1\n}\n"},
		{"{}", "{ " + mode + "}", "{}"},
		{`{"version": 1}`, `{"version": 1, ` + mode + `}`, `{"version": 1}`},
		{"\ufeff// a\r\n{\r\n\t\"version\": 1 // b }\r\n}\r\n", "\ufeff// a\r\n{\r\n\t\"version\": 1, // b }\r\n\t" + mode + "\r\n}\r\n",
			"\ufeff// a\r\n{\r\n\t\"version\": 1 // b }\r\n}\r\n"},
		{"{\n    \"version\": 1, /* , */\n}", "{\n    \"version\": 1, /* , */\n    " + mode + ",\n}", "{\n    \"version\": 1, /* , */\n}"},
		{"{\n  // none\n}", "{\n  // none\n  " + mode + "\n}", "{\n  // none\n}"},
		{"{\n \"Policy\": {\n  \"mode\": 7, // why\n  \"preset\": \"strict\"\n }\n}",
			"{\n \"Policy\": {\n  \"mode\": \"observe\", // why\n  \"preset\": \"strict\"\n }\n}",
			"{\n \"Policy\": {\n  // why\n  \"preset\": \"strict\"\n }\n}"},
		{`{"policy.mode": 1, "policy.mode": 2}`, `{"policy.mode": 1, ` + mode + `}`, `{}`},
	} {
		in := Folders{State: t.TempDir()}
		path := in.Path(User, SettingsFile)
		wantFile := func(want string, err error) {
			t.Helper()
			if got, _ := os.ReadFile(path); string(got) != want || err != nil {
				t.Errorf("%q became %q (%v), want %q", test.before, got, err, want)
			}
		}
		wantFile(test.before, os.WriteFile(path, []byte(test.before), 0o600))
		_, err := Settings.Set(t.Context(), in, User, "Policy.Mode", "OBSERVE")
		wantFile(test.set, err)
		_, err = Settings.Unset(t.Context(), in, User, PolicyMode)
		wantFile(test.unset, err)
	}
}

func TestEditsAtOnceAllLand(t *testing.T) {
	in := Folders{State: t.TempDir()}
	var group sync.WaitGroup
	for key, text := range map[string]string{
		"undo.days": "3", "workspace.url": `a"b`, "monitor.files": "a, b", "monitor.llm": `{ "a": 1 }`, MaskOutput: "no",
	} {
		group.Go(func() {
			if _, err := testTable.Set(t.Context(), in, User, key, text); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	const want = `undo.days=3 user
workspace.url=a"b user
monitor.files=["a","b"] user
monitor.llm={"a":1} user
secrets.maskOutput=false user`
	if got := summary(testTable.Load(Input{Folders: in})); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Any file that parses can be edited, and an edit changes only its own key.
func FuzzDocument(f *testing.F) {
	f.Add("\ufeff{\r\n\"policy\": {\"mode\": \"enforce\", /* a */}, // b\r\n\"locked\": [\"a\"], \"undo.days\": 1,}")
	f.Add(`{"version": 1, "monitor": {"llm": {"a": [1]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		layers{"managed": text, "store": text}.load(t, os.DevNull, false)
		d, err := testTable.parse([]byte(text), "")
		if err != nil || len(d.members) == maxMembers {
			return
		}
		others := func(d document) (all string) {
			for _, m := range d.members {
				if !m.is(PolicyMode) {
					all += m.name + "=" + m.text + "\n"
				}
			}
			return all
		}
		data := d.set([]byte(text), PolicyMode, []byte(`"observe"`))
		set, err := testTable.parse(data, "")
		if i := set.find(PolicyMode); err != nil || i < 0 || set.members[i].text != "observe" || others(set) != others(d) {
			t.Fatalf("set made %q: %v", data, err)
		}
		data = set.remove(data, set.members[set.find(PolicyMode)])
		if unset, err := testTable.parse(data, ""); err != nil || len(unset.members) != len(set.members)-1 || others(unset) != others(d) {
			t.Fatalf("remove made %q: %v", data, err)
		}
	})
}
