// Package programs swaps the programs in a folder for another version, while agents go on starting them.
//
// Installers put plain files there, and may do so again at any time. The hook's name is never missing, whenever the
// process is killed. docs/packaging.md draws the layout.
package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
)

// The programs, without the ending that Windows gives them.
const (
	Hook = "beam-hook"
	Tray = "beam-tray"
	CLI  = "beam"
	// Converter is no part of the guard, and may be missing.
	Converter = "beam-mdconv"
)

const (
	lockName     = "lock"
	stateName    = "state.json"
	previousName = "previous"
	// forEveryone lets every user get to the programs, whatever root's umask is.
	forEveryone = 0o755
)

// ErrReadOnly is in Lock's error if this user may not change the folder.
var ErrReadOnly = errors.New("you may not change the folder")

// Folder holds Beam's programs.
type Folder string

// Own returns the folder of the running program.
func Own() (Folder, error) {
	file, err := paths.Executable()
	if err == nil {
		file, err = paths.ResolveProgram(file)
	}
	if err != nil {
		return "", fmt.Errorf("find Beam's programs: %w", err)
	}
	return Folder(filepath.Dir(file)), nil
}

// Path returns the lasting path of a program.
func (f Folder) Path(program string) string { return filepath.Join(string(f), paths.Program(program)) }

// Installed returns the programs that are there, in the order in which Windows replaces them.
func (f Folder) Installed() []string {
	return slices.DeleteFunc([]string{Hook, Tray, Converter, CLI}, func(program string) bool {
		_, err := os.Stat(f.Path(program))
		return err != nil
	})
}

// IsPackaged reports whether this is where the packages install Beam for all users.
func (f Folder) IsPackaged() bool { return f.isPackaged() }

func (f Folder) kept(name string) string { return filepath.Join(string(f), paths.VersionsName, name) }

// StateFile is where the updater keeps its notes. Every user can read it.
func (f Folder) StateFile() string { return f.kept(stateName) }

// Lock must be held to change the folder. It does not wait.
func (f Folder) Lock() (lock io.Closer, err error) {
	if err := f.checkOwner(); err != nil {
		return nil, err
	}
	if err = os.Mkdir(f.kept(""), 0o700); err == nil || errors.Is(err, fs.ErrExist) {
		_ = os.Chmod(f.kept(""), forEveryone) // Only its owner can, and that is who made it.
		lock, err = files.TryLock(f.kept(lockName))
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil, fmt.Errorf("%w %s", ErrReadOnly, f)
	}
	return lock, err
}

// Stage returns an empty folder for a new version. Tidy deletes it unless it has been activated.
func (f Folder) Stage() (Folder, error) {
	dir, err := os.MkdirTemp(f.kept(""), "v")
	if err != nil {
		return "", err
	}
	return Folder(dir), os.Chmod(dir, forEveryone)
}

// Activate puts a staged or the previous version in place, and makes the one that was there the previous.
func (f Folder) Activate(ctx context.Context, version Folder) error { return f.activate(ctx, version) }

// Previous returns the version that the last Activate replaced, if it is still kept.
func (f Folder) Previous() (Folder, bool) {
	previous, ok := f.previous()
	return previous, ok && slices.Equal(previous.Installed(), f.Installed())
}

// Tidy deletes old versions, and whatever a failed or killed update left. What is in use stays until next time.
func (f Folder) Tidy() { f.deleteAllBut(append(f.inUse(), lockName, stateName)...) }

func (f Folder) deleteAllBut(keep ...string) {
	entries, _ := os.ReadDir(f.kept(""))
	for _, entry := range entries {
		if slices.Contains(keep, entry.Name()) {
			continue
		}
		if entry.IsDir() {
			Folder(f.kept(entry.Name())).remove()
		} else {
			_ = os.Remove(f.kept(entry.Name()))
		}
	}
}

// RemoveVersions deletes all that updates have kept. The programs must have gone first, as they may be links into it.
func (f Folder) RemoveVersions() {
	f.deleteAllBut()
	_ = os.Remove(f.kept(""))
}

// remove deletes a version's folder as far as it can. Wine has no working os.RemoveAll.
func (f Folder) remove() {
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		_ = os.Remove(filepath.Join(string(f), entry.Name()))
	}
	_ = os.Remove(string(f))
}

// Write adds a program to a staged folder, and waits for the disk.
func (f Folder) Write(program string, content io.Reader) error {
	file, err := os.OpenFile(f.Path(program), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = errors.Join(file.Chmod(forEveryone), file.Sync())
	}
	return errors.Join(err, file.Close())
}
