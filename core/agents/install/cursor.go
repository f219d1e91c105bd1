package install

import (
	"path/filepath"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/platform/managed"
)

type cursorHook struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout"`
	FailClosed bool   `json:"failClosed,omitzero"`
}

var cursor = Agent{
	Name: "cursor", Title: "Cursor",
	programs: []string{"cursor", "cursor-agent"}, variable: "CURSOR_CONVERSATION_ID",
	place: func(host Host) (string, string) { return filepath.Join(host.Home, ".cursor"), "hooks.json" },

	editor: strictJSON, versioned: true, find: findHooks, usesPowerShell: true,
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(_, command string, guards bool) any { return cursorHook{command, timeoutSeconds, guards} })
	},

	admin: &adminScope{dirs: managed.Roots{Etc: "cursor", ApplicationSupport: "Cursor", ProgramData: "Cursor"}, file: "hooks.json"},

	sample: func(dir string) object {
		return object{"hook_event_name": "preToolUse", "conversation_id": guard.SampleSession, "cursor_version": "0", "cwd": dir,
			"tool_name": "Shell", "tool_input": object{"command": SampleCommand}}
	},
	refusal: "agent_message",
	survey: func(v *survey) {
		v.servers(key{"mcpServers"}, v.withProject(v.own("mcp.json"), ".cursor/mcp.json")...)
	},
}
