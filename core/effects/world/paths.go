package world

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
)

// overlay holds what the action has done to the disk so far.
type overlay struct {
	nodes map[string]*node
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
}

const maxLinks = 40

// Absolute joins a path to the working folder, resolving nothing. One that starts with a mark stays as it is.
func (p *Process) Absolute(path string) string {
	if filepath.IsAbs(path) || mark.Index(path) == 0 {
		return path
	}
	return strings.TrimSuffix(p.Dir, string(filepath.Separator)) + string(filepath.Separator) + path
}

// Resolve returns the real path: absolute, with links followed and letters in the case that the disk has.
func (p *Process) Resolve(path string) string { return p.resolve(p.Absolute(path), true, maxLinks) }

// resolveEntry is Resolve for operations that act on a link itself, unless a slash follows it.
func (p *Process) resolveEntry(path string) string {
	return p.resolve(p.Absolute(path), false, maxLinks)
}

func (p *Process) resolve(path string, follow bool, links int) string {
	const maxPath = 4096
	dir, name := filepath.Split(path)
	if !filepath.IsAbs(path) || len(path) > maxPath || dir == path && filepath.Dir(dir) == dir {
		return path
	}
	if dir = strings.TrimRight(dir, `/`+string(filepath.Separator)); dir == filepath.VolumeName(path) {
		dir += string(filepath.Separator)
	}
	parent, ok := p.realDirs[dir]
	if !ok {
		parent = p.resolve(dir, true, links)
		p.realDirs[dir] = parent
	}
	path = filepath.Join(parent, name)
	if name == "" || name == "." || name == ".." || places.Within(path, "/dev") && p.Places.Of(path) == places.Sink || parent == "/proc" {
		return path // Links such as /dev/stdout and /proc/self would lead to the hook's own files.
	}
	target := ""
	if n, disk := p.locate(path); n != nil && n.kind == link {
		target = n.text
	} else if info, err := os.Lstat(disk); err == nil {
		if disk == path {
			path = files.TrueCase(path, info)
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			target, _ = os.Readlink(disk)
		}
	}
	if target == "" || !follow || links == 0 || !p.Step() {
		return path
	}
	if !filepath.IsAbs(target) {
		target = parent + string(filepath.Separator) + target
	}
	return p.resolve(target, true, links-1)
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
	switch info, err := os.Lstat(disk); {
	case err != nil:
		return missing
	case info.IsDir():
		return folder
	case info.Mode()&fs.ModeSymlink != 0:
		return link
	}
	return file
}

// put changes the overlay. What lay below the path goes, unless it stays the same folder.
func (w *World) put(path string, n *node) {
	if old := w.kindOf(path); old == link || n.kind == link || old == folder {
		clear(w.realDirs)
		if old == folder && n.disk != path && w.Spend(len(w.nodes)) {
			maps.DeleteFunc(w.nodes, func(below string, _ *node) bool { return places.Within(below, path) })
		}
	}
	w.nodes[path] = n
}

// Exists reports whether a path is known to exist.
func (p *Process) Exists(path string) bool { return p.kindAt(path) != missing }

// IsDir reports whether a path is known to be a folder.
func (p *Process) IsDir(path string) bool { return p.kindAt(path) == folder }

// IsLink reports whether a path is known to be a symbolic link.
func (p *Process) IsLink(path string) bool {
	return p.Machine == nil && p.kindOf(p.resolveEntry(path)) == link
}

// OnDisk reports whether a real path exists. Unlike Exists it changes nothing, so a Selection may call it.
func (w *World) OnDisk(path string) bool { return w.kindOf(path) != missing }

// IsStartupFile reports whether a path is one of the person's own shell start-up files, or the like.
func (p *Process) IsStartupFile(path string) bool {
	real := filepath.Clean(p.Absolute(path))
	return p.nodes[real] == nil && p.Places.Of(real) == places.Startup
}

// SurelyMissing reports whether a path does not exist, and nothing that ran before could have made it.
func (p *Process) SurelyMissing(path string) bool {
	return p.Machine == nil && !p.opaque && !mark.In(p.Absolute(path)) && !p.Exists(path)
}

func (p *Process) kindAt(path string) nodeKind {
	if local, ok := p.onThisMachine(path); ok && path != "" {
		return p.kindOf(p.Resolve(local))
	}
	return missing
}

// Chdir moves the process.
func (p *Process) Chdir(path string) {
	if p.Machine != nil {
		p.Dir = filepath.Clean(p.Absolute(path))
	} else {
		p.Dir = p.Resolve(path)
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
	if !p.Spend(len(entries)*entryCost + len(p.nodes)) {
		return nil, fs.ErrNotExist
	}
	if len(p.nodes) == 0 {
		return entries, nil
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return p.nodes[filepath.Join(dir, e.Name())] != nil })
	for path, n := range p.nodes {
		if n.kind != missing && filepath.Dir(path) == dir && path != dir {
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
