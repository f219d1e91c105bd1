package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives the file at path new content, so that a reader sees all of the old or all of the new. It writes
// through symlinks, and keeps the file's mode and owner; perm is the mode of a new file. The content is on the disk
// before it takes the old one's place. The folder must exist.
func Replace(path string, data []byte, perm fs.FileMode) error {
	return replace(path, data, perm, true)
}

// ReplaceUnsynced is Replace without the wait for the disk. After a power cut the file may be empty.
func ReplaceUnsynced(path string, data []byte, perm fs.FileMode) error {
	return replace(path, data, perm, false)
}

func replace(path string, data []byte, perm fs.FileMode, sync bool) error {
	path, old, err := followLinks(path)
	if err != nil {
		return err
	}
	if old != nil {
		if !old.Mode().IsRegular() {
			return &fs.PathError{Op: "replace", Path: path, Err: ErrNotRegular}
		}
		perm = old.Mode().Perm()
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".beam-*.tmp")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil && old != nil {
		err = keepOwner(temp, old)
	}
	if err == nil {
		err = temp.Chmod(perm)
	}
	if err == nil && sync {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}

// maxLinks is how many symlinks in a row Linux follows.
const maxLinks = 40

// followLinks returns the file that opening path would write, which need not exist yet: its info is then nil.
func followLinks(path string) (string, fs.FileInfo, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		// Nothing is cleaned before it is resolved: ".." after a linked folder is not that folder's parent by name.
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		dir, name := filepath.Split(target)
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return "", nil, err
		}
		path = filepath.Join(dir, name)
	}
	return "", nil, &fs.PathError{Op: "replace", Path: path, Err: errors.New("too many links")}
}
