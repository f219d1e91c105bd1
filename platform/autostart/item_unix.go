//go:build unix

package autostart

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/beamguard/beam/platform/files"
)

const maxItem = 1 << 20

func forms() []form {
	if runtime.GOOS == "darwin" {
		return []form{launchAgent}
	}
	return []form{desktopEntry, systemdUnit}
}

// formFor prefers a unit where it can, as that starts with a login over SSH too. But only the desktop knows when there
// is a display.
func formFor(item Item) form {
	if runtime.GOOS != "darwin" && !item.Desktop && hasSystemd() {
		return systemdUnit
	}
	return forms()[0]
}

func hasSystemd() bool {
	dir := os.Getenv("XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(dir, "systemd", "private"))
	return dir != "" && err == nil
}

func (f form) path() string {
	home, _ := os.UserHomeDir()
	config := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(home, ".config")
	}
	switch f {
	case launchAgent:
		return filepath.Join(home, "Library", "LaunchAgents", agentLabel+".plist")
	case systemdUnit:
		return filepath.Join(config, "systemd", "user", unitName)
	}
	return filepath.Join(config, "autostart", entryName)
}

// enablingLink is what `systemctl --user enable` makes.
func enablingLink() string {
	return filepath.Join(filepath.Dir(systemdUnit.path()), "default.target.wants", unitName)
}

func place(item Item) string { return formFor(item).path() }

func find() (Registered, bool) {
	for _, f := range forms() {
		if content, err := files.ReadLimited(f.path(), maxItem); err == nil {
			_, linkErr := os.Lstat(enablingLink())
			disabled := f == desktopEntry && switchedOff(string(content)) || f == systemdUnit && linkErr != nil
			return Registered{Place: f.path(), Disabled: disabled, form: f, content: string(content)}, true
		}
	}
	return Registered{}, false
}

func systemItems() (items []Registered) {
	for _, item := range []Registered{
		{Place: "/etc/xdg/autostart/" + entryName, form: desktopEntry},
		{Place: "/usr/lib/systemd/user/" + unitName, form: systemdUnit},
		{Place: "/Library/LaunchAgents/" + agentLabel + ".plist", form: launchAgent},
	} {
		if content, err := files.ReadLimited(item.Place, maxItem); err == nil {
			item.content = string(content)
			items = append(items, item)
		}
	}
	return items
}

func register(ctx context.Context, item Item) error {
	f := formFor(item)
	content, err := f.render(item.Argv)
	old, existed := find()
	if err != nil || existed && old.form == f && old.Runs(item.Argv) {
		return err
	}
	if !filepath.IsAbs(f.path()) {
		return errors.New("HOME does not name a folder")
	}
	if f == desktopEntry && old.Disabled {
		content += "Hidden=true\n"
	}
	if err := errors.Join(remove(ctx), os.MkdirAll(filepath.Dir(f.path()), 0o700)); err != nil {
		return err
	}
	if err := files.Replace(f.path(), []byte(content), 0o644); err != nil || f != systemdUnit {
		return err
	}
	defer manage(ctx, "systemctl", "--user", "daemon-reload")
	if old.Disabled {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(enablingLink()), 0o700), os.Symlink(f.path(), enablingLink()))
}

func remove(ctx context.Context) error {
	var failures error
	gone := func(path string) bool {
		err := os.Remove(path)
		if err == nil {
			removeEmptyAbove(path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
		return err == nil
	}
	for _, f := range forms() {
		if existed := gone(f.path()); f == systemdUnit && (gone(enablingLink()) || existed) {
			manage(ctx, "systemctl", "--user", "daemon-reload")
		}
	}
	return failures
}

// removeEmptyAbove removes the folders within home that only held the item. A link to a folder is the person's.
func removeEmptyAbove(path string) {
	home := filepath.Clean(os.Getenv("HOME")) + "/"
	for dir := filepath.Dir(path); strings.HasPrefix(dir, home) && syscall.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
}

// startManaged reports whether a service manager has the command, and has started it.
func startManaged(ctx context.Context, argv []string) bool {
	item, ok := find()
	switch {
	case !ok || !item.Runs(argv):
		return false
	case item.form == systemdUnit:
		return manage(ctx, "systemctl", "--user", "start", unitName)
	case item.form == launchAgent:
		// What launchd has loaded may be an older file. Loading this one starts it.
		domain := "gui/" + strconv.Itoa(os.Getuid())
		manage(ctx, "/bin/launchctl", "bootout", domain+"/"+agentLabel)
		return manage(ctx, "/bin/launchctl", "bootstrap", domain, item.Place)
	}
	return false
}

// manage reports whether a command to the service manager succeeded. The manager belongs to the account's own home, so
// a trial with another HOME leaves it alone.
func manage(ctx context.Context, argv ...string) bool {
	account, err := user.Current()
	if err != nil || filepath.Clean(account.HomeDir) != filepath.Clean(os.Getenv("HOME")) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return exec.CommandContext(ctx, argv[0], argv[1:]...).Run() == nil
}
