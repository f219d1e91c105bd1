// Package plugins holds the JavaScript that connects OpenCode and OpenClaw, which have no command hooks, to beam-hook.
// A plugin decides nothing: it hands each event to the hook and does as the reply says. When the hook gives no answer,
// a tool call is refused and any other event goes on.
package plugins

import (
	"bytes"
	_ "embed"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	//go:embed hook.js
	hook []byte
	//go:embed opencode.js
	openCode []byte
	//go:embed openclaw.js
	openClaw []byte
)

// OpenCode returns the plugin's one file, which starts the hook by argv.
func OpenCode(argv []string) []byte { return bundle(openCode, argv) }

// OpenClawID is the plugin's id. OpenClaw comes with an unrelated plugin whose id is "beam".
const OpenClawID = "beam-guard"

// OpenClaw returns the files of the plugin's folder by name. The plugin starts the hook by argv.
func OpenClaw(argv []string) map[string][]byte {
	return map[string][]byte{
		"index.js":     bundle(openClaw, argv),
		"package.json": []byte(`{"name": "` + OpenClawID + `", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}` + "\n"),
		"openclaw.plugin.json": []byte(`{"id": "` + OpenClawID + `", "activation": {"onStartup": true}, "configSchema": {"type": "object"}, ` +
			`"contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]}}` + "\n"),
	}
}

// bundle puts hook.js in the place of its import: OpenCode loads every file in its folder, and calls every export.
func bundle(plugin []byte, argv []string) []byte {
	// The only error is invalid UTF-8, which has then been replaced.
	list, _ := json.Marshal(argv, jsontext.AllowInvalidUTF8(true))
	shared := bytes.ReplaceAll(hook, []byte("\nexport "), []byte("\n"))
	shared = bytes.Replace(shared, []byte(`["beam-hook"]`), list, 1)
	return bytes.Replace(plugin, []byte(`import { ask, tell } from "./hook.js";`), shared, 1)
}
