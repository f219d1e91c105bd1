// Package paths says where things are on this system.
package paths

import (
	"fmt"
	"os"
	"path/filepath"
)

// StateName is the name of Beam's state folder in a home folder.
const StateName = ".beam"

// State returns Beam's state folder as an absolute path: dir, or the default when dir is empty.
func State(dir string) (string, error) {
	if dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find Beam's folder: %w; name it with --home", err)
	}
	return filepath.Join(home, StateName), nil
}
