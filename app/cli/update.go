package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/update"
	"github.com/beamguard/beam/core/outbound"
	core "github.com/beamguard/beam/core/update"
	"github.com/beamguard/beam/mdm"
)

type updateOptions struct {
	check, rollback, system, background, asJSON bool
	auto                                        string
}

func newUpdate(a *app) *cobra.Command {
	var o updateOptions
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Install the newest release, or go back to the one before",
		Long: `Install the newest release that your channel and pin allow. It is verified and test-run first, and
agents go on working meanwhile. Beam also does this by itself, once a day.

The exit code is 2 if there is a release that was not installed: after --check, or because
that needs more rights than you have.`,
		Example: `  beam update
  beam update --check
  beam update --auto off
  beam update --rollback`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("auto") {
				return a.runUpdateAuto(cmd.Context(), o)
			}
			return a.runUpdate(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.check, "check", false, "only say whether there is a release to install")
	flags.StringVar(&o.auto, "auto", "", "turn automatic updates `on|off` for you")
	flags.BoolVar(&o.rollback, "rollback", false, "go back to the previous version, and leave this one out of automatic updates")
	flags.BoolVar(&o.system, "system", false, "be the privileged updater, which reads managed settings only")
	flags.BoolVar(&o.background, "background", false, "be the daily check")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	flags.Lookup("background").Hidden = true
	exclusive(cmd, "check", "auto", "rollback", "system", "background")
	return cmd
}

func (a *app) runUpdateAuto(ctx context.Context, o updateOptions) error {
	if err := a.runConfigEdit(ctx, []string{mdm.AutoUpdate, o.auto}, false, o.asJSON); err != nil {
		return err
	}
	install, err := a.ownInstall(false)
	if err != nil || !install.Value(mdm.AutoUpdate).Bool() {
		return err
	}
	if why := install.WhyNotAutomatic(); why != "" {
		a.note("Automatic updates are still off, as %s.", why)
	} else if !install.Configured() {
		a.note("It has no effect yet, as %v.", update.ErrNotConfigured)
	}
	return nil
}

func (a *app) ownInstall(system bool) (update.Install, error) {
	if system {
		return update.ForSystem()
	}
	stateDir, err := a.stateDir()
	if err != nil {
		return update.Install{}, err
	}
	return update.ForUser(stateDir, a.set)
}

func (a *app) runUpdate(ctx context.Context, o updateOptions) error {
	install, err := a.ownInstall(o.system)
	if err != nil {
		return err
	}
	var outcome update.Outcome
	switch why := install.WhyNotAutomatic(); {
	case o.background:
		return install.InBackground(ctx, a.versionName())
	case o.system && why != "":
		a.warnOfProblems(install.Settings)
		a.note("The privileged updater is off, as %s.", why)
		return nil
	case o.rollback:
		outcome.Change, err = install.Rollback(ctx)
		outcome.Installed = true
	default:
		outcome, err = a.consultFeed(ctx, install, o)
	}
	// The privileged updater does so each time, in case it was stopped just after an update.
	if o.system || err == nil && outcome.Installed {
		a.refreshSystemHooks(ctx, install, o.system)
	}
	if err != nil {
		return err
	}
	if outcome.Installed {
		install.MarkTold(ctx, outcome.Change)
	}
	return a.printUpdate(install, outcome, o.asJSON)
}

func (a *app) refreshSystemHooks(ctx context.Context, install update.Install, logged bool) {
	printed, err := install.RefreshSystemHooks(ctx)
	if printed != "" && (logged || err != nil) {
		fmt.Fprintln(a.Err, printed) // Beam has made it plain already.
	}
	if err != nil {
		a.note("The system hooks are not all current. Correct that, then run `beam setup --system`.")
	}
}

func (a *app) consultFeed(ctx context.Context, install update.Install, o updateOptions) (outcome update.Outcome, err error) {
	a.warnOfFlags(install.Settings)
	updater, err := install.Updater(o.system)
	if err != nil {
		return outcome, err
	}
	if o.check {
		outcome.Offer, err = updater.Check(ctx)
		return outcome, err
	}
	updater.OnDownload = func(offer core.Offer) { a.note("Downloading %s", offer.Link) }
	outcome, err = install.Apply(ctx, updater)
	if errors.Is(err, core.ErrBusy) {
		err = fmt.Errorf("%w; try again in a minute", err)
	}
	return outcome, err
}

func (a *app) printUpdate(install update.Install, outcome update.Outcome, asJSON bool) (err error) {
	status, text := "current", "Beam "+outcome.From+" is up to date"
	switch {
	case outcome.Installed:
		status, text = "installed", update.Describe(outcome.Change)
	case outcome.To != "":
		status, text = "available", strings.TrimSpace(outcome.Describe()+" "+outcome.Notes)
	case install.Value(mdm.UpdatePin) != "":
		text = fmt.Sprintf("Beam stays at %s: the feed has nothing for it within the pin %s.", outcome.From, install.Value(mdm.UpdatePin))
	default:
		text += " on the " + string(install.Value(mdm.UpdateChannel)) + " channel."
	}
	if asJSON {
		err = printJSON(a.Out, struct {
			Status string `json:"status"`
			From   string `json:"from"`
			To     string `json:"to,omitempty"`
			Notes  string `json:"notes,omitempty"`
			Link   string `json:"link,omitempty"`
			Advice string `json:"advice,omitempty"`
		}{status, outcome.From, outcome.To, outcome.Notes, outcome.Link, outcome.Advice})
	} else {
		_, err = fmt.Fprintln(a.Out, a.hang(0, normal, text))
	}
	if err == nil && status == "available" {
		return errRefused
	}
	return err
}

// checkUpdates is doctor's look at the settings for updates and the network. It sends nothing.
func (a *app) checkUpdates(checks *checkups) { a.checkUpdatesOf(false, checks) }

func (a *app) checkUpdatesOf(system bool, checks *checkups) {
	const fix = "correct that setting; `beam config show` says where it comes from"
	install, err := a.ownInstall(system)
	if err != nil || len(install.Problems) > 0 {
		return // Either has been reported.
	}
	if _, err := outbound.New(network.Config(install.Settings)); err != nil {
		checks.fail("network", err.Error(), fix)
		return
	}
	if install.Configured() {
		_, err = install.Updater(true)
		checks.add("updates", install.Status(a.versionName()), err, fix)
	}
}

// quietCommands never start an update or tell of one: they run for long, serve a program, or change the programs themselves.
var quietCommands = []string{"run", "monitor", "service", "workspace", "update", "uninstall", "completion", cobra.ShellCompRequestCmd}

// keepCurrent follows a command that a person ran at a terminal. It tells of the last update, and starts the daily check.
func (a *app) keepCurrent(ctx context.Context, ran *cobra.Command) {
	// With --system, as in a package's scripts, HOME may be anybody's.
	if !a.Interactive || a.Width == 0 || update.Unattended() || ran.Flags().Changed("system") {
		return
	}
	if path := strings.Fields(ran.CommandPath()); len(path) > 1 && slices.Contains(quietCommands, path[1]) {
		return
	}
	stateDir, err := a.stateDir()
	if err != nil {
		return
	}
	for _, news := range update.TakeNews(ctx, stateDir, a.versionName()) {
		fmt.Fprintln(a.Err, a.hang(0, cyan, news))
	}
	if err := update.StartIfDue(ctx, stateDir); err != nil {
		a.note("The daily check for updates did not start: %v", err)
	}
}
