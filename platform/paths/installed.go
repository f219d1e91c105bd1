package paths

import (
	"os"
	"path/filepath"
)

// VersionsName is the folder, beside Beam's programs, in which updates keep each version.
const VersionsName = ".beam-versions"

// Executable is os.Executable, by the name that outlives an update.
func Executable() (string, error) {
	file, err := os.Executable()
	return lasting(file), err
}

// ResolveProgram follows the links to one of Beam's programs, except for those that an update made.
func ResolveProgram(file string) (string, error) {
	file, err := filepath.EvalSymlinks(file)
	return lasting(file), err
}

// lasting turns bin/.beam-versions/v1/beam into bin/beam.
func lasting(file string) string {
	if versions := filepath.Dir(filepath.Dir(file)); filepath.Base(versions) == VersionsName {
		return filepath.Join(filepath.Dir(versions), filepath.Base(file))
	}
	return file
}
