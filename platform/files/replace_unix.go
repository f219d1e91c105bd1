//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters when root edits a user's file, which would otherwise become root's.
func keepOwner(file *os.File, old fs.FileInfo) error {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	err := file.Chown(int(stat.Uid), int(stat.Gid))
	if int(stat.Uid) == os.Geteuid() {
		return nil // Only the group was at stake, and a user may own a file in a group that they are not in.
	}
	if old.Mode()&0o020 != 0 && errors.Is(err, fs.ErrPermission) && file.Chown(-1, int(stat.Gid)) == nil {
		return nil // A group shares the file, and only root can give it to another member.
	}
	return err
}
