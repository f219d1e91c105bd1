package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/monitor"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/plain"
)

// serviceHome is the state folder of the systemd unit.
const serviceHome = "/var/lib/beam"

// pauses returns the list as the running monitor has it. An operator may be unable to read that monitor's settings, and
// a mistake in them must not keep anyone paused, so they are not insisted on.
func (a *app) pauses(ctx context.Context) (list monitor.Pauses, status monitor.Status, err error) {
	c, err := a.monitorConfig(&monitorOptions{}, nil)
	if c == nil {
		return list, status, err
	}
	if status, err = monitor.ReadStatus(c.StateDir); err == nil {
		list, err = c.OpenPauses(ctx, status)
	}
	switch {
	case err != nil || status.Running || c.Variable(report.TokenVariable) != "": // An app may run anywhere.
	case c.StateDir != serviceHome:
		a.note("No monitor is running on %s, so nobody is refused. For the system's service, add --home %s.", c.StateDir, serviceHome)
	default:
		a.note("The monitor is not running, so nobody is refused.")
	}
	return list, status, err
}

func newMonitorPause(a *app) *cobra.Command {
	var length, reason, scope string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "pause TARGET",
		Short: "Have the app refuse an address, a range or user:ID for a while",
		Long:  "Have the app refuse an address, a range or user:ID for a while. It applies in every mode, through the running monitor's deny files.\nWith BEAM_APP_TOKEN the workspace keeps the pause, and every instance of that app applies it.",
		Example: `  beam monitor pause 203.0.113.9 --for 2h --reason "credential stuffing"
  beam monitor pause 198.51.100.0/24 --scope auth`,
		Annotations: agentMayRun(false),
		Args:        takes(1, "an address, a range or user:ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			duration, err := parseLength(length, pause.LongestManual)
			if err != nil {
				return err
			}
			list, status, err := a.pauses(cmd.Context())
			if err != nil {
				return err
			}
			p, err := list.Add(cmd.Context(), args[0], pause.Scope(strings.ToLower(scope)), duration, reason)
			if err != nil {
				return err
			}
			if status.Running && !status.Enforces(p) {
				a.note("No deny file of the monitor's holds this pause, so it is only listed.")
			}
			return a.printPauses([]pause.Pause{p}, asJSON)
		},
	}
	cmd.Flags().StringVar(&length, "for", "1h", "pause for `DURATION`, up to 30d")
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that is listed with the pause")
	cmd.Flags().StringVar(&scope, "scope", string(pause.All), "pause from `SCOPE`: all, auth (sign-in routes) or llm (LLM routes)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the pause as JSON")
	return cmd
}

func newMonitorPaused(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:         "paused",
		Short:       "List who is paused, and who would be in a dry run",
		Example:     "  beam monitor paused\n  beam monitor paused --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, _, err := a.pauses(cmd.Context())
			if err != nil {
				return err
			}
			active, err := list.Active(cmd.Context())
			if err != nil {
				return err
			}
			if len(active) == 0 && !asJSON {
				a.note("Nobody is paused.")
				return nil
			}
			return a.printPauses(active, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each")
	return cmd
}

func newMonitorUnpause(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "unpause TARGET",
		Short:       "End a pause; the sender is then not paused automatically for a day",
		Example:     "  beam monitor unpause 203.0.113.9",
		Annotations: agentMayRun(false),
		Args:        takes(1, "an address, a range or user:ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, _, err := a.pauses(cmd.Context())
			if err != nil {
				return err
			}
			lifted, err := list.Lift(cmd.Context(), args[0])
			if err == nil && len(lifted) == 0 {
				a.note("%s was not paused.", args[0])
			}
			for _, p := range lifted {
				a.note("Lifted the pause of %s (scope %s).", p.Target, p.Scope)
			}
			return err
		},
	}
}

func (a *app) printPauses(pauses []pause.Pause, asJSON bool) error {
	if asJSON {
		for _, p := range pauses {
			if err := printJSON(a.Out, p); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TARGET\tSCOPE\tUNTIL\tKIND\tREASON")
	for _, p := range pauses {
		kind := "automatic"
		if p.Manual {
			kind = "manual"
		} else if p.DryRun {
			kind = "dry run"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", plain.Line(p.Target), plain.Line(string(p.Scope)), p.Until.Local().Format(time.DateTime), kind, plain.Line(p.Reason))
	}
	return table.Flush()
}
