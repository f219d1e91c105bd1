// Package settings holds what an owner chooses for a whole workspace. It is in the database, so replicas agree.
package settings

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/beamguard/beam/core/store"
)

// The largest values.
const (
	MaxRetentionDays = 3650
	MaxSessionHours  = 30 * 24
)

// Settings is the choices.
type Settings struct{ RetentionDays, SessionHours int }

// Retention is how long activity and findings are kept.
func (s Settings) Retention() time.Duration { return time.Duration(s.RetentionDays) * 24 * time.Hour }

// Check says what is wrong with the settings.
func (s Settings) Check() error {
	if s.RetentionDays < 1 || s.RetentionDays > MaxRetentionDays {
		return fmt.Errorf("keep activity for a whole number of days from 1 to %d", MaxRetentionDays)
	}
	if s.SessionHours < 1 || s.SessionHours > MaxSessionHours {
		return fmt.Errorf("keep people signed in for a whole number of hours from 1 to %d", MaxSessionHours)
	}
	return nil
}

// Read returns the settings.
func Read(ctx context.Context, from store.Reader) (Settings, error) {
	return store.One(ctx, from, func(s *Settings) []any { return []any{&s.RetentionDays, &s.SessionHours} },
		`SELECT retention_days, session_hours FROM workspace_settings`)
}

// Save replaces the settings with ones that have passed Check.
func Save(ctx context.Context, tx *sql.Tx, s Settings) error {
	_, err := tx.ExecContext(ctx, `UPDATE workspace_settings SET retention_days = $1, session_hours = $2`, s.RetentionDays, s.SessionHours)
	return err
}
