package desktop

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/beamguard/beam/platform/bus"
)

// hasDisplay connects, since the variables outlive their display in a tmux session or a service manager.
func hasDisplay(ctx context.Context) bool {
	var sockets []string
	if name := os.Getenv("WAYLAND_DISPLAY"); filepath.IsAbs(name) {
		sockets = append(sockets, name)
	} else if name != "" {
		sockets = append(sockets, filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), name))
	}
	if host, number, ok := strings.Cut(os.Getenv("DISPLAY"), ":"); ok {
		if host != "" && host != "unix" {
			return true // On another machine, or forwarded by SSH.
		}
		number, _, _ = strings.Cut(number, ".")
		sockets = append(sockets, "/tmp/.X11-unix/X"+number, "@/tmp/.X11-unix/X"+number)
	}
	for _, socket := range sockets {
		if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
			return conn.Close() == nil
		}
	}
	return false
}

func hasTrayHost(ctx context.Context) bool {
	conn, err := bus.Session(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	const watcher = "org.kde.StatusNotifierWatcher"
	// A watcher may run with no panel to draw for it. One that does not say is taken to have one.
	var hosted bool
	if err = bus.Property(ctx, conn.Object(watcher, "/StatusNotifierWatcher"), watcher, "IsStatusNotifierHostRegistered", &hosted); err != nil {
		return ctx.Err() == nil && !bus.IsNobodyThere(err)
	}
	return hosted
}

func screenReaderOn(ctx context.Context) bool {
	conn, err := bus.Session(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	var on bool
	return bus.Property(ctx, conn.Object("org.a11y.Bus", "/org/a11y/bus"), "org.a11y.Status", "ScreenReaderEnabled", &on) == nil && on
}

func screenLocked(ctx context.Context) bool { return screenSaverActive(ctx) || sessionLocked(ctx) }

func screenSaverActive(ctx context.Context) bool {
	conn, err := bus.Session(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	for _, maker := range []string{"freedesktop", "gnome", "cinnamon", "mate", "xfce"} {
		name := "org." + maker + ".ScreenSaver"
		saver := conn.Object(name, dbus.ObjectPath("/org/"+maker+"/ScreenSaver"))
		var active bool
		if saver.CallWithContext(ctx, name+".GetActive", dbus.FlagNoAutoStart).Store(&active) == nil && active {
			return true
		}
	}
	return false
}

func sessionLocked(ctx context.Context) bool {
	conn, err := dbus.Connect(systemBus, dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer conn.Close()
	session := conn.Object("org.freedesktop.login1", "/org/freedesktop/login1/session/auto")
	var locked bool
	return bus.Property(ctx, session, "org.freedesktop.login1.Session", "LockedHint", &locked) == nil && locked
}
