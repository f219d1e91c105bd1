package lookup

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/plain"
)

// subject is what makes two inquiries the same.
type subject struct {
	// Package has the version as the command gives it, and the registry that decides whether the name may be sent.
	advisory.Package
	// from lists the registries that would be asked, and barred says why none is.
	from, barred string
}

// inquiry is the lookup of one package.
type inquiry struct {
	subject
	checker *advisory.Checker
	own     *registry.Client
	popular bool
	// mayBeRestricted is true for a name in one of npm's own scopes, where a package can be closed to the public.
	mayBeRestricted bool

	started time.Time
	done    chan struct{}

	mutex sync.Mutex
	found wanted.Facts
	// noMalwareCheck and noRegistryCheck say why a check is not made. Each is empty once it has been.
	noMalwareCheck, noRegistryCheck string
}

const (
	late = "no answer came in time"
	// elsewhere is the registry of a package that is to count as private.
	elsewhere = "private.invalid"
)

func newInquiry(sources Sources, p wanted.Package) *inquiry {
	q := &inquiry{checker: sources.Advisories, popular: names.Popular(p.Ecosystem, p.Name), started: time.Now(), done: make(chan struct{}),
		noMalwareCheck: late, noRegistryCheck: late}
	q.Package = advisory.Package{Ecosystem: string(p.Ecosystem), Name: p.Name, Version: p.Version, Registry: elsewhere}
	var from []registry.Source
	var err error
	if q.own, err = clientFor(sources, p); err != nil {
		q.barred = err.Error()
	} else {
		from = q.own.Sources(p.Ecosystem, p.Name)
	}
	for i, source := range from {
		// With several, the most private one counts.
		if q.from += source.Address + " "; i == 0 || !q.checker.Privacy.Withholds(q.Package) {
			q.Registry = cmp.Or(source.Address, elsewhere)
		}
	}
	if q.popular {
		q.Registry = "" // Its name is no secret, whichever mirror serves it.
	}
	public := slices.ContainsFunc(from, func(source registry.Source) bool { return source.Public })
	switch {
	case q.checker.Offline:
		q.barred = "advisories.offline is set"
	case public && q.checker.Privacy.Withholds(q.Package):
		q.barred = "it may be private, so no public registry is asked"
	}
	q.mayBeRestricted = public && !q.popular && strings.HasPrefix(p.Name, "@") && !q.checker.Privacy.Send
	return q
}

var errStranger = errors.New("your own settings do not name the registry that it comes from")

// clientFor returns the client for the registries that a command would use.
func clientFor(sources Sources, p wanted.Package) (*registry.Client, error) {
	ecosystem := p.Ecosystem
	place := registry.Place{Dir: p.Dir, Home: sources.Home, Env: sources.Env, Manager: p.Manager}
	client, err := registry.New(sources.Advisories.Client, place)
	if err != nil || p.Registry == "" {
		return client, err
	}
	given := advisory.Package{Registry: p.Registry}
	for _, variable := range []string{"npm_config_registry", "YARN_NPM_REGISTRY_SERVER", "BUN_CONFIG_REGISTRY", "PIP_INDEX_URL", "UV_DEFAULT_INDEX"} {
		place.Env = append(slices.Clip(place.Env), variable+"="+p.Registry)
	}
	// The project is left out of what is known, or it could vouch for any address.
	own, err := registry.New(sources.Advisories.Client, registry.Place{Home: sources.Home, Env: sources.Env, Manager: p.Manager})
	if err != nil {
		return nil, err
	}
	known := advisory.Privacy{Mirrors: slices.Clone(sources.Advisories.Privacy.Mirrors)}
	for _, source := range own.Sources(ecosystem, p.Name) {
		known.Mirrors = append(known.Mirrors, source.Address)
	}
	if _, err := outbound.ParseAddress(p.Registry); err != nil || strings.ContainsAny(p.Registry, "$?# ") || known.Withholds(given) {
		return nil, errStranger
	}
	return registry.New(sources.Advisories.Client, place)
}

// run asks the advisories and the registry side by side, and the advisories again once the version is known.
func (q *inquiry) run(ctx context.Context) {
	pkg, exact := q.Package, exactVersion(q.Package)
	if pkg.Version = exact; q.mayBeRestricted {
		pkg.Registry = elsewhere
	}
	var first string
	var asking sync.WaitGroup
	asking.Go(func() {
		if first = q.askAdvisories(ctx, pkg); exact != "" && !q.mayBeRestricted {
			q.note(func() { q.noMalwareCheck = first })
		}
	})
	var listed registry.Package
	var why string
	var opened bool
	// A popular package is known to exist and to be old, so the registry is asked only for its version.
	if !q.popular || exact == "" {
		listed, opened, why = q.askRegistry(ctx)
	}
	q.note(func() {
		if q.noRegistryCheck, q.found.Created = why, listed.Created; why == "" && !listed.Exists && !q.popular {
			q.found.MissingFrom = advisory.Host(listed.Address)
		}
	})
	asking.Wait()

	if opened {
		pkg.Registry = q.Registry
	}
	pkg.Version = cmp.Or(exact, pick(q.Package, listed))
	switch {
	case q.facts().Malware != "":
	case pkg.Version != exact || opened:
		first = q.askAdvisories(ctx, pkg)
	}
	q.note(func() {
		if q.noMalwareCheck = first; first == "" && pkg.Version == "" && q.found.MissingFrom == "" && q.found.Malware == "" {
			q.noMalwareCheck = "the version is not known, so only reports on all versions count"
		}
	})
}

// askRegistry returns why it could not ask, or else whether it has shown a package that might be restricted to be open.
func (q *inquiry) askRegistry(ctx context.Context) (listed registry.Package, opened bool, why string) {
	if q.barred != "" {
		return listed, false, q.barred
	}
	ecosystem := names.Ecosystem(q.Ecosystem)
	if q.popular && ecosystem == names.NPM && cmp.Or(q.Version, "latest") == "latest" {
		if version, err := q.own.Tagged(ctx, q.Name, "latest"); err == nil {
			return registry.Package{Exists: true, Tags: map[string]string{"latest": version}}, false, ""
		}
	}
	if q.mayBeRestricted {
		anonymous, _ := registry.New(q.checker.Client, registry.Place{}) // It has no settings to fail on.
		if listed, err := anonymous.Lookup(ctx, ecosystem, q.Name); err == nil && listed.Exists {
			return listed, true, ""
		}
	}
	listed, err := q.own.Lookup(ctx, ecosystem, q.Name)
	if errors.Is(err, registry.ErrProjectRegistry) {
		err = errStranger
	}
	if err != nil {
		return registry.Package{}, false, explain(err, "the registry")
	}
	return listed, false, ""
}

// askAdvisories notes any malware, and returns why it could not look.
func (q *inquiry) askAdvisories(ctx context.Context, pkg advisory.Package) (why string) {
	checker := *q.checker
	checker.NPM = "" // The inquiry has asked npm itself, or has marked the package as private.
	result, err := checker.Check(ctx, []advisory.Package{pkg})
	for _, v := range result.Vulnerabilities {
		if v.Malware {
			q.note(func() { q.found.Malware, q.found.Version = plain.Shorten(v.ID, 100), pkg.Version })
			return ""
		}
	}
	switch {
	case err != nil:
		return explain(err, "the advisory service")
	case len(result.Skipped) > 0:
		return result.Skipped[0].Reason
	}
	return ""
}

func explain(err error, server string) string {
	switch {
	case outbound.Offline(err):
		return server + " could not be reached"
	case errors.Is(err, context.DeadlineExceeded):
		return late
	}
	return plain.Shorten(err.Error(), 200)
}

func (q *inquiry) note(change func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	change()
}

// facts returns what is known so far.
func (q *inquiry) facts() wanted.Facts {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	facts := q.found
	var gaps []string
	if q.noMalwareCheck != "" && facts.Malware == "" {
		gaps = append(gaps, "malware ("+q.noMalwareCheck+")")
	}
	if q.noRegistryCheck != "" && !q.popular {
		gaps = append(gaps, "existence and age ("+q.noRegistryCheck+")")
	} else if !q.popular && facts.MissingFrom == "" && facts.Created.IsZero() {
		gaps = append(gaps, "age (the registry gives no dates)")
	}
	facts.Unchecked = strings.Join(gaps, "; ")
	return facts
}

// holds reports whether an inquiry is under way, or has a whole answer that is fresh. A missing name may be taken at any moment.
func (q *inquiry) holds() bool {
	select {
	case <-q.done:
		facts := q.facts()
		return time.Since(q.started) < keepFor && facts.Unchecked == "" && facts.MissingFrom == ""
	default:
		return true
	}
}
