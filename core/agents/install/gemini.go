package install

import (
	"path/filepath"

	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed"
)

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

	admin: &adminScope{
		dirs: managed.Roots{Etc: "gemini-cli", ApplicationSupport: "GeminiCli", ProgramData: "gemini-cli"},
		file: "settings.json", pin: "hooksConfig.enabled", merges: true,
	},

	sample: shellSample("BeforeTool", "run_shell_command"), refusal: "reason",
	survey: func(v *survey) {
		paths := v.withProject(v.File, ".gemini/settings.json")
		if !v.status.System {
			v.offSwitch(paths, "hooksConfig.enabled", false)
		}
		v.offSwitch(paths, "hooksConfig.disabled", v.command(""))
		v.servers(key{"mcpServers"}, paths...)
		if v.status.Hook != "" && get[any](v.settings(v.File), dotted("security.folderTrust.enabled")) != false {
			surveyGeminiTrust(v)
		}
	},
}

// surveyGeminiTrust finds the rule for the current folder. As in Gemini CLI, the longest that fits decides.
func surveyGeminiTrust(v *survey) {
	file, here := v.own("trustedFolders.json"), files.RealPath(v.host.Dir)
	rules, longest := v.settings(file), ""
	for rule, level := range rules {
		folder := rule
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		if len(rule) > len(longest) && places.Within(here, files.RealPath(folder)) {
			longest = rule
		}
	}
	switch rules[longest] {
	case "TRUST_FOLDER", "TRUST_PARENT":
		v.status.Trust = "this folder is trusted; no hook runs in one that is not"
	case "DO_NOT_TRUST":
		v.status.Trust = "this folder is not trusted"
		v.problem(NotTrusted, file+" distrusts "+longest+", so no hook runs here", "start `gemini` here, type /permissions and trust the folder")
	default:
		v.status.Trust = "hooks run here once you trust the folder, as Gemini CLI asks when it starts"
	}
}
