// Package window is the tray app's main window.
package window

import (
	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/approval"
)

// Page is one of the window's pages.
type Page string

// The pages.
const (
	Setup    Page = "Setup"
	Activity Page = "Activity"
	Agents   Page = "Agents"
	Undo     Page = "Undo"
	Grants   Page = "Grants"
	Settings Page = "Settings"
)

// Deps is what the window works on.
type Deps struct {
	StateDir, Version string
	Broker            *approval.Broker
}

// NeedsSetup reports whether no agent has the hook. It reads files, so keep it off the UI thread.
func NeedsSetup(deps Deps) bool {
	machine, err := setup.ThisMachine(deps.StateDir, "")
	return err == nil && !machine.GuardsAny()
}

// Window is the main window. Use it only on the UI thread.
type Window struct {
	app    fyne.App
	deps   Deps
	window fyne.Window
}

// New returns the window, which costs nothing until it is first shown. Closing it hides it.
func New(app fyne.App, deps Deps) *Window { return &Window{app: app, deps: deps} }

// Show brings the window to the front, at a page.
func (w *Window) Show(page Page) {
	if w.window == nil {
		w.window = w.app.NewWindow("Beam")
		w.window.SetCloseIntercept(w.window.Hide)
	}
	w.window.SetTitle("Beam: " + string(page))
	w.window.Show()
}
