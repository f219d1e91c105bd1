package installed

import (
	"encoding/csv"
	"path"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/platform/files"
)

// Unowned is the name under which the files that no Python package lists are reported.
const Unowned = "(files of no package)"

// sitePackages shares out the files that are there by each package's own list, which a package could leave incomplete.
func (f *finder) sitePackages(dir string) {
	if f.seen[dir] {
		return
	}
	f.seen[dir] = true
	all, _, unread := walk(dir)
	f.unread = append(f.unread, unread...)
	owners := map[string]int{}
	for _, name := range all {
		if project, version, owned := describe(dir, name); project != "" {
			f.packages = append(f.packages, Package{Ecosystem: names.PyPI, Name: names.Normalize(names.PyPI, project), Version: version, Dir: dir})
			for _, file := range append(owned, name) {
				owners[file] = len(f.packages) - 1
			}
		}
	}
	rest := Package{Ecosystem: names.PyPI, Name: Unowned, Dir: dir}
	for _, name := range all {
		owner := &rest
		top, _, _ := strings.Cut(name, "/")
		if i, ok := owners[name]; ok {
			owner = &f.packages[i]
		} else if i, ok := owners[top]; ok {
			owner = &f.packages[i]
		}
		owner.files = append(owner.files, name)
	}
	if len(rest.files) > 0 {
		f.packages = append(f.packages, rest)
	}
}

// describe returns the package whose metadata a file is, if any, with the files and top folders that it claims.
func describe(dir, name string) (project, version string, owned []string) {
	read := func(name string) string {
		data, _ := files.ReadLimited(filepath.Join(dir, name), 64<<20) // Without a list, its files count as unowned.
		return string(data)
	}
	switch top, inside, _ := strings.Cut(name, "/"); path.Ext(top) + "/" + inside {
	case ".dist-info/METADATA":
		project, version, _ = strings.Cut(strings.TrimSuffix(top, ".dist-info"), "-")
		rows := csv.NewReader(strings.NewReader(read(top + "/RECORD")))
		rows.FieldsPerRecord, rows.ReuseRecord = -1, true
		for row, err := rows.Read(); err == nil; row, err = rows.Read() {
			owned = append(owned, row[0])
		}
	case ".egg-info/", ".egg-info/PKG-INFO", ".egg/EGG-INFO/PKG-INFO":
		// An egg's folder need not have the version in its name.
		for line := range strings.Lines(read(name)) {
			if key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key == "Name" && project == "" {
				project = value
			} else if key == "Version" && version == "" {
				version = value
			}
		}
		owned = append(owned, top)
		for module := range strings.FieldsSeq(read(top + "/top_level.txt")) {
			owned = append(owned, module, module+".py")
		}
	}
	return project, version, owned
}
