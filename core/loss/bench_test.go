package loss

import (
	"fmt"
	"testing"
	"time"

	"github.com/beamguard/beam/core/repo/gittest"
)

func benchmark(b *testing.B, d *gittest.Dir, name string, scope Scope, paths ...string) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			a := NewAssessor(d.Home)
			for _, path := range paths {
				if l := a.Assess(Query{Path: d.Path(path), Scope: scope}); l.Any() {
					b.Fatal(l)
				}
			}
			d.Must(a.Close())
		}
	})
}

// cleanTree commits folders of 100 files, old enough for their times to be trusted.
func cleanTree(b *testing.B, count int) (d *gittest.Dir, paths []string) {
	d = gittest.New(b)
	for i := range count {
		path := fmt.Sprintf("packages/p%d/m%d/source_file_%d.ts", i/2000, i/100%20, i%100)
		d.Write(path, fmt.Sprint(i%1000))
		d.Touch(path, time.Unix(1e9, 1))
		paths = append(paths, path)
	}
	d.Commit(".gitignore", "node_modules\ndist\n*.local\n")
	return d, paths
}

func BenchmarkSmall(b *testing.B) {
	d, _ := cleanTree(b, 20)
	d.Push()
	benchmark(b, d, "folder", OnDisk, "packages")
	benchmark(b, d, "reset", Edits|Staged, ".")
	benchmark(b, d, "checkout", OnDisk, ".")
}

func BenchmarkLarge(b *testing.B) {
	d, paths := cleanTree(b, 100_000)
	for i := range 20_000 {
		d.Write(fmt.Sprintf("node_modules/p%d/%d.js", i/20, i), "x")
	}
	benchmark(b, d, "folder", OnDisk, "packages/p25/m7")
	benchmark(b, d, "node_modules", OnDisk, "node_modules")
	benchmark(b, d, "5000 files", OnDisk, paths[:5000]...)
	benchmark(b, d, "tree", Edits|Staged|Untracked|Ignored, ".")
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			d.Git("status", "--porcelain")
		}
	})
	d.Git("update-index", "--index-version=4")
	benchmark(b, d, "folder, index version 4", OnDisk, "packages/p25/m7")
}
