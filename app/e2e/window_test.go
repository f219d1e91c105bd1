//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func TestWindowSetsUpOnFirstRun(t *testing.T) {
	withTray(t, func() {
		const mainButton = 0x4f46e5
		settings := home + "/.claude/settings.json"
		s := startScreen(t)
		startPanel(t).hostTray()
		startServer(t, exec.Command("beam-tray"))
		s.waitForButton("Beam", mainButton)()
		waitUntil(t, "Claude Code has the hook", func() bool { return strings.Contains(read(t, settings), "beam-hook") })
		waitUntil(t, "the tray starts at login", func() bool { return strings.Contains(run(t, "beam", "service", "status"), ".desktop") })
		wantContains(t, run(t, "beam", "log", "--search", "sample claude"), "deny")

		s.xdotool("key", "ctrl+w")
		s.waitForNoWindow("Beam")
		wantContains(t, run(t, "beam-tray"), "running already")
		s.window("Beam")
	})
}
