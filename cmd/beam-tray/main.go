//go:build tray

// Command beam-tray is Beam's desktop app. Only this file imports Fyne's driver, which needs cgo and OpenGL's headers.
package main

import (
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/beamguard/beam/app/tray"
)

// version is set by `make tray`.
var version string

func main() {
	os.Exit(tray.Main(tray.Program{Version: version, Args: os.Args[1:], Out: os.Stdout, Err: os.Stderr, NewApp: newApp}))
}

func newApp(about fyne.AppMetadata) fyne.App {
	app.SetMetadata(about)
	return app.NewWithID(about.ID)
}
