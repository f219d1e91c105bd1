package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/manager"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
)

// Request is an install that was asked for.
type Request struct {
	Specs                             []string
	Dir                               string
	Pip, Global, Dev, ScanOnly, Force bool
	// Scanned is given the report before anything is installed, and Output what the package manager then prints.
	Scanned func(*Report)
	Output  io.Writer
}

type adding struct {
	*Scanner
	Request
	ecosystem names.Ecosystem
	job       manager.Job
	// named holds the names that were asked for.
	named []string
	// newest holds the version that a name which is new to the project asks for.
	newest map[string]string

	mutex   sync.Mutex
	report  *Report
	ids     []ID
	lookups map[string]func() (registry.Package, error)
}

// Add scans packages with all their dependencies, and installs exactly those unless a finding is critical.
func (s *Scanner) Add(ctx context.Context, request Request) (*Report, error) {
	temp, err := os.MkdirTemp("", "beam-add-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(temp) }() // The system clears what is left.
	a := &adding{Scanner: s, Request: request, ecosystem: names.NPM, report: &Report{}, lookups: map[string]func() (registry.Package, error){}}
	a.job = manager.Job{Specs: request.Specs, Dir: request.Dir, Temp: temp, Env: s.Env, Global: request.Global, Dev: request.Dev, Output: request.Output}
	prepare := a.prepareNode
	if request.Pip {
		a.ecosystem, prepare = names.PyPI, a.preparePip
	}
	for _, spec := range request.Specs {
		name, wanted := names.Unalias(names.SplitVersion(spec))
		if request.Pip {
			name = manager.RequirementName(spec)
		}
		if !registry.ValidName(a.ecosystem, name) || strings.ContainsAny(wanted, `:/\`) || strings.HasPrefix(spec, "-") || isArchiveName(spec) {
			return nil, fmt.Errorf("%.80q is not a package in a registry; give a name, such as zod@4 or with --pip requests==2.32.3", spec)
		}
		a.named = append(a.named, name)
	}
	s.prune("archives")
	install, err := prepare(ctx)
	if err == nil && len(a.ids) > 0 {
		err = s.checkAdvisories(ctx, a.report, a.ids, a.job.Registry)
	}
	if err != nil {
		return nil, err
	}
	a.report.settle(s.Rules)
	request.Scanned(a.report)
	if install == nil || request.ScanOnly || a.blocked() {
		return a.report, nil
	}
	err = install(ctx)
	a.report.Installed = err == nil
	return a.report, err
}

func isArchiveName(spec string) bool {
	return slices.ContainsFunc([]string{".tgz", ".tar", ".tar.gz", ".whl", ".zip"}, func(ending string) bool { return strings.HasSuffix(spec, ending) })
}

func (a *adding) blocked() bool {
	a.report.settle(a.Rules)
	return !a.Force && a.report.Reaches(finding.Critical)
}

func (a *adding) connect(program, dir string) (err error) {
	if a.report.Manager = program; a.Global {
		dir = ""
	}
	// The package manager is about to use the project's settings too.
	a.job.Registry, err = registry.New(a.Web, registry.Place{Dir: dir, Home: a.Home, Env: a.Env, Manager: program, TrustProject: true})
	return cmp.Or(err, os.Mkdir(a.archives(), 0o700))
}

// lookup asks the registry about a name once.
func (a *adding) lookup(ctx context.Context, name string) (registry.Package, error) {
	a.mutex.Lock()
	if a.lookups[name] == nil {
		a.lookups[name] = sync.OnceValues(func() (registry.Package, error) { return a.job.Registry.Lookup(ctx, a.ecosystem, name) })
	}
	ask := a.lookups[name]
	a.mutex.Unlock()
	return ask()
}

// each works on several items at a time, and returns the first error.
func each[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

// check scans an archive into the report. fresh is false for one that the project has locked already.
func (a *adding) check(ctx context.Context, pin manager.Pin, fresh bool) (scanned, error) {
	var result scanned
	var about registry.Package
	var err error
	if pin.Outside != "" {
		result = refusal(inspect.RuleOutside, "Comes from outside the registry, and was not scanned: "+inspect.Excerpt(pin.Outside))
	} else if result, err = a.scan(ctx, pin); err != nil {
		return result, err
	} else if fresh {
		about, _ = a.lookup(ctx, pin.Name) // Its age is then unknown, which is reported.
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	id, named := ID{a.ecosystem, pin.Name, pin.Version}, slices.Contains(a.named, pin.Name)
	if !slices.Contains(a.ids, id) {
		if a.ids = append(a.ids, id); named {
			a.report.Named = append(a.report.Named, id.String())
		}
	} else {
		a.report.Scanned--
	}
	a.report.take(id, result.Result)
	for _, problem := range result.Unread {
		a.report.add(id, ruleUnread, finding.Critical, "Could not be checked in full: "+problem)
	}
	if fresh && pin.Outside == "" {
		published := about.Versions[pin.Version].Published
		// A file can be added to an old Python release.
		for _, file := range about.Versions[pin.Version].Files {
			if a.Pip && file.Name == pin.FileName() {
				published = file.Published
			}
		}
		a.judgeRelease(a.report, id, about, published, named || len(result.Runs) > 0)
		// A package manager with a minimum age of its own takes an older version, and says nothing.
		if newest, ok := a.newest[pin.Name]; ok && newest != pin.Version {
			id.Version = newest
			a.judgeRelease(a.report, id, about, about.Versions[id.Version].Published, true)
		}
	}
	return result, nil
}

func (a *adding) preparePip(ctx context.Context) (func(context.Context) error, error) {
	active := ""
	for _, pair := range a.Env {
		if dir, ok := strings.CutPrefix(pair, "VIRTUAL_ENV="); ok {
			active = dir
		}
	}
	pip, err := manager.NewPip(a.job, active)
	if err = cmp.Or(err, a.connect("pip", a.Dir)); err != nil {
		return nil, err
	}
	var builds [][]string
	pip.Lookup = a.lookup
	pip.Requires = func(ctx context.Context, pin manager.Pin) ([]string, error) {
		result, err := a.scan(ctx, pin)
		return result.Metadata, cmp.Or(err, os.RemoveAll(a.archives()), os.Mkdir(a.archives(), 0o700))
	}
	wanted, err := pip.Resolve(ctx, a.Specs, a.ScanOnly)
	// What builds a source archive runs too, so it is scanned, and is all that the build can have.
	all, seen := slices.Clone(wanted), map[string]bool{}
	for next := wanted; err == nil && len(next) > 0; {
		builds, next = nil, slices.DeleteFunc(slices.Clone(next), func(pin manager.Pin) bool { defer func() { seen[pin.URL] = true }(); return seen[pin.URL] })
		for _, pin := range next {
			if pin.Source {
				result, scanErr := a.scan(ctx, pin)
				builds, err = append(builds, result.Builds), cmp.Or(err, scanErr)
			}
		}
		next = nil
		for _, specs := range builds {
			specs = slices.DeleteFunc(specs, func(spec string) bool { return !registry.ValidName(names.PyPI, manager.RequirementName(spec)) })
			if len(specs) > 0 && err == nil {
				var more []manager.Pin
				more, err = pip.Resolve(ctx, specs, true)
				next, all = append(next, more...), append(all, more...)
			}
		}
	}
	if errors.Is(err, manager.ErrWouldBuild) {
		a.report.add(ID{Ecosystem: a.ecosystem, Name: a.named[0]}, inspect.RuleOutside, finding.Critical, "Cannot be scanned: "+err.Error())
		return nil, nil
	} else if err != nil || len(wanted) == 0 {
		return nil, err
	}
	slices.SortFunc(all, func(x, y manager.Pin) int { return cmp.Compare(x.URL, y.URL) })
	err = each(slices.Compact(all), func(pin manager.Pin) error {
		_, err := a.check(ctx, pin, true)
		return err
	})
	return func(ctx context.Context) error { return pip.Install(ctx, wanted, a.archives()) }, err
}
