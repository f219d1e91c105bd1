package agents

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/action"
)

// The payloads in testdata are what the real Claude Code sent.
func TestClaudePayloads(t *testing.T) {
	const notes = "/home/dev/app/notes.txt"
	tools := map[string]action.Action{
		"Bash":     {Kind: action.Shell, Command: "touch hello.txt"},
		"Read":     {Kind: action.Read, Path: notes},
		"Write":    {Kind: action.Write, Path: "/home/dev/app/new.txt", Content: "hello\n"},
		"Edit":     {Kind: action.Edit, Path: notes, Edits: []action.Replacement{{Old: "first", New: "new"}}},
		"Grep":     {Kind: action.Search, Path: "/home/dev/app", Query: action.Query{Pattern: "line", ShowsLines: true}},
		"Glob":     {Kind: action.Other, Input: map[string]any{"pattern": "*.txt"}},
		"WebFetch": {Kind: action.Fetch, URL: "https://example.com/page"},
		"mcp":      {Kind: action.MCP, Server: "team-notes", Method: "save_note", Input: map[string]any{"text": "hello"}},
	}
	stages := map[string]action.Stage{"PreToolUse": action.BeforeTool, "PostToolUse": action.AfterTool,
		"PostToolUseFailure": action.AfterTool, "SessionStart": action.SessionStart}
	created := map[string][]string{"PostToolUse-Bash": {"/home/dev/app/hello.txt"}, "PostToolUse-Write": {"/home/dev/app/new.txt"}}

	paths, _ := filepath.Glob("testdata/claude-*.json")
	if len(paths) == 0 {
		t.Fatal("no payloads")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), "claude-"), ".json")
		payload, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		event, err := Claude{}.Decode(payload)
		stage, tool, _ := strings.Cut(name, "-")
		a := event.Action
		if err != nil || event.Stage != stages[stage] || a.Dir != "/home/dev/app" || a.Session == "" || !reflect.DeepEqual(event.Created, created[name]) {
			t.Errorf("%s: %+v, %v", name, event, err)
		}
		if event.Stage == action.AfterTool && event.Took < time.Millisecond {
			t.Errorf("%s: took %v", name, event.Took)
		}
		if a.Agent, a.Session, a.CallID, a.Dir, a.Tool = "", "", "", "", ""; stage == "PreToolUse" && !reflect.DeepEqual(a, tools[tool]) {
			t.Errorf("%s: got %+v, want %+v", name, a, tools[tool])
		}
	}
}
