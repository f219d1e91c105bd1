package apps

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/store"
)

// Closed is the error for what cannot be done until an admin acts, or the month ends.
type Closed string

func (c Closed) Error() string { return string(c) }

const errOff = Closed("App monitoring is off. An admin can turn it on in the dashboard.")

const dependencyFamily = "dependency"

// IsDependency reports whether a finding is of a vulnerable package.
func (f Finding) IsDependency() bool { return f.Family == dependencyFamily }

// One check holds the lock on usage while its findings are stored.
const maxVulnerabilities = 2000

func mayCheck(enabled bool, usage report.Usage) error {
	switch {
	case !enabled:
		return errOff
	case usage.DependencyChecks.Spent():
		return Closed("The month's allowance of dependency checks is spent. It resets on " + usage.Resets.Format("2 January") + ".")
	}
	return nil
}

// Check looks up a project's packages, and keeps what is wrong with them as the app's findings.
func (s *Service) Check(ctx context.Context, a App, c Check) (checked Checked, err error) {
	if max(len(c.Packages), len(c.Found)) > MaxPackages {
		return checked, fleet.Problemf("A check holds at most %d packages.", MaxPackages)
	}
	config, err := s.Config(ctx, a)
	if err = cmp.Or(err, mayCheck(config.Enabled, config.Usage)); err != nil {
		return checked, err
	}
	if len(c.Packages) > 0 {
		if checked, err = s.lookUp(ctx, c); err != nil {
			return checked, err
		}
	}
	for _, v := range checked.Vulnerabilities {
		c.Found = append(c.Found, audit.Vulnerability{Vulnerability: v})
	}
	slices.SortStableFunc(c.Found, func(a, b audit.Vulnerability) int { return rank(b.Severity) - rank(a.Severity) })
	if len(c.Found) > maxVulnerabilities {
		c.Found, checked.Errors = c.Found[:maxVulnerabilities], append(checked.Errors, "only the gravest 2,000 vulnerabilities were kept as findings")
	}
	project := cmp.Or(clean(c.Project, maxText), ".")
	var findings []finding.Finding
	for _, v := range c.Found {
		if f, ok := admit(v.Finding(project, s.Now()), s.Now()); ok {
			findings = append(findings, f)
		}
	}
	whole := c.Complete && len(findings) == len(c.Found) && len(checked.Errors)+len(checked.Skipped) == 0
	err = s.metered(ctx, a, func(in *intake) error {
		if err := mayCheck(in.settings.Enabled, in.usage); err != nil {
			return err
		}
		in.usage.DependencyChecks.Used++
		err := in.takeDependencies(project, findings, whole)
		if checked.New = in.receipt.Stored; in.receipt.Refused > 0 {
			checked.Errors = append(checked.Errors, "not every vulnerability was kept, as the month's allowance of findings is spent")
		}
		return err
	})
	return checked, err
}

func (s *Service) lookUp(ctx context.Context, c Check) (Checked, error) {
	if s.Advisories == nil {
		return Checked{}, Closed("This workspace has no advisories to look packages up in.")
	}
	for i, p := range c.Packages {
		if p.Name == "" || p.Version == "" || len(p.Ecosystem)+len(p.Name)+len(p.Version) > 512 {
			return Checked{}, fleet.Problemf("Package %d needs an ecosystem, a name and an exact version, of at most 512 bytes together.", i+1)
		}
	}
	result, err := s.Advisories.Check(ctx, c.Packages)
	checked := Checked{Checked: result.Checked, Database: strings.Join(result.Databases, ", "), Vulnerabilities: result.Vulnerabilities, Skipped: result.Skipped}
	if err != nil {
		checked.Errors = strings.Split(err.Error(), "\n")
	}
	return checked, nil
}

func (in *intake) takeDependencies(project string, findings []finding.Finding, whole bool) error {
	before, err := store.All(in, in.tx, (*Finding).fields, selectFindings+`WHERE f.app_id = $1 AND f.project = $2 AND f.project <> ''`, in.app.ID, project)
	if err != nil {
		return err
	}
	found := map[string]bool{}
	for _, f := range findings {
		found[f.ID] = true
		if err := in.take(f, project); err != nil {
			return err
		}
	}
	for _, f := range before {
		if whole && !found[f.ID] {
			f.Project, f.Fate = "", Fixed
			if err := f.save(in, in.tx); err != nil {
				return err
			}
		}
	}
	return nil
}

// stillVulnerable updates a dependency that another check has found. As it lasts, rules apply to it at each check. It
// alerts again if it comes back after a fix, if its rule is removed, or if its flaw turns out graver.
func (in *intake) stillVulnerable(known *Finding, f finding.Finding, project string) error {
	rule, err := in.applyRules(f.Rule, placeOf(f))
	switch known.Project = project; {
	case err != nil:
		return err
	case rule != nil:
		if known.Fate = Muted; !rule.Mute {
			known.Project = ""
		}
	case known.Fate == Fixed || known.Fate == Muted || !known.Severity.AtLeast(f.Severity):
		known.Severity, known.Excerpt = f.Severity, f.Excerpt
		return in.decide(known)
	}
	return nil
}
