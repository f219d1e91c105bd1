package cli

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/store"
)

func newMonitorFindings(a *app) *cobra.Command {
	filter := store.FindingFilter{Last: 50}
	var since string
	var asJSON bool
	cmd := &cobra.Command{
		Use:         "findings",
		Short:       "List what the monitor has found, the newest last",
		Example:     "  beam monitor findings --since 2h --severity high\n  beam monitor findings --roll-ups --limit 0 --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if filter.Since, err = parseMoment(since, time.Now(), false); err != nil {
				return fmt.Errorf("--since: %w", err)
			}
			return a.runMonitorFindings(cmd.Context(), filter, asJSON)
		},
	}
	cmd.Flags().StringVar(&since, "since", "", "only those seen since `TIME`: 2h, 7d, today or a date")
	addSeverityFlag(cmd, &filter.MinSeverity, "severity", finding.Low, "only those of")
	cmd.Flags().StringVar(&filter.Rule, "rule", "", "only those of the rule with this `ID`")
	cmd.Flags().StringVar(&filter.Sender, "sender", "", "only those from this `SENDER`, as it is listed")
	cmd.Flags().BoolVar(&filter.RollUps, "roll-ups", false, "also list attacks that could not have worked")
	addLimitFlag(cmd, &filter.Last, "only the latest `N`, or 0 for all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each")
	return cmd
}

func (a *app) runMonitorFindings(ctx context.Context, filter store.FindingFilter, asJSON bool) error {
	return a.withStore(ctx, func(s *store.Store) error {
		found, err := s.Findings(ctx, filter)
		switch unfiltered := (store.FindingFilter{MinSeverity: finding.Low, RollUps: filter.RollUps, Last: filter.Last}); {
		case err != nil || len(found) > 0 || asJSON:
		case filter == unfiltered:
			a.note("No findings.")
		default: // A misspelt rule or sender must not read as a quiet server.
			a.note("No findings match. See all that are kept with `beam monitor findings --roll-ups --limit 0`.")
		}
		for _, f := range found {
			if err == nil {
				err = a.printFinding(f, asJSON)
			}
		}
		return err
	})
}

func (s Streams) printFinding(f finding.Finding, asJSON bool) error {
	if asJSON {
		return printJSON(s.Out, f)
	}
	look := severityStyle(f.Severity)
	label, title := string(f.Severity), f.Title
	if f.RollUp {
		label = "roll-up"
	}
	if f.Count > 1 {
		title += fmt.Sprintf(", %d times", f.Count)
	}
	var page bytes.Buffer
	fmt.Fprintf(&page, "%s  %s  %s  %s\n", s.paint(faint, f.Last.Local().Format(time.DateTime)),
		s.paint(look, fmt.Sprintf("%-8s", label)), s.paint(bold, title), s.paint(faint, f.Rule))
	detail := func(look style, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) > 0 {
			fmt.Fprintln(&page, "   ", s.hang(4, look, strings.Join(parts, "  ")))
		}
	}
	if !f.RollUp {
		status := ""
		if f.Status != 0 {
			status = fmt.Sprint(f.Status)
		}
		detail(normal, f.Sender, f.Method, f.Path, status, f.Source)
		detail(faint, f.Excerpt)
	}
	if f.Review.Verdict != "" {
		detail(cyan, "Second opinion: "+f.Review.Verdict, f.Review.Reason)
	}
	_, err := page.WriteTo(s.Out)
	return err
}
