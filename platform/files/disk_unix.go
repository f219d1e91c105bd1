//go:build unix

package files

import "golang.org/x/sys/unix"

// The errors for a write that the disk refuses.
var (
	errsFull               = []error{unix.ENOSPC, unix.EDQUOT}
	errReadOnly, errDenied = unix.EROFS, unix.EACCES
)

// Space returns how many bytes this user may still write to the disk that holds a folder, and the disk's size.
func Space(dir string) (free, total int64, err error) {
	var st unix.Statfs_t
	err = unix.Statfs(dir, &st)
	block := uint64(st.Bsize)
	return int64(st.Bavail * block), int64(st.Blocks * block), err
}

// SyncDir waits until the names in a folder are on the disk.
func SyncDir(path string) error {
	dir, err := OpenDir(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
