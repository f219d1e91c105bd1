package install

import "path/filepath"

var claude = Agent{
	Name: "claude", Title: "Claude Code",
	programs: []string{"claude"}, traces: []string{".claude.json"}, variable: "CLAUDE_CODE_SESSION_ID",
	place: func(host Host) (string, string) { return host.folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json" },

	editor: strictJSON, find: findHooks,
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(_, command string, guards bool) any { return group(command, timeoutSeconds, guards) })
	},

	sample: shellSample("PreToolUse", "Bash"), refusal: "hookSpecificOutput.permissionDecisionReason",
	survey: func(v *survey) {
		v.offSwitch(v.withProject(v.File, ".claude/settings.json", ".claude/settings.local.json"), "disableAllHooks", true)
		state := v.own(".claude.json")
		if v.Dir == filepath.Join(v.host.Home, ".claude") {
			state = filepath.Join(v.host.Home, ".claude.json")
		}
		v.servers(key{"mcpServers"}, v.withProject(state, ".mcp.json")...)
		for _, dir := range v.projectDirs() {
			v.servers(key{"projects", filepath.ToSlash(dir), "mcpServers"}, state)
		}
	},
}
