package agents

import "strings"

// Names lists the agents, as the hook's command line names them.
func Names() []string {
	return strings.Fields("claude codex gemini copilot cursor hermes opencode openclaw")
}

// Events lists an agent's own names for the events that the hook should be registered for, the pre-tool event first.
func Events(name string) []string {
	return strings.Fields(map[string]string{
		"claude":   "PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit SessionStart Stop SessionEnd",
		"codex":    "PreToolUse PostToolUse UserPromptSubmit SessionStart Stop SessionEnd",
		"gemini":   "BeforeTool AfterTool BeforeAgent SessionStart AfterAgent SessionEnd",
		"copilot":  "preToolUse postToolUse postToolUseFailure userPromptSubmitted sessionStart agentStop sessionEnd",
		"cursor":   "preToolUse beforeShellExecution beforeMCPExecution postToolUse postToolUseFailure beforeSubmitPrompt sessionStart sessionEnd",
		"hermes":   "pre_tool_call post_tool_call pre_llm_call post_api_request on_session_start on_session_finalize",
		"opencode": "tool.execute.before tool.execute.after chat.message session.created message.updated session.deleted",
		"openclaw": "before_tool_call tool_result before_agent_run session_start llm_output session_end",
	}[name])
}
