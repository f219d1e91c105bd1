package service

import (
	"runtime"

	"github.com/beamguard/beam/platform/autostart"
	"github.com/beamguard/beam/platform/programs"
)

// LoginItem returns what starts the tray, or a headless service, at login.
func LoginItem(stateDir string, tray bool) autostart.Item {
	if !tray && runtime.GOOS == "windows" {
		// Windows gives beam a console window for as long as it runs, so there it starts another and ends.
		return autostart.Item{Argv: []string{beside(programs.CLI), "service", "start", "--headless", "--home", stateDir}}
	}
	return autostart.Item{Argv: command(stateDir, tray), Desktop: tray}
}
