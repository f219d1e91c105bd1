package files

import (
	"os"

	"golang.org/x/sys/unix"
)

// Clone makes a new private file that shares the blocks of an open one until either changes. It fails on a disk that
// cannot do that, and leaves nothing behind.
func Clone(from *os.File, to string) error {
	if err := unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, to, unix.CLONE_NOOWNERCOPY); err != nil {
		return err
	}
	return os.Chmod(to, 0o600)
}
