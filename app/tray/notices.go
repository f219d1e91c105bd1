package tray

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/app/tray/window"
	"github.com/beamguard/beam/platform/desktop"
)

// panelPatience is how long after login a desktop's panel may take to appear.
const panelPatience = 10 * time.Second

// greet opens the first-run setup, and says what this desktop lacks and how to do without it.
func (t *tray) greet() {
	if window.NeedsSetup(t.deps()) {
		t.onUI(func() { t.openWindow(window.Setup) })
	}
	if !t.canDraw {
		how := "The system's dialog asks for approvals instead."
		if err := desktop.CanAsk(t.ctx); err != nil {
			how = "Agents ask in their own prompts, and “beam approvals” shows what is waiting, since " + err.Error() + "."
		}
		t.tellOnce("opengl", "Beam cannot draw its windows without OpenGL", how)
	}
	for since := time.Now(); !desktop.HasTrayHost(t.ctx); time.Sleep(time.Second) {
		if time.Since(since) > panelPatience {
			t.tellOnce("host", "Beam is running, but this desktop shows no tray icons",
				"Requests still open a dialog. Run “beam-tray” to open Beam's window. On GNOME, the AppIndicator extension brings the icon back.")
			return
		}
	}
}

// tell shows a notification. Fyne's own call is never used: on Windows it would run the text.
func (t *tray) tell(title, body string) {
	go func() { _ = desktop.Notify(t.ctx, title, body) }() // It only points to what the menu and `beam approvals` show.
}

// tellOnce prints a hint at each start, and shows it as a notification until one has been delivered.
func (t *tray) tellOnce(name, title, body string) {
	fmt.Fprintf(t.Err, "%s. %s\n", title, body)
	told := filepath.Join(wire.Dir(t.stateDir), "told-"+name)
	if _, err := os.Stat(told); err != nil && desktop.Notify(t.ctx, title, body) == nil {
		_ = os.WriteFile(told, nil, 0o600) // At worst the person is told again.
	}
}
