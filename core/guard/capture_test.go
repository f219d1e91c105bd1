package guard_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

const (
	liveKey = "ghp_" + "x7Kq9Zr2Lm4Tn8Vb1Wc5Yd3Hf6Jg0Ps2QaEu"
	ownKey  = "q8Zr2Lm4Tn8Vb1Wc"
)

func recorded(f *guardtest.Fixture) (entries []journal.Entry, text string) {
	segments, err := journal.Segments(f.Home.Path(".beam"))
	f.Home.Must(err)
	for _, segment := range segments {
		batch, err := journal.Read(f.Home.Path(".beam"), journal.Cursor{Segment: segment}, 1<<20)
		f.Home.Must(err)
		for _, record := range batch.Records {
			entries, text = append(entries, record.Entry), text+string(record.JSON)
		}
	}
	return entries, text
}

func gateWith(f *guardtest.Fixture, config guard.Config, mode, file string) *guard.Gate {
	config.Policy = policy.Combine(policy.Options{Mode: mode, ModeFrom: policy.Managed},
		[]policy.Source{{Layer: policy.Managed, Data: []byte(`{"version": 1` + file + `}`)}})
	g := f.Gate()
	g.Configure = func(string) guard.Config { return config }
	return g
}

func TestMasking(t *testing.T) {
	const (
		redactRule = `, "rules": [{"id": "hide", "verdict": "redact", "match": {"program": "cat"}}]`
		detector   = `, "detectors": [{"id": "badge", "keyword": "badge-", "pattern": "badge-[0-9]{6}"}]`
	)
	lines := map[string]string{"vendor": liveKey, "own": "DB_PASSWORD=" + ownKey, "guess": `password = "hunter2hunter2"`, "custom": "badge-123456"}
	for name, row := range map[string]struct {
		command, file  string
		off, cannotAsk bool
		masked         string
	}{
		"by default":                     {command: "cat app.log", masked: "vendor own"},
		"with a custom detector":         {command: "cat app.log", file: detector, masked: "vendor own custom"},
		"switched off":                   {command: "cat app.log", off: true},
		"by a rule, though switched off": {command: "cat app.log", off: true, file: redactRule, masked: "vendor own guess"},
		"an approved reveal":             {command: "cat .env"},
		"approved, but with a rule":      {command: "cat .env", file: redactRule, masked: "vendor own guess"},
		"approved for something else":    {command: "rm -r notes; cat app.log", masked: "vendor own"},
		"nobody could have approved":     {command: "cat .env", cannotAsk: true, masked: "vendor own"},
	} {
		t.Run(name, func(t *testing.T) {
			f := guardtest.New(t)
			f.Project.Write(".env", lines["own"]+"\n")
			g := gateWith(f, guard.Config{MaskOutput: !row.off}, policy.Enforce, row.file)
			a := guardtest.Shell(row.command) // With no id, as some agents send none.
			a.Agent, a.Session, a.Dir, a.CannotAsk = "copilot", "s", f.Dir, row.cannotAsk
			_, err := g.Check(a)
			f.Home.Must(err)
			output := object{"size": 7.0}
			for kind, line := range lines {
				output[kind] = []any{object{"text": line}}
			}
			masked, err := g.Finish(action.Event{Stage: action.AfterTool, Action: a, Heeded: true, Output: output})
			if err != nil || (masked == nil) != (row.masked == "") || output["size"] != 7.0 {
				t.Fatalf("got %v, %v", masked, err)
			}
			for kind, line := range lines {
				same := reflect.DeepEqual(output[kind], []any{object{"text": line}})
				if same == strings.Contains(row.masked, kind) || !same && !strings.Contains(fmt.Sprint(output[kind]), "[redacted:") {
					t.Errorf("%s became %v", kind, output[kind])
				}
			}
			entries, text := recorded(f)
			if e := entries[1]; e.Kind != journal.Result || e.Outcome != journal.Ran || e.Bytes != 107 ||
				e.Masked != int64(len(strings.Fields(row.masked))) || strings.Contains(text, "hunter2") {
				t.Errorf("recorded %s", text)
			}
		})
	}
}

func TestAnApprovalIsForOneCall(t *testing.T) {
	f := guardtest.New(t)
	f.Call(guardtest.Shell("cat .env"), nil)
	a := guardtest.Shell("./print-config")
	a.Agent, a.Session, a.CallID, a.Dir = "claude", "session", "other", f.Dir
	if masked, err := f.Gate().Finish(action.Event{Action: a, Heeded: true, Output: liveKey}); masked != "[redacted:github-pat]" {
		t.Errorf("got %v, %v", masked, err)
	}
}

func TestPrompts(t *testing.T) {
	stop := guard.Config{StopPromptKeys: true}
	for name, row := range map[string]struct {
		config         guard.Config
		mode, prompt   string
		unheeded       bool
		verdict, would policy.Verdict
		stored         string
	}{
		"a key":             {config: stop, prompt: "Use " + liveKey, verdict: policy.Deny},
		"a guess":           {config: stop, prompt: `Why does password = "hunter2hunter2" fail?`},
		"switched off":      {prompt: "Use " + liveKey},
		"observed":          {config: stop, mode: policy.Observe, prompt: "Use " + liveKey, verdict: policy.Log, would: policy.Deny},
		"cannot be stopped": {config: stop, prompt: "Use " + liveKey, unheeded: true},
		"stored":            {config: guard.Config{StorePrompts: true}, prompt: "Use " + liveKey, stored: "Use [redacted:github-pat]"},
	} {
		f := guardtest.New(t)
		d, err := gateWith(f, row.config, row.mode, "").CheckPrompt(
			action.Event{Action: action.Action{Agent: "claude", Dir: f.Dir}, Prompt: row.prompt, Heeded: !row.unheeded})
		entries, text := recorded(f)
		if e := entries[0]; err != nil || d.Verdict != row.verdict || e.Would != string(row.would) || e.Subject != row.stored ||
			e.Bytes != int64(len(row.prompt)) || strings.Contains(text+d.Receipt, liveKey[:12]) {
			t.Errorf("%s: %+v, %v, recorded %s", name, d, err, text)
		}
	}
}

func TestEachReplyIsCountedOnce(t *testing.T) {
	f := guardtest.New(t)
	reply := func(id, model string, output int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":%q,"usage":{"input_tokens":100,"output_tokens":%d}}}`+"\n", id, model, output)
	}
	var transcript string
	seen := 0
	step := func(event action.Event, added, want string) {
		t.Helper()
		transcript += added
		f.Home.Write("transcript.jsonl", transcript)
		event.Action = action.Action{Agent: "claude", Session: "s", Dir: f.Dir}
		f.Home.Must(f.Gate().Observe(event))
		entries, _ := recorded(f)
		var got []string
		for _, e := range entries[seen:] {
			got = append(got, fmt.Sprint(e.Kind, " ", e.Model, " ", e.Tokens.Input+e.Tokens.Output))
		}
		if seen = len(entries); strings.Join(got, ", ") != want {
			t.Errorf("after %q came %q, want %q", added, got, want)
		}
	}
	turn := action.Event{Stage: action.Replied, Transcript: f.Home.Path("transcript.jsonl")}
	step(action.Event{Stage: action.SessionStart, Transcript: turn.Transcript}, reply("before", "a", 9), "start  0")
	step(turn, reply("1", "a", 1)+"not JSON tokens\"\n"+reply("1", "a", 5)+reply("2", "a", 2)+reply("3", "b", 3), "usage b 103, usage a 207")
	late := reply("4", "a", 4)
	step(turn, reply("2", "a", 2)+late[:30], "")
	step(turn, late[30:], "usage a 104")
	transcript = ""
	step(turn, reply("1", "a", 5)+reply("5", "a", 5), "usage a 105")
	inPayload := action.Event{Stage: action.Replied, Usage: action.Usage{Reply: "6", Model: "c", Input: 6}}
	step(inPayload, "", "usage c 6")
	step(inPayload, "", "")
	step(action.Event{Stage: action.SessionEnd}, reply("7", "a", 7), "usage a 107, end  0")
}

func TestLastFired(t *testing.T) {
	f := guardtest.New(t)
	fired := func(agent string) bool {
		_, ok := guard.LastFired(f.Home.Path(".beam"), agent)
		return ok
	}
	check := func(agent string) {
		_, err := f.Gate().Check(decode(f, agent, object{"cursor_version": "3", "tool_name": "Glob"}).Action)
		f.Home.Must(err)
	}
	if check("claude"); fired("claude") || fired("cursor") {
		t.Error("Cursor ran the hook of Claude Code, and that passed for one of their own")
	}
	if check("cursor"); fired("claude") || !fired("cursor") {
		t.Error("Cursor's own hook was not noted as such")
	}
}
