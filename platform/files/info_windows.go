package files

import (
	"os"
	"path/filepath"
)

// Describe is Lstat with the mode.
func Describe(path string) (Info, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Info{}, err
	}
	return Info{Stat{Regular: info.Mode().IsRegular(), Dir: info.IsDir(), Size: info.Size(), Modified: info.ModTime().UnixNano()}, info.Mode()}, nil
}

// Describe is Lstat with the mode.
func (d Dir) Describe(name string) (Info, error) { return Describe(filepath.Join(d.Name(), name)) }
