package keychain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/godbus/dbus/v5"

	"github.com/beamguard/beam/platform/bus"
)

const (
	systemName = "the desktop's keyring"

	secrets  = "org.freedesktop.secrets"
	api      = "org.freedesktop.Secret."
	root     = "/org/freedesktop/secrets"
	noObject = dbus.ObjectPath("/")
)

// reach finds the collection that go-keyring will use. It does the unlocking too: go-keyring would carry out
// its call whenever the prompt was answered, long after Beam had reported a failure.
func reach(ctx context.Context, unlock bool) error {
	conn, err := bus.Session(ctx)
	if err != nil {
		return cmp.Or(ctx.Err(), absent("there is no session bus"))
	}
	defer conn.Close()
	store := conn.Object(secrets, root)
	var collection dbus.ObjectPath
	err = store.CallWithContext(ctx, api+"Service.ReadAlias", 0, "default").Store(&collection)
	if bus.IsNobodyThere(err) {
		return absent("nothing offers the Secret Service")
	}
	var all []dbus.ObjectPath
	if err == nil {
		err = bus.Property(ctx, store, api+"Service", "Collections", &all)
	}
	switch login := dbus.ObjectPath(root + "/collection/login"); {
	case err != nil:
		return fmt.Errorf("%s did not answer; restart it and try again: %w", systemName, cmp.Or(ctx.Err(), err))
	case slices.Contains(all, login):
		collection = login
	case collection == noObject:
		return absent("the Secret Service has no default keyring")
	}
	if unlock && !unlocks(ctx, conn, collection) {
		return ErrLocked
	}
	return nil
}

// unlocks reports whether the collection is open, or the person opens it. A prompt that gets no answer is
// left open: dismissing it crashes gnome-keyring 42.
func unlocks(ctx context.Context, conn *dbus.Conn, collection dbus.ObjectPath) bool {
	var opened []dbus.ObjectPath
	var prompt dbus.ObjectPath
	if conn.Object(secrets, root).CallWithContext(ctx, api+"Service.Unlock", 0, []dbus.ObjectPath{collection}).Store(&opened, &prompt) != nil {
		return false
	}
	if prompt == noObject {
		return len(opened) > 0
	}
	signals := make(chan *dbus.Signal, 8)
	conn.Signal(signals)
	if errors.Join(
		conn.AddMatchSignalContext(ctx, dbus.WithMatchObjectPath(prompt)),
		conn.Object(secrets, prompt).CallWithContext(ctx, api+"Prompt.Prompt", 0, "").Err,
	) != nil {
		return false
	}
	for signal := range signals { // Closed with the connection, when ctx ends.
		if signal.Path == prompt && signal.Name == api+"Prompt.Completed" {
			break
		}
	}
	var locked bool
	return bus.Property(ctx, conn.Object(secrets, collection), api+"Collection", "Locked", &locked) == nil && !locked
}

// absent tells a machine with no keychain from a session, such as cron's, that is cut off from the person's.
func absent(why string) error {
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "share"))
	for _, pattern := range []string{"keyrings/*.keyring", "kwalletd/*.kwl"} {
		if found, _ := fs.Glob(os.DirFS(data), pattern); len(found) > 0 {
			return fmt.Errorf("you have a keyring (%s), but %s; run this in your desktop session", filepath.Join(data, found[0]), why)
		}
	}
	return fmt.Errorf("%w: %s", ErrAbsent, why)
}
