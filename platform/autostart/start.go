package autostart

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
)

// Start runs a command that outlives this process and inherits nothing from it. The system's service manager runs it if
// it is the login item's. Otherwise it is detached, in a clean environment but for the variables of desktop that lead to
// a display. Its errors are then appended to the file log, and ended receives its end.
func Start(ctx context.Context, argv, desktop []string, log string) (ended <-chan error, err error) {
	if startManaged(ctx, argv) {
		return nil, nil
	}
	errorsTo, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer errorsTo.Close()
	cmd, err := detach(argv, desktopVariables(desktop), errorsTo)
	if err != nil {
		return nil, err
	}
	end := make(chan error, 1)
	go func() { end <- cmd.Wait() }()
	return end, nil
}

// Become runs a command in place of this process. On Windows it returns once that has started, and the caller must end.
func Become(argv []string) error { return become(argv) }

// desktopVariables returns the entries of an environment that lead to its desktop and say how to draw there.
func desktopVariables(env []string) []string {
	return only(env, "DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP XDG_DATA_DIRS "+
		"XDG_SESSION_ID XDG_SESSION_TYPE XCURSOR_SIZE XCURSOR_THEME XMODIFIERS FYNE_SCALE FYNE_THEME LANG LANGUAGE")
}

func only(env []string, names string) []string {
	wanted := strings.Fields(names)
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(wanted, name)
	})
}

// OnDesktop reports whether a window that is opened with this environment would stay before the person. One that is
// forwarded over SSH would go with the connection.
func OnDesktop(getenv func(string) string) bool {
	if getenv("SSH_CONNECTION") != "" {
		return false
	}
	return runtime.GOOS == "windows" || runtime.GOOS == "darwin" || getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != ""
}
