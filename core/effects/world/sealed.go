package world

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/core/effects/mark"
)

// Seal hides the disk, for judging code that would run on some other machine. Any file may exist there, and only
// those given to Provide can be read.
func (p *Process) Seal() {
	p.put(filepath.VolumeName(p.Dir)+string(filepath.Separator), &node{kind: folder})
	p.Opaque()
	p.sealed = true
}

// unlessSealed returns a path that is about to be read, or in a sealed world one that cannot be.
func (w *World) unlessSealed(path string) string {
	if w.sealed {
		return ""
	}
	return path
}

// lstat is os.Lstat, which in a sealed world finds nothing. Neither does it for the empty path that locate may give.
func (w *World) lstat(path string) (fs.FileInfo, error) {
	if w.sealed || path == "" {
		return nil, fs.ErrNotExist
	}
	return os.Lstat(path)
}

// Provide puts a file in a sealed world, with no effect. With no text, it holds what its name suggests.
func (p *Process) Provide(path, text string) {
	path = p.Resolve(path)
	if !filepath.IsAbs(path) || p.kindOf(path) == folder {
		return
	}
	for dir := filepath.Dir(path); p.nodes[dir] == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		p.nodes[dir] = &node{kind: folder}
	}
	n := &node{kind: file, text: mark.Scrub(text)}
	if text == "" {
		n.disk = path
	}
	p.put(path, n)
}

// Steps returns the work done so far, for a caller that bounds its work over many worlds.
func (w *World) Steps() int { return w.steps }
