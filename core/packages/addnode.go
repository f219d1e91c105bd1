package packages

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/installed"
	"github.com/beamguard/beam/core/packages/manager"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
)

func (a *adding) prepareNode(ctx context.Context) (func(context.Context) error, error) {
	node, err := manager.NewNode(a.job)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(a.connect(node.Program(), node.Dir), a.lookAhead(ctx, node.Before)); err != nil {
		return nil, err
	}
	if a.blocked() || a.ScanOnly && a.report.Reaches(finding.Critical) {
		return nil, nil
	}
	pins, err := node.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	// Beside what was named, the install brings whatever else is new to the lockfile or missing from the disk.
	present := map[ID]bool{}
	found, _ := installed.Find(node.Root) // What is not found is scanned.
	for _, p := range found {
		name, version := p.Identify()
		present[ID{p.Ecosystem, name, version}] = true
	}
	locked := map[manager.Pin]bool{}
	identity := func(pin manager.Pin) manager.Pin {
		return manager.Pin{Name: pin.Name, Version: pin.Version, Integrity: pin.Integrity, Outside: pin.Outside}
	}
	for _, pin := range node.Before {
		locked[identity(pin)] = true
	}
	needed := slices.Clone(a.named)
	for {
		var wave []manager.Pin
		pins = slices.DeleteFunc(pins, func(pin manager.Pin) bool {
			old := locked[identity(pin)]
			switch {
			case pin.Elsewhere:
			case old && pin.Outside != "":
				a.report.Unchecked = append(a.report.Unchecked, pin.Name+", which the project already takes from outside the registry")
			case !old || slices.Contains(needed, pin.Name) || !a.ScanOnly && !present[ID{a.ecosystem, pin.Name, pin.Version}]:
				wave = append(wave, pin)
			default:
				return false
			}
			return true
		})
		err := each(wave, func(pin manager.Pin) error {
			result, err := a.check(ctx, pin, !locked[identity(pin)])
			a.mutex.Lock()
			defer a.mutex.Unlock()
			needed = append(needed, result.Needs...)
			return err
		})
		if err != nil || len(wave) == 0 {
			return node.Install, err
		}
	}
}

type dependency struct {
	name, wanted string
	of           ID
}

// lookAhead walks the likely tree before the package manager does. To resolve, managers unpack some archives with no
// limit and build git dependencies, so neither a bomb nor such a dependency may reach them. Its scans fill the cache.
func (a *adding) lookAhead(ctx context.Context, locked []manager.Pin) error {
	var wave []dependency
	for _, spec := range a.Specs {
		name, wanted := names.Unalias(names.SplitVersion(spec))
		wave = append(wave, dependency{name: name, wanted: wanted})
	}
	var seen sync.Map
	a.newest = map[string]string{}
	for len(wave) > 0 {
		var next []dependency
		err := each(wave, func(d dependency) error {
			if d.of.Name != "" && slices.ContainsFunc(locked, func(pin manager.Pin) bool {
				return pin.Name == d.name && (pin.Outside != "" || satisfies(pin.Version, d.wanted))
			}) {
				return nil
			}
			if inspect.IsOutside(d.wanted) || inspect.IsPath(d.wanted) {
				a.mutex.Lock()
				defer a.mutex.Unlock()
				a.report.add(d.of, inspect.RuleOutside, finding.Critical, "Depends on code from outside the registry: "+inspect.Excerpt(d.name+" "+d.wanted))
				return nil
			}
			about, err := a.lookup(ctx, d.name)
			if d.of.Name == "" && !about.Exists {
				return cmp.Or(err, fmt.Errorf("there is no package %s at %s", d.name, about.Address))
			}
			id := ID{a.ecosystem, d.name, likelyVersion(about, d.wanted)}
			version, ok := about.Versions[id.Version]
			if _, done := seen.LoadOrStore(id, true); done || !ok || manager.ForOtherSystems(version.OS, version.CPU) {
				return nil // The package manager has the last word on what is missing.
			}
			result, _ := a.scan(ctx, manager.Pin{Name: id.Name, Version: id.Version, URL: version.Files[0].URL, Integrity: version.Files[0].Integrity})
			a.mutex.Lock()
			defer a.mutex.Unlock()
			if d.of.Name == "" && !slices.ContainsFunc(locked, func(pin manager.Pin) bool { return pin.Name == d.name }) {
				a.newest[d.name] = id.Version
			}
			if len(result.Findings) > 0 && result.Findings[0].Rule == ruleUnsafe {
				a.report.take(id, result.Result)
			}
			for name, wanted := range version.Dependencies {
				name, wanted = names.Unalias(name, wanted)
				next = append(next, dependency{name, wanted, id})
			}
			return nil
		})
		if wave = next; err != nil {
			return err
		}
	}
	return ctx.Err()
}

func satisfies(version, wanted string) bool {
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	parsed, parseErr := semver.NewVersion(version)
	return err == nil && parseErr == nil && constraint.Check(parsed)
}

// likelyVersion picks as npm does: a tag, else the latest if it fits, else the highest that fits.
func likelyVersion(about registry.Package, wanted string) string {
	if tagged := about.Tags[cmp.Or(wanted, "latest")]; tagged != "" || satisfies(about.Tags["latest"], wanted) {
		return cmp.Or(tagged, about.Tags["latest"])
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return ""
	}
	var best *semver.Version
	for number := range about.Versions {
		if v, err := semver.NewVersion(number); err == nil && constraint.Check(v) && (best == nil || v.GreaterThan(best)) {
			best = v
		}
	}
	if best == nil {
		return ""
	}
	return best.Original()
}
