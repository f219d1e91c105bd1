// Package advisory says what is known against a package: vulnerabilities and malware from OSV, and exploitation from
// CISA's catalogue. Advisories come from OSV's API or from a local index, and one matcher judges both.
//
// Nothing is called clean that was not looked up: each package that is given is either counted as checked or listed as
// skipped. The texts of an advisory were written by strangers.
package advisory

import (
	"net/url"
	"strings"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/names"
)

// The ecosystems, as OSV spells them.
const (
	NPM       = "npm"
	PyPI      = "PyPI"
	Go        = "Go"
	Crates    = "crates.io"
	Packagist = "Packagist"
	RubyGems  = "RubyGems"
	NuGet     = "NuGet"
	Maven     = "Maven"
	Hex       = "Hex"
	Swift     = "SwiftURL"
	Actions   = "GitHub Actions"
)

// Ecosystems lists those that can be checked.
var Ecosystems = []string{NPM, PyPI, Go, Crates, Packagist, RubyGems, NuGet, Maven, Hex, Swift, Actions}

// Package is one version of a package.
type Package struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	// Version is exact. Without one, only malware that affects every version is found.
	Version string `json:"version"`
	// Registry is the address that it comes from, or "" for the ecosystem's public registry. See Privacy.
	Registry string `json:"-"`
}

func (p Package) String() string {
	if p.Version == "" {
		return p.Name
	}
	return p.Name + "@" + p.Version
}

// Vulnerability is one flaw in one package, however many advisories describe it.
type Vulnerability struct {
	Package
	ID      string   `json:"id"`
	Aliases []string `json:"aliases"`
	URL     string   `json:"url"`
	Title   string   `json:"title"`
	// Severity is critical for malware and for what is exploited, and medium if Unrated.
	Severity finding.Severity `json:"severity"`
	Unrated  bool             `json:"unrated"`
	Malware  bool             `json:"malware"`
	// KEV is true if CISA lists the flaw as exploited.
	KEV bool `json:"kev"`
	// Vulnerable is the range that holds the version, such as ">= 1.0.0, < 1.2.3".
	Vulnerable string `json:"vulnerable"`
	// Fixed is the first later version without the flaw, or "" if none is known.
	Fixed string `json:"patched"`
}

// Skipped is a package that was not checked.
type Skipped struct {
	Package
	// Reason is in plain words, and the same for all that share a cause.
	Reason string `json:"reason"`
}

// Result is what a check found.
type Result struct {
	// Vulnerabilities has the gravest first.
	Vulnerabilities []Vulnerability
	Skipped         []Skipped
	// Checked counts distinct packages.
	Checked int
	// Databases names where the answers came from, and the age of a local index.
	Databases []string
}

// key returns the one spelling of the names that a registry takes for the same package.
func key(ecosystem, name string) string {
	switch ecosystem {
	case PyPI:
		return names.Normalize(names.PyPI, name)
	case Swift:
		return strings.ToLower(Repository(name))
	case NuGet, Packagist, Actions, Crates, Hex:
		return strings.ToLower(name)
	}
	return name
}

// Repository returns a git address as host/path, which is how OSV names a Swift package.
func Repository(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		address = parsed.Hostname() + parsed.Path
	} else if _, rest, ok := strings.Cut(address, "@"); ok {
		address = strings.Replace(rest, ":", "/", 1)
	}
	return strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".git")
}
