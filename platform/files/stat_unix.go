//go:build unix

package files

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// OpenDir opens a folder. It refuses a symlink, and never waits on a FIFO.
func OpenDir(path string) (Dir, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err == nil {
			return Dir{os.NewFile(uintptr(fd), path), fd}, nil
		}
		if err != unix.EINTR {
			return Dir{}, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// Lstat describes a path without following a last symlink.
func Lstat(path string) (Stat, error) { return lstatAt(unix.AT_FDCWD, path) }

// Lstat describes an entry of the folder without following a symlink.
func (d Dir) Lstat(name string) (Stat, error) { return lstatAt(d.fd, name) }

func lstatAt(fd int, name string) (Stat, error) {
	var st unix.Stat_t
	err := unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	for err == unix.EINTR {
		err = unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Stat{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	mode := fs.FileMode(st.Mode) & fs.ModePerm
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			mode |= special
		}
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return Stat{Regular: mode.IsRegular(), Dir: mode.IsDir(), Mode: mode, Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano()}, nil
}
