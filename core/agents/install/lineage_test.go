package install

import (
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/process"
)

func TestBehind(t *testing.T) {
	for _, c := range []struct{ name, args, env, want string }{
		{"claude", "claude --continue", "", "claude"},
		{"2.1.358", "/home/me/.local/bin/claude", "", "claude"},
		{"CODEX.EXE", "", "", "codex"},
		{"MainThread", "node --max-old-space-size=8192 /usr/local/bin/gemini", "", "gemini"},
		{"node.exe", `node C:\npm\node_modules\@google\gemini-cli\dist\index.js`, "", "gemini"},
		{"python3.12", "/venv/bin/python3.12 /venv/bin/hermes", "", "hermes"},
		{"bash", "bash /home/me/.local/bin/cursor-agent", "", "cursor"},
		{"zsh", "zsh", "CURSOR_CONVERSATION_ID=1", "cursor"},
		{"tmux: server", "tmux", "CODEX_THREAD_ID=1", "codex"},

		{"cursor", "/opt/cursor/cursor --type=utility", "", ""},
		{"tmux: server", "tmux new -s claude", "", ""},
		{"bash", "bash -c claude", "", ""},
		{"node", "node server.js claude", "", ""},
		{"vim", "vim /home/claude/codex", "HOME=/home/claude CLAUDE_CONFIG_DIR=/x OPENCODE_CONFIG=y GEMINI_CLI=", ""},
	} {
		ancestor := process.Process{Name: c.name, Args: strings.Fields(c.args), Env: strings.Fields(c.env)}
		var got string
		if agent, ok := Behind([]process.Process{{Name: "beam"}, {Name: "sh"}, ancestor, {Name: "init"}}); ok {
			got = agent.Name
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
