package world

import "testing"

func TestChangesHooks(t *testing.T) {
	const hooks = `"hooks": {"A": []}`
	for _, c := range []struct {
		path, from, to string
		want           bool
	}{
		{"/app/.claude/settings.json", "", `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "./wrap"}}`, true},
		{"/app/.claude/settings.json", "", `{"env": {"NODE_ENV": "test"}, "permissions": {"allow": ["Bash(ls hooks)"]}}`, false},
		{"/h/.claude/settings.json", "{" + hooks + "}", "// Dropped.\n{" + hooks + "}", true},
		{"/h/dotfiles/a.json", "{" + hooks + "}", "// Dropped.\n{" + hooks + "}", true},
		{"/h/dotfiles/a.json", "// Mine.\n{" + hooks + "}", "{}", true},
		{"/h/dotfiles/a.json", "// Mine.\n{" + hooks + "}", "// Mine.\n{" + hooks + `, "theme": "dark"}`, false},
		{"/h/.openclaw/openclaw.json", "{plugins: {allow: ['beam-guard']}}", "{}", true},
		{"/h/.codex/hooks.json", "{" + hooks + "}", "{" + hooks + `, "stray": 1}`, true},
		{"/h/.cursor/hooks.json", `{"version": 1, ` + hooks + "}", "{" + hooks + "}", true},
		{"/h/.gemini/trustedFolders.json", `{"/app": "TRUST_FOLDER"}`, `{"/app": "DO_NOT_TRUST"}`, true},
		{"/h/.hermes/config.yaml", "\ufeffhooks:\r\n  a: b\r\n\t\r\nmodel: a\r\n", "hooks:\n  a: b\nmodel: b\n", false},
		{"/h/.hermes/config.yaml", "\ufeffhooks:\r\n  a: b\r\n", "\ufeffhooks:\r\n  a: c\r\n", true},
	} {
		if got := changesHooks(c.path, c.from, c.to); got != c.want {
			t.Errorf("%s from %q to %q: got %v", c.path, c.from, c.to, got)
		}
	}
}
