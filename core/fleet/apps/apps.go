// Package apps is a workspace's App monitoring: the apps, what they report, and what is done about it.
//
// An app's token lets it add to its own findings and pauses, and nothing else. All that it sends is bounded and
// redacted again here. A finding, its metering and its alerts are written in one transaction, and replicas claim
// what is to be sent in the database, so a crash may repeat an alert but never loses one.
package apps

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/store"
)

// blame makes a Problem of an error. It is nil for nil.
func blame(err error) error {
	if err == nil {
		return nil
	}
	return fleet.Problem(err.Error())
}

// The limits.
const (
	DefaultPerMinute = 600
	MaxPerMinute     = 100_000

	maxApps = 500
	maxName = 60
)

// App is whoever reports: the holder of a token, or a device under its own id.
type App struct {
	ID, Name string
	Device   bool
	// User is the person whose device it is.
	User      string
	PerMinute int
	Seen      time.Time
	// FirstHost is when it first told of a host that it calls.
	FirstHost time.Time
}

const selectApps = `SELECT id, name, per_minute, seen_us, hosts_us FROM apps WHERE token_hash IS NOT NULL `

func (a *App) fields() []any {
	return []any{&a.ID, &a.Name, &a.PerMinute, store.Time(&a.Seen), store.Time(&a.FirstHost)}
}

// List returns the apps that have a token.
func List(ctx context.Context, from store.Reader) ([]App, error) {
	return store.All(ctx, from, (*App).fields, selectApps+`ORDER BY lower(name)`)
}

// Get returns an app that has a token.
func Get(ctx context.Context, from store.Reader, id string) (App, error) {
	return store.One(ctx, from, (*App).fields, selectApps+`AND id = $1`, id)
}

// Reporter returns whoever has reported under an id, be it a device or an app that has been removed.
func Reporter(ctx context.Context, from store.Reader, id string) (App, error) {
	return store.One(ctx, from, func(a *App) []any { return []any{&a.ID, &a.Name} }, `SELECT id, name FROM apps WHERE id = $1`, id)
}

// Identify returns the app whose token this is, or store.ErrNotFound.
func Identify(ctx context.Context, from store.Reader, secret string) (App, error) {
	return store.One(ctx, from, (*App).fields, selectApps+`AND token_hash = $1`, token.Hash(secret))
}

func checkName(name string) error {
	if name == "" || utf8.RuneCountInString(name) > maxName || plain.Line(name) != name {
		return fleet.Problemf("Give it a name of 1 to %d visible characters.", maxName)
	}
	return nil
}

func (a App) check(ctx context.Context, tx *sql.Tx) error {
	if a.PerMinute < 1 || a.PerMinute > MaxPerMinute {
		return fleet.Problemf("Allow a whole number of requests a minute, from 1 to %d.", MaxPerMinute)
	}
	all, err := List(ctx, tx)
	if a.ID == "" && len(all) >= maxApps {
		return fleet.Problemf("There are already %d apps. Remove one first.", maxApps)
	}
	for _, other := range all {
		if other.ID != a.ID && strings.EqualFold(other.Name, a.Name) {
			return fleet.Problemf("There is already an app called %s.", other.Name)
		}
	}
	return errors.Join(err, checkName(a.Name))
}

// Add adds an app, and returns its token, which cannot be had again.
func Add(ctx context.Context, tx *sql.Tx, a *App) (secret string, err error) {
	if err := a.check(ctx, tx); err != nil {
		return "", err
	}
	a.ID, secret = token.ID(), token.App.New()
	return secret, exec(ctx, tx, `INSERT INTO apps (id, name, device, user_id, token_hash, per_minute) VALUES ($1, $2, FALSE, '', $3, $4)`,
		a.ID, a.Name, token.Hash(secret), a.PerMinute)
}

// Update saves an app's name and limit.
func Update(ctx context.Context, tx *sql.Tx, a App) error {
	if err := a.check(ctx, tx); err != nil {
		return err
	}
	return exec(ctx, tx, `UPDATE apps SET name = $2, per_minute = $3 WHERE id = $1`, a.ID, a.Name, a.PerMinute)
}

// Rotate gives an app a new token, and ends the old one.
func Rotate(ctx context.Context, tx *sql.Tx, id string) (secret string, err error) {
	secret = token.App.New()
	return secret, exec(ctx, tx, `UPDATE apps SET token_hash = $2 WHERE id = $1 AND token_hash IS NOT NULL`, id, token.Hash(secret))
}

// Remove ends an app's token. Its findings stay until they are old, and are no longer risks.
func Remove(ctx context.Context, tx *sql.Tx, id string) error {
	for _, statement := range []string{
		`UPDATE apps SET token_hash = NULL WHERE id = $1`,
		`UPDATE app_findings SET project = '' WHERE app_id = $1 AND project <> ''`,
		`DELETE FROM app_pauses WHERE app_id = $1`,
		`DELETE FROM app_rules WHERE app_id = $1`,
		`DELETE FROM app_hosts WHERE app_id = $1`,
	} {
		if err := exec(ctx, tx, statement, id); err != nil {
			return err
		}
	}
	return nil
}

// Admit counts a request against its app's limit, which it may exceed with throttle.Exceeded, and notes that the app was heard.
func Admit(ctx context.Context, s *store.Store, a App) error {
	if err := throttle.Take(ctx, s, throttle.Limit{Key: "app " + a.ID, Attempts: a.PerMinute, Period: time.Minute}); err != nil || time.Since(a.Seen) < time.Minute {
		return err
	}
	return s.Write(ctx, func(tx *sql.Tx) error {
		now := time.Now().UnixMicro()
		if !a.Device {
			return exec(ctx, tx, `UPDATE apps SET seen_us = $2 WHERE id = $1`, a.ID, now)
		}
		return exec(ctx, tx, `INSERT INTO apps (id, name, device, user_id, per_minute, seen_us) VALUES ($1, $2, TRUE, $3, $4, $5)
			ON CONFLICT (id) DO UPDATE SET name = $2, user_id = $3, seen_us = $5`, a.ID, a.Name, a.User, a.PerMinute, now)
	})
}

func exec(ctx context.Context, tx *sql.Tx, statement string, args ...any) error {
	_, err := tx.ExecContext(ctx, statement, args...)
	return err
}
