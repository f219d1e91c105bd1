package install

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

const (
	testCommand = "/b/beam-hook claude --home /h"
	ourEntry    = `{"type":"command","command":"` + testCommand + `","timeout":300}`
	theirEntry  = `{"type":"command","command":"notify"}`
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// register also checks what must hold of every result: it is strict JSON, and a second run leaves it alone.
func register(t failer, settings string) Edit {
	t.Helper()
	edit, err := Claude{}.Register([]byte(settings), testCommand)
	if err != nil {
		t.Fatalf("%q: %v", settings, err)
	}
	again, err := Claude{}.Register(edit.Settings, testCommand)
	if err != nil || again.Changes() || !bytes.Equal(again.Settings, edit.Settings) {
		t.Fatalf("a second run on %q gave %q (%v)", edit.Settings, again.Settings, err)
	}
	return edit
}

// onlyAdds reports whether every byte of before is in after, in order.
func onlyAdds(before string, after []byte) bool {
	for _, b := range after {
		if before != "" && before[0] == b {
			before = before[1:]
		}
	}
	return before == ""
}

func TestAddsInTheStyleOfTheFile(t *testing.T) {
	name := rapid.StringMatching(`[A-Z][a-zé"\\ ]{0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		settings := map[string]any{}
		for key, list := range rapid.MapOfN(name, rapid.SliceOfN(rapid.String(), 0, 2), 1, 3).Draw(t, "settings") {
			settings[key] = list
		}
		events := map[string][]any{}
		if rapid.Bool().Draw(t, "has hooks") {
			settings["hooks"] = events
			for _, event := range rapid.SliceOf(rapid.SampledFrom([]string{"Stop", "PreToolUse", "SessionStart"})).Draw(t, "events") {
				events[event] = append(events[event], jsontext.Value(`{"matcher":"Bash","hooks":[`+theirEntry+`]}`))
			}
		}
		indent := rapid.SampledFrom([]string{"compact", "", "  ", "    ", "\t"}).Draw(t, "indent")
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		bom := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "bom")
		end := rapid.SampledFrom([]string{"", "\n", "\n\n"}).Draw(t, "end")
		save := func(value any) string {
			options := []json.Options{json.Deterministic(true)}
			if indent != "compact" {
				options = append(options, jsontext.WithIndent(indent))
			}
			text, err := json.Marshal(value, options...)
			if err != nil {
				t.Fatal(err)
			}
			return bom + strings.ReplaceAll(string(text)+end, "\n", newline)
		}
		before := save(settings)
		after := register(t, before).Settings

		// Formatting the result afresh in the file's style must change nothing.
		body := jsontext.Value(bytes.TrimPrefix(after, []byte(bom)))
		if restyled := save(body); restyled != string(after) || !onlyAdds(before, after) {
			t.Fatalf("from %q\ngot  %q\nwant %q", before, after, restyled)
		}
		for _, event := range []string{"SessionStart", "PostToolUse", "PostToolUseFailure"} {
			events[event] = append(events[event], jsontext.Value(`{"hooks":[`+ourEntry+`]}`))
		}
		events["PreToolUse"] = append(events["PreToolUse"],
			jsontext.Value(`{"hooks":[`+strings.TrimSuffix(ourEntry, "}")+`,"onFailure":"block"}]}`))
		settings["hooks"] = events
		var got, want any
		if json.Unmarshal(body, &got) != nil || json.Unmarshal([]byte(save(settings)[len(bom):]), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	})
}

func TestOddButValidFilesLoseNothing(t *testing.T) {
	for _, settings := range []string{
		"", " \r\n", "\ufeff", "{ }", "{\n\n}\n", "{\"a\":\"\xe9\\ud800\", \"n\": 1e999 }",
		`{"hooks":{"Stop":[]},"hooks":{}}`, `{"\u0068ooks": {"PreToolUse": [ ]}}`,
		`{"hooks":{"PreToolUse":[1,null,{"hooks":[[],{"command":7}]},{"hooks":3}]}}`,
	} {
		if edit := register(t, settings); len(edit.Added) != 4 || !onlyAdds(settings, edit.Settings) {
			t.Errorf("%q gave %q", settings, edit.Settings)
		}
	}
}

func TestRepairs(t *testing.T) {
	expand := strings.NewReplacer("OURS", ourEntry, "THEIRS", theirEntry,
		"OLD", `{"type":"command","command":"'/old place/beam-hook' claude","timeout":5}`).Replace
	for name, c := range map[string]struct{ before, after string }{
		"moved":          {`{"hooks":[OLD]}, {"hooks":[THEIRS]}`, `{"hooks":[OURS]}, {"hooks":[THEIRS]}`},
		"in their group": {`{"matcher":"*","hooks":[THEIRS, OLD ,THEIRS]}`, `{"matcher":"*","hooks":[THEIRS, OURS ,THEIRS]}`},
		"narrowed":       {`{"hooks":[OURS] ,"matcher":"Bash"}`, `{"hooks":[OURS]}`},
		"narrow, shared": {`{"matcher":"Bash","hooks":[THEIRS ,OURS]}`, `{"matcher":"Bash","hooks":[THEIRS]},{"hooks":[OURS]}`},
		"repeated":       {`{"hooks":[OURS,OLD]},{"hooks":[OLD]},{"hooks":[OLD,THEIRS]}`, `{"hooks":[OURS]},{"hooks":[THEIRS]}`},
		"made async":     {`{"hooks":[{"type":"command","command":"` + testCommand + `","timeout":300,"async":true}]}`, `{"hooks":[OURS]}`},
		"argument list":  {`{"hooks":[{"type":"command","command":"C:\\b\\beam-hook.exe","args":["claude"]}]}`, `{"hooks":[OURS]}`},
	} {
		edit := register(t, `{"hooks":{"PostToolUse":[`+expand(c.before)+`]}}`)
		if !bytes.HasPrefix(edit.Settings, []byte(`{"hooks":{"PostToolUse":[`+expand(c.after)+`],`)) || fmt.Sprint(edit.Repaired) != "[PostToolUse]" {
			t.Errorf("%s: repaired %v, giving %s", name, edit.Repaired, edit.Settings)
		}
	}
}

func TestLookalikesAreNotTouched(t *testing.T) {
	for _, command := range []string{
		"echo /b/beam-hook claude", "/b/beam-hook claude; notify", "/b/beam-hook claude | tee log", "/b/my-beam-hook claude",
		"/b/beam-hook codex", "/beam-hook/run claude", "A=1", "'", "",
	} {
		settings := fmt.Sprintf(`{"hooks":{"PreToolUse":[{"hooks":[{"command":%q}]}]}}`, command)
		if edit := register(t, settings); len(edit.Repaired) > 0 || !onlyAdds(settings, edit.Settings) {
			t.Errorf("%q gave %s", command, edit.Settings)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for settings, want := range map[string]string{
		"{\n  // mine\n}":                         "line 2: a comment",
		"{\"a\": 1,\r\n\r\n /* mine */ \"b\": 2}": "line 3: a comment",
		"{}\n// mine":                             "line 2: a comment",
		"{\n\"a\": [1],\n}":                       "line 2: a comma after the last item",
		"{\n\"a\": [1,]}":                         "line 2: a comma after the last item",
		"{\n\"a\": 1\n\"b\": 2}":                  "line 3: invalid character",
		"{\n\"a\": {":                             "line 2: the file ends before",
		"\xff\xfe{\x00}\x00":                      "line 1: the file is not saved as UTF-8",
		"\n[]":                                    "line 2: the file must hold an object",
		"{\n\"hooks\": null}":                     `line 2: "hooks" must be an object`,
		"{\"hooks\": {\n\n\"PostToolUse\": {}}}":  `line 3: "PostToolUse" must be a list`,
		strings.Repeat("[", 1<<20):                "line 1: exceeded max depth",
	} {
		if _, err := (Claude{}).Register([]byte(settings), testCommand); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", settings, err, want)
		}
	}
}

func FuzzRegister(f *testing.F) {
	f.Add("{\r\n\t\"a\": [1]\r\n}")
	f.Add(`{"hooks":{"PreToolUse":[{"matcher":"B","hooks":[` + ourEntry + `,` + theirEntry + `]},{"hooks":[` + ourEntry + `]}]}}`)
	f.Fuzz(func(t *testing.T, settings string) {
		if _, err := (Claude{}).Register([]byte(settings), testCommand); err != nil {
			return
		}
		if edit := register(t, settings); len(edit.Repaired) == 0 && !onlyAdds(settings, edit.Settings) {
			t.Fatalf("%q gave %q", settings, edit.Settings)
		}
	})
}
