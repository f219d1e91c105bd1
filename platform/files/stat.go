package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// ErrNameTooLong is returned for a path that the system will not look up.
const ErrNameTooLong = syscall.ENAMETOOLONG

// Stat is what tells whether a file has changed. Times are nanoseconds since 1970.
type Stat struct {
	Regular, Dir bool // neither for a symlink, socket, FIFO or device
	Mode         fs.FileMode
	Size         int64
	Modified     int64
	Changed      int64 // when the inode last changed; 0 where the system does not say
}

// Dir is an open folder. Looking at its entries through it saves resolving the whole path for each.
type Dir struct {
	*os.File
	fd int
}

// Missing reports whether err says that a path leads to nothing.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Exists reports whether a path leads to something. A link to nothing does not.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
