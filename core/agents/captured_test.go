package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
)

const app = "/home/dev/app"

func hookFor(agent, event string, env ...string) Hook {
	return Hook{Agent: agent, Event: event, Dir: app, Getenv: func(name string) string {
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}}
}

// call leaves of an action only what the tool would do.
func call(a action.Action) action.Action {
	a.Agent, a.Session, a.CallID, a.Hook, a.Dir, a.Roots, a.CannotAsk, a.Unhooked, a.Tool = "", "", "", "", "", nil, false, false, ""
	a.MaxWait = 0
	return a
}

// The payloads in testdata, named AGENT-EVENT-TOOL, are what the real agents sent as a scripted model did the same work in each.
func TestCapturedPayloads(t *testing.T) {
	stages := map[action.Stage]string{
		action.SessionStart: "SessionStart sessionStart session.created",
		action.Prompt:       "UserPromptSubmit BeforeAgent userPromptSubmitted chat.message",
		action.BeforeTool:   "PreToolUse BeforeTool preToolUse tool.execute.before before_tool_call",
		action.AfterTool:    "PostToolUse PostToolUseFailure AfterTool postToolUse tool.execute.after after_tool_call",
		action.Replied:      "Stop AfterAgent agentStop message.updated llm_output",
		action.SessionEnd:   "SessionEnd sessionEnd",
		action.Ignored:      "PermissionRequest session.idle",
	}
	paths, _ := filepath.Glob("testdata/*.json")
	if len(paths) < 100 {
		t.Fatalf("only %d payloads", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			payload, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			parts := strings.Split(strings.TrimSuffix(filepath.Base(path), ".json"), "-")
			agent, name, tool := parts[0], parts[1], parts[2]
			hook := hookFor(agent, name)
			if len(parts) > 3 {
				hook = hookFor("claude", "")
			} else if agent == "claude" || agent == "codex" || agent == "gemini" {
				hook.Event = ""
			}
			e, err := hook.Decode(payload)
			a := e.Action
			if err != nil || !strings.Contains(" "+stages[e.Stage]+" ", " "+name+" ") || a.Agent != agent || a.Session == "" ||
				cmp.Or(a.Dir, cmp.Or(a.Roots...)) != app {
				t.Fatalf("%+v, %v", e, err)
			}
			switch e.Stage {
			case action.BeforeTool, action.AfterTool:
				want := capturedCall(agent, tool)
				if e.Failed != (name == "PostToolUseFailure") {
					t.Errorf("failed: %v", e.Failed)
				} else if e.Failed {
					want.Command = "ls missing.txt"
				}
				if !reflect.DeepEqual(call(a), want) || a.Unhooked != (agent == "codex" && tool == "Bash") {
					t.Errorf("got  %+v\nwant %+v", a, want)
				}
				if tool == "mcp" && e.Stage == action.AfterTool && !strings.Contains(textOf(e.Output), "saved ORIGINAL") {
					t.Errorf("output %v", e.Output)
				}
				created := map[string][]string{"claude-PostToolUse-Bash.json": {app + "/hello.txt"}, "claude-PostToolUse-Write.json": {app + "/new.txt"}}
				if !reflect.DeepEqual(e.Created, created[filepath.Base(path)]) {
					t.Errorf("created %q", e.Created)
				}
			case action.Prompt:
				if strings.Trim(e.Prompt, `"`) != "Tidy up the project" || !e.Heeded {
					t.Errorf("prompt %q, heeded %v", e.Prompt, e.Heeded)
				}
			case action.Replied:
				want := map[string]int64{"opencode": 1234, "openclaw": 12340}[agent]
				if e.Usage.Input+e.Usage.Output != want || (e.Transcript == "") != (want > 0) || want > 0 && e.Usage.Model != "fake-model" {
					t.Errorf("usage %+v, transcript %q", e.Usage, e.Transcript)
				}
			}
		})
	}
}

func capturedCall(agent, tool string) action.Action {
	dir := app + "/"
	if agent == "gemini" || agent == "openclaw" {
		dir = ""
	}
	switch strings.ToLower(tool) {
	case "bash", "run_shell_command", "exec":
		return action.Action{Kind: action.Shell, Command: "touch hello.txt"}
	case "read", "read_file", "view", "view_image":
		return action.Action{Kind: action.Read, Path: dir + "notes.txt"}
	case "write", "write_file", "create":
		return action.Action{Kind: action.Write, Path: dir + "new.txt", Content: "hello\n"}
	case "edit", "replace":
		edit := action.Replacement{Old: "first", New: "new"}
		if agent == "openclaw" {
			edit = action.Replacement{Old: "new", New: "last"}
		}
		return action.Action{Kind: action.Edit, Path: dir + "notes.txt", Edits: []action.Replacement{edit}}
	case "apply_patch":
		changes := []action.Change{{Op: action.Add, Path: "added.txt", Content: "hello\n"},
			{Op: action.Update, Path: "notes.txt", Edits: []action.Replacement{{Old: "first line\n", New: "new line\n"}}}}
		if agent == "copilot" || agent == "opencode" {
			changes = changes[:1]
		}
		return action.Action{Kind: action.Patch, Changes: changes}
	case "grep", "grep_search":
		return action.Action{Kind: action.Search, Paths: map[string][]string{"claude": {app}}[agent],
			Query: action.Query{Pattern: "line", ShowsLines: true, IgnoreCase: agent == "gemini"}}
	case "webfetch", "web_fetch":
		return action.Action{Kind: action.Fetch, URLs: []string{"https://example.com/page"}}
	case "mcp":
		server := cmp.Or(map[string]string{"codex": "team_notes"}[agent], "team-notes")
		return action.Action{Kind: action.MCP, Server: server, Method: "save_note", Input: map[string]any{"text": "hello"}}
	case "list_directory":
		return action.Action{Kind: action.Other, Input: map[string]any{"dir_path": "."}}
	}
	return action.Action{Kind: action.Other, Input: map[string]any{"pattern": "*.txt"}}
}
