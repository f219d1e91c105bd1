package agents

import (
	"strings"

	"github.com/beamguard/beam/core/action"
)

// Gemini CLI has an ask, but it hangs a run with no terminal, and turns a deny of the person's own into a question.
var gemini = agent{
	name: "gemini", title: "Gemini CLI",
	events: []event{
		{"BeforeTool", action.BeforeTool}, {"AfterTool", action.AfterTool}, {"BeforeAgent", action.Prompt},
		{"SessionStart", action.SessionStart}, {"AfterAgent", action.Replied}, {"SessionEnd", action.SessionEnd},
	},
	read: readGemini, usage: geminiUsage,
	stopCall: decide, stopPrompt: deny,
	setOutput: func(_ action.Event, output any) object { return deny(asText(output)) },
}

func readGemini(m *message) {
	m.common()
	m.Heeded = true
	if !m.tool(m.fields.text("tool_name"), m.fields.object("tool_input")) {
		return
	}
	response := m.fields.object("tool_response")
	m.Output, m.Failed = response["llmContent"], response.has("error")
	if server := m.fields.object("mcp_context"); server != nil {
		m.mcp(server.text("server_name"), server.text("tool_name"))
		return
	}
	switch m.Action.Tool {
	case "run_shell_command":
		m.shell(m.native(), "command", "dir_path")
		m.Failed = m.Failed || strings.Contains(response.text("llmContent"), "\nExit Code: ")
	case "read_file":
		m.read("file_path")
	case "read_many_files": // A search for every line.
		m.search("include", "", false, true)
	case "write_file":
		m.write("file_path", "content")
	case "replace":
		m.edit("file_path", "old_string", "new_string", "allow_multiple")
	case "grep_search", "search_file_content":
		m.search("dir_path", "include_pattern", !m.args.flag("case_sensitive"), !m.args.flag("names_only"))
	case "web_fetch":
		m.fetch(append(m.args.texts("url"), urlsIn(m.args.text("prompt"))...)...)
	default:
		m.other("mcp_", "_")
	}
}

// urlsIn returns the web addresses in prose, without the punctuation around them.
func urlsIn(prose string) (urls []string) {
	for word := range strings.FieldsSeq(prose) {
		before, _, found := strings.Cut(word, "://")
		for _, scheme := range []string{"https", "http"} {
			if start := len(before) - len(scheme); found && start >= 0 && strings.EqualFold(before[start:], scheme) {
				urls = append(urls, strings.TrimRight(word[start:], ".,;:!?)]>\"'`"))
			}
		}
	}
	return urls
}

func geminiUsage(line object) action.Usage {
	if line.text("type") != "gemini" {
		return action.Usage{}
	}
	tokens := line.object("tokens")
	return action.Usage{Reply: line.text("id"), Model: line.text("model"),
		Input: tokens.count("input"), Output: tokens.count("output") + tokens.count("thoughts"), CacheRead: tokens.count("cached")}
}
