// Package sleep waits for a time that something may cut short.
package sleep

import (
	"context"
	"time"
)

// For waits for d or until ctx ends, and reports whether ctx is still alive.
func For(ctx context.Context, d time.Duration) bool {
	return Unless(ctx.Done(), d) && ctx.Err() == nil
}

// Unless waits for d unless signal comes first, and reports whether the whole time passed.
func Unless(signal <-chan struct{}, d time.Duration) bool {
	select {
	case <-signal:
		return false
	case <-time.After(d):
		return true
	}
}
