package files

import (
	"io/fs"
	"path/filepath"
	"syscall"
)

// TrueCase returns path with its last name spelt as the disk has it, and in full where it was short, as PROGRA~1 is.
func TrueCase(path string, _ fs.FileInfo) string {
	wide, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return path
	}
	var found syscall.Win32finddata
	search, err := syscall.FindFirstFile(wide, &found)
	if err != nil {
		return path
	}
	_ = syscall.FindClose(search)
	return filepath.Join(filepath.Dir(path), syscall.UTF16ToString(found.FileName[:]))
}
