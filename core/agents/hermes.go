package agents

import (
	"cmp"
	"time"

	"github.com/beamguard/beam/core/action"
)

// Hermes Agent's protocol follows its documentation and has not been run. Some releases run a call that is answered
// with their form of ask. A command hook can neither stop a prompt nor change an output.
var hermes = agent{
	name: "hermes", title: "Hermes",
	events: []event{
		{"pre_tool_call", action.BeforeTool}, {"post_tool_call", action.AfterTool}, {"pre_llm_call", action.Prompt},
		{"post_api_request", action.Replied}, {"on_session_start", action.SessionStart}, {"on_session_finalize", action.SessionEnd},
	},
	// Whatever a hook's own timeout, Hermes abandons all of an event's callbacks after 30 seconds.
	maxWait:  25 * time.Second,
	read:     readHermes,
	stopCall: func(_, reason string) object { return object{"action": "block", "message": reason} },
}

func readHermes(m *message) {
	m.common()
	extra := m.fields.object("extra")
	m.Action.CallID, m.Model, m.Prompt = extra.text("tool_call_id"), extra.text("model"), extra.text("user_message")
	if tokens := extra.object("usage"); tokens != nil {
		read, written := tokens.count("cache_read_tokens"), tokens.count("cache_write_tokens")
		m.Usage = action.Usage{Reply: extra.text("api_request_id"), Model: m.Model,
			Input: tokens.count("input_tokens") + read + written, Output: tokens.count("output_tokens"), CacheRead: read, CacheWrite: written}
	}
	if extra.text("status") == "blocked" {
		m.Stage = action.Ignored // The call never ran.
	}
	if !m.tool(m.fields.text("tool_name"), m.fields.object("tool_input")) {
		return
	}
	m.Output, m.Took = extra["result"], extra.milliseconds("duration_ms")
	m.Failed = extra.text("status") == "error" || extra.embedded("result").count("exit_code") != 0
	switch m.Action.Tool {
	case "terminal":
		m.shell("", "command", "workdir")
	case "execute_code":
		m.shell(action.Python, "code", "")
	case "process":
		m.typed(m.args.text("data"))
	case "read_file":
		m.read("path")
	case "write_file":
		m.write("path", "content")
	case "patch":
		if m.args.text("mode") == "patch" || !m.args.has("path") {
			m.patch(m.need("patch"))
		} else {
			m.edit("path", "old_string", "new_string", "replace_all")
		}
	case "search_files":
		m.search("path", "file_glob", false, m.args.text("target") != "files" && cmp.Or(m.args.text("output_mode"), "content") == "content")
	case "web_extract":
		m.fetch(m.args.texts("urls")...)
	case "browser_navigate":
		m.fetch(m.need("url"))
	default:
		m.other("mcp__", "__")
	}
}
