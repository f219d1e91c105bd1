// Package versioned tells what a newer Beam wrote from what is damaged. An older Beam meets such a file after a rollback,
// or in a shared home, and must neither guess at it nor write over it.
//
// A format's version comes first in it, so a decoder has read the version even if the rest no longer fits. Check it
// before the decoder's own error.
package versioned

import (
	"errors"
	"fmt"
)

// ErrNewer is in the chain of each error from Check.
var ErrNewer = errors.New("was written by a newer Beam")

// Check returns an error if the version that was found is past the one that this Beam knows. what is a path, or "it".
func Check[N int | int64 | uint32](what string, found, known N) error {
	if found <= known {
		return nil
	}
	return fmt.Errorf("%s %w (version %d; this one reads %d); update Beam", what, ErrNewer, found, known)
}

// IsNewer reports whether an error came from Check.
func IsNewer(err error) bool { return errors.Is(err, ErrNewer) }
