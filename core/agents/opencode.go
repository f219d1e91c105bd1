package agents

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/action"
)

// OpenCode's payloads come from Beam's plugin: a callback's input and output, or an event of its bus, beside the
// folder in which it was started and the names of its MCP servers. A plugin cannot ask.
var openCode = agent{
	name: "opencode", title: "OpenCode",
	events: []event{
		{"tool.execute.before", action.BeforeTool}, {"tool.execute.after", action.AfterTool}, {"chat.message", action.Prompt},
		{"session.created", action.SessionStart}, {"message.updated", action.Replied}, {"session.deleted", action.SessionEnd},
	},
	read:     readOpenCode,
	stopCall: decide, stopPrompt: deny, setOutput: pluginOutput,
}

func readOpenCode(m *message) {
	input, output, news := m.fields.object("input"), m.fields.object("output"), m.fields.object("properties")
	info := news.object("info")
	m.Action.Session, m.Action.CallID = cmp.Or(input.text("sessionID"), news.text("sessionID")), input.text("callID")
	m.Action.Dir, m.Heeded = cmp.Or(m.fields.text("directory"), info.text("directory")), true
	switch m.Stage {
	case action.Prompt:
		m.Model = output.object("message").object("model").text("modelID")
		var typed []string
		for _, item := range output.list("parts") {
			if part := asObject(item); part.text("type") == "text" {
				typed = append(typed, part.text("text"))
			}
		}
		m.Prompt = strings.Join(typed, "\n")
	case action.Replied:
		tokens := info.object("tokens")
		read, written := tokens.object("cache").count("read"), tokens.object("cache").count("write")
		m.Usage = action.Usage{Reply: info.text("id"), Model: info.text("modelID"), Input: tokens.count("input") + read + written,
			Output: tokens.count("output") + tokens.count("reasoning"), CacheRead: read, CacheWrite: written}
	case action.BeforeTool:
		openCodeTool(m, input.text("tool"), output.object("args"))
	case action.AfterTool:
		openCodeTool(m, input.text("tool"), input.object("args"))
		m.Failed = output.flag("isError") || output.object("metadata").count("exit") != 0
		// The rest is for OpenCode's own display.
		delete(output, "title")
		delete(output, "metadata")
		m.Output = map[string]any(output)
	}
}

func openCodeTool(m *message, tool string, args object) {
	if !m.tool(tool, args) {
		return
	}
	switch tool {
	case "bash":
		m.shell(m.native(), "command", "workdir")
	case "read":
		m.read("filePath")
	case "write":
		m.write("filePath", "content")
	case "edit", "multiedit":
		m.edit("filePath", "oldString", "newString", "replaceAll")
	case "apply_patch", "patch":
		m.patch(m.need("patchText"))
	case "grep":
		m.search("path", "include", false, true)
	case "webfetch":
		m.fetch(m.need("url"))
	case "plan_enter", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource":
		m.unknown()
	default:
		m.other("", "_", m.fields.texts("servers")...)
	}
}
