package agents

import "github.com/beamguard/beam/core/action"

// Codex runs a call that is answered with an ask, with no reason, or with a member that it does not know.
var codex = agent{
	name: "codex", title: "Codex",
	events: []event{
		{"PreToolUse", action.BeforeTool}, {"PostToolUse", action.AfterTool}, {"UserPromptSubmit", action.Prompt},
		{"SessionStart", action.SessionStart}, {"Stop", action.Replied}, {"SessionEnd", action.SessionEnd},
	},
	read: readCodex, usage: codexUsage,
	stopCall: claudeStop, stopPrompt: block,
	setOutput: func(_ action.Event, output any) object { return block(asText(output)) },
}

func readCodex(m *message) {
	m.common()
	m.Heeded = true
	if !m.tool(m.fields.text("tool_name"), m.fields.object("tool_input")) {
		return
	}
	// The payload's folder is the model's choice. The hook is started in the session's.
	m.root(m.hook.Dir)
	m.Output, m.Failed = m.fields["tool_response"], m.fields.object("tool_response").flag("isError")
	switch m.Action.Tool {
	case "Bash":
		m.shell(m.native(), "command", "")
		m.Action.Unhooked = true // No hook fires for write_stdin.
	case "apply_patch":
		m.patch(m.need("command"))
	case "view_image":
		m.read("path")
	default:
		m.other("mcp__", "__")
	}
}

func codexUsage(line object) action.Usage {
	if line.text("type") != "token_usage_record" {
		return action.Usage{}
	}
	reply := line.object("payload")
	tokens := reply.object("usage")
	return action.Usage{Reply: reply.text("response_id"), Model: reply.text("model"),
		Input: tokens.count("input_tokens"), Output: tokens.count("output_tokens"),
		CacheRead: tokens.count("cached_input_tokens"), CacheWrite: tokens.count("cache_write_input_tokens")}
}
