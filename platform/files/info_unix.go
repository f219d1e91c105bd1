//go:build unix

package files

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// Describe is Lstat with the mode.
func Describe(path string) (Info, error) { return Dir{fd: unix.AT_FDCWD}.Describe(path) }

// Describe is Lstat with the mode.
func (d Dir) Describe(name string) (Info, error) {
	var st unix.Stat_t
	err := unix.Fstatat(d.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	for err == unix.EINTR {
		err = unix.Fstatat(d.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Info{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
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
	return Info{Stat{Regular: mode.IsRegular(), Dir: mode.IsDir(), Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano()}, mode}, nil
}
