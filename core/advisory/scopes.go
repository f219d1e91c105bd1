package advisory

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/secrets"
)

// NPMRegistry is the address of npm's public registry.
const NPMRegistry = "https://registry.npmjs.org"

// npmHosts serve what is on that registry, private packages included.
var npmHosts = []string{"registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com"}

// sortByPrivacy parts the packages whose names may go to OSV from the rest. The error says that some are among the
// private ones only because npm did not answer.
func (c *Checker) sortByPrivacy(ctx context.Context, packages []Package) (public, private []Package, err error) {
	var doubtful []string
	for _, pkg := range packages {
		if c.mayBeRestricted(pkg) && !holdsSecret(pkg) {
			doubtful = append(doubtful, pkg.Name)
		}
	}
	slices.Sort(doubtful)
	open, err := c.openOnNPM(ctx, slices.Compact(doubtful))
	for _, pkg := range packages {
		if holdsSecret(pkg) || c.Privacy.Withholds(pkg) || c.mayBeRestricted(pkg) && !open[pkg.Name] {
			private = append(private, pkg)
		} else {
			public = append(public, pkg)
		}
	}
	return public, private, err
}

// holdsSecret finds a key in the place of a name, and a version that is an address with a password in it.
func holdsSecret(pkg Package) bool { return len(secrets.Find(pkg.Name+" "+pkg.Version)) > 0 }

// mayBeRestricted is true for a package in a scope on npm's own registry, where a lockfile looks the same whether it is
// public or not. What may have come through a mirror is left to Privacy.Names, so that npm learns no name from Beam.
func (c *Checker) mayBeRestricted(pkg Package) bool {
	fromNPM := slices.Contains(npmHosts, Host(pkg.Registry)) || pkg.Registry == "" && len(c.Privacy.Mirrors) == 0
	return c.NPM != "" && pkg.Ecosystem == NPM && strings.HasPrefix(pkg.Name, "@") && fromNPM &&
		!c.Privacy.Send && !c.Privacy.Withholds(pkg) && !strings.HasPrefix(pkg.Name, "@types/") && !names.Popular(names.NPM, pkg.Name)
}

// openOnNPM returns the names that npm shows to a caller with no key.
func (c *Checker) openOnNPM(ctx context.Context, scoped []string) (map[string]bool, error) {
	const atOnce = 32
	var mutex sync.Mutex
	open := map[string]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, name := range scoped {
		group.Go(func() error {
			shown, err := c.shownByNPM(ctx, name)
			mutex.Lock()
			defer mutex.Unlock()
			open[name] = shown
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return open, fmt.Errorf("ask npm which scoped packages are public: %w. `beam cve update` lets them be checked on this machine", err)
	}
	return open, nil
}

func (c *Checker) shownByNPM(ctx context.Context, name string) (bool, error) {
	scope, rest, _ := strings.Cut(name, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.NPM+"/"+url.PathEscape(scope)+"/"+url.PathEscape(rest)+"/latest", nil)
	if err != nil {
		return false, err
	}
	response, err := c.Client.Do(request, outbound.Limits{})
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return true, nil
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return false, nil
	}
	return false, fmt.Errorf("it answered %s", response.Status)
}
