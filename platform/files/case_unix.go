//go:build unix

package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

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
