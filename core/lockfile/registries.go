package lockfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/platform/environ"
)

// ownRegistry stands for a private source that has no one address.
const ownRegistry = "private"

// fillRegistries gives each entry that names no registry the one that its package manager would ask.
func (r *reading) fillRegistries(manager string) error {
	settings, err := registry.New(nil, registry.Place{Dir: filepath.Dir(r.path), Home: r.Home, Env: r.Env, Manager: manager})
	if err != nil {
		return fmt.Errorf("tell which packages are private: %w", err)
	}
	byScope := map[string]string{}
	for i := range r.found {
		pkg := &r.found[i].Package
		if pkg.Registry != "" {
			continue
		}
		scope, _, scoped := strings.Cut(pkg.Name, "/")
		if !scoped {
			scope = ""
		}
		if _, known := byScope[scope]; !known {
			var addresses []string
			for _, source := range settings.Sources(names.Ecosystem(r.ecosystem), pkg.Name) {
				addresses = append(addresses, cmp.Or(source.Address, ownRegistry))
			}
			byScope[scope] = r.firstPrivate(addresses)
		}
		pkg.Registry = byScope[scope]
	}
	return nil
}

func lastValue(env []string, name string) string {
	return strings.TrimSpace(environ.Last(env, name))
}
