//go:build !linux && !darwin

package files

import (
	"errors"
	"os"
)

// Clone always fails on this system.
func Clone(*os.File, string) error { return errors.ErrUnsupported }
