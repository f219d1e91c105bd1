package install

import "path/filepath"

var gemini = Agent{
	Name: "gemini", Title: "Gemini CLI",
	programs: []string{"gemini"}, variable: "GEMINI_CLI",
	place: func(host Host) (string, string) {
		return filepath.Join(host.folder("GEMINI_CLI_HOME"), ".gemini"), "settings.json"
	},

	editor: commentedJSON, find: findHooks, usesPowerShell: true,
	// Gemini counts milliseconds, and has no option to fail closed.
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(_, command string, _ bool) any { return group(command, timeoutSeconds*1000, false) })
	},

	sample: shellSample("BeforeTool", "run_shell_command"), refusal: "reason",
	survey: func(v *survey) {
		paths := v.withProject(v.File, ".gemini/settings.json")
		v.offSwitch(paths, "hooksConfig.enabled", false)
		v.offSwitch(paths, "hooksConfig.disabled", v.command(""))
		v.servers(key{"mcpServers"}, paths...)
		if v.status.Hook != "" && get[any](v.settings(v.File), dotted("security.folderTrust.enabled")) != false {
			v.status.Trust = "hooks run only in the folders that you have trusted in Gemini CLI"
		}
	},
}
