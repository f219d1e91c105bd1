package packages

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
)

// The rules that are not about a package's code.
const (
	ruleName      = "name.near_miss"
	ruleAge       = "release.too_young"
	ruleUnsafe    = "archive.unsafe"
	ruleIntegrity = "archive.integrity"
	ruleUnread    = "archive.unread"
)

// Rules are the settings of a scan.
type Rules struct {
	MinimumAge time.Duration
	// StrictAge holds every dependency, and versions of unknown age, to the minimum. Otherwise they only warn.
	StrictAge bool
	// Exclude holds globs for a team's own packages, which may be of any age.
	Exclude           []string
	Exceptions        []Exception
	RequireAdvisories bool
}

// Exception lets one version of one package break one rule.
type Exception struct {
	Name, Version, Rule string
	// Until is the last day on which it holds, or zero.
	Until time.Time
}

// ParseException reads "NAME@VERSION RULE", with an optional "until YYYY-MM-DD".
func ParseException(text string) (Exception, error) {
	var e Exception
	var err error
	fields := strings.Fields(text)
	if len(fields) == 4 && strings.EqualFold(fields[2], "until") {
		e.Until, err = time.Parse(time.DateOnly, fields[3])
		fields = fields[:2]
	}
	if len(fields) == 2 {
		e.Name, e.Version = names.SplitVersion(fields[0])
		e.Rule = fields[1]
	}
	if err != nil || e.Version == "" || strings.ContainsAny(text, "*^~<>") {
		return e, fmt.Errorf("the exception %.80q is not of the form \"NAME@VERSION RULE\" or \"NAME@VERSION RULE until YYYY-MM-DD\", with one exact version", text)
	}
	return e, nil
}

// Exception returns the text that would except a finding.
func (f Finding) Exception() string { return f.String() + " " + f.Rule }

func (r Rules) excepts(f Finding, now time.Time) bool {
	return slices.ContainsFunc(r.Exceptions, func(e Exception) bool {
		return names.Normalize(f.Ecosystem, e.Name) == f.Name && e.Version == f.Version && strings.EqualFold(e.Rule, f.Rule) &&
			(e.Until.IsZero() || now.Before(e.Until.AddDate(0, 0, 1)))
	})
}

func (r Rules) excludes(name string) bool {
	return slices.ContainsFunc(r.Exclude, func(glob string) bool { return advisory.MatchesName(glob, name) })
}

// youngName is how long a name that is near a popular one stays blocked.
const youngName = 30 * 24 * time.Hour

// judgeRelease checks a name and its age. published is zero if the registry does not say. A version that was asked for
// by name, or that runs code at install, is always held to the minimum.
func (r Rules) judgeRelease(report *Report, id ID, about registry.Package, published time.Time, held bool) {
	if r.excludes(id.Name) {
		return
	}
	if popular, ok := names.NearMiss(id.Ecosystem, id.Name); ok {
		severity, title := finding.Medium, "Its name is one slip away from "+popular
		if age := time.Since(about.Created); age < youngName {
			severity, title = finding.Critical, fmt.Sprintf("%s, and was first published %d days ago", title, age/(24*time.Hour))
		}
		report.add(id, ruleName, severity, title)
	}
	severity := finding.Medium
	if r.StrictAge || held {
		severity = finding.Critical
	}
	switch age := time.Since(published); {
	case r.MinimumAge == 0:
	case published.IsZero() && r.StrictAge:
		report.add(id, ruleAge, severity, "Its registry does not say when it was published")
	case published.IsZero():
		report.Unchecked = append(report.Unchecked, "the age of the versions for which the registry gives no time")
	case age < r.MinimumAge:
		report.add(id, ruleAge, severity, fmt.Sprintf("Was published %d hours ago, and packages.minimumAgeHours is %d", age/time.Hour, r.MinimumAge/time.Hour))
	}
}
