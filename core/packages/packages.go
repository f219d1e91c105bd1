// Package packages scans npm and Python packages for malware: those that are installed, and those that an install would
// bring, before any of their code runs.
//
// A package and its registry are strangers. What could not be checked is named in the report, and a package that could
// not be read is not installed.
package packages

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/installed"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
)

// Scanner holds what a scan needs.
type Scanner struct {
	Rules
	// CacheDir keeps results, which hold only for the same Build of Beam.
	CacheDir, Build string
	Web             *outbound.Client
	// Advisories is nil if known vulnerabilities are not to be looked up.
	Advisories *advisory.Checker
	Home       string
	Env        []string
}

// ID is one version of a package.
type ID struct {
	Ecosystem names.Ecosystem `json:"ecosystem"`
	Name      string          `json:"package"`
	Version   string          `json:"version"`
}

func (id ID) String() string { return strings.TrimSuffix(id.Name+"@"+id.Version, "@") }

// Finding is a sign of harm in a package.
type Finding struct {
	ID              `json:",inline"`
	inspect.Finding `json:",inline"`
}

// Report is the outcome of a scan.
type Report struct {
	Version int `json:"v"`
	Scanned int `json:"scanned"`
	// Findings has the gravest first. Excepted holds those that an exception covers.
	Findings []Finding `json:"findings"`
	Excepted []Finding `json:"excepted"`
	// Scripts names the packages that run code when they are installed.
	Scripts []string `json:"install_scripts"`
	// Unread names the files that could not be checked, and Unchecked the checks that could not be made.
	Unread    []string `json:"unread"`
	Unchecked []string `json:"not_checked"`
	// Manager is the package manager of an install, and Named the versions that it chose for what was asked for.
	Manager   string   `json:"manager,omitempty"`
	Named     []string `json:"named,omitempty"`
	Installed bool     `json:"installed"`
}

// Reaches reports whether a finding is at least so grave.
func (r *Report) Reaches(severity finding.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.AtLeast(severity) })
}

func (r *Report) take(id ID, result inspect.Result) {
	r.Scanned++
	for _, f := range result.Findings {
		r.Findings = append(r.Findings, Finding{id, f})
	}
	if len(result.Runs) > 0 {
		r.Scripts = append(r.Scripts, id.String())
	}
}

func (r *Report) add(id ID, rule string, severity finding.Severity, title string) {
	r.Findings = append(r.Findings, Finding{id, inspect.Finding{Rule: rule, Severity: severity, Title: title}})
}

// settle sets aside what the exceptions cover, and sorts the rest.
func (r *Report) settle(rules Rules) {
	all := slices.Concat(r.Findings, r.Excepted)
	slices.SortFunc(all, func(a, b Finding) int {
		return cmp.Or(slices.Index(finding.Severities, b.Severity)-slices.Index(finding.Severities, a.Severity),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.File, b.File))
	})
	r.Version, r.Findings, r.Excepted = 1, nil, nil
	for _, f := range slices.Compact(all) {
		if rules.excepts(f, time.Now()) {
			r.Excepted = append(r.Excepted, f)
		} else {
			r.Findings = append(r.Findings, f)
		}
	}
	for _, list := range []*[]string{&r.Scripts, &r.Unread, &r.Unchecked} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
}

// Scan scans all that is installed in and below a folder.
func (s *Scanner) Scan(ctx context.Context, dir string) (*Report, error) {
	found, unread := installed.Find(dir)
	if len(found)+len(unread) == 0 {
		return nil, fmt.Errorf("there are no installed packages in %s; install them with scripts off, or name the folder that holds node_modules or .venv", dir)
	}
	s.prune("trees")
	cache := filepath.Join(s.CacheDir, "trees", fmt.Sprintf("%x", sha256.Sum256([]byte(dir))))
	if err := installed.Inspect(ctx, found, cache, s.Build); err != nil {
		return nil, err
	}
	report := &Report{Unread: unread}
	var ids []ID
	for _, p := range found {
		id := ID{p.Ecosystem, p.Name, p.Version}
		report.take(id, p.Result)
		for _, problem := range p.Unread {
			report.Unread = append(report.Unread, id.String()+": "+problem)
		}
		if p.Version != "" {
			ids = append(ids, id)
		} else if p.Name != installed.Unowned && s.Advisories != nil {
			report.Unchecked = append(report.Unchecked, "known vulnerabilities of "+p.Name+", which states no version")
		}
		if popular, ok := names.NearMiss(id.Ecosystem, id.Name); ok && !s.excludes(id.Name) {
			report.add(id, ruleName, finding.Medium, "Its name is one slip away from "+popular)
		}
	}
	sources, err := registry.New(s.Web, registry.Place{Dir: dir, Home: s.Home, Env: s.Env})
	if err == nil {
		err = s.checkAdvisories(ctx, report, ids, sources)
	}
	report.settle(s.Rules)
	return report, err
}

func (s *Scanner) checkAdvisories(ctx context.Context, report *Report, ids []ID, sources *registry.Client) error {
	if s.Advisories == nil {
		report.Unchecked = append(report.Unchecked, "known vulnerabilities, as asked")
		return nil
	}
	var asked []advisory.Package
	for _, id := range ids {
		p := advisory.Package{Ecosystem: string(id.Ecosystem), Name: id.Name, Version: id.Version}
		if source := sources.Source(id.Ecosystem, id.Name); !source.Public {
			p.Registry = cmp.Or(source.Address, "private")
		}
		asked = append(asked, p)
	}
	result, err := s.Advisories.Check(ctx, asked)
	for _, v := range result.Vulnerabilities {
		title := v.Title
		if v.Malware {
			title = "Is known malware: " + title
		} else if v.Fixed != "" {
			title += " (fixed in " + v.Fixed + ")"
		}
		report.add(ID{names.Ecosystem(v.Ecosystem), v.Name, v.Version}, v.ID, v.Severity, title)
	}
	skipped := map[string]int{}
	for _, p := range result.Skipped {
		skipped[p.Reason]++
	}
	for reason, n := range skipped {
		report.Unchecked = append(report.Unchecked, fmt.Sprintf("known vulnerabilities of %d of the packages: %s", n, reason))
	}
	if err != nil && (s.RequireAdvisories || ctx.Err() != nil) {
		return fmt.Errorf("look up known vulnerabilities: %w", err)
	} else if err != nil {
		report.Unchecked = append(report.Unchecked, "known vulnerabilities: "+strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return nil
}
