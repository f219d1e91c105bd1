package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// RealPath returns an absolute path as the disk has it, as far as it exists: with links followed and letters in their
// true case. Two names for one file then compare equal.
func RealPath(path string) string {
	dir := filepath.Dir(path)
	if !filepath.IsAbs(path) || dir == path {
		return path
	}
	path = filepath.Join(RealPath(dir), filepath.Base(path))
	info, err := os.Lstat(path)
	if err != nil {
		return path
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return RealPath(target)
		}
	}
	return TrueCase(path, info)
}

// TrueCase returns path with its last name spelt as the disk has it. info is the result of Lstat on path.
// It asks the disk rather than the system, since one machine can have disks of both kinds.
func TrueCase(path string, info fs.FileInfo) string {
	dir, name := filepath.Split(path)
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if other == name {
		return path
	}
	if otherInfo, err := os.Lstat(dir + other); err != nil || !os.SameFile(info, otherInfo) {
		return path
	}
	entries, _ := os.ReadDir(dir)
	spelt := name
	for _, entry := range entries {
		if entry.Name() == name {
			return path
		}
		if strings.EqualFold(entry.Name(), name) {
			spelt = entry.Name()
		}
	}
	return dir + spelt
}
