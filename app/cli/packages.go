package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/advisories"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
)

func newPackages(a *app) *cobra.Command {
	var asJSON, noAdvisories, offline bool
	var failOn finding.Severity
	scan := &cobra.Command{
		Use:   "scan [DIR]",
		Short: "Scan node_modules and Python environments for malware",
		Long: `Scan the packages that are installed in and below a folder, without running any of them.

Exits 2 for a finding at or above --fail-on. Otherwise it exits 1 if a file could not be read.`,
		Example:     "  beam packages scan .\n  beam packages scan --fail-on medium --json",
		Annotations: agentMayRun(true),
		Args:        takesAtMost(1, "one folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(strings.Join(args, ""))
			if err != nil {
				return err
			}
			scanner, err := a.packageScanner()
			if err != nil {
				return err
			}
			scanner.Advisories.Offline = scanner.Advisories.Offline || offline
			if noAdvisories {
				scanner.Advisories = nil
			}
			done := a.sayIfSlow("Scanning the installed packages…")
			report, err := scanner.Scan(cmd.Context(), dir)
			if done(); err != nil {
				return err
			}
			if !asJSON {
				a.showPackages(report)
			} else if err := printJSON(a.Out, report); err != nil {
				return err
			}
			if report.Reaches(failOn) {
				return errRefused
			} else if len(report.Unread) > 0 {
				return errors.New("some files could not be read, so the scan is incomplete; put right what is listed as not checked, and scan again")
			}
			return nil
		},
	}
	scan.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	scan.Flags().BoolVar(&noAdvisories, "no-advisories", false, "read the code only, and look up no known vulnerabilities")
	scan.Flags().BoolVar(&offline, "offline", false, offlineUsage)
	addFailOnFlag(scan, &failOn, finding.Critical)
	exclusive(scan, "offline", "no-advisories")
	cmd := &cobra.Command{
		Use:         "packages",
		Short:       "Scan installed packages for malware",
		Example:     "  beam packages scan .",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(scan)
	return cmd
}

func (a *app) packageScanner() (*packages.Scanner, error) {
	stateDir, dirErr := a.stateDir()
	s, err := a.settings()
	if err = errors.Join(dirErr, err); err != nil {
		return nil, err
	}
	checker, err := advisories.New(stateDir, s)
	if err != nil {
		return nil, err
	}
	age := s.Entry(mdm.MinimumAge)
	home, _ := os.UserHomeDir() // Without one there are no settings of the user's to read.
	// Two builds of one version may have different rules.
	self, _ := os.Executable()
	stat, _ := files.Lstat(files.RealPath(self))
	scanner := &packages.Scanner{
		CacheDir: filepath.Join(stateDir, "packages"), Build: fmt.Sprint(a.version, stat.Size, stat.Modified),
		Web: checker.Client, Advisories: checker, Home: home, Env: os.Environ(),
		Rules: packages.Rules{
			MinimumAge: time.Duration(age.Value.Int()) * time.Hour, StrictAge: age.From.Layer != mdm.Default,
			Exclude: s.Value(mdm.MinimumAgeExclude).List(), RequireAdvisories: s.Value(mdm.RequireAdvisories).Bool(),
		},
	}
	for _, text := range s.Value(mdm.PackageExceptions).List() {
		exception, err := packages.ParseException(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", mdm.PackageExceptions, err)
		}
		scanner.Exceptions = append(scanner.Exceptions, exception)
	}
	return scanner, nil
}

func (a *app) showPackages(report *packages.Report) {
	critical := 0
	for _, f := range report.Findings {
		if f.Severity == finding.Critical {
			critical++
		}
		fmt.Fprintln(a.Out, a.paint(severityStyle(f.Severity), fmt.Sprintf("%-*s", labelWidth-1, f.Severity)), a.paint(bold, f.String()), a.paint(faint, f.Rule))
		a.field(a.Out, "", normal, f.Title)
		a.field(a.Out, "", cyan, strings.TrimSuffix(fmt.Sprintf("%s:%d", f.File, f.Line), ":0"))
		a.field(a.Out, "", faint, f.Excerpt)
		fmt.Fprintln(a.Out)
	}
	for _, f := range report.Excepted {
		a.field(a.Out, "Excepted", faint, f.Exception())
	}
	a.field(a.Out, "Has scripts", normal, strings.Join(report.Scripts, ", "))
	for _, what := range append(report.Unread, report.Unchecked...) {
		a.field(a.Out, "Not checked", yellow, what)
	}
	a.field(a.Out, "Packages", bold, fmt.Sprintf("%d scanned. Critical findings: %d. Warnings: %d.", report.Scanned, critical, len(report.Findings)-critical))
}
