// Package sleep waits for a time that something may cut short.
package sleep

import (
	"context"
	"math/rand/v2"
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

// BackOff returns how long to wait after some failures in a row: first after one, and twice as long after each more,
// up to last. Up to half is taken off at random, so that a fleet does not retry in step.
func BackOff(first, last time.Duration, failures int) time.Duration {
	longest := min(first<<min(failures-1, 16), last)
	return longest - rand.N(longest/2)
}
