package files

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Clone makes a new private file that shares the blocks of an open one until either changes. It fails on a disk that
// cannot do that, and leaves nothing behind.
func Clone(from *os.File, to string) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = unix.IoctlFileClone(int(file.Fd()), int(from.Fd())); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}
