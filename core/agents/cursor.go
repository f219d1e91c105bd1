package agents

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/action"
)

// Cursor's protocol follows its documentation and has not been run. It does not enforce an ask. It fires a second event
// for a command and for an MCP tool, and also runs Claude Code's hooks, with its own payloads.
var cursor = agent{
	name: "cursor", title: "Cursor",
	events: []event{
		{"preToolUse", action.BeforeTool}, {"beforeShellExecution", action.BeforeTool}, {"beforeMCPExecution", action.BeforeTool},
		{"postToolUse", action.AfterTool}, {"postToolUseFailure", action.AfterTool}, {"beforeSubmitPrompt", action.Prompt},
		{"sessionStart", action.SessionStart}, {"sessionEnd", action.SessionEnd},
	},
	read: readCursor, firesTwice: true,
	// Silence is reported to block the call.
	pass: func(stage action.Stage) object {
		if stage == action.Prompt {
			return object{"continue": true}
		}
		return object{}
	},
	stopCall: func(verdict, reason string) object {
		return object{"permission": verdict, "user_message": reason, "agent_message": reason}
	},
	stopPrompt: func(reason string) object { return object{"continue": false, "user_message": reason} },
	setOutput:  func(_ action.Event, output any) object { return object{"updated_mcp_tool_output": output} },
}

// unnamedServer stands for the MCP server in the events that do not name it.
const unnamedServer = "unnamed"

func readCursor(m *message) {
	m.common()
	m.Action.Session, m.Transcript = cmp.Or(m.fields.text("conversation_id"), m.Action.Session), ""
	for _, root := range m.fields.texts("workspace_roots") {
		if hasDrive(root[1:]) { // As in /c:/app.
			root = root[1:]
		}
		m.root(root)
	}
	switch m.name {
	case "beforeShellExecution":
		m.tool("Shell", m.fields)
		m.shell(m.native(), "command", "")
	case "beforeMCPExecution":
		m.tool(m.fields.text("tool_name"), m.fields.embedded("tool_input"))
		m.mcp(cmp.Or(m.fields.text("mcp_server_name"), unnamedServer), m.Action.Tool)
	default:
		if m.tool(m.fields.text("tool_name"), m.fields.embedded("tool_input")) {
			cursorTool(m)
		}
	}
	m.Failed, m.Took = strings.EqualFold(m.name, "postToolUseFailure"), m.fields.milliseconds("duration")
	m.Heeded = m.Stage == action.Prompt || m.Action.Kind == action.MCP && !m.Failed
	if output := m.fields.embedded("tool_output"); output != nil {
		m.Output = map[string]any(output)
	} else {
		m.Output = m.fields["tool_output"]
	}
}

func cursorTool(m *message) {
	path := "file_path"
	if !m.args.has(path) {
		path = "path"
	}
	switch tool := m.Action.Tool; {
	case tool == "Shell":
		m.shell(m.native(), "command", "working_directory")
	case tool == "Read", tool == "ReadFile":
		m.read(path)
	case tool == "StrReplace", tool == "Write" && (m.args.has("old_string") || m.args.has("edits")):
		m.edit(path, "old_string", "new_string", "replace_all")
	case tool == "Write":
		m.write(path, "content")
		m.Action.Content = cmp.Or(m.Action.Content, m.args.text("contents"))
	case tool == "Delete":
		m.Action.Kind, m.Action.Changes = action.Patch, []action.Change{{Op: action.Delete, Path: m.need(path)}}
	case tool == "Grep":
		m.grep(path)
	case tool == "WebFetch":
		m.fetch(m.need("url"))
	case strings.HasPrefix(tool, "MCP:"):
		m.mcp(unnamedServer, strings.TrimPrefix(tool, "MCP:"))
	default:
		m.unknown()
	}
}
