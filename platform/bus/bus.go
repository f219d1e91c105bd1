// Package bus reaches the D-Bus session bus, on the systems that have one.
package bus

import (
	"context"
	"errors"

	"github.com/godbus/dbus/v5"
)

// Session connects to the session bus until ctx ends. It never starts a bus, which would outlive Beam.
func Session(ctx context.Context) (*dbus.Conn, error) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// Property reads a property into value. It does not start the object's service.
func Property(ctx context.Context, object dbus.BusObject, iface, name string, value any) error {
	return object.CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, iface, name).Store(value)
}

// IsNobodyThere reports whether a call failed because no program offers the service.
func IsNobodyThere(err error) bool {
	var refusal dbus.Error
	return errors.As(err, &refusal) &&
		(refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || refusal.Name == "org.freedesktop.DBus.Error.NameHasNoOwner")
}
