// Package undo keeps copies of what an agent's calls would destroy.
package undo

import "time"

// Limits bounds what is kept.
type Limits struct {
	Enabled bool
	// MaxBytes is the size of all copies together.
	MaxBytes int64
	// Keep is how long a copy lasts.
	Keep time.Duration
}

// DefaultLimits returns the limits that hold when no setting says otherwise.
func DefaultLimits() Limits {
	return Limits{Enabled: true, MaxBytes: 2 << 30, Keep: 7 * 24 * time.Hour}
}

// Coverage says how much of what a call destroys undo can bring back.
type Coverage struct {
	// Destroys is true when the call takes local data at all.
	Destroys bool
	// Whole is true when undo can bring all of it back.
	Whole bool
	// Bytes is the size of the copies.
	Bytes int64
	// Text is one sentence for the receipt, or "" when nothing is destroyed.
	Text string
	// Digest changes when what would be lost changes.
	Digest string
}
