package world

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// overlay holds what the action has done to the disk so far.
type overlay struct {
	nodes map[string]*node
	// branches lists, for a folder, the paths in it at or below which the action has done something.
	branches map[string][]string
	// realDirs caches the resolved form of folders.
	realDirs map[string]string
}

type nodeKind uint8

const (
	missing nodeKind = iota
	file
	folder
	link
)

// node is a path that the action has made, changed or removed.
type node struct {
	kind nodeKind
	// text is a file's content, a link's target, or the marks of what was put in a folder.
	text string
	// disk is the real path whose content the node has, if any: its own when edited, another when copied or moved.
	disk string
	// by is the program that put it there.
	by string
}

// locate returns the overlay's node for a real path, if it has one, and the path on disk that holds its content, if any.
func (w *World) locate(path string) (*node, string) {
	for at := path; len(w.nodes) > 0; at = filepath.Dir(at) {
		if n, ok := w.nodes[at]; ok {
			switch {
			case at == path:
				return n, n.disk
			case n.disk == "":
				return nil, ""
			}
			return nil, n.disk + path[len(at):]
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	return nil, path
}

func (w *World) kindOf(path string) nodeKind {
	n, disk := w.locate(path)
	if n != nil {
		return n.kind
	}
	switch info, err := w.lstat(disk); {
	case err != nil:
		return missing
	case info.IsDir():
		return folder
	case files.IsLink(disk, info):
		return link
	}
	return file
}

// put changes the overlay. What lay below the path goes, unless it stays the same folder.
func (w *World) put(path string, n *node) {
	if _, resolved := w.realDirs[path]; resolved || n.kind == link {
		clear(w.realDirs)
	}
	if n.disk != path {
		w.eachBelow(path, func(below string, _ *node) { delete(w.nodes, below) })
	}
	w.nodes[path] = n
	w.branch(path)
}

// branch notes that the action has done something at a path.
func (w *World) branch(path string) {
	if _, known := w.branches[path]; known {
		return
	}
	w.branches[path] = nil
	if dir := filepath.Dir(path); dir != path {
		w.branch(dir)
		w.branches[dir] = append(w.branches[dir], path)
	}
}

func (w *World) eachBelow(dir string, visit func(path string, n *node)) {
	for _, path := range w.branches[dir] {
		if n := w.nodes[path]; n != nil {
			visit(path, n)
		}
		if w.Step() {
			w.eachBelow(path, visit)
		}
	}
}

// ReadDir lists a folder as the action has left it so far.
func (p *Process) ReadDir(path string) ([]fs.DirEntry, error) {
	const entryCost = 32
	local, ok := p.onThisMachine(path)
	if !ok {
		return nil, fs.ErrNotExist
	}
	dir := p.Resolve(local)
	n, disk := p.locate(dir)
	var entries []fs.DirEntry
	if n == nil || n.kind != folder || disk != "" {
		var err error
		if entries, err = os.ReadDir(disk); err != nil {
			return nil, err
		}
	}
	if !p.Spend((len(entries) + len(p.branches[dir])) * entryCost) {
		return nil, fs.ErrNotExist
	}
	if len(p.branches[dir]) == 0 {
		return entries, nil
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return p.nodes[filepath.Join(dir, e.Name())] != nil })
	for _, path := range p.branches[dir] {
		if n := p.nodes[path]; n != nil && n.kind != missing {
			entries = append(entries, overlayEntry{filepath.Base(path), n.kind == folder})
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type overlayEntry struct {
	name  string
	isDir bool
}

func (e overlayEntry) Name() string               { return e.name }
func (e overlayEntry) IsDir() bool                { return e.isDir }
func (e overlayEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

func (e overlayEntry) Type() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}
