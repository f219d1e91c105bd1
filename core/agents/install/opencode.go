package install

import (
	"path/filepath"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/extension/plugins"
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
