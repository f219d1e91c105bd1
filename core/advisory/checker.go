package advisory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/beamguard/beam/core/outbound"
)

// Checker looks packages up. It holds nothing open between checks, and may be shared.
type Checker struct {
	// Dir holds the index and the cache.
	Dir    string
	Client *outbound.Client
	// API is the address of OSV's API, Downloads that of the folder with its zips, and KEV that of CISA's catalogue.
	// Without KEV nothing is raised for being exploited.
	API, Downloads, KEV string
	// NPM is the address of npm's public registry, which is asked whether a package in a scope is public. Without it
	// every such package is taken to be.
	NPM string
	// Offline keeps a check from the network.
	Offline bool
	// MaxAge is how old the local copies may be when nothing newer can be had.
	MaxAge  time.Duration
	Privacy Privacy
}

// freshFor is how long a local copy is used in preference to the network.
const freshFor = 24 * time.Hour

// The reasons for which a Checker skips a package.
const (
	SkippedPrivate    = "private, so its name is not sent; `beam cve update` lets it be checked on this machine"
	SkippedNoDatabase = "no advisories could be had"
)

// Check looks up each distinct package: in the local index if that is fresh, and otherwise through the API.
//
// The result holds even when there is an error, which says why packages were skipped or why a severity may be too low.
func (c *Checker) Check(ctx context.Context, packages []Package) (Result, error) {
	run := check{Checker: c}
	byEcosystem := c.distinct(packages)
	indexes := map[string]*index{}
	var toAsk []Package
	for _, ecosystem := range Ecosystems {
		wanted := byEcosystem[ecosystem]
		delete(byEcosystem, ecosystem)
		if len(wanted) == 0 {
			continue
		}
		local, err := openIndex(c.Dir, ecosystem)
		if err == nil {
			defer local.close()
			indexes[ecosystem] = local
		}
		if c.Offline && err != nil {
			run.fail(wanted, describeIndexError(ecosystem, err))
			continue
		}
		if c.Offline || err == nil && time.Since(local.Updated).Abs() < freshFor {
			run.matchLocally(local, wanted)
			continue
		}
		public, private, doubtErr := c.sortByPrivacy(ctx, wanted)
		if toAsk = append(toAsk, public...); err == nil {
			run.matchLocally(local, private)
		} else {
			run.skip(private, SkippedPrivate)
			run.errs = append(run.errs, doubtErr)
		}
	}
	for ecosystem, unknown := range byEcosystem {
		run.skip(unknown, fmt.Sprintf("the ecosystem %q is not known", ecosystem))
	}
	run.ask(ctx, toAsk, indexes)
	run.errs = append(run.errs, c.raiseExploited(ctx, run.Vulnerabilities))
	slices.SortFunc(run.Vulnerabilities, gravestFirst)
	return run.Result, errors.Join(run.errs...)
}

// distinct groups packages by ecosystem, without repeats. One that also comes from a public registry is no secret.
func (c *Checker) distinct(packages []Package) map[string][]Package {
	groups, seen := map[string][]Package{}, make(map[Package]int, len(packages))
	for _, pkg := range packages {
		same := pkg.Identity()
		if i, repeated := seen[same]; !repeated {
			seen[same] = len(groups[pkg.Ecosystem])
			groups[pkg.Ecosystem] = append(groups[pkg.Ecosystem], pkg)
		} else if first := &groups[pkg.Ecosystem][i]; c.Privacy.Withholds(*first) {
			first.Registry = pkg.Registry
		}
	}
	return groups
}

// Identity is equal for packages that are checked as one.
func (p Package) Identity() Package {
	return Package{Ecosystem: p.Ecosystem, Name: key(p.Ecosystem, p.Name), Version: p.Version}
}

func describeIndexError(ecosystem string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no local database for %s; run `beam cve update`", ecosystem)
	}
	return fmt.Errorf("read the local database for %s: %w; run `beam cve update --full`", ecosystem, err)
}

// check is one call of Check.
type check struct {
	*Checker
	Result
	errs []error
}

func (c *check) skip(packages []Package, reason string) {
	for _, pkg := range packages {
		c.Skipped = append(c.Skipped, Skipped{pkg, reason})
	}
}

func (c *check) fail(packages []Package, err error) {
	c.skip(packages, SkippedNoDatabase)
	c.errs = append(c.errs, err)
}

// judge records a package as checked. If the API has chosen the entries by version, they count even where the ranges
// seem not to hold it: the server also knows the versions between two commits.
func (c *check) judge(pkg Package, entries []entry, chosen bool) {
	var hits []hit
	for _, e := range entries {
		if s, ok := e.affects(pkg); ok {
			hits = append(hits, hit{e, s})
		}
	}
	for _, e := range entries {
		if chosen && !slices.ContainsFunc(hits, func(h hit) bool { return h.ID == e.ID }) {
			hits = append(hits, hit{e, span{from: pkg.Version, last: pkg.Version}})
		}
	}
	c.Checked++
	c.Vulnerabilities = append(c.Vulnerabilities, fold(pkg, hits)...)
}

func (c *check) matchLocally(local *index, packages []Package) {
	if len(packages) == 0 {
		return
	}
	for i, pkg := range packages {
		entries, err := local.lookUp(key(pkg.Ecosystem, pkg.Name))
		if err != nil {
			c.fail(packages[i:], describeIndexError(pkg.Ecosystem, err))
			return
		}
		c.judge(pkg, entries, false)
	}
	day := local.Updated.UTC().Format(time.DateOnly)
	if name := "the local database of " + day; !slices.Contains(c.Databases, name) {
		c.Databases = append(c.Databases, name)
	}
	stale := fmt.Errorf("the local %s database of %s is too old to be relied on; run `beam cve update`", packages[0].Ecosystem, day)
	if time.Since(local.Updated) > c.MaxAge && !slices.ContainsFunc(c.errs, func(err error) bool { return err.Error() == stale.Error() }) {
		c.errs = append(c.errs, stale)
	}
}

// ask looks packages up through the API. Those that get no answer fall back on an index that is not fresh.
func (c *check) ask(ctx context.Context, packages []Package, indexes map[string]*index) {
	answers, err := c.query(ctx, packages)
	unanswered, answered := map[string][]Package{}, false
	for i, pkg := range packages {
		if entries, ok := answers[i]; ok {
			c.judge(pkg, entries, asksByVersion(pkg))
			answered = true
		} else {
			unanswered[pkg.Ecosystem] = append(unanswered[pkg.Ecosystem], pkg)
		}
	}
	if answered {
		c.Databases = append(c.Databases, "OSV at "+Host(c.API))
	}
	var lost []Package
	for _, ecosystem := range Ecosystems {
		if local := indexes[ecosystem]; local != nil {
			c.matchLocally(local, unanswered[ecosystem])
		} else {
			lost = append(lost, unanswered[ecosystem]...)
		}
	}
	if len(lost) > 0 {
		c.fail(lost, fmt.Errorf("ask OSV: %w", err))
	}
}
