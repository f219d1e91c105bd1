package agents

import (
	"cmp"

	"github.com/beamguard/beam/core/action"
)

// OpenClaw's payloads come from Beam's plugin: a callback's event and context, beside the agent's workspace folder.
var openClaw = agent{
	name: "openclaw", title: "OpenClaw",
	events: []event{
		{"before_tool_call", action.BeforeTool}, {"after_tool_call", action.AfterTool}, {"before_agent_run", action.Prompt},
		{"session_start", action.SessionStart}, {"llm_output", action.Replied}, {"session_end", action.SessionEnd},
	},
	read: readOpenClaw, asks: true,
	stopCall: decide, stopPrompt: deny, setOutput: pluginOutput,
}

func readOpenClaw(m *message) {
	event, context := m.fields.object("event"), m.fields.object("ctx")
	m.Action.Session, m.Action.CallID = context.text("sessionId"), event.text("toolCallId")
	m.Action.CannotAsk = m.fields.flag("headless")
	m.root(cmp.Or(context.text("workspaceDir"), m.fields.text("directory")))
	m.Model, m.Prompt, m.Heeded = cmp.Or(event.text("model"), context.text("modelId")), event.text("prompt"), true
	// This is the sum for one attempt at a turn, so it is told from the others by its last reply.
	if tokens := event.object("usage"); tokens != nil {
		read, written := tokens.count("cacheRead"), tokens.count("cacheWrite")
		m.Usage = action.Usage{Reply: event.text("runId") + " " + event.object("lastAssistant").text("responseId"), Model: m.Model,
			Input: tokens.count("input") + read + written, Output: tokens.count("output"), CacheRead: read, CacheWrite: written}
	}
	if !m.tool(event.text("toolName"), event.object("params")) {
		return
	}
	m.Output, m.Took = event["result"], event.milliseconds("durationMs")
	m.Failed = event.flag("isError") || event.object("result").object("details").count("exitCode") != 0
	switch tool := m.Action.Tool; {
	case tool == "exec" && event.text("toolKind") == "code_mode_exec":
		m.shell(action.JavaScript, "code", "")
	case tool == "exec":
		m.shell(m.native(), "command", "workdir")
		for name := range m.args.object("env") {
			if m.Action.Env == nil {
				m.Action.Env = map[string]string{}
			}
			m.Action.Env[name] = m.args.object("env").text(name)
		}
	case tool == "process":
		m.typed(m.args.text("data") + m.args.text("text") + m.args.text("literal"))
	case tool == "read":
		m.read("path")
	case tool == "write":
		m.write("path", "content")
	case tool == "edit":
		m.edit("path", "oldText", "newText", "")
	case tool == "apply_patch":
		m.patch(m.need("input"))
	case tool == "web_fetch":
		m.fetch(m.need("url"))
	default:
		m.other("", "__")
	}
}
