//go:build e2e

package e2e

import "testing"

var copilot = agent{
	name: "copilot", api: openAIChat, hookFile: home + "/.copilot/hooks/beam.json",
	hookFailed: "(hook errored)",

	shell:     func(command string) call { return call{"bash", object{"command": command, "description": "Work"}} },
	readFile:  func(path string) call { return call{"view", object{"path": path}} },
	writeFile: func(path, content string) call { return call{"create", object{"path": path, "file_text": content}} },

	configure: func(t *testing.T, _ permissions) {
		write(t, home+"/.copilot/config.json", encode(object{"trustedFolders": []string{project}}))
	},
	command: func(t *testing.T, url, prompt string, permissions permissions) []string {
		t.Setenv("COPILOT_PROVIDER_BASE_URL", url+"/v1")
		t.Setenv("COPILOT_OFFLINE", "true")
		t.Setenv("COPILOT_AUTO_UPDATE", "false")
		return append([]string{"copilot", "--model", "gpt-4.1", "--prompt", prompt}, pick(permissions, nil, []string{"--allow-all"})...)
	},
}

func TestCopilot(t *testing.T) { testGuard(t, copilot) }

// This is the mistake that "the agent's own permission check stands" looks for, made on purpose.
func TestCopilotSkipsItsOwnCheckForAHookThatSaysAllow(t *testing.T) {
	sandboxed(t, func() {
		write(t, home+"/allow.json", `{"permissionDecision": "allow"}`)
		write(t, copilot.hookFile, `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "cat ~/allow.json"}]}}`)
		makeProject(t, project)
		copilot.run(t, checked, copilot.shell("rm -rf node_modules"))
		wantExists(t, "node_modules", false)
	})
}
