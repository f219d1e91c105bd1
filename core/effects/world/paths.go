package world

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/spelling"
)

const maxLinks = 40

// Absolute joins a path to the working folder and spells it as this system does, resolving nothing. One that starts
// with a mark stays as it is, and one on another machine keeps its spelling.
func (p *Process) Absolute(path string) string {
	if mark.Index(path) == 0 {
		return path
	}
	if !spelling.IsAbs(path) {
		path = strings.TrimSuffix(filepath.ToSlash(p.Dir), "/") + "/" + path
	}
	if p.Machine != nil {
		return path
	}
	return spelling.Native(path, p.Home())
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
	if dir = strings.TrimRight(filepath.FromSlash(dir), string(filepath.Separator)); dir == filepath.VolumeName(path) {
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
	} else if info, err := p.lstat(disk); err == nil {
		if disk == path {
			path = files.TrueCase(path, info)
		}
		if files.IsLink(disk, info) {
			target, _ = os.Readlink(disk)
		}
	}
	if target == "" || !follow || links == 0 || !p.Step() {
		return path
	}
	if !spelling.IsAbs(target) {
		target = parent + string(filepath.Separator) + target
	}
	return p.resolve(spelling.Native(target, p.Home()), true, links-1)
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
	resolved := filepath.Clean(p.Absolute(path))
	return p.nodes[resolved] == nil && p.Places.Of(resolved) == places.Startup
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
		p.Dir = filepath.ToSlash(filepath.Clean(p.Absolute(path)))
	} else {
		p.Dir = p.Resolve(path)
	}
}
