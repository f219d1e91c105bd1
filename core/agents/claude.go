package agents

import (
	"cmp"

	"github.com/beamguard/beam/core/action"
)

var claude = agent{
	name: "claude", title: "Claude Code",
	events: []event{
		{"PreToolUse", action.BeforeTool}, {"PostToolUse", action.AfterTool}, {"PostToolUseFailure", action.AfterTool},
		{"UserPromptSubmit", action.Prompt}, {"SessionStart", action.SessionStart}, {"Stop", action.Replied},
		{"SubagentStop", action.Replied}, {"SessionEnd", action.SessionEnd},
	},
	read: readClaude, usage: claudeUsage, asks: true, takesAllow: true,
	stopCall: claudeStop, stopPrompt: block,
	setOutput: func(_ action.Event, output any) object {
		return object{"hookSpecificOutput": object{"hookEventName": "PostToolUse", "updatedToolOutput": output}}
	},
}

// claudeCaller tells who runs a hook that was registered with Claude Code. The environment cannot: one agent's is
// inherited by any other that it starts.
func claudeCaller(fields object) *agent {
	switch {
	case fields.has("cursor_version") || fields.has("conversation_id"):
		return &cursor
	case fields.has("timestamp") && !fields.has("permission_mode") && !fields.has("tool_use_id"):
		return &copilot
	}
	return &claude
}

func readClaude(m *message) {
	m.common()
	// With nobody there, Claude Code refuses an ask itself, which would leave the person nothing to approve later.
	m.Action.CannotAsk = m.hook.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0"
	// The payload's folder follows the shell's cd.
	if m.Stage != action.SessionStart {
		m.root(m.hook.Getenv("CLAUDE_PROJECT_DIR"))
	}
	m.Transcript = cmp.Or(m.fields.text("agent_transcript_path"), m.Transcript)
	m.Failed = m.name == "PostToolUseFailure"
	m.Heeded = !m.Failed
	if !m.tool(m.fields.text("tool_name"), m.fields.object("tool_input")) {
		return
	}
	claudeTool(m)
	response := m.fields.object("tool_response")
	m.Took, m.Created = m.fields.milliseconds("duration_ms"), response.object("bashEditDiff").texts("createdFiles")
	if response.text("type") == "create" {
		m.Created = response.texts("filePath")
	}
	switch {
	case m.Failed:
		m.Output = m.fields["error"]
	case m.Action.Kind != action.Write && m.Action.Kind != action.Edit: // These hold the whole file, which the model is not shown.
		m.Output = m.fields["tool_response"]
	}
}

func claudeTool(m *message) {
	switch m.Action.Tool {
	case "Bash":
		m.shell("", "command", "")
	case "PowerShell":
		m.shell(action.PowerShell, "command", "")
	case "Read":
		m.read("file_path")
	case "Write":
		m.write("file_path", "content")
	case "Edit", "MultiEdit":
		m.edit("file_path", "old_string", "new_string", "replace_all")
	case "NotebookEdit":
		m.edit("notebook_path", "", "new_source", "")
	case "Grep":
		m.grep("path")
	case "WebFetch":
		m.fetch(m.need("url"))
	default:
		m.other("mcp__", "__", m.fields.object("mcp_server").texts("name")...)
	}
}

func claudeStop(verdict, reason string) object {
	return object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": reason}}
}

func claudeUsage(line object) action.Usage {
	if line.text("type") != "assistant" {
		return action.Usage{}
	}
	reply := line.object("message")
	tokens := reply.object("usage")
	read, written := tokens.count("cache_read_input_tokens"), tokens.count("cache_creation_input_tokens")
	return action.Usage{Reply: reply.text("id"), Model: reply.text("model"),
		Input: tokens.count("input_tokens") + read + written, Output: tokens.count("output_tokens"), CacheRead: read, CacheWrite: written}
}
