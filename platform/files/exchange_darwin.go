package files

import (
	"os"

	"golang.org/x/sys/unix"
)

// Exchange gives two files or folders each other's names in one step. It fails on a disk that cannot do that.
func Exchange(dir *os.File, name string, otherDir *os.File, other string) error {
	return unix.RenameatxNp(int(dir.Fd()), name, int(otherDir.Fd()), other, unix.RENAME_SWAP)
}
