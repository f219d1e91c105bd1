package files

import (
	"cmp"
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

// ReplaceUnsynced is Replace without the wait for the disk. After a power cut the file may be empty. It also spares
// itself the look through the folder, so whoever tidies that calls RemoveAbandoned.
func ReplaceUnsynced(path string, data []byte, perm fs.FileMode) error {
	return replace(path, data, perm, false)
}

// Create makes a file that appears whole or not at all. If the name is taken, the error is fs.ErrExist.
func Create(path string, data []byte, perm fs.FileMode) error {
	if _, err := os.Lstat(path); err == nil {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	temp, err := writeBeside(path, data, perm, nil, true)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp) }() // After a rename it is gone.
	// Unlike a rename, a link does not replace what has taken the name meanwhile. Some disks have no links.
	if err = os.Link(temp, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return os.Rename(temp, path)
	}
	return err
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
	temp, err := writeBeside(path, data, perm, old, sync)
	if err != nil {
		return err
	}
	if err = os.Rename(temp, path); err != nil {
		_ = os.Remove(temp) // Or else RemoveAbandoned does.
	}
	return err
}

// writeBeside makes a temporary file in path's folder, with the owner of old if there is one.
func writeBeside(path string, data []byte, perm fs.FileMode, old fs.FileInfo, sync bool) (string, error) {
	dir := filepath.Dir(path)
	if sync {
		RemoveAbandoned(dir)
	}
	temp, err := os.OpenFile(filepath.Join(dir, TempName()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", WriteError(path, err)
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
	if err = cmp.Or(err, temp.Close()); err != nil {
		_ = os.Remove(temp.Name()) // Or else RemoveAbandoned does.
		return "", WriteError(path, err)
	}
	return temp.Name(), nil
}

// WriteError has an error name the file that was meant, where it names a temporary one that nobody has heard of.
func WriteError(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && isTemp(filepath.Base(failure.Path)) {
		return &fs.PathError{Op: "write", Path: path, Err: failure.Err}
	}
	return err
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
