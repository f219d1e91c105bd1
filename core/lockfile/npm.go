package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/platform/jsonc"
)

// addNPM takes the address of the archive, which npm can be set to leave out.
func (r *reading) addNPM(name, version, resolved string) {
	switch {
	case isGit(resolved) || resolved != "" && !hasPrefix(resolved, "http://", "https://"):
		r.skipForeign(name, resolved)
	case version != "" && !startsWithDigit(version):
		r.skipForeign(name, version)
	default:
		r.add(name, version, resolved)
	}
}

type npmEntry struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Resolved any    `json:"resolved"` // Some versions of npm wrote false.
	Link     bool   `json:"link"`
}

func (e npmEntry) resolved() string {
	address, _ := e.Resolved.(string)
	return address
}

// npmTree is an entry of the first version of the format, which nests.
type npmTree struct {
	npmEntry
	Dependencies map[string]npmTree `json:"dependencies"`
}

// readPackageLock is not scalibr's, which drops each entry's address, refuses "resolved": false, and takes quadratic time.
func readPackageLock(r *reading) error {
	var lock struct {
		Version      int                 `json:"lockfileVersion"`
		Packages     map[string]npmEntry `json:"packages"`
		Dependencies map[string]npmTree  `json:"dependencies"`
	}
	if err := decodeJSON(r.text, &lock); err != nil {
		return err
	}
	switch {
	case lock.Packages != nil:
	case lock.Dependencies == nil && lock.Version != 1:
		return errOtherFormat
	default:
		r.addTree(lock.Dependencies)
	}
	for folder, entry := range lock.Packages {
		const modules = "node_modules/"
		if at := strings.LastIndex(folder, modules); at >= 0 && !entry.Link {
			r.addNPM(cmp.Or(entry.Name, folder[at+len(modules):]), entry.Version, entry.resolved())
		}
	}
	return nil
}

func (r *reading) addTree(tree map[string]npmTree) {
	for name, entry := range tree {
		if target, aliased := strings.CutPrefix(entry.Version, "npm:"); aliased {
			name, entry.Version = names.SplitVersion(target)
		}
		if !isLocalFolder(entry.Version) {
			r.addNPM(name, entry.Version, entry.resolved())
		}
		r.addTree(entry.Dependencies)
	}
}

// isLocalFolder reports whether a source is a folder of the project's own, and not an archive.
func isLocalFolder(source string) bool {
	source, _, _ = strings.Cut(source, "::")
	source, _, _ = strings.Cut(source, "#")
	return hasPrefix(source, "workspace:", "link:", "portal:", "root:") ||
		hasPrefix(source, "file:", "./", "../") && !strings.HasSuffix(source, ".tgz") && !strings.HasSuffix(source, ".tar.gz") && !strings.HasSuffix(source, ".tar")
}

// readPNPM reads every document: the first of two holds only what pnpm itself needs. It is not scalibr's, which in
// pnpm 8's file silently loses every package that has a scoped peer, and drops each entry's registry.
func readPNPM(r *reading) error {
	decoder := yaml.NewDecoder(bytes.NewReader(r.text))
	for known := false; ; {
		var lock struct {
			Version  string    `yaml:"lockfileVersion"`
			Packages yaml.Node `yaml:"packages"` // The library fills a map in quadratic time.
		}
		switch err := decoder.Decode(&lock); {
		case errors.Is(err, io.EOF) && known:
			return nil
		case errors.Is(err, io.EOF), err == nil && lock.Packages.Kind != 0 && lock.Packages.Kind != yaml.MappingNode && lock.Packages.Tag != "!!null":
			return errOtherFormat
		case err != nil:
			return err
		}
		known = known || lock.Version != ""
		for i := 0; i+1 < len(lock.Packages.Content); i += 2 {
			if err := r.addPNPM(lock.Packages.Content[i].Value, lock.Packages.Content[i+1], hasPrefix(lock.Version, "3", "4", "5")); err != nil {
				return err
			}
		}
	}
}

// addPNPM takes a key such as name@1.0.0 or /name@1.0.0(peer@2.0.0), or in the old format /name/1.0.0_peer@2.0.0.
func (r *reading) addPNPM(key string, node *yaml.Node, old bool) error {
	var entry struct {
		Name, Version string
		Resolution    struct{ Type, Tarball string }
	}
	if err := node.Decode(&entry); err != nil {
		return err
	}
	// Before version 9 a key starts with the registry's host, or with nothing for the usual one.
	registry := ""
	if host, rest, ok := strings.Cut(key, "/"); ok && !strings.Contains(host, "@") && !strings.HasPrefix(host, "file:") {
		registry, key = host, rest
	}
	key, _, _ = strings.Cut(key, "(")
	name, source := names.SplitVersion(key)
	if slash := strings.LastIndexByte(key, '/'); old && slash >= 0 {
		name = key[:slash]
		source, _, _ = strings.Cut(key[slash+1:], "_")
	}
	switch name = cmp.Or(entry.Name, name); {
	case entry.Resolution.Type == "directory":
	case entry.Resolution.Type == "git":
		r.skip(name, FromGit)
	case startsWithDigit(source) && !hasPrefix(entry.Resolution.Tarball, "http://", "https://", "file:"): // It may be a path in the registry.
		r.add(name, source, registry)
	case entry.Resolution.Tarball != "":
		r.addNPM(name, cmp.Or(entry.Version, source), entry.Resolution.Tarball)
	default:
		r.skipForeign(name, source)
	}
	return nil
}

// readBun is not scalibr's, which drops each entry's registry and takes quadratic time.
func readBun(r *reading) error {
	var lock struct {
		Version  *int                        `json:"lockfileVersion"`
		Packages map[string][]jsontext.Value `json:"packages"`
	}
	if err := decodeJSON(jsonc.Standard(r.text), &lock); err != nil {
		return err
	}
	if lock.Version == nil {
		return errOtherFormat
	}
	for _, entry := range lock.Packages {
		var spec, resolved string
		if len(entry) == 0 || decodeJSON(entry[0], &spec) != nil {
			return errOtherFormat
		}
		if len(entry) > 1 {
			_ = decodeJSON(entry[1], &resolved) // Only a registry's package has an address there.
		}
		if name, source := names.SplitVersion(spec); !isLocalFolder(source) {
			r.addNPM(name, source, resolved)
		}
	}
	return nil
}
