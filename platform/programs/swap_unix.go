//go:build unix

package programs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
)

const currentName = "current"

// checkOwner keeps root from leaving files in a user's own install, which the user could then never update.
func (f Folder) checkOwner() error {
	if os.Geteuid() == 0 && !f.belongsToRoot() {
		return fmt.Errorf("%s belongs to a user, who should update it without sudo", f)
	}
	return nil
}

func (f Folder) belongsToRoot() bool {
	var stat syscall.Stat_t
	return syscall.Stat(string(f), &stat) == nil && stat.Uid == 0
}

func (f Folder) isPackaged() bool { return f == "/opt/beam/bin" && f.belongsToRoot() }

func (f Folder) activate(_ context.Context, version Folder) error {
	if !f.isLinked() {
		if err := f.adopt(); err != nil {
			return err
		}
	}
	outgoing, err := os.Readlink(f.kept(currentName))
	if err != nil {
		return err
	}
	// Each version names the one before it, so one rename changes both.
	if err := f.link(filepath.Join("..", outgoing), filepath.Join(string(version), previousName)); err != nil {
		return err
	}
	return f.makeCurrent(version)
}

func linkTarget(program string) string {
	return filepath.Join(paths.VersionsName, currentName, program)
}

func (f Folder) isLinked() bool {
	return !slices.ContainsFunc(f.Installed(), func(program string) bool {
		target, _ := os.Readlink(f.Path(program))
		return target != linkTarget(program)
	})
}

// adopt turns what an installer put there into links. At every step each name leads to the file that it led to before.
func (f Folder) adopt() error {
	installed, err := f.Stage()
	if err != nil {
		return err
	}
	programs := f.Installed()
	for _, program := range programs {
		file, err := filepath.EvalSymlinks(f.Path(program))
		if err == nil {
			err = os.Link(file, installed.Path(program))
		}
		if err != nil {
			return err
		}
	}
	if err := f.makeCurrent(installed); err != nil {
		return err
	}
	for _, program := range programs {
		if err := f.link(linkTarget(program), f.Path(program)); err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) makeCurrent(version Folder) error {
	for _, dir := range []string{string(version), f.kept(""), string(f)} {
		if err := files.SyncDir(dir); err != nil {
			return err
		}
	}
	return f.link(filepath.Base(string(version)), f.kept(currentName))
}

// link makes name a symlink in one step, whatever it was.
func (f Folder) link(target, name string) error {
	fresh := f.kept("link")
	_ = os.Remove(fresh) // Symlink reports it if it stays.
	if err := os.Symlink(target, fresh); err != nil {
		return err
	}
	if err := os.Rename(fresh, name); err != nil {
		return err
	}
	return files.SyncDir(filepath.Dir(name))
}

func (f Folder) previous() (Folder, bool) {
	target, err := os.Readlink(filepath.Join(f.kept(currentName), previousName))
	return Folder(f.kept(filepath.Base(target))), err == nil && f.isLinked()
}

func (f Folder) inUse() []string {
	current, _ := os.Readlink(f.kept(currentName))
	previous, _ := f.previous()
	return []string{currentName, current, filepath.Base(string(previous))}
}
