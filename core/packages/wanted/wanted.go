// Package wanted is a package that a command names, and what a lookup finds out about it. The hook links it.
package wanted

import (
	"time"

	"github.com/beamguard/beam/core/packages/names"
)

// Package is a registry's package that a command would install or run.
type Package struct {
	Ecosystem names.Ecosystem `json:"ecosystem"`
	Name      string          `json:"name"`
	// Version is as the command gives it: exact, a range, a tag or nothing.
	Version string `json:"version,omitempty"`
	// Dir is where the command runs, and so where the project's registry settings are.
	Dir string `json:"dir,omitempty"`
	// Registry is the address that the command or its environment gives for it, or Unknown.
	Registry string `json:"registry,omitempty"`
	// Manager is the package manager whose settings apply.
	Manager string `json:"manager,omitempty"`

	Program string `json:"-"`
	// Declared is true if the project already depends on it, so that only the version is new.
	Declared bool `json:"-"`
	// MayBeLocal is true for a package that may be linked, or a command that an earlier step may have installed under another name.
	MayBeLocal bool `json:"-"`
}

// Unknown is the Registry of a package whose source cannot be told, as on another machine, or its Version.
const Unknown = "?"

// Facts is what a lookup found. The zero value is nothing against the package.
type Facts struct {
	// Malware is the id of the advisory that says so, and Version the one that it was found in, if not in all.
	Malware string `json:"malware,omitempty"`
	Version string `json:"version,omitempty"`
	// MissingFrom is the host of a registry that has no such package.
	MissingFrom string `json:"missingFrom,omitempty"`
	// Created is when its first version was published, if that is known.
	Created time.Time `json:"created,omitzero"`
	// Unchecked says what could not be found out, and why.
	Unchecked string `json:"unchecked,omitempty"`
}
