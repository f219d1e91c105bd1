package files

import (
	"os"
	"path/filepath"
)

// OpenDir opens a folder.
func OpenDir(path string) (Dir, error) {
	file, err := os.Open(path)
	return Dir{File: file, fd: -1}, err
}

// Lstat describes a path without following a last symlink or junction.
func Lstat(path string) (Stat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Stat{}, err
	}
	return Stat{Regular: info.Mode().IsRegular(), Dir: info.IsDir(), Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

// Lstat describes an entry of the folder without following a symlink or junction.
func (d Dir) Lstat(name string) (Stat, error) { return Lstat(filepath.Join(d.Name(), name)) }
