//go:build e2e

package e2e

import (
	"os"
	"testing"
)

type claude struct{}

func (claude) name() string         { return "claude" }
func (claude) settingsFile() string { return home + "/.claude/settings.json" }

func (claude) shell(command string) call { return call{"Bash", object{"command": command}} }
func (claude) readFile(path string) call { return call{"Read", object{"file_path": path}} }
func (claude) writeFile(path, content string) call {
	return call{"Write", object{"file_path": path, "content": content}}
}

func (claude) run(t *testing.T, permissions permissions, script ...call) transcript {
	t.Helper()
	model := startAnthropicModel(t, script)
	t.Setenv("ANTHROPIC_BASE_URL", model.url)
	t.Setenv("ANTHROPIC_API_KEY", "none")
	t.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	args := []string{"-p", "Do the work.", "--permission-mode", "bypassPermissions"}
	if permissions == checked {
		args[3] = "manual"
	}
	// Claude Code undoes a `cd` that leaves the folders it was given.
	if _, err := os.Stat(otherProject); err == nil {
		args = append(args, "--add-dir", otherProject)
	}
	run(t, "claude", args...)
	return model.transcript()
}

func TestClaude(t *testing.T) { testGuard(t, claude{}) }

func TestClaudeWithAMovedFolderAndOddPaths(t *testing.T) {
	sandboxed(t, func() {
		const odd = home + `/it's "my" $HOME é`
		check(t, os.Rename(home+"/.local/bin", odd))
		t.Setenv("CLAUDE_CONFIG_DIR", home+"/work-profile")
		write(t, home+"/work-profile/settings.json", "\ufeff{\r\n\t\"cleanupPeriodDays\": 20\r\n}\r\n")
		run(t, odd+"/beam", "setup", "--yes", "--home", odd+"/state")
		wantExists(t, claude{}.settingsFile(), false)

		makeProject(t, project)
		seen := claude{}.run(t, unchecked, claude{}.shell("rm -rf src"))
		wantContains(t, seen.results[0], "Beam (loss.delete)")
		wantContains(t, run(t, odd+"/beam", "log", "--home", odd+"/state"), "rm -rf src")
	})
}

// This is the mistake that "the agent's own permission check stands" looks for, made on purpose.
func TestClaudeSkipsItsOwnCheckForAHookThatSaysAllow(t *testing.T) {
	sandboxed(t, func() {
		write(t, home+"/allow.json", `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`)
		write(t, claude{}.settingsFile(), `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"cat ~/allow.json"}]}]}}`)
		makeProject(t, project)
		claude{}.run(t, checked, claude{}.shell("rm -rf node_modules"))
		wantExists(t, "node_modules", false)
	})
}
