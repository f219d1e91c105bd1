package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/autostart"
)

// This file is the service's part in setup and doctor.

const addTray = "to answer in a dialog, add it with `make setup TRAY=1`, or with the package beam-tray"

// loginPlan returns whether the login item should be the tray's, and whether the settings want one.
func (a *app) loginPlan(stateDir string) (tray, wanted bool, err error) {
	s, err := a.settings()
	if err != nil {
		return false, false, err
	}
	// A visit over SSH does not take the tray away from the desktop.
	existing, found := autostart.Find()
	_, installed := service.TrayProgram()
	tray = service.WantsTray() || installed && found && existing.Runs(service.LoginItem(stateDir, true).Argv)
	return tray, s.Value(mdm.StartAtLogin).Bool(), nil
}

// findLoginItem returns the item that starts the service, if any does. The user's own takes the place of an installer's.
func findLoginItem(stateDir string) autostart.Registered {
	if own, found := autostart.Find(); found {
		return own
	}
	if shared, _ := service.InstallersLoginItem(stateDir); !shared.Passes(service.AtLoginFlag) || service.StartsAtLogin(stateDir) {
		return shared
	}
	return autostart.Registered{}
}

const noLoginItem = "nothing starts it, as " + mdm.StartAtLogin + " is off"

func (a *app) describeServicePlan(out io.Writer, stateDir string) error {
	tray, wanted, err := a.loginPlan(stateDir)
	if err != nil {
		return err
	}
	kind, login := "a headless service", noLoginItem
	if service.WantsTray() {
		kind = "the tray"
	}
	if wanted {
		login = "to be started by " + autostart.Place(service.LoginItem(stateDir, tray))
	}
	if _, found := service.InstallersLoginItem(stateDir); found && wanted {
		login = describeLogin(findLoginItem(stateDir))
	}
	fmt.Fprintln(out, a.paint(bold, "The service"))
	a.field(out, "  To start", normal, kind)
	a.field(out, "  At login", normal, login)
	fmt.Fprintln(out)
	return nil
}

// setUpService registers the login item and starts the service. A failure of either is only shown, as agents are
// guarded all the same.
func (a *app) setUpService(ctx context.Context, out io.Writer, stateDir string) error {
	tray, wanted, err := a.loginPlan(stateDir)
	if err != nil {
		return err
	}
	defer a.sayIfSlow("Starting the service…")()
	login, loginErr := noLoginItem, service.SetLoginItem(ctx, stateDir, tray, wanted)
	if item := findLoginItem(stateDir); item.Place != "" {
		login = describeLogin(item)
	}
	var status client.Status
	c, startErr := service.Start(ctx, stateDir, a.versionName())
	if startErr == nil {
		status, startErr = c.Status()
	}

	fmt.Fprintln(out, a.paint(bold, "The service"))
	if startErr != nil {
		a.field(out, "  Warning", yellow, "could not "+withNextStep(startErr))
	} else {
		a.field(out, "  Status", green, describeRunning(status))
	}
	if loginErr != nil {
		a.field(out, "  Warning", yellow, "could not change what starts at login: "+withNextStep(loginErr))
	} else {
		a.field(out, "  At login", normal, login)
	}
	if !status.Tray { // One that has just started may not yet have found out whether anyone is there.
		a.field(out, "  Asks", normal, describeAsks(status))
		a.field(out, "  Tray", normal, describeNoTray())
	}
	fmt.Fprintln(out)
	return nil
}

// describeNoTray says why no tray runs, and how to get one.
func describeNoTray() string {
	switch _, installed := service.TrayProgram(); {
	case !installed:
		return "not installed; " + addTray
	case !autostart.OnDesktop(os.Getenv):
		return "not running, as this is no desktop; on one, run `beam setup`"
	}
	return "not running; `beam service start` starts it, and `beam service logs` has the reason if it cannot"
}

// checkService starts nothing. A service that is not running is no fault, unless it leaves a desktop without its tray.
func (a *app) checkService(checks *checkups, stateDir string) error {
	const restart = "run `beam service restart`"
	status, err := service.Inspect(stateDir)
	switch {
	case errors.Is(err, client.ErrNotRunning):
		checks.pass("service", "not running; a command that needs it starts it")
	case err != nil:
		checks.fail("service", err.Error(), restart)
	case status.Version == a.versionName():
		checks.pass("service", describeRunning(status))
	case status.Tray && !status.Replaced:
		checks.fail("service", "the tray is version "+status.Version+", but beam is "+a.versionName(), reinstall)
	default:
		checks.fail("service", "it is version "+status.Version+", but beam is "+a.versionName(), restart)
	}
	for _, problem := range status.Problems {
		checks.fail("service", problem, "correct that, then "+restart)
	}
	switch {
	case status.Tray:
		checks.pass("tray", "running from "+status.Program)
	case service.WantsTray():
		checks.fail("tray", "it is installed and this is a desktop, but it is not running", "run `beam service start`; if it cannot start, `beam service logs` says why")
	default:
		checks.pass("tray", describeNoTray())
	}
	if pause := describePause(stateDir); pause != "" {
		checks.fail("asks", pause, "run `beam resume`, or wait")
	} else {
		checks.pass("asks", describeAsks(status))
	}

	_, wanted, err := a.loginPlan(stateDir)
	_, isOwn := autostart.Find()
	switch item := findLoginItem(stateDir); {
	case item.Place == "" && !wanted:
		checks.pass("login", noLoginItem)
	case item.Place == "":
		checks.pass("login", "nothing starts the service; to change that, run `beam setup`")
	case item.Disabled:
		checks.pass("login", describeLogin(item))
	case !wanted && isOwn:
		checks.fail("login", mdm.StartAtLogin+" is off, but "+item.Place+" is still there", "run `beam setup`")
	case !wanted:
		checks.fail("login", mdm.StartAtLogin+" is off, but "+item.Place+" starts Beam for every user", "have an administrator add --"+service.AtLoginFlag+" to its command")
	case isOwn && !startsThisBeam(item, stateDir):
		checks.fail("login", item.Place+" starts another program or state folder than this one", "run `beam setup`")
	default:
		checks.pass("login", describeLogin(item))
	}
	return err
}

func startsThisBeam(item autostart.Registered, stateDir string) bool {
	_, installed := service.TrayProgram()
	return item.Runs(service.LoginItem(stateDir, false).Argv) || installed && item.Runs(service.LoginItem(stateDir, true).Argv)
}
