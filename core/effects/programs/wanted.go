package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/words"
)

// This file finds the packages that npm, pip and their kin would fetch from a registry by name.

// want passes a package on to the gate. One that the project declares is checked only for malware.
func (c *Call) want(p wanted.Package, declared bool) bool {
	p.Program, p.Declared, p.Manager = c.Program, declared, c.Program
	if c.Program == "uvx" || c.Program == "bunx" {
		p.Manager = strings.TrimSuffix(c.Program, "x")
	}
	if mark.In(p.Version) {
		p.Version = wanted.Unknown
	}
	if c.Machine != nil || !filepath.IsAbs(c.Dir) || mark.In(c.Dir+p.Registry) || c.Recall(registryMoved) != "" {
		p.Registry = wanted.Unknown
	} else {
		p.Dir = c.Dir
	}
	if c.Wanted != nil {
		c.Wanted(p)
	}
	return true
}

// The facts that one step of a call leaves for the next.
const (
	registryMoved = "package registry moved"
	nodeInstalled = "node packages installed"
)

// setsOwn and setsUsers change a package manager's settings, so those on disk no longer tell where a package comes from.
func setsOwn(c *Call) {
	key, value, _ := strings.Cut(operand(c.rest, 0), "=")
	c.setsVerification(key, cmp.Or(value, operand(c.rest, 1)))
	if words.AnyOf("registry index", operand(c.rest, 0)) {
		c.Remember(registryMoved, "yes")
	}
}

func setsUsers(c *Call) {
	setsOwn(c)
	configures(c)
}

// hasVerb reports whether one of the listed words is among the operands that the verb matched or passed over.
func (c *Call) hasVerb(list string) bool {
	return slices.ContainsFunc(c.Operands[:len(c.Operands)-len(c.rest)], func(word string) bool { return words.Has(list, word) })
}

// specs returns what follows the verb in o, a closer reading of the command line than the row's.
func (c *Call) specs(o Options) []string {
	// After a switch, as in "uv -q python install 3.13", the real verb is taken for its value.
	if c.hasVerb("run run-script exec x dlx python") {
		return nil
	}
	var specs []string
	for i := slices.Index(o.Operands, operand(c.Operands, len(c.Operands)-len(c.rest)-1)) + 1; i < len(o.Operands); i++ {
		// No list of flags is whole, but after one a number or a truth is its value.
		if word := o.Operands[i]; !o.afterFlag[i] || strings.Trim(word, "0123456789.") != "" && !words.Has("true false", word) {
			specs = append(specs, word)
		}
	}
	return specs
}

// firstSet returns the value of the first of the listed variables that has one.
func (c *Call) firstSet(variables string) string {
	for name := range strings.FieldsSeq(variables) {
		if value := c.Getenv(name); value != "" {
			return value
		}
	}
	return ""
}

// upwards reports whether test holds for the working folder or one above it, as far as the repository's root.
func (c *Call) upwards(test func(dir string) bool) bool {
	for dir := c.Dir; filepath.IsAbs(dir) && dir != filepath.Dir(dir) && c.Step(); dir = filepath.Dir(dir) {
		if test(dir) {
			return true
		}
		if c.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return false
}

func isPackageName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return name != "" && len(name) <= 214 && strings.Trim(name, letters) == "" && !strings.ContainsAny(name[:1], "-_.") &&
		!words.Match("*.tgz *.tar *.tar.gz *.tar.bz2 *.whl *.zip *.egg", name)
}
