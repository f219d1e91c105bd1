package names

import "strings"

// SplitVersion cuts NAME@VERSION, where the name may have a scope and the version may be missing.
func SplitVersion(spec string) (name, version string) {
	if at := strings.Index(spec[min(1, len(spec)):], "@"); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

// Unalias returns the package and range that a dependency stands for, which differ from its own for "npm:NAME@RANGE".
func Unalias(name, wanted string) (string, string) {
	if actual, ok := strings.CutPrefix(wanted, "npm:"); ok {
		return SplitVersion(actual)
	}
	return name, wanted
}
