// Package autostart starts Beam's service: at login, and now.
//
// A user has one login item. It is an XDG autostart entry or a systemd user unit, a LaunchAgent, or a value of the Run
// key. Its file is all Beam's, so it is written whole.
package autostart

import "context"

// Item is what starts at login.
type Item struct {
	Argv []string
	// Desktop is true for a command that needs one.
	Desktop bool
}

// Registered is a login item that exists.
type Registered struct {
	// Place is its file or registry value.
	Place string
	// Disabled is true if the person has switched it off in the system's own settings.
	Disabled bool
	form     form
	content  string
}

// Runs reports whether it starts exactly this command.
func (r Registered) Runs(argv []string) bool {
	content, err := r.form.render(argv)
	return err == nil && r.form.command(content) == r.form.command(r.content)
}

// Find returns the login item, if there is one.
func Find() (Registered, bool) { return find() }

// Place returns where Register would put an item.
func Place(item Item) string { return place(item) }

// Register makes an item the login item, and starts nothing. One that the person has switched off stays off.
func Register(ctx context.Context, item Item) error { return register(ctx, item) }

// Remove takes the login item away, if there is one. It stops nothing.
func Remove(ctx context.Context) error { return remove(ctx) }
