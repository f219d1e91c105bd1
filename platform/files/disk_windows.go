package files

import "golang.org/x/sys/windows"

// The errors for a write that the disk refuses.
var (
	errsFull               = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}
	errReadOnly, errDenied = windows.ERROR_WRITE_PROTECT, windows.ERROR_ACCESS_DENIED
)

// Space returns how many bytes this user may still write to the disk that holds a folder, and the disk's size.
func Space(dir string) (free, total int64, err error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, 0, err
	}
	var available, size uint64
	err = windows.GetDiskFreeSpaceEx(name, &available, &size, nil)
	return int64(available), int64(size), err
}

// SyncDir has nothing to do: flushing a file flushes its name too.
func SyncDir(string) error { return nil }
