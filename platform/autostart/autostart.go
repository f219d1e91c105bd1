// Package autostart starts Beam's service: at login, and now.
//
// A user has one login item. It is an XDG autostart entry or a systemd user unit, a LaunchAgent, or a value of the Run
// key. Its file is all Beam's, so it is written whole.
package autostart

import (
	"context"
	"os"
	"strings"
)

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

// Passes reports whether its command has a flag.
func (r Registered) Passes(flag string) bool {
	return strings.Contains(r.form.command(r.content), "--"+flag)
}

// Find returns the login item, if there is one.
func Find() (Registered, bool) { return find() }

// ForEveryone returns the item by which an installer has one of the programs start for every user, if there is one.
func ForEveryone(programs ...string) (Registered, bool) {
	for _, item := range systemItems() {
		started, err := os.Stat(item.form.program(item.content))
		for _, program := range programs {
			if own, ownErr := os.Stat(program); err == nil && ownErr == nil && os.SameFile(started, own) {
				return item, true
			}
		}
	}
	return Registered{}, false
}

// Place returns where Register would put an item.
func Place(item Item) string { return place(item) }

// Register makes an item the login item, and starts nothing. One that the person has switched off stays off.
func Register(ctx context.Context, item Item) error { return register(ctx, item) }

// Remove takes the login item away, if there is one. It stops nothing.
func Remove(ctx context.Context) error { return remove(ctx) }
