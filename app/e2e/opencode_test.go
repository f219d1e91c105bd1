//go:build e2e

package e2e

import "testing"

var openCode = agent{
	name: "opencode", api: openAIChat, hookFile: home + "/.config/opencode/plugins/beam.js",

	shell:     func(command string) call { return call{"bash", object{"command": command, "description": "Work"}} },
	readFile:  func(path string) call { return call{"read", object{"filePath": path}} },
	writeFile: func(path, content string) call { return call{"write", object{"filePath": path, "content": content}} },

	configure: func(t *testing.T, permissions permissions) {
		write(t, home+"/.config/opencode/opencode.json", encode(object{
			"model":        "scripted/model",
			"permission":   object{"bash": pick(permissions, "ask", "allow"), "read": "allow", "external_directory": "allow"},
			"experimental": object{"continue_loop_on_deny": true},
			"provider": object{"scripted": object{"npm": "@ai-sdk/openai-compatible", "models": object{"model": object{}},
				"options": object{"baseURL": "{env:" + urlVariable + "}/v1", "apiKey": "none"}}},
		}))
	},
	command: func(t *testing.T, _, prompt string, _ permissions) []string {
		for _, feature := range []string{"MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"} {
			t.Setenv("OPENCODE_DISABLE_"+feature, "1")
		}
		t.Setenv("npm_config_offline", "true")
		return []string{"opencode", "run", prompt}
	},
}

func TestOpenCode(t *testing.T) { testGuard(t, openCode) }
