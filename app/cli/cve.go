package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/advisories"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/lockfile"
)

func newCVE(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cve",
		Short: "Check a project's dependencies for known vulnerabilities and malware",
		Example: `  beam cve check
  beam cve update && beam cve check --offline`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(newCVECheck(a), newCVEUpdate(a))
	return cmd
}

type cveCheckOptions struct {
	failOn                           finding.Severity
	ignoreFile                       string
	exclude                          []string
	depth                            int
	offline, noIgnore, asJSON, sarif bool
}

func newCVECheck(a *app) *cobra.Command {
	var o cveCheckOptions
	cmd := &cobra.Command{
		Use:   "check [DIR|LOCKFILE]",
		Short: "Look up the packages in a project's lockfiles; exits 2 if any is vulnerable",
		Long: `Look up every package in the lockfiles and GitHub workflows in and below a folder. The names and versions
of public packages go to OSV, unless the local database is fresh. Private packages' names go nowhere.

Exits 2 for a finding at or above --fail-on. Otherwise it exits 1 if the check is incomplete, as when a lockfile cannot be
read or no database can be had.

To set an advisory aside for a time, list it in ` + audit.IgnoreName + `:
  {"version": 1, "ignore": [{"id": "CVE-2026-1234", "reason": "Not reachable", "expires": "2027-06-30"}]}`,
		Example: `  beam cve check
  beam cve check . --fail-on high --json
  beam cve check --offline --sarif > beam.sarif`,
		Annotations: agentMayRun(true),
		Args:        takesAtMost(1, "one folder or lockfile"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.depth < 0 {
				return usageError(cmd, errors.New("--depth must be 0 or more"))
			}
			return a.runCVECheck(cmd.Context(), append(args, ".")[0], o)
		},
	}
	flags := cmd.Flags()
	addFailOnFlag(cmd, &o.failOn, finding.Low)
	flags.BoolVar(&o.offline, "offline", false, offlineUsage)
	flags.IntVar(&o.depth, "depth", lockfile.DefaultDepth, "search `N` levels of folders down")
	flags.StringArrayVar(&o.exclude, "exclude", nil, "leave out the files and folders whose path ends in `GLOB`; may be repeated")
	flags.StringVar(&o.ignoreFile, "ignore-file", "", "read `FILE` in place of the folder's "+audit.IgnoreName)
	flags.BoolVar(&o.noIgnore, "no-ignore", false, "read no ignore file")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	flags.BoolVar(&o.sarif, "sarif", false, "print SARIF 2.1.0, with paths from the current folder")
	exclusive(cmd, "json", "sarif")
	exclusive(cmd, "ignore-file", "no-ignore")
	return cmd
}

func (a *app) auditOptions() (audit.Options, error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return audit.Options{}, err
	}
	s, err := a.settings()
	if err != nil {
		return audit.Options{}, err
	}
	a.warnOfProblems(s)
	a.warnOfFlags(s)
	return advisories.Audit(stateDir, s)
}

func (a *app) runCVECheck(ctx context.Context, target string, o cveCheckOptions) error {
	options, err := a.auditOptions()
	if err != nil {
		return err
	}
	options.Search.Depth, options.Search.Exclude = o.depth, o.exclude
	options.IgnoreFile, options.NoIgnore = o.ignoreFile, o.noIgnore
	options.Checker.Offline = options.Checker.Offline || o.offline
	done := a.sayIfSlow("Looking the packages up…")
	report, err := audit.Check(ctx, target, options)
	done()
	if err != nil {
		return err
	}
	switch {
	case o.asJSON:
		err = printJSON(a.Out, report)
	case o.sarif:
		base, _ := os.Getwd() // Without it, paths start from the project.
		err = printJSON(a.Out, report.SARIF(a.versionName(), base, o.failOn))
	default:
		err = a.printAudit(report, o.failOn)
	}
	a.reportAudit(ctx, target, report)
	for _, warning := range report.Warnings {
		a.note("Warning: %s.", warning)
	}
	for _, problem := range report.Errors {
		a.note("Problem: %s.", problem)
	}
	switch {
	case err != nil:
		return err
	case report.Failing(o.failOn) > 0:
		return errRefused
	case !report.Complete(o.failOn):
		return errors.New("the check is incomplete; put right the problem above, and check again")
	}
	return nil
}
