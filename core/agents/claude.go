package agents

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/policy"
)

const claudeName = "claude"

// Claude is the protocol of Claude Code.
type Claude struct{}

// Decode implements Protocol.
func (Claude) Decode(payload []byte) (action.Event, error) {
	event := action.Event{Stage: action.BeforeTool, Action: action.Action{Agent: claudeName}}
	fields, err := decodeObject(payload)
	if err != nil {
		// A tool's output can make a payload too large to read. The name comes before it, and says that nothing waits on it.
		if _, rest, _ := bytes.Cut(payload, []byte(`"hook_event_name":`)); bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"PostToolUse`)) {
			event.Stage = action.Ignored
		}
		return event, err
	}
	event.Action.Session = fields.text("session_id")
	event.Action.CallID = fields.text("tool_use_id")
	event.Action.Dir = fields.text("cwd")

	switch fields.text("hook_event_name") {
	case "PreToolUse", "": // With no name, judging is the safe guess.
	case "PostToolUse", "PostToolUseFailure":
		event.Stage = action.AfterTool
		event.Took = time.Duration(fields.number("duration_ms")) * time.Millisecond
		event.Created = claudeCreated(fields.object("tool_response"))
	case "SessionStart":
		event.Stage = action.SessionStart
		return event, nil
	default:
		event.Stage = action.Ignored
		return event, nil
	}
	return event, claudeTool(&event.Action, fields.text("tool_name"), fields.object("tool_input"))
}

func claudeTool(a *action.Action, tool string, input object) error {
	a.Tool = tool
	required := ""
	switch tool {
	case "":
		return errors.New("the payload names no tool")
	case "Bash":
		a.Kind, a.Command, required = action.Shell, input.text("command"), "command"
	case "Read":
		a.Kind, a.Path, required = action.Read, input.text("file_path"), "file_path"
	case "Write":
		a.Kind, a.Path, required = action.Write, input.text("file_path"), "file_path"
		a.Content = input.text("content")
	case "Edit":
		a.Kind, a.Path, required = action.Edit, input.text("file_path"), "file_path"
		a.Edits = []action.Replacement{claudeReplacement(input)}
	case "MultiEdit":
		a.Kind, a.Path, required = action.Edit, input.text("file_path"), "file_path"
		for _, item := range input.list("edits") {
			edit, _ := item.(map[string]any)
			a.Edits = append(a.Edits, claudeReplacement(edit))
		}
	case "NotebookEdit":
		a.Kind, a.Path, required = action.Edit, input.text("notebook_path"), "notebook_path"
	case "Grep":
		a.Kind, a.Path = action.Search, input.text("path")
		a.Query = action.Query{
			Pattern:    input.text("pattern"),
			Glob:       input.text("glob"),
			IgnoreCase: input.flag("-i"),
			ShowsLines: input.text("output_mode") != "count" && input.text("output_mode") != "files_with_matches",
		}
	case "WebFetch":
		a.Kind, a.URL, required = action.Fetch, input.text("url"), "url"
	default:
		a.Kind, a.Input = action.Other, input
		if name, ok := strings.CutPrefix(tool, "mcp__"); ok {
			a.Kind = action.MCP
			a.Server, a.Method, _ = strings.Cut(name, "__")
		}
	}
	if _, ok := input[required].(string); required != "" && !ok {
		return fmt.Errorf("the %s call has no text in %q", tool, required)
	}
	return nil
}

func claudeReplacement(edit object) action.Replacement {
	return action.Replacement{Old: edit.text("old_string"), New: edit.text("new_string"), All: edit.flag("replace_all")}
}

func claudeCreated(response object) []string {
	if response.text("type") == "create" {
		return []string{response.text("filePath")}
	}
	var paths []string
	for _, item := range response.object("bashEditDiff").list("createdFiles") {
		if path, ok := item.(string); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// Reply implements Protocol. An explicit "allow" would skip Claude Code's own prompt, so there is none.
func (Claude) Reply(decision policy.Decision) []byte {
	if !decision.Verdict.Stops() {
		return nil
	}
	return fmt.Appendf(nil,
		`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":%s,"permissionDecisionReason":%s}}`+"\n",
		quote(string(decision.Verdict)), quote(decision.Reason()))
}
