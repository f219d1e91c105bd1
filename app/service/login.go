package service

import (
	"runtime"

	"github.com/beamguard/beam/platform/autostart"
	"github.com/beamguard/beam/platform/paths"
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

// InstallersLoginItem returns the item that a package has put in for every user, if that starts this service. A user
// then needs none of their own.
func InstallersLoginItem(stateDir string) (autostart.Registered, bool) {
	if usual, _ := paths.State(""); stateDir != usual {
		return autostart.Registered{}, false
	}
	return autostart.ForEveryone(beside(programs.Tray), beside(programs.CLI))
}
