package cli

import (
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages"
)

func newAddPackage(a *app) *cobra.Command {
	var request packages.Request
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "package NAME...",
		Short: "Scan an npm or Python package with its dependencies, and install it if it passes",
		Long: `Scan packages and all their dependencies without running any of them, then install exactly what was scanned with the
project's own package manager: npm, pnpm, yarn or bun, or pip.

A critical finding stops the install, and exits 2.`,
		Example: `  beam add package zod
  beam add package requests==2.32.3 --pip
  beam add package some-cli -g --scan-only`,
		Annotations: agentMayRun(true),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name a package"))
			}
			request.Specs = args
			return a.runAddPackage(cmd, request, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&request.Pip, "pip", false, "take Python packages, with pip")
	flags.BoolVarP(&request.Global, "global", "g", false, "install outside the project, with npm or the Python on the PATH")
	flags.BoolVarP(&request.Dev, "dev", "D", false, "save as a development dependency")
	flags.BoolVar(&request.ScanOnly, "scan-only", false, "report, and install nothing")
	flags.BoolVar(&request.Force, "force", false, "install in spite of critical findings (closed to agents)")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	exclusive(cmd, "dev", "pip")
	exclusive(cmd, "dev", "global")
	return cmd
}

func (a *app) runAddPackage(cmd *cobra.Command, request packages.Request, asJSON bool) error {
	scanner, err := a.packageScanner()
	if err != nil {
		return err
	}
	if request.Dir, err = os.Getwd(); err != nil {
		return err
	}
	done := sync.OnceFunc(a.sayIfSlow("Resolving and scanning the dependencies…"))
	request.Output, request.Scanned = a.Err, func(report *packages.Report) {
		if done(); !asJSON {
			a.showPackages(report)
		}
	}
	report, err := scanner.Add(cmd.Context(), request)
	if done(); err == nil && asJSON {
		err = printJSON(a.Out, report)
	}
	switch {
	case err != nil:
		return err
	case report.Installed:
		a.note("Installed %s with %s.", strings.Join(report.Named, ", "), report.Manager)
	case report.Reaches(finding.Critical):
		a.note("Nothing was installed. If a finding is wrong, a person can add it to the setting packages.exceptions, as %q.", report.Findings[0].Exception())
		return errRefused
	case !request.ScanOnly:
		a.note("It is installed already.")
	}
	return nil
}
