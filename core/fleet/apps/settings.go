package apps

import (
	"context"
	"database/sql"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/store"
)

const maxNeverPaused = 1000

// Settings is what admins choose for all apps.
type Settings struct {
	Enabled bool
	Level   string
	// Review has findings checked by the server's model, if it has one.
	Review    bool
	PauseMode pause.Mode
	// NeverPause is the allowlist, as it was typed.
	NeverPause string
	// The monthly allowances. Zero is unlimited.
	Findings, Checks, Reviews int64

	version int64
}

// ReadSettings returns the settings.
func ReadSettings(ctx context.Context, from store.Reader) (Settings, error) {
	return store.One(ctx, from, func(s *Settings) []any {
		return []any{&s.Enabled, &s.Level, &s.Review, &s.PauseMode, &s.NeverPause, &s.Findings, &s.Checks, &s.Reviews, &s.version}
	}, `SELECT enabled, level, review, pause_mode, never_pause, findings_allowed, checks_allowed, reviews_allowed, version FROM app_settings`)
}

// ChangeSettings saves what edit makes of the settings.
func ChangeSettings(ctx context.Context, tx *sql.Tx, edit func(*Settings)) error {
	if err := exec(ctx, tx, `UPDATE app_settings SET version = version + 1`); err != nil {
		return err
	}
	s, err := ReadSettings(ctx, tx)
	if err != nil {
		return err
	}
	edit(&s)
	if err := s.check(); err != nil {
		return err
	}
	return exec(ctx, tx, `UPDATE app_settings SET enabled = $1, level = $2, review = $3, pause_mode = $4, never_pause = $5,
		findings_allowed = $6, checks_allowed = $7, reviews_allowed = $8`, s.Enabled, s.Level, s.Review, s.PauseMode, s.NeverPause, s.Findings, s.Checks, s.Reviews)
}

func (s Settings) check() error {
	switch allowed, err := s.allowlist(); {
	case !slices.Contains([]string{monitor.Light, monitor.Standard, monitor.Strict}, s.Level):
		return fleet.Problem("Choose a level: light, standard or strict.")
	case !slices.Contains([]pause.Mode{pause.Off, pause.DryRun, pause.On}, s.PauseMode):
		return fleet.Problem("Choose how to pause: off, dry run or on.")
	case err != nil:
		return fleet.Problemf("The allowlist %v.", err)
	case len(allowed) > maxNeverPaused:
		return fleet.Problemf("The allowlist holds at most %d addresses and ranges.", maxNeverPaused)
	}
	return nil
}

func (s Settings) allowlist() ([]netip.Prefix, error) {
	return network.ParseRanges(strings.Fields(strings.NewReplacer(",", " ", "\ufeff", "").Replace(s.NeverPause)))
}

func month(now time.Time) string { return now.UTC().Format("2006-01") }

// ReadUsage returns this month's.
func (s Settings) ReadUsage(ctx context.Context, from store.Reader, now time.Time) (report.Usage, error) {
	u, err := store.One(ctx, from, func(u *report.Usage) []any {
		return []any{&u.Findings.Used, &u.DependencyChecks.Used, &u.LLMChecks.Used}
	}, `SELECT findings, checks, reviews FROM app_usage WHERE month = $1`, month(now))
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	u.Findings.Allowed, u.DependencyChecks.Allowed, u.LLMChecks.Allowed = s.Findings, s.Checks, s.Reviews
	u.Resets = time.Date(now.UTC().Year(), now.UTC().Month()+1, 1, 0, 0, 0, 0, time.UTC)
	return u, err
}
