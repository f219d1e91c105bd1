package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/autostart"
)

func newService(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Start, stop or inspect the service that brings asks to you",
		Long: `Start, stop or inspect the service that brings asks to you. It runs inside the tray, or headless.

Agents are guarded whether or not it runs. Setup has it start at login, and the commands that
need it start it.`,
		Example:     "  beam service status\n  beam service restart",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	add := func(name, short, example string, forAgents bool, run func(ctx context.Context, stateDir string) error) *cobra.Command {
		sub := &cobra.Command{Use: name, Short: short, Example: "  beam service " + example, Annotations: agentMayRun(forAgents), Args: noArguments}
		sub.RunE = func(cmd *cobra.Command, _ []string) error {
			stateDir, err := a.stateDir()
			if err != nil {
				return err
			}
			return run(cmd.Context(), stateDir)
		}
		cmd.AddCommand(sub)
		return sub
	}
	var headless, asJSON bool
	lines := 100
	run := add("run", "Be the service, headless, until interrupted", "run", false, a.runService)
	start := add("start", "Start the tray, or where there is none a headless service", "start --headless", false, func(ctx context.Context, stateDir string) error {
		if headless {
			return a.sayRunning(service.Connect(ctx, stateDir, a.versionName()))
		}
		return a.sayRunning(service.Start(ctx, stateDir, a.versionName()))
	})
	start.Flags().BoolVar(&headless, "headless", false, "do not start the tray")
	a.addAtLoginFlag(run)
	a.addAtLoginFlag(start)
	add("restart", "Stop the service and start it again: a tray as a tray", "restart", false, func(ctx context.Context, stateDir string) error {
		return a.sayRunning(service.Restart(ctx, stateDir, a.versionName()))
	})
	add("stop", "Stop the service, and the tray with it", "stop", false, a.runServiceStop)
	add("status", "Show whether the service runs and where asks go; exits 2 if it does not", "status --json", true, func(_ context.Context, stateDir string) error {
		return a.runServiceStatus(stateDir, asJSON)
	}).Flags().BoolVar(&asJSON, "json", false, "print JSON")
	add("intake", "Take the journal into the store, as the service does each minute", "intake", false, a.runIntake).Hidden = true
	logs := add("logs", "Show the service's starts, stops and failures", "logs --limit 20", true, func(_ context.Context, stateDir string) error {
		return a.runServiceLogs(stateDir, lines, asJSON)
	})
	addLimitFlag(logs, &lines, "only the latest `N` lines, or 0 for all")
	logs.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) addAtLoginFlag(cmd *cobra.Command) {
	atLogin, start := cmd.Flags().Bool(service.AtLoginFlag, false, "for a login item: do nothing if "+mdm.StartAtLogin+" is off"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if stateDir, err := a.stateDir(); err == nil && *atLogin && !service.StartsAtLogin(stateDir) {
			a.note("Not started, as %s is off.", mdm.StartAtLogin)
			return nil
		}
		return start(cmd, args)
	}
}

func (a *app) runService(ctx context.Context, stateDir string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := service.Options{StateDir: stateDir, Version: a.versionName()}
	if a.Interactive {
		options.Log = a.Err
	}
	err := service.Run(ctx, options)
	if errors.Is(err, service.ErrRunning) {
		// A service manager would take any other exit code for a crash, and try again for ever.
		a.note("The service is already running.")
		return nil
	}
	return err
}

func (a *app) runIntake(ctx context.Context, stateDir string) error {
	taken, err := takeIn(ctx, stateDir)
	if taken.Damaged > 0 {
		a.note("Skipped damaged lines of the journal: %d.", taken.Damaged)
	}
	return err
}

func takeIn(ctx context.Context, stateDir string) (store.Taken, error) {
	history, err := store.Open(ctx, stateDir)
	if err != nil {
		return store.Taken{}, err
	}
	taken, err := history.Intake(ctx)
	if err == nil {
		err = activity.Summarise(ctx, history)
	}
	return taken, errors.Join(err, history.Close())
}

func (a *app) sayRunning(c *client.Client, err error) error {
	if err != nil {
		return err
	}
	status, err := c.Status()
	if err == nil {
		a.note("The service is %s.", describeRunning(status))
	}
	return err
}

func describeRunning(status client.Status) string {
	if status.Tray {
		return fmt.Sprintf("running in the tray, as process %d", status.PID)
	}
	return fmt.Sprintf("running headless, as process %d", status.PID)
}

func describeAsks(status client.Status) string {
	if status.Attended {
		return "go to a dialog on the desktop"
	}
	return "go to the agent's own prompt; where it has none, they are refused and wait for `beam approve`"
}

// describePause is empty unless a pause is in force.
func describePause(stateDir string) string {
	until, paused := service.PausedUntil(stateDir)
	if !paused {
		return ""
	}
	return "paused until " + clock(until) + ", so what Beam would ask about goes ahead"
}

func (a *app) runServiceStop(ctx context.Context, stateDir string) error {
	if _, err := client.Dial(stateDir); errors.Is(err, client.ErrNotRunning) {
		a.note("The service is not running.")
		return nil
	}
	defer a.sayIfSlow("Waiting for the service to stop…")()
	if err := service.Stop(ctx, stateDir); err != nil {
		return err
	}
	a.note("Stopped the service. Agents are still guarded.")
	return nil
}

func (a *app) runServiceStatus(stateDir string, asJSON bool) error {
	status, err := service.Inspect(stateDir)
	running := err == nil
	if !running && !errors.Is(err, client.ErrNotRunning) {
		return err
	}
	item := findLoginItem(stateDir)
	if asJSON {
		report := struct {
			Running        bool `json:"running"`
			*client.Status `json:",inline"`
			LoginItem      string    `json:"login_item,omitempty"`
			PausedUntil    time.Time `json:"paused_until,omitzero"`
		}{Running: running, LoginItem: item.Place}
		report.PausedUntil, _ = service.PausedUntil(stateDir)
		if running {
			report.Status = &status
		}
		err = printJSON(a.Out, report)
	} else {
		var page bytes.Buffer
		a.describeService(&page, status, running, describePause(stateDir))
		a.field(&page, "At login", normal, describeLogin(item))
		_, err = page.WriteTo(a.Out)
	}
	if err == nil && !running {
		return errRefused
	}
	return err
}

func (a *app) describeService(out io.Writer, status client.Status, running bool, pause string) {
	if running {
		a.field(out, "Service", green, describeRunning(status))
		a.field(out, "Since", normal, status.Started.Local().Format(time.DateTime))
		a.field(out, "Version", normal, status.Version)
	} else {
		a.field(out, "Service", yellow, "not running; agents are still guarded. Start it with `beam service start`")
	}
	a.field(out, "Asks", normal, cmp.Or(pause, describeAsks(status)))
	for _, problem := range status.Problems {
		a.field(out, "Problem", red, problem)
	}
}

func describeLogin(item autostart.Registered) string {
	switch {
	case item.Place == "":
		return "nothing starts it"
	case item.Disabled:
		return "switched off in the system's settings (" + item.Place + ")"
	}
	return "started by " + item.Place
}

func (a *app) runServiceLogs(stateDir string, count int, asJSON bool) error {
	text, err := os.ReadFile(service.LogPath(stateDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines := slices.Collect(strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }))
	if count > 0 {
		lines = lines[max(0, len(lines)-count):]
	}
	if asJSON {
		return printJSON(a.Out, map[string][]string{"lines": lines})
	}
	if len(lines) == 0 {
		a.note("The service has logged nothing yet.")
	}
	var page bytes.Buffer
	for _, line := range lines {
		fmt.Fprintln(&page, plain.Line(strings.ReplaceAll(line, "\t", "    ")))
	}
	_, err = page.WriteTo(a.Out)
	return err
}
