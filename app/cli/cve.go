package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/advisories"
	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/audit"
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
	failOn, ignoreFile               string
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

The exit code is 1 if the check is incomplete, as when a lockfile cannot be read or no database can be had.
What was found is still printed. Otherwise it is 2 if anything is at or above --fail-on, and 0 if not.

To set an advisory aside for a time, list it in ` + audit.IgnoreName + `:
  {"version": 1, "ignore": [{"id": "CVE-2026-1234", "reason": "Not reachable", "expires": "2027-06-30"}]}`,
		Example: `  beam cve check
  beam cve check . --fail-on high --json
  beam cve check --offline --sarif > beam.sarif`,
		Annotations: agentMayRun(true),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, errors.New("name one folder or lockfile"))
			}
			if o.depth < 0 {
				return usageError(cmd, errors.New("--depth must be 0 or more"))
			}
			return a.runCVECheck(cmd.Context(), append(args, ".")[0], o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.failOn, "fail-on", "low", "exit 2 only for `SEVERITY` and above: low, medium, high or critical")
	flags.BoolVar(&o.offline, "offline", false, "use only the local database, which beam cve update builds")
	flags.IntVar(&o.depth, "depth", lockfile.DefaultDepth, "search `N` levels of folders down")
	flags.StringArrayVar(&o.exclude, "exclude", nil, "leave out the files and folders whose path ends in `GLOB`; may be repeated")
	flags.StringVar(&o.ignoreFile, "ignore-file", "", "read `FILE` in place of the folder's "+audit.IgnoreName)
	flags.BoolVar(&o.noIgnore, "no-ignore", false, "read no ignore file")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	flags.BoolVar(&o.sarif, "sarif", false, "print SARIF 2.1.0, with paths from the current folder")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif")
	cmd.MarkFlagsMutuallyExclusive("ignore-file", "no-ignore")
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
	failOn, ok := advisory.ParseSeverity(o.failOn)
	if !ok {
		return fmt.Errorf("--fail-on must be low, medium, high or critical, not %q", o.failOn)
	}
	options, err := a.auditOptions()
	if err != nil {
		return err
	}
	options.Search.Depth, options.Search.Exclude = o.depth, o.exclude
	options.IgnoreFile, options.NoIgnore = o.ignoreFile, o.noIgnore
	options.Checker.Offline = options.Checker.Offline || o.offline
	done := a.sayIfSlow("Looking the packages up...")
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
		err = printJSON(a.Out, report.SARIF(a.versionName(), base, failOn))
	default:
		err = a.printAudit(report, failOn)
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
	case !report.Complete(failOn):
		return errors.New("the check is incomplete")
	case report.Failing(failOn) > 0:
		return errRefused
	}
	return nil
}
