package world

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
)

// This file finds the files that an archive replaces, for undo and for a policy's paths.

const (
	maxMembers = 50_000
	// maxInflated is how much of a compressed tar is read for its names, which takes some tenths of a second.
	maxInflated = 64 << 20
)

// TakeUnpacked notes the files in dir that an archive replaces, once strip folders are taken off its names.
func (p *Process) TakeUnpacked(archive, dir string, strip int) {
	if p.Machine != nil || !p.IsDir(dir) || p.Places.Of(p.Resolve(dir)) == places.Scratch {
		return
	}
	if entries, _ := p.ReadDir(p.Resolve(dir)); len(entries) == 0 {
		return
	}
	_, disk := p.locate(p.Resolve(archive))
	names, whole := members(disk)
	if len(names) > 0 && !whole {
		p.missTaking("all that " + p.Name(p.Resolve(archive)) + " replaces")
	}
	root := p.Resolve(dir)
	var paths []string
	for _, name := range names {
		if path := stripped(root, name, strip); path != "" {
			paths = append(paths, path)
			p.takeReplaced(path)
		}
	}
	p.noteRuledNames(effects.Effect{Kind: effects.Write, Target: root, Text: "Unpacks files into " + p.folderName(root)}, paths)
}

// members lists what is not a folder in a zip, tar or gzipped tar file, as far as it can.
func members(path string) (names []string, whole bool) {
	file, info, err := files.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	var content io.Reader = file
	if inflated, err := gzip.NewReader(io.NewSectionReader(file, 0, info.Size())); err == nil {
		content = io.LimitReader(inflated, maxInflated)
	}
	for reader := tar.NewReader(content); len(names) < maxMembers; {
		header, err := reader.Next()
		if err != nil && len(names) > 0 {
			return names, errors.Is(err, io.EOF)
		} else if err != nil {
			break
		}
		if header.Typeflag != tar.TypeDir {
			names = append(names, header.Name)
		}
	}
	archive, err := zip.NewReader(file, info.Size())
	if len(names) > 0 || err != nil {
		return names, false
	}
	for _, member := range archive.File[:min(len(archive.File), maxMembers)] {
		if !strings.HasSuffix(member.Name, "/") {
			names = append(names, member.Name)
		}
	}
	return names, len(archive.File) <= maxMembers
}

// takeReplaced notes that a file's content goes, if there is one.
func (p *Process) takeReplaced(path string) {
	if p.OnDisk(path) && p.kindOf(path) != folder {
		p.takeEdited(p.resolveEntry(path))
	}
}
