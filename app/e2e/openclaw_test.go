//go:build e2e

package e2e

import "testing"

var openClaw = agent{
	name: "openclaw", api: openAIChat, hookFile: home + "/.openclaw/extensions/beam-guard/index.js",

	shell:     func(command string) call { return call{"exec", object{"command": command}} },
	readFile:  func(path string) call { return call{"read", object{"path": path}} },
	writeFile: func(path, content string) call { return call{"write", object{"path": path, "content": content}} },

	configure: func(t *testing.T, permissions permissions) {
		write(t, home+"/.openclaw/openclaw.json", `// OpenClaw reads JSON5.
{
  models: {providers: {scripted: {
    baseUrl: '${`+urlVariable+`}/v1', apiKey: 'none', api: 'openai-completions',
    models: [{id: 'model', name: 'Model', compat: {supportsUsageInStreaming: true}}],
  }}},
  agents: {defaults: {model: {primary: 'scripted/model'}, workspace: '`+project+`', skipBootstrap: true}},
  tools: {toolSearch: false, exec: {ask: 'off', security: '`+pick(permissions, "allowlist", "full")+`'}},
  plugins: {
    allow: ['memory-core'], // Loading every plugin is slow.
  },
}
`)
	},
	command: func(_ *testing.T, _, prompt string, _ permissions) []string {
		return []string{"openclaw", "agent", "--local", "--agent", "main", "--message", prompt}
	},
}

func TestOpenClaw(t *testing.T) { testGuard(t, openClaw) }
