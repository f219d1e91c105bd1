package manager

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/core/words"
)

// These readers keep each archive's address and hash, which the readers of `beam cve check` leave out.

// ForOtherSystems reports whether a package's os and cpu rule this machine out.
func ForOtherSystems(systems, cpus []string) bool {
	node := strings.NewReplacer("windows", "win32", "amd64", "x64", "386", "ia32", "ppc64le", "ppc64")
	excludes := func(list []string, own string) bool {
		return slices.Contains(list, "!"+own) || !slices.Contains(list, own) && !slices.Contains(list, "any") &&
			slices.ContainsFunc(list, func(item string) bool { return !strings.HasPrefix(item, "!") })
	}
	// macOS and Windows run a Node that was built for the other processor.
	return excludes(systems, node.Replace(runtime.GOOS)) ||
		excludes(cpus, node.Replace(runtime.GOARCH)) && (runtime.GOOS == "linux" || excludes(cpus, "x64") && excludes(cpus, "arm64"))
}

// isLocal reports whether a reference leads to the project's own files.
func isLocal(reference string) bool {
	return words.Has("file link workspace portal root", strings.Split(reference, ":")[0])
}

// sourced notes an address that is not where a registry keeps this package.
func (p Pin) sourced(address string) Pin {
	p.URL, _, _ = strings.Cut(address, "#")
	if address != "" && (!strings.HasPrefix(address, "http") || !strings.Contains(p.URL, path.Base(p.Name)+"/")) {
		p.Outside = address
	}
	return p
}

func readNPMLock(data []byte) ([]Pin, error) {
	var lock struct {
		Packages map[string]struct {
			Name, Version, Resolved, Integrity string
			Link, InBundle, Optional           bool
			OS, CPU                            registry.Names
		}
	}
	err := json.Unmarshal(data, &lock, registry.Lenient(), json.MatchCaseInsensitiveNames(true))
	var pins []Pin
	for folder, p := range lock.Packages {
		at := strings.LastIndex(folder, "node_modules/")
		if at < 0 || p.Link || p.InBundle && p.Resolved == "" || isLocal(p.Resolved) {
			continue
		}
		pins = append(pins, Pin{
			Name: cmp.Or(p.Name, folder[at+len("node_modules/"):]), Version: p.Version, Integrity: p.Integrity,
			Elsewhere: p.Optional && ForOtherSystems(p.OS, p.CPU),
		}.sourced(p.Resolved))
	}
	return pins, err
}

func readPNPMLock(data []byte) ([]Pin, error) {
	var pins []Pin
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var lock struct {
			Packages map[string]struct {
				Resolution struct{ Integrity, Tarball, Repo string }
				OS, CPU    []string
			}
			Snapshots map[string]struct{ Optional bool }
		}
		if err := documents.Decode(&lock); errors.Is(err, io.EOF) {
			return pins, nil
		} else if err != nil {
			return nil, err
		}
		for key, p := range lock.Packages {
			name, version := names.SplitVersion(strings.TrimPrefix(strings.Split(key, "(")[0], "/"))
			pin := Pin{Name: name, Version: version, Integrity: p.Resolution.Integrity, URL: p.Resolution.Tarball}
			pin.Elsewhere = lock.Snapshots[key].Optional && ForOtherSystems(p.OS, p.CPU)
			if inspect.IsOutside(version) || p.Resolution.Repo != "" {
				pin.Outside = version
			}
			if !isLocal(version) {
				pins = append(pins, pin)
			}
		}
	}
}

func readBunLock(data []byte) ([]Pin, error) {
	var lock struct {
		Packages map[string][]jsontext.Value `json:"packages"`
	}
	data, err := hujson.Standardize(bytes.Clone(data))
	if err == nil {
		err = json.Unmarshal(data, &lock)
	}
	var pins []Pin
	for _, row := range lock.Packages {
		var spec string
		var pin Pin
		var about struct {
			OS      registry.Names `json:"os"`
			CPU     registry.Names `json:"cpu"`
			Bundled bool           `json:"bundled"`
		}
		for i, into := range []any{&spec, &pin.URL, &about, &pin.Integrity} {
			if i == 0 && len(row) > 0 || len(row) == 4 && !inspect.IsOutside(pin.Version) {
				err = cmp.Or(err, json.Unmarshal(row[i], into))
			}
			pin.Name, pin.Version = names.SplitVersion(spec)
		}
		if pin.Elsewhere = ForOtherSystems(about.OS, about.CPU); inspect.IsOutside(pin.Version) {
			pin.Outside = pin.Version
		}
		if !isLocal(pin.Version) && !strings.HasPrefix(pin.Version, ".") && !about.Bundled {
			pins = append(pins, pin)
		}
	}
	return pins, err
}

// readYarnLock reads the format of Yarn 1, which fetches every system's packages.
func readYarnLock(data []byte) ([]Pin, error) {
	var pins []Pin
	var pin Pin
	var resolved, wanted string
	for line := range strings.Lines(string(data) + "\nend:\n") {
		field, value, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line), `"`, ""), " ")
		switch {
		case field == "" || field[0] == '#' || strings.HasPrefix(line, "   "):
		case line[0] != ' ':
			if resolved != "" && !isLocal(resolved) {
				_, sum, _ := strings.Cut(resolved, "#")
				pin.URL, pin.Integrity = strings.Split(resolved, "#")[0], cmp.Or(pin.Integrity, registry.Integrity("sha1", sum))
				if inspect.IsOutside(wanted) {
					pin.Outside = wanted
				}
				pins = append(pins, pin)
			}
			pin, resolved = Pin{}, ""
			pin.Name, wanted = names.Unalias(names.SplitVersion(strings.TrimRight(field, ",:")))
		case field == "version":
			pin.Version = value
		case field == "resolved":
			resolved = value
		case field == "integrity":
			pin.Integrity = value
		}
	}
	return pins, nil
}

// readBerryLock reads the format of later Yarns, whose hashes are of the zips that Yarn itself makes.
func readBerryLock(data []byte) ([]Pin, error) {
	var lock map[string]struct{ Version, Resolution, Checksum, Conditions string }
	err := yaml.Unmarshal(data, &lock)
	var pins []Pin
	for _, p := range lock {
		name, reference := names.SplitVersion(p.Resolution)
		if name == "" || isLocal(reference) || strings.HasPrefix(reference, "patch:") {
			continue
		}
		pin := Pin{Name: name, Version: p.Version, Integrity: registry.Integrity("sha512", path.Base(p.Checksum)), Elsewhere: p.Conditions != ""}
		if !strings.HasPrefix(reference, "npm:") {
			pin.Outside = reference
		}
		pins = append(pins, pin)
	}
	return pins, err
}
