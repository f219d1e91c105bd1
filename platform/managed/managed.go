// Package managed reads what an administrator has put on this machine for Beam.
//
// No variable or flag moves these places. A file is trusted only if it and every folder above it belong to the system
// and nobody else can change them; that is checked at every read, and any other file is an error.
package managed

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/platform/files"
)

// Folder is a folder of managed files.
type Folder struct {
	Path string
	// Err is why the folder is not trusted. Its files are then refused, and one that is absent may have been removed.
	Err     error
	missing bool
}

// SystemFolder returns this system's managed folder, as it is now.
func SystemFolder() Folder {
	path, err := systemDir()
	if err != nil {
		return Folder{Path: path, Err: err}
	}
	return open(path)
}

func open(path string) Folder {
	if _, err := files.Lstat(path); files.Missing(err) {
		return Folder{Path: path, missing: true}
	}
	return Folder{Path: path, Err: checkFolder(path)}
}

// Read returns the content of one of the folder's files, of at most limit bytes.
func (f Folder) Read(name string, limit int64) ([]byte, error) {
	if f.missing {
		return nil, fs.ErrNotExist
	}
	path := filepath.Join(f.Path, name)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case f.Err != nil:
		return nil, f.Err
	}
	if err := checkEntry(path, info); err != nil {
		return nil, err
	}
	return files.ReadLimited(path, limit)
}

// A Store is a set of values that device management has delivered: a registry key or a configuration profile.
type Store struct {
	Origin string
	// JSON is an object that holds the values.
	JSON []byte
	Err  error
}

// Stores returns the stores that exist, the one that takes precedence last.
func Stores() []Store { return stores() }

func untrusted(path, why string) error { return fmt.Errorf("not trusted, as %s %s", path, why) }
