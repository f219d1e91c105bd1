package agents

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
)

// Copilot CLI also runs the hooks in a project's Claude Code settings. Those get Claude Code's names for events, members
// and tools, with Copilot's own arguments. It takes its own replies from both.
var copilot = agent{
	name: "copilot", title: "Copilot CLI",
	events: []event{
		{"preToolUse", action.BeforeTool}, {"postToolUse", action.AfterTool}, {"postToolUseFailure", action.AfterTool},
		{"userPromptSubmitted", action.Prompt}, {"sessionStart", action.SessionStart}, {"agentStop", action.Replied},
		{"sessionEnd", action.SessionEnd},
	},
	read: readCopilot, usage: copilotUsage, asks: true, headlessFlags: "-p --prompt", takesAllow: true, firesTwice: true,
	stopCall: func(verdict, reason string) object {
		return object{"permissionDecision": verdict, "permissionDecisionReason": reason}
	},
	stopPrompt: block,
	setOutput: func(_ action.Event, output any) object {
		return object{"modifiedResult": object{"resultType": "success", "textResultForLlm": output}}
	},
}

func readCopilot(m *message) {
	m.common()
	session, tool, args, result, text := "sessionId", "toolName", "toolArgs", "toolResult", "textResultForLlm"
	if m.fields.has("hook_event_name") {
		session, tool, args, result, text = "session_id", "tool_name", "tool_input", "tool_result", "text_result_for_llm"
	}
	// Tokens are counted from Copilot's own hook alone, as two at once could each count them.
	m.Action.Session, m.Transcript = m.fields.text(session), m.fields.text("transcriptPath")
	if m.name == "sessionEnd" {
		m.TranscriptLag = 200 * time.Millisecond // It writes in batches.
	}
	m.root(m.hook.Getenv("COPILOT_PROJECT_DIR"))
	m.Heeded = !m.fields.has("error")
	if !m.tool(m.fields.text(tool), m.fields.embedded(args)) {
		return
	}
	// A patch comes as bare text, whatever the tool is called.
	if patch := m.fields.text(args); patch != "" && m.args == nil {
		m.patch(patch)
	} else {
		copilotTool(m)
	}
	if m.Stage == action.AfterTool {
		output := cmp.Or(m.fields.object(result).text(text), m.fields.text("error"))
		ending := output[strings.LastIndexByte(output, '\n')+1:]
		m.Output, m.Failed = output, !m.Heeded || words.Like("<* exit code *>", ending) && !strings.HasSuffix(ending, " 0>")
	}
}

func copilotTool(m *message) {
	switch m.Action.Tool {
	case "bash":
		m.shell("", "command", "")
	case "powershell":
		m.shell(action.PowerShell, "command", "")
	case "Bash":
		m.shell(m.native(), "command", "")
	case "write_bash", "write_powershell":
		m.typed(m.args.text("input"))
	case "view", "Read":
		m.read("path")
	case "create", "Write":
		m.write("path", "file_text")
	case "edit", "Edit":
		m.edit("path", "old_str", "new_str", "")
	case "apply_patch":
		m.patch(m.need("input"))
	case "grep", "rg", "Grep":
		m.grep("paths")
	case "web_fetch", "WebFetch":
		m.fetch(m.need("url"))
	default:
		m.other("", "-", copilotServers(m)...)
	}
}

// copilotServers lists what the server may be in a tool called SERVER-TOOL: those that the person has configured, and
// failing them all up to the last hyphen before an underscore, since servers use the one and tools mostly the other.
func copilotServers(m *message) []string {
	if strings.Count(m.Action.Tool, "-") < 2 {
		return nil
	}
	home := filepath.Join(cmp.Or(m.hook.Getenv("HOME"), m.hook.Getenv("USERPROFILE")), ".copilot")
	config, _ := files.ReadLimited(filepath.Join(cmp.Or(m.hook.Getenv("COPILOT_HOME"), home), "mcp-config.json"), 1<<20)
	servers := slices.DeleteFunc(slices.Collect(maps.Keys(parseObject(config).object("mcpServers"))),
		func(server string) bool { return !strings.HasPrefix(m.Action.Tool, server+"-") })
	if head, _, found := strings.Cut(m.Action.Tool, "_"); found && len(servers) == 0 && strings.Contains(head, "-") {
		return []string{head[:strings.LastIndexByte(head, '-')]}
	}
	return servers
}

func copilotUsage(line object) action.Usage {
	if line.text("type") != "session.usage_record" {
		return action.Usage{}
	}
	tokens := line.object("data").object("usage")
	return action.Usage{Reply: line.text("id"), Model: tokens.text("model"),
		Input: tokens.count("inputTokens"), Output: tokens.count("outputTokens"),
		CacheRead: tokens.count("cacheReadTokens"), CacheWrite: tokens.count("cacheWriteTokens")}
}
