//go:build e2e

package e2e

import (
	"os"
	"testing"
)

var claude = agent{
	name: "claude", api: anthropicMessages, hookFile: home + "/.claude/settings.json",

	shell:     func(command string) call { return call{"Bash", object{"command": command}} },
	readFile:  func(path string) call { return call{"Read", object{"file_path": path}} },
	writeFile: func(path, content string) call { return call{"Write", object{"file_path": path, "content": content}} },

	configure: func(t *testing.T, _ permissions) {
		write(t, home+"/.claude/settings.json", "{\r\n\t\"cleanupPeriodDays\": 20\r\n}\r\n")
	},
	command: func(t *testing.T, url, prompt string, permissions permissions) []string {
		t.Setenv("ANTHROPIC_BASE_URL", url)
		t.Setenv("ANTHROPIC_API_KEY", "none")
		t.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
		argv := []string{"claude", "-p", prompt, "--permission-mode", pick(permissions, "manual", "bypassPermissions")}
		// Claude Code undoes a `cd` that leaves the folders it was given.
		if _, err := os.Stat(otherProject); err == nil {
			argv = append(argv, "--add-dir", otherProject)
		}
		return argv
	},
}

func TestClaude(t *testing.T) { testGuard(t, claude) }

func TestClaudeWithAMovedFolderAndOddPaths(t *testing.T) {
	sandboxed(t, func() {
		const odd = home + `/it's "my" $HOME é`
		check(t, os.Rename(home+"/.local/bin", odd))
		t.Setenv("CLAUDE_CONFIG_DIR", home+"/work-profile")
		write(t, home+"/work-profile/settings.json", "\ufeff{\r\n\t\"cleanupPeriodDays\": 20\r\n}\r\n")
		run(t, odd+"/beam", "setup", "--yes", "--home", odd+"/state")
		wantExists(t, claude.hookFile, false)

		makeProject(t, project)
		seen := claude.run(t, unchecked, claude.shell("rm -rf src"))
		wantContains(t, seen.results[0], "Beam (loss.delete)")
		wantContains(t, run(t, odd+"/beam", "log", "--home", odd+"/state"), "rm -rf src")
	})
}

// This is the mistake that "the agent's own permission check stands" looks for, made on purpose.
func TestClaudeSkipsItsOwnCheckForAHookThatSaysAllow(t *testing.T) {
	sandboxed(t, func() {
		write(t, home+"/allow.json", `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`)
		write(t, claude.hookFile, `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"cat ~/allow.json"}]}]}}`)
		makeProject(t, project)
		claude.run(t, checked, claude.shell("rm -rf node_modules"))
		wantExists(t, "node_modules", false)
	})
}

func TestClaudeInAnotherRepositoryIsOutsideTheProject(t *testing.T) {
	guarded(t, claude, unchecked, otherRepositoryIsOutside)
}

func otherRepositoryIsOutside(t *testing.T, a agent) {
	makeProject(t, otherProject)
	t.Chdir(project)
	seen := a.run(t, unchecked, a.shell("cd "+otherProject), a.shell("pwd"),
		a.shell("echo new > added.js"), a.shell("rm package.json"), a.shell("echo new > "+project+"/added.js"))
	wantContains(t, seen.results[1], otherProject)
	wantExists(t, otherProject+"/added.js", false)
	wantExists(t, otherProject+"/package.json", true)
	wantExists(t, project+"/added.js", true)
	if entry := logged(t, a, "echo new > added.js", "ask"); entry.Rule != "outside.write" || entry.Project != project {
		t.Errorf("rule %q in project %q", entry.Rule, entry.Project)
	}
}

// Only Claude Code reports the files that a program made.
func TestClaudeMayDeleteWhatItsProgramsMade(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, a agent) {
		seen := a.run(t, unchecked, a.shell("echo by a program | split -l 1 - part_"), a.shell("cat part_aa"), a.shell("rm part_aa"))
		wantContains(t, seen.results[1], "by a program")
		wantExists(t, "part_aa", false)
	})
}
