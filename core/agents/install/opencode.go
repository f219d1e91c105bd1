package install

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/extension/plugins"
	"github.com/beamguard/beam/platform/managed"
)

var openCode = Agent{
	Name: "opencode", Title: "OpenCode",
	programs: []string{"opencode"}, variable: "OPENCODE",
	place: func(host Host) (string, string) {
		return filepath.Join(host.folder("XDG_CONFIG_HOME", ".config"), "opencode"), ""
	},

	plugin: func(argv []string) map[string][]byte {
		return map[string][]byte{"plugins/beam.js": plugins.OpenCode(argv)}
	},

	admin: &adminScope{
		dirs: managed.Roots{Etc: "opencode", ApplicationSupport: "opencode", ProgramData: "opencode"},
		file: "opencode.json", adapt: listOpenCodePlugin,
	},

	sample: func(dir string) object {
		return object{"directory": dir, "input": object{"tool": "bash", "sessionID": guard.SampleSession},
			"output": object{"args": object{"command": SampleCommand}}}
	},
	refusal: "reason",
	survey: func(v *survey) {
		v.offVariable("OPENCODE_PURE")
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			v.servers(key{"mcp"}, v.withProject(v.own(name), name, ".opencode/"+name)...)
		}
	},
}

// listOpenCodePlugin names the plugin in the settings, as OpenCode looks for none in the admin scope's folder.
func listOpenCodePlugin(a *Agent) {
	const name = "beam-guard.js"
	a.editor = json5
	a.plugin = func(argv []string) map[string][]byte { return map[string][]byte{name: plugins.OpenCode(argv)} }
	a.entries = func(r registration, _ object) []entry {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(r.Dir, name)), "/")}
		return []entry{{"plugin", key{"plugin", end}, address.String()}}
	}
	a.find = func(_ string, settings object) (list []found) {
		for i, plugin := range as[[]any](settings["plugin"]) {
			if strings.HasSuffix(as[string](plugin), "/opencode/"+name) {
				list = append(list, found{at: key{"plugin", i}})
			}
		}
		return list
	}
}
