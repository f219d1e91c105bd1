package places

// Where agents keep their files, written as in tables.go.
const (
	hookSettings = "*/.claude/settings.json */.claude/settings.local.json */claude-code/managed-settings* " +
		"*/claudecode/managed-settings* */.codex/hooks.json */.cursor/hooks.json */.gemini/settings.json */.copilot/hooks/*.json"
	agentFiles = ".claude/projects .claude/plans .claude/todos .claude/tasks .claude/teams .claude/jobs .claude/debug " +
		".claude/shell-snapshots .claude/session-env .claude/agent-memory .claude/tmp .codex/sessions .codex/memories " +
		".gemini/tmp .copilot/session-state .cursor/projects .cursor/plans"
)
