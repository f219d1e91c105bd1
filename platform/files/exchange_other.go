//go:build !linux && !darwin

package files

import (
	"errors"
	"os"
)

// Exchange always fails on this system.
func Exchange(*os.File, string, *os.File, string) error { return errors.ErrUnsupported }
