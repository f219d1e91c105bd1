// Package desktop talks to the person's desktop: what it offers, its notifications, its own dialog and its own
// authentication.
//
// Text is handed to the system as data, never as markup or as part of a script. Every call ends with its context, and
// has a deadline of its own besides. A probe that gets no answer says no.
package desktop

import (
	"context"
	"strings"
	"time"
	"unicode"
)

const (
	// systemPatience is how long the system may take to answer, and personPatience how long a person may.
	systemPatience = 2 * time.Second
	personPatience = 5 * time.Minute
)

// HasDisplay reports whether this process can put a window in front of a person.
func HasDisplay(ctx context.Context) bool { return probe(ctx, hasDisplay) }

// HasTrayHost reports whether something shows tray icons.
func HasTrayHost(ctx context.Context) bool { return probe(ctx, hasTrayHost) }

// ScreenReaderOn reports whether a screen reader is in use.
func ScreenReaderOn(ctx context.Context) bool { return probe(ctx, screenReaderOn) }

// ScreenLocked reports whether the screen is locked, so that nobody would see a dialog.
func ScreenLocked(ctx context.Context) bool { return probe(ctx, screenLocked) }

func probe(ctx context.Context, question func(context.Context) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, systemPatience)
	defer cancel()
	return question(ctx)
}

// Notify shows a notification, and does not wait for it to be read. Systems cut long ones short.
func Notify(ctx context.Context, title, body string) error {
	ctx, cancel := context.WithTimeout(ctx, systemPatience)
	defer cancel()
	return notify(ctx, printable(title), printable(body))
}

// printable marks each character that would end a system's string early or reorder it. Callers that want such
// characters spelled out do that first.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
