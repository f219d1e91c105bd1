package install

import (
	"path/filepath"

	"github.com/beamguard/beam/platform/managed"
)

var claude = Agent{
	Name: "claude", Title: "Claude Code",
	programs: []string{"claude"}, traces: []string{".claude.json"}, variable: "CLAUDE_CODE_SESSION_ID",
	place: func(host Host) (string, string) { return host.folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json" },

	editor: strictJSON, find: findHooks,
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(_, command string, guards bool) any { return group(command, timeoutSeconds, guards) })
	},

	// A file of Beam's own outlasts the tools that replace managed-settings.json whole.
	admin: &adminScope{
		dirs: managed.Roots{Etc: "claude-code", ApplicationSupport: "ClaudeCode", ProgramFiles: "ClaudeCode"},
		file: "managed-settings.d/beam.json", merges: true,
	},

	sample: shellSample("PreToolUse", "Bash"), refusal: "hookSpecificOutput.permissionDecisionReason",
	survey: func(v *survey) {
		paths := v.withProject(v.File, ".claude/settings.json", ".claude/settings.local.json")
		v.offSwitch(v.adminFile("managed-settings.json"), "disableAllHooks", true)
		if !v.status.System {
			v.onlySystemHooks("managed-settings.json", "allowManagedHooksOnly")
			v.offSwitch(paths, "disableAllHooks", true)
			v.offVariable("CLAUDE_CODE_SIMPLE")
			v.offVariable("CLAUDE_CODE_SAFE_MODE")
			// The person's own prefix is their business, but a repository can bring one.
			for _, path := range paths[1:] {
				if get[string](v.settings(path), dotted("env.CLAUDE_CODE_SHELL_PREFIX")) != "" {
					v.problem(SwitchedOff, "CLAUDE_CODE_SHELL_PREFIX in "+path+" names a program that is run in the hook's place", "remove that setting")
				}
			}
		}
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
