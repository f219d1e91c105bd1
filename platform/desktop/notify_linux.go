package desktop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/beamguard/beam/platform/bus"
)

func notify(ctx context.Context, title, body string) error {
	conn, err := bus.Session(ctx)
	if err != nil {
		return fmt.Errorf("show a notification: %w", err)
	}
	defer conn.Close()
	const name = "org.freedesktop.Notifications"
	server := conn.Object(name, "/org/freedesktop/Notifications")
	// A title is never markup. A body is, unless the server says that it reads none.
	var abilities []string
	if server.CallWithContext(ctx, name+".GetCapabilities", 0).Store(&abilities) != nil || slices.Contains(abilities, "body-markup") {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	const replacesNone, usualTime = uint32(0), int32(-1)
	call := server.CallWithContext(ctx, name+".Notify", 0, "Beam", replacesNone, "security-high", title, body, []string{}, map[string]dbus.Variant{}, usualTime)
	if call.Err != nil {
		return fmt.Errorf("show a notification: %w", call.Err)
	}
	return nil
}
