package service

import (
	"context"
	"runtime"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/mdm"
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
	own := []string{beside(programs.Tray), beside(programs.CLI)}
	if folder, _ := programs.Own(); folder.IsPackaged() {
		own = append(own, macLauncher)
	}
	return autostart.ForEveryone(own...)
}

// macLauncher is what the LaunchAgent of the macOS package starts. It becomes the packaged tray.
const macLauncher = "/Applications/Beam.app/Contents/MacOS/beam-tray"

// SetLoginItem gives the user a login item of their own, or takes that away. Beside an installer's they need none,
// except the one by which a desktop notes that they have switched it off.
func SetLoginItem(ctx context.Context, stateDir string, tray, wanted bool) error {
	_, shared := InstallersLoginItem(stateDir)
	switch own, _ := autostart.Find(); {
	case shared && own.Disabled:
		return nil
	case shared || !wanted:
		return autostart.Remove(ctx)
	}
	return autostart.Register(ctx, LoginItem(stateDir, tray))
}

// AtLoginFlag is the flag of an installer's login item. No user can remove such an item, so the program that it starts
// asks StartsAtLogin, and ends if it is not wanted.
const AtLoginFlag = "at-login"

// StartsAtLogin reports whether the settings want Beam started at login.
func StartsAtLogin(stateDir string) bool {
	return settings.ForUser(stateDir).Value(mdm.StartAtLogin).Bool()
}
