package install

import (
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/platform/managed"
)

type copilotHook struct {
	Type       string `json:"type"`
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
	Timeout    int    `json:"timeoutSec"`
}

var copilot = Agent{
	Name: "copilot", Title: "Copilot CLI",
	programs: []string{"copilot"}, variable: "COPILOT_AGENT_SESSION_ID",
	place: func(host Host) (string, string) { return host.folder("COPILOT_HOME", ".copilot"), "hooks/beam.json" },

	editor: strictJSON, versioned: true, find: findHooks, usesPowerShell: true, namesEvent: true,
	// Copilot always blocks a call whose hook fails.
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(_, command string, _ bool) any {
			if r.windows {
				return copilotHook{Type: "command", PowerShell: command, Timeout: timeoutSeconds}
			}
			return copilotHook{Type: "command", Bash: command, Timeout: timeoutSeconds}
		})
	},

	admin: &adminScope{dirs: managed.Roots{Etc: "github-copilot", ProgramData: "GitHub/Copilot"}, file: "policy.d/beam.json"},

	sample: func(dir string) object {
		return object{"sessionId": guard.SampleSession, "cwd": dir, "toolName": "bash", "toolArgs": object{"command": SampleCommand}}
	},
	refusal: "permissionDecisionReason",
	survey: func(v *survey) {
		paths := v.withProject(v.own("settings.json"), ".github/copilot/settings.json", ".github/copilot/settings.local.json")
		if !v.status.System {
			v.offSwitch(append(paths, v.own("config.json"), v.File), "disableAllHooks", true)
		}
		v.servers(key{"mcpServers"}, v.withProject(v.own("mcp-config.json"), ".mcp.json", ".github/mcp.json")...)
	},
}
