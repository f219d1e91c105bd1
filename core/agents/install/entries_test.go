package install

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/agents"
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

// edited is a settings file with the hook in it.
type edited struct {
	Edit
	agent    *Agent
	was      *record
	settings string
}

func tryRegister(agent *Agent, settings string) (edited, error) {
	r := registration{Site: Site{Agent: agent}, hook: Hook{Path: "/b/beam-hook", StateDir: "/h"}}
	e := edited{agent: agent, was: r.newRecord()}
	doc, err := parseDocument(agent.editor, settings, e.was.Empties)
	if err == nil {
		err = r.register(doc, e.was, &e.Edit)
	}
	e.settings = doc.content()
	return e, err
}

// register also checks what must hold of every result: a second run leaves it alone, and what was only added to
// comes back byte for byte.
func register(t failer, agent *Agent, settings string) edited {
	t.Helper()
	e, err := tryRegister(agent, settings)
	if err != nil {
		t.Fatalf("%q: %v", settings, err)
	}
	if again, err := tryRegister(agent, e.settings); err != nil || again.Changes() || again.settings != e.settings {
		t.Fatalf("a second run on %q gave %q (%v)", e.settings, again.settings, err)
	}
	if back := e.unregister(t); !strings.Contains(settings, "beam-") && back != settings {
		t.Fatalf("from %q\nby   %q\nto   %q", settings, e.settings, back)
	}
	return e
}

func (e edited) unregister(t failer) string {
	t.Helper()
	doc, err := parseDocument(e.agent.editor, e.settings, e.was.Empties)
	if err == nil {
		err = e.agent.unregister(doc, e.was)
	}
	if err != nil || len(e.agent.find(e.agent.Name, doc.data)) > 0 {
		t.Fatalf("%q became %q (%v)", e.settings, doc.text, err)
	}
	return doc.content()
}

// onlyAdds reports whether every byte of before is in after, in order.
func onlyAdds(before, after string) bool {
	for _, b := range []byte(after) {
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
		after := register(t, &claude, before).settings

		// Formatting the result afresh in the file's style must change nothing.
		body := jsontext.Value(strings.TrimPrefix(after, bom))
		if restyled := save(body); restyled != after || !onlyAdds(before, after) {
			t.Fatalf("from %q\ngot  %q\nwant %q", before, after, restyled)
		}
		for _, event := range agents.Events("claude")[1:] {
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
		if edit := register(t, &claude, settings); len(edit.Added) != len(agents.Events("claude")) || !onlyAdds(settings, edit.settings) {
			t.Errorf("%q gave %q", settings, edit.settings)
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
		"narrow, shared": {`{"matcher":"Bash","hooks":[THEIRS ,OURS]}`, `{"matcher":"Bash","hooks":[THEIRS ]},{"hooks":[OURS]}`},
		"repeated":       {`{"hooks":[OURS,OLD]},{"hooks":[OLD]},{"hooks":[OLD,THEIRS]}`, `{"hooks":[OURS]},{"hooks":[THEIRS]}`},
		"made async":     {`{"hooks":[{"type":"command","command":"` + testCommand + `","timeout":300,"async":true}]}`, `{"hooks":[OURS]}`},
		"argument list":  {`{"hooks":[{"type":"command","command":"C:\\b\\beam-hook.exe","args":["claude"]}]}`, `{"hooks":[OURS]}`},
	} {
		edit := register(t, &claude, `{"hooks":{"PostToolUse":[`+expand(c.before)+`]}}`)
		if !strings.HasPrefix(edit.settings, `{"hooks":{"PostToolUse":[`+expand(c.after)+`],`) || fmt.Sprint(edit.Repaired) != "[PostToolUse]" {
			t.Errorf("%s: repaired %v, giving %s", name, edit.Repaired, edit.settings)
		}
	}
}

func TestLookalikesAreNotTouched(t *testing.T) {
	for _, command := range []string{
		"echo /b/beam-hook claude", "/b/beam-hook claude; notify", "/b/beam-hook claude | tee log", "/b/my-beam-hook claude",
		"/b/beam-hook codex", "/beam-hook/run claude", "A=1", "'", "",
	} {
		settings := fmt.Sprintf(`{"hooks":{"PreToolUse":[{"hooks":[{"command":%q}]}]}}`, command)
		if edit := register(t, &claude, settings); len(edit.Repaired) > 0 || !onlyAdds(settings, edit.settings) {
			t.Errorf("%q gave %s", command, edit.settings)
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
		if _, err := tryRegister(&claude, settings); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", settings, err, want)
		}
	}
}

func TestOtherDialects(t *testing.T) {
	for _, c := range []struct {
		agent *Agent
		// The result must hold the part.
		settings, part string
	}{
		{&gemini, "// top\n{\n  \"a\": \"//\" // about a\n}\n// end", "\"//\", // about a\n  \"hooks\": {\n"},
		{&gemini, "{ /* nothing */ }", "/* nothing */\n  \"hooks\""},
		{&gemini, "{\"a\": 1 // \xe9\r\n}", "// \xe9\r\n\"hooks\""},
		{&gemini, "{\n\t\"hooks\": {\n\t\t// \"BeforeTool\": []\n\t}\n}", "[]\n\t\t\"BeforeTool\": [\n"},
		{&cursor, `{"version": 1, "hooks": {"preToolUse": [{"command": "x"}]}}`, `"x"},{"command":"/b/beam-hook cursor --home /h","timeout":300,"failClosed":true}]`},
		{&cursor, "{}", "{\n  \"version\": 1,\n"},
		{&copilot, "", `"bash": "/b/beam-hook copilot preToolUse --home /h"`},
		{&openClaw, "{\n  a: 'it\\'s \"x\" /*', é$: [0x1F, .5, +1, -Infinity,],\n  b: 'two \\\nlines',\n}\n", "lines',\n  \"plugins\": {\n"},
		{&openClaw, "{plugins: {allow: ['a', /* b */], entries: {a: {}}}}", "['a', /* b */\n\"beam-guard\",]"},
		{&openClaw, "{'plugins': {allow: [], entries: { },},}", `allow: [], entries: {"beam-guard":{"enabled":true,`},

		{&hermes, "", "hooks:\n  pre_tool_call:\n    - command: /b/beam-hook hermes --home /h\n      timeout: 300\n      fail_closed: true\n"},
		{&hermes, "# only a comment", "comment\nhooks:\n"},
		{&hermes, "\ufeff---\r\nmodel: é\r\n\r\n# end\r\n", "# end\r\nhooks:\r\n  pre_tool_call:\r\n"},
		{&hermes, "a: |\n  text\n  # more text\n", "more text\nhooks:\n"},
		{&hermes, "hooks: {}  # none\nb: 1\n", "hooks:  # none\n  pre_tool_call:\n"},
		{&hermes, "hooks:\n  # pre_tool_call: []\n\n# b\nb: 1", "[]\n  pre_tool_call:\n"},
		{&hermes, "hooks: ~\n", "hooks:\n  pre_tool_call:\n"},
		{&hermes, "hooks:\n    pre_tool_call: []\n    post_tool_call:\n", "    post_tool_call:\n      - command"},
		{&hermes, "hooks:\n  pre_tool_call:\n  - command: a\n      b\n    timeout: 5 # s\n  x: 1\nb: &b [1]\nc: *b\n", "5 # s\n  - command: /b"},
		{&hermes, "é: 1\nhooks: {pre_tool_call: [{command: 'é]}'}], post_tool_call: []}\n", `'é]}'}, {"command": "/b/beam-hook hermes`},
		{&hermes, "{}\n", `{ "hooks": {"pre_tool_call": [`},
	} {
		if e := register(t, c.agent, c.settings); !strings.Contains(e.settings, c.part) {
			t.Errorf("%q gave\n%q, without\n%q", c.settings, e.settings, c.part)
		}
	}
}

func TestOtherDialectsNameLineAndCause(t *testing.T) {
	for _, c := range []struct {
		agent          *Agent
		settings, want string
	}{
		{&gemini, "{ /* a\n b */ \"a\": 1,\n}", "line 2: a comma after the last item"},
		{&gemini, "{\n a: 1}", "line 2: invalid character"},
		{&openClaw, "{a: 1, bb: 2,\n\n c: nothing}", "line 3: invalid character"},
		{&openClaw, "{a: [,]}", "line 1: "},
		{&openClaw, "{\nplugins: []}", `line 2: "plugins" must be an object`},
		{&hermes, "a: 1\nb: c: d\n", "line 2: mapping values"},
		{&hermes, "a: 1\na: 2\n", `line 2: mapping key "a" already defined`},
		{&hermes, "- a\n", "line 1: the file must hold an object"},
		{&hermes, "hooks:\n  pre_tool_call: x\n", `line 2: "pre_tool_call" must be a list`},
		{&hermes, "hooks: &shared\n  a: []\nother: *shared\n", "line 1: Beam cannot edit YAML that is written this way"},
	} {
		if _, err := tryRegister(c.agent, c.settings); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %s", c.settings, err, c.want)
		}
	}
}

func TestYAMLIsRepairedInPlace(t *testing.T) {
	const want = "hooks:\n  post_tool_call:\n  - command: /b/beam-hook hermes --home /h\n    timeout: 300\n  # theirs\n  - command: x\n  pre"
	e := register(t, &hermes, "hooks:\n  post_tool_call:\n  - command: /old/beam-hook\n      hermes\n  # theirs\n  - command: x\n  - {command: beam-hook}\n")
	if !strings.HasPrefix(e.settings, want) || fmt.Sprint(e.Repaired) != "[post_tool_call]" {
		t.Errorf("repaired %v, giving %s", e.Repaired, e.settings)
	}
}

func TestLaterEditsSurviveRemoval(t *testing.T) {
	for _, c := range []struct {
		agent                 *Agent
		settings, old, edited string
		want                  string
	}{
		{&claude, `{"a":1}`, `{"a":1`, `{"a":2,"b":3`, `{"a":2,"b":3}`},
		{&claude, `{"a":1}`, `]}}`, `,{"hooks":[` + theirEntry + `]}]}}`, `{"a":1,"hooks":{"SessionEnd":[{"hooks":[` + theirEntry + `]}]}}`},
		{&claude, `{"a":1}`, `"block"}`, `"block"},` + theirEntry, `{"a":1,"hooks":{"PreToolUse":[{"hooks":[` + theirEntry + `]}]}}`},
		{&claude, "", "\n}\n", ",\n  \"a\": 1\n}\n", "{\n  \"a\": 1\n}\n"},
		{&gemini, "{\n  \"a\": 1 // a\n}", "}\n}", "}, \"b\": 2\n}", "{\n  \"a\": 1, // a\n   \"b\": 2\n}"},
		{&gemini, "{\n  \"a\": 1\n}", `"hooks": {`, `"hooks": { // mine`, "{\n  \"a\": 1,\n  \"hooks\": { // mine\n  }\n}"},
		{&cursor, `{"a":1}`, `"hooks":{`, `"hooks":{"stop":[{"command":"x"}],`, `{"a":1,"version":1,"hooks":{"stop":[{"command":"x"}]}}`},
		{&hermes, "hooks: {}\n", "true\n", "true\n    - command: x # mine\n", "hooks:\n  pre_tool_call:\n    - command: x # mine\n"},
		{&hermes, "a: 1\n", "a: 1\n", "a: 2 # mine\n\n", "a: 2 # mine\n\n"},
	} {
		e := register(t, c.agent, c.settings)
		e.settings = strings.Replace(e.settings, c.old, c.edited, 1)
		if got := e.unregister(t); got != c.want {
			t.Errorf("%q became\n%q, want\n%q", e.settings, got, c.want)
		}
	}
}

func TestMixedLineEndsInYAMLComeBack(t *testing.T) {
	for _, settings := range []string{"model: a\nother: b\n", "model: a\n\n# end", "hooks:\n  pre_tool_call:\n    - command: mine\n      timeout: 5\nmodel: a\n",
		"model: a\nhooks:\n  other:\n    - command: mine", "model: a\nhooks:\nother: b\n", "model: a\nhooks: {}\nother: b\n"} {
		register(t, &hermes, mixLineEnds(settings, 0))
		register(t, &hermes, mixLineEnds(settings, 1))
	}
}

func TestCommentsAndBlanksAnywhereComeBack(t *testing.T) {
	gap := rapid.SampledFrom([]string{"", "", " ", "\n", "\r\n\t", "\n\n  ", " // a, }\n", "/* \" */", "\n  // b \r\n"})
	rapid.Check(t, func(t *rapid.T) {
		agent, shape := &gemini, rapid.SampledFrom([]string{
			`_{_}_`, `_{_"a"_:_1_}_`, `{_"hooks"_:_{_}_,_"a":1}`, `{"hooks":_{_"BeforeTool":_[_]_,_"AfterTool":[_{}_]_}_}`,
			`{_plugins_:_{_allow:_[_'a'_,_]_,_}_,_}`, `{plugins:_{_entries:_{_}_,_allow:[_"a"_]}}`,
		}).Draw(t, "shape")
		if strings.Contains(shape, "plugins") {
			agent = &openClaw
		}
		for strings.Contains(shape, "_") {
			shape = strings.Replace(shape, "_", gap.Draw(t, "gap"), 1)
		}
		register(t, agent, shape)
	})
}

func FuzzRegister(f *testing.F) {
	f.Add("{\r\n\t\"a\": [1] // b\r\n}")
	f.Add("{plugins: {allow: ['a',], entries: {}}}")
	f.Add("a: 1\nhooks:\n  pre_tool_call: []\n  post_tool_call:\n  - command: x\n")
	f.Add(`{"hooks":{"PreToolUse":[{"matcher":"B","hooks":[` + ourEntry + `,` + theirEntry + `]},{"hooks":[` + ourEntry + `]}]}}`)
	f.Fuzz(func(t *testing.T, settings string) {
		for _, agent := range []*Agent{&claude, &gemini, &openClaw, &hermes} {
			if _, err := tryRegister(agent, settings); err == nil {
				register(t, agent, settings)
			}
		}
	})
}
