package agents

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/words"
)

func decode(t *testing.T, hook Hook, payload string) action.Event {
	t.Helper()
	event, err := hook.Decode([]byte(payload))
	if err != nil {
		t.Fatalf("%s: %v", payload, err)
	}
	return event
}

// The rows for Cursor and Hermes are their contract: they follow those agents' documentation, and neither was run.
func TestToolsThatWereNotCaptured(t *testing.T) {
	shell := func(dialect, workdir string) action.Action {
		return action.Action{Kind: action.Shell, Command: "ls", Dialect: dialect, Workdir: workdir}
	}
	mcp := func(server, method string) action.Action {
		return action.Action{Kind: action.MCP, Server: server, Method: method, Input: map[string]any{"a": "b"}}
	}
	read := action.Action{Kind: action.Read, Path: "a"}
	write := action.Action{Kind: action.Write, Path: "a", Content: "b"}
	edit := action.Action{Kind: action.Edit, Path: "a", Edits: []action.Replacement{{Old: "b", New: "c", All: true}}}
	deletion := action.Action{Kind: action.Patch, Changes: []action.Change{{Op: action.Delete, Path: "a"}}}
	typed := action.Action{Kind: action.Typed, Command: "ls"}
	fetch := action.Action{Kind: action.Fetch, URLs: []string{"https://a.test/x?y=1", "HTTP://b.test"}}
	tool := func(name, input string) string { return `{"tool_name": "` + name + `", "tool_input": ` + input + `}` }
	const replace = `"old_string": "b", "new_string": "c", "replace_all": true`

	config := t.TempDir()
	if err := os.WriteFile(filepath.Join(config, "mcp-config.json"), []byte(`{"mcpServers": {"my": {}, "my-docs": {}}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct {
		agent, payload string
		want           action.Action
	}{
		{"claude", tool("PowerShell", `{"command": "ls"}`), shell(action.PowerShell, "")},
		{"claude", `{"cwd": "C:\\app", "tool_name": "Bash", "tool_input": {"command": "ls"}}`, shell("", "")},
		{"claude", tool("MultiEdit", `{"file_path": "a", "edits": [{`+replace+`}]}`), edit},
		{"claude", tool("Read", `{"file_path": "a", "path": "decoy"}`), read},
		{"claude", `{"tool_name": "mcp__a__b__c", "tool_input": {"a": "b"}, "mcp_server": {"name": "a__b"}}`, mcp("a__b", "c")},
		{"codex", `{"cwd": "C:\\app", "tool_name": "Bash", "tool_input": {"command": "ls"}}`, shell(action.PowerShell, "")},
		{"gemini", tool("run_shell_command", `{"command": "ls", "dir_path": "src"}`), shell("", "src")},
		{"gemini", tool("web_fetch", `{"prompt": "Compare [this](https://a.test/x?y=1), and\n<HTTP://b.test>. Not ftp://c.test"}`), fetch},
		{"copilot", `{"toolName": "powershell", "toolArgs": "{\"command\": \"ls\"}"}`, shell(action.PowerShell, "")},
		{"copilot", `{"toolName": "view", "toolArgs": {"path": "a", "file_path": "decoy"}}`, read},
		{"copilot", `{"toolName": "write_bash", "toolArgs": {"input": "ls"}}`, typed},
		{"copilot", `{"toolName": "my-docs-create-page", "toolArgs": {"a": "b"}}`, mcp("my-docs", "create-page")},
		{"copilot", `{"toolName": "notion-create-page", "toolArgs": {"a": "b"}}`, mcp("notion", "create-page")},
		{"claude", `{"hook_event_name": "PreToolUse", "timestamp": "x", "tool_name": "Edit", "tool_input": "*** Delete File: a"}`, deletion},
		{"opencode", `{"input": {"tool": "bash"}, "output": {"args": {"command": "ls", "workdir": "/srv"}}}`, shell("", "/srv")},
		{"opencode", `{"servers": ["my", "my_db"], "input": {"tool": "my_db_drop_table"}, "output": {"args": {"a": "b"}}}`, mcp("my_db", "drop_table")},
		{"openclaw", `{"event": {"toolName": "exec", "params": {"command": "ls", "workdir": "src", "env": {"A": "b"}}}}`,
			action.Action{Kind: action.Shell, Command: "ls", Workdir: "src", Env: map[string]string{"A": "b"}}},
		{"openclaw", `{"event": {"toolName": "exec", "toolKind": "code_mode_exec", "params": {"code": "ls"}}}`, shell(action.JavaScript, "")},
		{"openclaw", `{"event": {"toolName": "process", "params": {"action": "write", "data": "ls"}}}`, typed},

		{"cursor", tool("Shell", `{"command": "ls", "working_directory": "/srv"}`), shell("", "/srv")},
		{"cursor", "\ufeff" + `{"hook_event_name": "beforeShellExecution", "command": "ls", "cwd": "", "workspace_roots": ["/c:/app"]}`, shell(action.PowerShell, "")},
		{"cursor", tool("Read", `{"file_path": "a"}`), read},
		{"cursor", tool("ReadFile", `{"path": "a"}`), read},
		{"cursor", tool("Write", `{"file_path": "a", "content": "b"}`), write},
		{"cursor", tool("Write", `{"file_path": "a", `+replace+`}`), edit},
		{"cursor", tool("StrReplace", `{"path": "a", `+replace+`}`), edit},
		{"cursor", tool("Delete", `{"file_path": "a"}`), deletion},
		{"cursor", tool("MCP:save", `{"a": "b"}`), mcp(unnamedServer, "save")},
		{"cursor", `{"hook_event_name": "beforeMCPExecution", "mcp_server_name": "notes", "tool_name": "save", "tool_input": "{\"a\": \"b\"}", "command": "npx notes"}`, mcp("notes", "save")},
		{"claude", `{"cursor_version": "3", "hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}}`, shell("", "")},

		{"hermes", tool("terminal", `{"command": "ls", "workdir": "/srv"}`), shell("", "/srv")},
		{"hermes", tool("execute_code", `{"code": "ls"}`), shell(action.Python, "")},
		{"hermes", tool("process", `{"action": "submit", "data": "ls"}`), typed},
		{"hermes", tool("read_file", `{"path": "a"}`), read},
		{"hermes", tool("write_file", `{"path": "a", "content": "b"}`), write},
		{"hermes", tool("patch", `{"path": "a", `+replace+`}`), edit},
		{"hermes", tool("patch", `{"mode": "patch", "path": "decoy", "patch": "*** Delete File: a"}`), deletion},
		{"hermes", tool("search_files", `{"pattern": "b", "path": "a", "target": "files"}`), action.Action{Kind: action.Search, Paths: []string{"a"}, Query: action.Query{Pattern: "b"}}},
		{"hermes", tool("web_extract", `{"urls": ["https://a.test/x?y=1", "HTTP://b.test"]}`), fetch},
		{"hermes", tool("mcp__notes__save", `{"a": "b"}`), mcp("notes", "save")},
	} {
		event := decode(t, hookFor(row.agent, "", "COPILOT_HOME="+config), row.payload)
		if got := call(event.Action); event.Stage != action.BeforeTool || !reflect.DeepEqual(got, row.want) {
			t.Errorf("%s %s\n got %+v\nwant %+v", row.agent, row.payload, got, row.want)
		}
	}
}

func TestOtherEventsOfCursorAndHermes(t *testing.T) {
	for _, row := range []struct {
		agent, payload string
		want           action.Event
	}{
		{"cursor", `"sessionStart", "model": "m"`, action.Event{Stage: action.SessionStart, Model: "m"}},
		{"cursor", `"beforeSubmitPrompt", "prompt": "p"`, action.Event{Stage: action.Prompt, Prompt: "p", Heeded: true}},
		{"cursor", `"postToolUse", "tool_name": "Glob", "tool_output": "o", "duration": 2`, action.Event{Stage: action.AfterTool, Output: "o", Took: 2e6}},
		{"cursor", `"postToolUse", "tool_name": "MCP:a", "tool_output": "{\"b\": \"c\"}"`, action.Event{Stage: action.AfterTool, Output: map[string]any{"b": "c"}, Heeded: true}},
		{"cursor", `"postToolUseFailure", "tool_name": "MCP:a"`, action.Event{Stage: action.AfterTool, Failed: true}},
		{"cursor", `"sessionEnd"`, action.Event{Stage: action.SessionEnd}},
		{"hermes", `"on_session_start", "extra": {"model": "m"}`, action.Event{Stage: action.SessionStart, Model: "m"}},
		{"hermes", `"pre_llm_call", "extra": {"user_message": "p"}`, action.Event{Stage: action.Prompt, Prompt: "p"}},
		{"hermes", `"post_tool_call", "tool_name": "a", "extra": {"result": "{\"exit_code\": 1}"}`, action.Event{Stage: action.AfterTool, Output: `{"exit_code": 1}`, Failed: true}},
		{"hermes", `"post_tool_call", "tool_name": "a", "extra": {"status": "blocked"}`, action.Event{}},
		{"hermes", `"post_api_request", "extra": {"model": "m", "usage": {"input_tokens": 1, "cache_read_tokens": 4, "output_tokens": 2}}`,
			action.Event{Stage: action.Replied, Model: "m", Usage: action.Usage{Model: "m", Input: 5, Output: 2, CacheRead: 4}}},
		{"hermes", `"on_session_end"`, action.Event{}},
		{"hermes", `"on_session_finalize"`, action.Event{Stage: action.SessionEnd}},
	} {
		id := map[string]string{"cursor": "conversation_id", "hermes": "session_id"}[row.agent]
		got := decode(t, hookFor(row.agent, ""), `{"`+id+`": "s", "hook_event_name": `+row.payload+`}`)
		if row.want.Action = got.Action; got.Action.Session != "s" || !reflect.DeepEqual(got, row.want) {
			t.Errorf("%s %s\n got %+v\nwant %+v", row.agent, row.payload, got, row.want)
		}
	}
}

// In a reply, "…" stands for a reason.
func TestReplies(t *testing.T) {
	const (
		claudeDeny = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"…"}}`
		denied     = `{"decision":"deny","reason":"…"}`
		blocked    = `{"decision":"block","reason":"…"}`
		replaced   = `{"output":"masked"}`
	)
	for agent, want := range map[string]struct {
		pass, deny, prompt, output string
		asks                       bool
	}{
		"claude": {"", claudeDeny, blocked, `{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":"masked"}}`, true},
		"codex":  {"", claudeDeny, blocked, `{"decision":"block","reason":"The call ran.…\nmasked"}`, false},
		"gemini": {"", denied, denied, `{"decision":"deny","reason":"The call ran.…\nmasked"}`, false},
		"copilot": {"", `{"permissionDecision":"deny","permissionDecisionReason":"…"}`, blocked,
			`{"modifiedResult":{"resultType":"success","textResultForLlm":"masked"}}`, true},
		"cursor": {"{}", `{"agent_message":"…","permission":"deny","user_message":"…"}`, `{"continue":false,"user_message":"…"}`,
			`{"updated_mcp_tool_output":"masked"}`, false},
		"hermes":   {"", `{"action":"block","message":"…"}`, "", "", false},
		"opencode": {"", denied, denied, replaced, false},
		"openclaw": {"", denied, denied, replaced, true},
	} {
		check := func(stage action.Stage, answer Answer, want string) string {
			got := strings.TrimSpace(string(Reply(action.Event{Stage: stage, Action: action.Action{Agent: agent}, Heeded: agent != "hermes"}, answer)))
			if !words.Like(strings.ReplaceAll(want, "…", "*"), got) || strings.Count(got, `":`) != strings.Count(want, `":`) {
				t.Errorf("%s at stage %d\n got %s\nwant %s", agent, stage, got, want)
			}
			return got
		}
		verdict := func(v policy.Verdict) Answer {
			return Answer{Decision: policy.Decision{Verdict: v, Rule: "r", Receipt: "Harms."}}
		}
		for _, mild := range []policy.Verdict{policy.Allow, policy.Log, policy.Redact} {
			check(action.BeforeTool, verdict(mild), want.pass)
		}
		check(action.AfterTool, Answer{}, want.pass)
		check(action.BeforeTool, verdict(policy.Deny), want.deny)
		check(action.Prompt, verdict(policy.Deny), want.prompt)
		check(action.AfterTool, Answer{Output: "masked"}, want.output)
		ask := want.deny
		if want.asks {
			ask = strings.Replace(ask, "deny", "ask", 1)
		}
		if got := check(action.BeforeTool, verdict(policy.Ask), ask); !strings.Contains(got, "Harms.") || strings.Contains(got, "did not run") == want.asks {
			t.Errorf("%s is told %s", agent, got)
		}
		// Only the person's approval of this very call answers the agent's own prompt.
		approved := want.pass
		if agent == "claude" || agent == "copilot" {
			approved = strings.Replace(want.deny, "deny", "allow", 1)
		}
		for outcome, reply := range map[policy.Outcome]string{policy.Approved: approved, policy.Granted: want.pass, policy.Paused: want.pass,
			policy.Denied: want.deny, policy.Unanswered: want.deny, policy.Refused: want.deny} {
			answer := verdict(policy.Ask)
			answer.Decision.Outcome = outcome
			check(action.BeforeTool, answer, reply)
		}
	}
}

func TestBrokenPayloadKeepsItsCallerAndStage(t *testing.T) {
	for payload, want := range map[string]struct {
		agent string
		stage action.Stage
	}{
		`{"hook_event_name": "PostToolUse", "tool_response": "cut sho`:                  {"claude", action.AfterTool},
		`{"n": [1], "conversation_id": "c", "tool_input": {"command": "cut sho`:         {"cursor", action.BeforeTool},
		`{"tool_input": {"hook_event_name": "PostToolUse", "conversation_id": "c"}, "a`: {"claude", action.BeforeTool},
		`["hook_event_name", "Stop"`: {"claude", action.BeforeTool},
	} {
		if e, err := hookFor("claude", "").Decode([]byte(payload)); err == nil || e.Action.Agent != want.agent || e.Stage != want.stage {
			t.Errorf("%s: %+v, %v", payload, e, err)
		}
	}
}

func TestUsageInTranscripts(t *testing.T) {
	want := action.Usage{Reply: "r", Model: "m", Input: 10, Output: 5, CacheRead: 7}
	for agent, line := range map[string]string{
		"claude":  `{"type":"assistant","message":{"id":"r","model":"m","usage":{"input_tokens":3,"cache_read_input_tokens":7,"output_tokens":5}}}`,
		"codex":   `{"type":"token_usage_record","payload":{"response_id":"r","model":"m","usage":{"input_tokens":10,"cached_input_tokens":7,"output_tokens":5}}}`,
		"gemini":  `{"type":"gemini","id":"r","model":"m","tokens":{"input":10,"output":3,"cached":7,"thoughts":2}}`,
		"copilot": `{"type":"session.usage_record","id":"r","data":{"usage":{"model":"m","inputTokens":10,"outputTokens":5,"cacheReadTokens":7}}}`,
	} {
		if got, ok := UsageIn(agent, []byte(line)); !ok || got != want {
			t.Errorf("%s: %+v", agent, got)
		}
		if got, ok := UsageIn(agent, []byte(strings.Replace(line, `"type":"`, `"type":"user`, 1))); ok {
			t.Errorf("%s: a line of another type gave %+v", agent, got)
		}
	}
}

// Whatever is sent, every agent gets a reply, and no call is judged with nothing to judge.
func FuzzDecode(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*-*[lh].json")
	for _, path := range paths {
		payload, _ := os.ReadFile(path)
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, agent := range Names() {
			event, err := hookFor(agent, "").Decode(payload)
			if event.Stage == action.BeforeTool && err == nil && event.Action.Kind == "" {
				t.Errorf("%s: no kind and no error", agent)
			}
			if reply := Reply(event, Answer{Decision: policy.Refuse("why")}); event.Stage == action.BeforeTool && parseObject(reply) == nil {
				t.Errorf("%s: the reply is %q", agent, reply)
			}
		}
	})
}
