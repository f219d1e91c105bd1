//go:build e2e

package e2e

import "testing"

var gemini = agent{
	name: "gemini", api: geminiContent, hookFile: home + "/.gemini/settings.json",

	shell:    func(command string) call { return call{"run_shell_command", object{"command": command}} },
	readFile: func(path string) call { return call{"read_file", object{"file_path": path}} },
	writeFile: func(path, content string) call {
		return call{"write_file", object{"file_path": path, "content": content}}
	},

	configure: func(t *testing.T, _ permissions) {
		// With no terminal, Gemini CLI offers no shell at all unless some commands are allowed.
		write(t, home+"/.gemini/policies/own.toml", "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'ls'\ndecision = 'allow'\npriority = 1\n")
		write(t, home+"/.gemini/trustedFolders.json", encode(object{home: "TRUST_FOLDER"}))
		write(t, home+"/.gemini/settings.json", `{
  // Gemini CLI reads comments.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "context": {"includeDirectories": ["`+home+`"], "fileFiltering": {"respectGitIgnore": false}},
  "general": {"enableAutoUpdate": false} // The last word.
}
`)
	},
	command: func(t *testing.T, url, prompt string, permissions permissions) []string {
		t.Setenv("GOOGLE_GEMINI_BASE_URL", url)
		t.Setenv("GEMINI_API_KEY", "none")
		t.Setenv("GEMINI_CLI_NO_RELAUNCH", "true")
		return []string{"gemini", "--model", "gemini-2.5-pro", "--prompt", prompt, "--approval-mode", pick(permissions, "default", "yolo")}
	},
}

func TestGemini(t *testing.T) { testGuard(t, gemini) }
