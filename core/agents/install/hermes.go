package install

import (
	"path/filepath"
	"slices"
)

type hermesHook struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout"`
	FailClosed bool   `json:"fail_closed,omitzero"`
}

var hermes = Agent{
	Name: "hermes", Title: "Hermes Agent",
	programs: []string{"hermes"}, variable: "HERMES_SESSION_ID",
	place: func(host Host) (string, string) {
		if host.Windows && host.Getenv("HERMES_HOME") == "" {
			return filepath.Join(host.folder("LOCALAPPDATA", "AppData", "Local"), "hermes"), "config.yaml"
		}
		return host.folder("HERMES_HOME", ".hermes"), "config.yaml"
	},

	editor: yamlFormat{}, find: findHooks,
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(_, command string, guards bool) any { return hermesHook{command, timeoutSeconds, guards} })
	},

	sample: shellSample("pre_tool_call", "terminal"), refusal: "message",
	survey: func(v *survey) {
		v.offVariable("HERMES_SAFE_MODE")
		v.servers(key{"mcp_servers"}, v.File)

		settings, approvals := v.settings(v.File), as[[]any](v.settings(v.own("shell-hooks-allowlist.json"))["approvals"])
		var untrusted []string
		for _, hook := range findHooks(v.Agent.Name, settings) {
			approves := func(record any) bool {
				return as[object](record)["event"] == hook.at[1] && as[object](record)["command"] == hook.command
			}
			if settings["hooks_auto_accept"] != true && !slices.ContainsFunc(approvals, approves) {
				untrusted = append(untrusted, as[string](hook.at[1]))
			}
		}
		v.needsTrust(untrusted, "start `hermes` in a terminal and approve Beam's hooks when it asks")
	},
}
