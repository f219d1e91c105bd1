package install

import (
	"path/filepath"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/extension/plugins"
)

var (
	openClawEntry   = key{"plugins", "entries", plugins.OpenClawID}
	openClawAllowed = key{"plugins", "allow"}
)

var openClaw = Agent{
	Name: "openclaw", Title: "OpenClaw",
	programs: []string{"openclaw"}, variable: "OPENCLAW_SHELL",
	place: func(host Host) (dir, file string) {
		dir, file = filepath.Join(host.folder("OPENCLAW_HOME"), ".openclaw"), "openclaw.json"
		if profile := host.Getenv("OPENCLAW_PROFILE"); profile != "" && profile != "default" {
			dir += "-" + profile
		}
		if moved := host.Getenv("OPENCLAW_STATE_DIR"); moved != "" {
			dir = host.absolute(moved)
		}
		if moved := host.Getenv("OPENCLAW_CONFIG_PATH"); moved != "" {
			file = host.absolute(moved)
		}
		return dir, file
	},

	// OpenClaw finds the folders under extensions by itself.
	plugin: func(argv []string) map[string][]byte {
		contents := map[string][]byte{}
		for name, content := range plugins.OpenClaw(argv) {
			contents[filepath.Join("extensions", plugins.OpenClawID, name)] = content
		}
		return contents
	},
	editor: json5,
	entries: func(_ registration, settings object) []entry {
		// Without that access, a plugin hears of neither prompts nor token use.
		entries := []entry{{"plugins.entries", openClawEntry, struct {
			Enabled bool   `json:"enabled"`
			Hooks   object `json:"hooks"`
		}{true, object{"allowConversationAccess": true}}}}
		// A list that Beam began would shut out every other plugin.
		if len(get[[]any](settings, openClawAllowed)) > 0 {
			entries = append(entries, entry{"plugins.allow", openClawAllowed.with(end), plugins.OpenClawID})
		}
		return entries
	},
	find: func(_ string, settings object) (list []found) {
		if get[any](settings, openClawEntry) != nil {
			list = append(list, found{at: openClawEntry})
		}
		for i, id := range get[[]any](settings, openClawAllowed) {
			if id == plugins.OpenClawID {
				list = append(list, found{at: openClawAllowed.with(i)})
			}
		}
		return list
	},

	sample: func(dir string) object {
		return object{"directory": dir, "ctx": object{"sessionId": guard.SampleSession},
			"event": object{"toolName": "exec", "params": object{"command": SampleCommand}}}
	},
	refusal: "reason",
	survey: func(v *survey) {
		v.offSwitch([]string{v.File}, "plugins.enabled", false)
		v.offSwitch([]string{v.File}, "plugins.deny", plugins.OpenClawID)
		v.servers(key{"mcp", "servers"}, v.File)
	},
}
