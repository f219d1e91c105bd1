package files

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/platform/spelling"
)

// RealPath returns an absolute path as the disk has it, as far as it exists: with links followed and letters in their
// true case. Two names for one file then compare equal.
func RealPath(path string) string {
	path = spelling.Native(path, "")
	dir := filepath.Dir(path)
	if !filepath.IsAbs(path) || dir == path {
		return path
	}
	path = filepath.Join(RealPath(dir), filepath.Base(path))
	info, err := os.Lstat(path)
	if err != nil {
		return path
	}
	if IsLink(path, info) {
		if target, err := followLink(path); err == nil {
			return RealPath(target)
		}
	}
	return TrueCase(path, info)
}

// IsLink reports whether a path is a symbolic link, or on Windows a junction. info is the result of Lstat on path.
func IsLink(path string, info fs.FileInfo) bool {
	if info.Mode()&fs.ModeIrregular != 0 {
		_, err := os.Readlink(path)
		return err == nil
	}
	return info.Mode()&fs.ModeSymlink != 0
}

// followLink returns where a link leads, unless that is nowhere or in a circle.
func followLink(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	// A junction's target is absolute. EvalSymlinks leaves junctions alone.
	if target, err := os.Readlink(path); err == nil && filepath.IsAbs(target) && target == filepath.Clean(target) {
		return target, nil
	}
	return filepath.EvalSymlinks(path)
}
