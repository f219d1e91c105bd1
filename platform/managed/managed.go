// Package managed reads what an administrator has put on this machine for Beam.
//
// No variable or flag moves these places. A file is trusted only if it and every folder above it belong to the system
// and nobody else can change them; that is checked at every read, and any other file is an error.
package managed

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/platform/files"
)

// Folder is a folder of managed files.
type Folder struct {
	Path     string
	missing  bool
	distrust error
}

// SystemFolder returns this system's managed folder, as it is now.
func SystemFolder() Folder {
	path, err := systemDir()
	if err != nil {
		return Folder{Path: path, distrust: err}
	}
	if _, err := files.Lstat(path); files.Missing(err) {
		return Folder{Path: path, missing: true}
	}
	return Folder{Path: path, distrust: checkFolder(path)}
}

// Read returns the content of one of the folder's files, of at most limit bytes.
func (f Folder) Read(name string, limit int64) ([]byte, error) {
	if f.missing {
		return nil, fs.ErrNotExist
	}
	path := filepath.Join(f.Path, name)
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if f.distrust != nil {
		return nil, f.distrust
	}
	if err := checkEntry(path, info); err != nil {
		return nil, err
	}
	data, err := files.ReadLimited(path, limit)
	if files.Missing(err) {
		err = untrusted(path, "is a link to nothing")
	}
	return data, err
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

type untrustedError struct{ path, why string }

func (e untrustedError) Error() string { return "not trusted, as " + e.path + " " + e.why }

func untrusted(path, why string) error { return untrustedError{path, why} }
