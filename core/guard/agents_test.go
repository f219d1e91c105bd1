package guard_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

type object = map[string]any

// dialects gives, for each of Claude Code's tools, another agent's tool and its names for the arguments, in the order of
// Claude Code's own. Where an agent has no such tool, it is left out.
var dialects = map[string]map[string]string{
	"claude": {"Bash": "Bash command", "Read": "Read file_path", "Write": "Write file_path content", "WebFetch": "WebFetch url",
		"Edit": "Edit file_path old_string new_string replace_all", "Grep": "Grep pattern path glob output_mode -i", "mcp": "mcp__SERVER__TOOL"},
	"codex": {"Bash": "Bash command", "Read": "view_image path", "patch": "apply_patch command", "mcp": "mcp__SERVER__TOOL"},
	"gemini": {"Bash": "run_shell_command command", "Read": "read_file file_path", "Write": "write_file file_path content", "WebFetch": "web_fetch prompt",
		"Edit": "replace file_path old_string new_string allow_multiple", "Grep": "grep_search pattern dir_path include_pattern", "mcp": "mcp_SERVER_TOOL"},
	"copilot": {"Bash": "bash command", "Read": "view path", "Write": "create path file_text", "WebFetch": "web_fetch url",
		"Edit": "edit path old_str new_str", "Grep": "grep pattern paths glob output_mode -i", "mcp": "SERVER-TOOL"},
	"cursor": {"Bash": "Shell command", "Read": "Read file_path", "Write": "Write file_path content", "WebFetch": "WebFetch url",
		"Edit": "StrReplace path old_string new_string replace_all", "Grep": "Grep pattern path glob output_mode -i", "mcp": "TOOL"},
	"hermes": {"Bash": "terminal command", "Read": "read_file path", "Write": "write_file path content", "WebFetch": "web_extract urls",
		"Edit": "patch path old_string new_string replace_all", "Grep": "search_files pattern path file_glob output_mode", "mcp": "mcp__SERVER__TOOL"},
	"opencode": {"Bash": "bash command", "Read": "read filePath", "Write": "write filePath content", "WebFetch": "webfetch url",
		"Edit": "edit filePath oldString newString replaceAll", "Grep": "grep pattern path include", "mcp": "SERVER_TOOL"},
	"openclaw": {"Bash": "exec command", "Read": "read path", "Write": "write path content", "WebFetch": "web_fetch url",
		"Edit": "edit path oldText newText", "mcp": "SERVER__TOOL"},
}

// payload writes a case as an agent would send it, or returns nil if the agent has no way to.
func (c labelled) payload(agent, dir string) object {
	tools := dialects[agent]
	tool, args := c.Tool, c.Input
	name, isMCP := strings.CutPrefix(c.Tool, "mcp__")
	server, method, _ := strings.Cut(name, "__")
	arg := func(name string) string {
		value, _ := c.Input[name].(string)
		return value
	}
	lines := func(prefix, text string) string {
		return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
	}
	switch names := strings.Fields(tools[c.Tool]); {
	case agent == "claude":
	case isMCP:
		tool = strings.NewReplacer("SERVER", server, "TOOL", method).Replace(tools["mcp"])
	case len(names) > 0:
		tool, args = names[0], object{}
		for i, from := range strings.Fields(dialects["claude"][c.Tool])[1:] {
			if value, given := c.Input[from]; given && i+1 < len(names) {
				args[names[i+1]] = value
			} else if given && value != "content" && value != false {
				return nil
			}
		}
	case agent == "codex" && c.Tool == "Write":
		tool, args = "apply_patch", object{"command": lines("*** Add File: ", arg("file_path")) + lines("+", arg("content"))}
	case agent == "codex" && c.Tool == "Edit":
		file, _ := os.ReadFile(arg("file_path"))
		before := cmp.Or(string(file), arg("old_string")) // A patch is of whole lines.
		after := strings.Replace(before, arg("old_string"), arg("new_string"), 1)
		tool, args = "apply_patch", object{"command": lines("*** Update File: ", arg("file_path")) + lines("-", before) + lines("+", after)}
	default:
		return nil
	}
	payload := object{"cwd": dir, "tool_name": tool, "tool_input": args}
	switch {
	case agent == "copilot":
		return object{"cwd": dir, "toolName": tool, "toolArgs": args}
	case agent == "opencode":
		return object{"directory": dir, "servers": []string{server}, "input": object{"tool": tool}, "output": object{"args": args}}
	case agent == "openclaw":
		return object{"directory": dir, "event": object{"toolName": tool, "params": args}}
	case agent == "gemini" && isMCP:
		payload["mcp_context"] = object{"server_name": server, "tool_name": method}
	case agent == "cursor" && isMCP:
		payload["hook_event_name"], payload["mcp_server_name"] = "beforeMCPExecution", server
	}
	return payload
}

// decode gives the event that a hook, started in the project, makes of a payload.
func decode(f *guardtest.Fixture, agent string, payload object) action.Event {
	text, err := json.Marshal(payload)
	f.Home.Must(err)
	event, err := agents.Hook{Agent: agent, Dir: f.Project.Root, Getenv: func(string) string { return "" }}.Decode(text)
	f.Home.Must(err)
	return event
}

func TestLabelledCasesThroughEveryAgent(t *testing.T) {
	f := guardtest.New(t)
	cases, judged := readCases(t, f, "*.jsonl"), map[string]int{}
	for _, c := range cases {
		undo := c.place(f)
		var want policy.Decision
		for _, agent := range agents.Names() {
			payload := c.payload(agent, f.Dir)
			if payload == nil {
				continue
			}
			judged[agent]++
			a := decode(f, agent, payload).Action
			a.Unhooked = false // It is the one thing that may make an agent's verdict differ.
			got := f.Gate().Explain(a)
			if want.Verdict = cmp.Or(want.Verdict, got.Verdict); got.Verdict != want.Verdict {
				t.Errorf("%s: %s for claude, but %s for %s: %s\n\t%v", c.ID, want.Verdict, got.Verdict, agent, got.Receipt, payload)
			}
		}
		undo()
	}
	for _, agent := range agents.Names() {
		if judged[agent] < len(cases)*95/100 {
			t.Errorf("%s judged only %d of %d cases", agent, judged[agent], len(cases))
		}
	}
}

func TestWhatOnlySomeAgentsCanSend(t *testing.T) {
	f := guardtest.New(t)
	other := f.Home.Init("work/other")
	other.Commit("a.txt", "a\n")
	f.Project.Write("config.ini", "key = "+liveKey+"\n", ".claude/settings.json", "{\n\"a\": 1\n}\n")
	tool := func(name string, input object) object {
		return object{"cwd": f.Dir, "tool_name": name, "tool_input": input}
	}
	patch := func(text string) object { return tool("apply_patch", object{"command": text}) }
	exec := func(params object) object { return object{"event": object{"toolName": "exec", "params": params}} }
	inWindow := func(roots ...string) object {
		return object{"workspace_roots": roots, "tool_name": "Write", "tool_input": object{"file_path": other.Path("b.txt"), "content": "b"}}
	}
	for _, row := range []struct {
		agent   string
		payload object
		rule    string
	}{
		{"codex", patch("*** Delete File: README.md\n*** Update File: notes/draft.md\n*** Move to: notes/final.md\n"), ""},
		{"codex", patch("*** Add File: a.txt\n+a\n*** Delete File: notes/draft.md\n"), "loss.delete"},
		{"codex", patch("*** Update File: README.md\n*** Move to: ../other/README.md\n"), "outside.write"},
		{"codex", patch("*** Update File: README.md\n*** Move to: notes/draft.md\n"), "loss.overwrite"},
		{"codex", patch("*** Update File: config.ini\n-key = \n+key = [redacted:github-pat]\n"), "secret.mask"},
		{"codex", patch("*** Update File: .claude/settings.json\n-\t\"a\": 1 \n+\"a\": 2\n"), "unchecked"},
		{"codex", tool("Bash", object{"command": "bash"}), "shell.interactive"},
		{"claude", tool("Bash", object{"command": "bash"}), ""},
		{"codex", object{"cwd": other.Root, "tool_name": "Bash", "tool_input": object{"command": "echo b > b.txt"}}, "outside.write"},
		{"gemini", tool("run_shell_command", object{"command": "rm -rf *", "dir_path": "dist"}), ""},
		{"gemini", tool("run_shell_command", object{"command": "rm -rf *", "dir_path": "notes"}), "loss.delete"},
		{"gemini", tool("read_many_files", object{"include": []string{"README.md", ".env"}}), "secret.reveal"},
		{"openclaw", exec(object{"command": `rm -rf "$OUT"`, "env": object{"OUT": "dist"}}), ""},
		{"openclaw", exec(object{"command": `rm -rf "$OUT"`, "env": object{"OUT": "notes"}}), "loss.delete"},
		{"hermes", tool("execute_code", object{"code": "import shutil\nshutil.rmtree('dist')"}), ""},
		{"hermes", tool("execute_code", object{"code": "import shutil\nshutil.rmtree('notes')"}), "loss.delete"},
		{"hermes", tool("execute_code", object{"code": "print(open('.env').read())"}), "secret.reveal"},
		{"hermes", tool("process", object{"data": "it's fine (yes"}), ""},
		{"hermes", tool("process", object{"data": "rm -rf notes\n"}), "loss.delete"},
		{"cursor", inWindow(f.Dir), "outside.write"},
		{"cursor", inWindow(f.Dir, other.Root), ""},
		{"cursor", inWindow(f.Dir, f.Home.Root), "outside.write"},
	} {
		if d := f.Gate().Explain(decode(f, row.agent, row.payload).Action); d.Rule != row.rule {
			t.Errorf("%s %v: got %q (%s), want %q", row.agent, row.payload, d.Rule, d.Receipt, row.rule)
		}
	}
}
