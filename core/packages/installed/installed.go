// Package installed finds the packages in a project's node_modules and Python environments, and has each one inspected.
//
// A link to a file is read, and one to a folder is not followed out of a package. Whatever it cannot read is named in the result.
package installed

import (
	"context"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/platform/files"
)

// Package is one installed copy.
type Package struct {
	Ecosystem names.Ecosystem
	// Name and Version are empty for an npm package until it is inspected.
	Name, Version string
	// Dir is the package's folder, or for Python the folder that all packages share.
	Dir string
	// files lists a Python package's files. An npm package has all that is in its folder.
	files []string
	// zipped is true if Dir is an archive in Yarn's cache.
	zipped bool
	inspect.Result
}

// Inspect fills in each package's result. cacheFile keeps the results for as long as the files and build stay the same.
func Inspect(ctx context.Context, packages []Package, cacheFile, build string) error {
	old, began := readCache(cacheFile, build), time.Now()
	records := make([]record, len(packages))
	var next atomic.Int64
	var changed atomic.Bool
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			var inspector inspect.Inspector
			for i := int(next.Add(1) - 1); i < len(packages) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				p := &packages[i]
				r, ok := old[p.key()]
				if !ok || r.Stamp != p.stamp(r.Paths, began) {
					r = p.inspect(&inspector, began)
					changed.Store(true)
				}
				if records[i], p.Result = r, r.Result; p.Ecosystem == names.NPM {
					p.Name, p.Version = npmName(p.Dir, r.Result.Name), r.Result.Version
				}
			}
		})
	}
	workers.Wait()
	if ctx.Err() == nil && changed.Load() {
		writeCache(cacheFile, build, records)
	}
	return ctx.Err()
}

// Identify returns a package's name and version without inspecting it. They are empty if that cannot be done.
func (p Package) Identify() (name, version string) {
	if p.Ecosystem != names.NPM {
		return p.Name, p.Version
	}
	var manifest registry.Strings
	data, _ := files.ReadLimited(filepath.Join(p.Dir, "package.json"), 8<<20)
	_ = manifest.UnmarshalJSON(data)
	return manifest["name"], manifest["version"]
}
