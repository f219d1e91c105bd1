package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/scan"
)

func newScan(a *app) *cobra.Command {
	var asJSON bool
	var failOn finding.Severity
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Check skills, instruction files and MCP configurations for harm",
		Long: `Look for hidden or injected instructions, secrets and harmful commands in what an agent is given. Nothing is run, and nothing leaves the machine.

A file or a skill's folder is scanned whole. In a project, Beam scans the files that agents read and the scripts that those name.

Exits 2 for a finding at or above --fail-on. Otherwise it exits 1 if something could not be checked.`,
		Example: `  beam scan
  beam scan ./downloaded-skill
  beam scan CLAUDE.md .mcp.json --json`,
		Annotations: agentMayRun(true),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{"."}
			}
			report, err := a.scanPaths(args)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(a.Out, report)
			} else {
				a.showScan(a.Out, report)
			}
			if err != nil {
				return err
			}
			return scanOutcome(report, failOn)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	addFailOnFlag(cmd, &failOn, finding.Medium)
	return cmd
}

func (a *app) scanPaths(paths []string) (all scan.Report, err error) {
	rules, err := a.policy()
	if err != nil {
		return all, err
	}
	defer a.sayIfSlow("Scanning…")()
	for _, path := range paths {
		report, err := scan.Path(path, rules)
		if err != nil {
			return all, fmt.Errorf("scan %s: %w", path, err)
		}
		// Files are named so that they can be opened from here.
		from := func(file string) string {
			if file == filepath.ToSlash(path) && report.Files == 1 {
				return path
			}
			return filepath.Join(path, file)
		}
		for _, f := range report.Findings {
			f.File = from(f.File)
			all.Findings = append(all.Findings, f)
		}
		for _, gap := range report.NotChecked {
			all.NotChecked = append(all.NotChecked, scan.Gap{File: from(gap.File), Reason: gap.Reason})
		}
		all.Files += report.Files
	}
	return all, nil
}

func scanOutcome(report scan.Report, failOn finding.Severity) error {
	switch {
	case report.Reaches(failOn):
		return errRefused
	case len(report.NotChecked) > 0:
		return fmt.Errorf("%s could not be checked", report.NotChecked[0].File)
	}
	return nil
}

func (a *app) showScan(out io.Writer, report scan.Report) {
	found, notes := 0, 0
	for _, f := range report.Findings {
		place := f.File
		if f.Severity == finding.Low {
			notes++
		} else {
			found++
		}
		if f.Line > 0 {
			place += ":" + strconv.Itoa(f.Line)
		}
		fmt.Fprintln(out, a.paint(severityStyle(f.Severity), fmt.Sprintf("%-*s", labelWidth-1, f.Severity)), a.paint(bold, place), a.paint(faint, f.Rule))
		a.field(out, "", normal, f.Title)
		a.field(out, "", faint, f.Excerpt)
	}
	for _, gap := range report.NotChecked {
		a.field(out, "Not checked", yellow, gap.File+": "+gap.Reason)
	}
	fmt.Fprintf(out, "Files: %d. Findings: %d. Notes: %d. Not checked: %d.\n", report.Files, found, notes, len(report.NotChecked))
}
