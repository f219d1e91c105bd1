package apps

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/store"
)

// EveryApp stands for an app's id in a pause that an admin has made for all.
const EveryApp = ""

// Pause is a sender that an app refuses.
type Pause struct {
	pause.Pause
	AppID, AppName string
}

func (s Settings) list(book *[]byte) pause.List {
	allow, _ := s.allowlist() // It was checked when it was saved.
	return pause.List{Path: "the workspace", Held: book, Mode: s.PauseMode, Allow: allow}
}

func (s Settings) pausesVersion(ctx context.Context, from store.Reader, app string) (int64, error) {
	changes, err := store.One(ctx, from, store.Column[int64], `SELECT COALESCE(SUM(version), 0) FROM app_pauses WHERE app_id IN ('', $1)`, app)
	return s.version + changes, err
}

// InForce returns the pauses that an app is to apply, or for EveryApp those of all apps. The latest come first.
func (s Settings) InForce(ctx context.Context, from store.Reader, app string, now time.Time) (all []Pause, err error) {
	type row struct {
		id, name string
		book     []byte
	}
	var q query
	q.and(`p.until_us > ?`, now.UnixMicro())
	q.andIfSet(`p.app_id IN ('', ?)`, app)
	rows, err := store.All(ctx, from, func(r *row) []any { return []any{&r.id, &r.name, &r.book} },
		`SELECT p.app_id, COALESCE(a.name, ''), p.book FROM app_pauses p LEFT JOIN apps a ON a.id = p.app_id`+q.where+` ORDER BY 1`, q.args...)
	for _, r := range rows {
		active, err := s.list(&r.book).Active(now)
		if err != nil {
			return nil, err
		}
		for _, p := range active {
			all = append(all, Pause{p, r.id, r.name})
		}
	}
	slices.SortStableFunc(all, func(a, b Pause) int { return b.Since.Compare(a.Since) })
	return all, err
}

// Pauses returns whom an app is to refuse, which is nobody while App monitoring is off.
func (s *Service) Pauses(ctx context.Context, a App) (list report.Pauses, err error) {
	from := s.Store.Read()
	settings, err := ReadSettings(ctx, from)
	if err != nil {
		return list, err
	}
	// The version is read first, so that a change in between has the app ask again.
	if list.Version, err = settings.pausesVersion(ctx, from, a.ID); err != nil || !settings.Enabled {
		return list, err
	}
	all, err := settings.InForce(ctx, from, a.ID, s.Now())
	for _, p := range all {
		list.Pauses = append(list.Pauses, p.Pause)
	}
	return list, err
}

// changePauses locks an app's list, and saves what edit makes of it.
func (s Settings) changePauses(ctx context.Context, tx *sql.Tx, app string, now time.Time, edit func(pause.List) error) error {
	before, err := store.One(ctx, tx, store.Column[string], `INSERT INTO app_pauses (app_id) VALUES ($1) ON CONFLICT (app_id) DO UPDATE SET app_id = $1 RETURNING book`, app)
	if err != nil {
		return err
	}
	book := []byte(before)
	if err := edit(s.list(&book)); err != nil || string(book) == before {
		return blame(err)
	}
	// In a dry run with no allowlist, a list shows all that any settings could put in force.
	all, err := pause.List{Held: &book}.Active(now)
	if err != nil {
		return err
	}
	var until int64
	for _, p := range all {
		until = max(until, p.Until.UnixMicro())
	}
	return exec(ctx, tx, `UPDATE app_pauses SET book = $2, until_us = $3, version = version + 1 WHERE app_id = $1`, app, string(book), until)
}

// AddPause pauses a sender at a person's word.
func AddPause(ctx context.Context, tx *sql.Tx, app string, m report.ManualPause, now time.Time) (p pause.Pause, err error) {
	s, err := ReadSettings(ctx, tx)
	switch {
	case err != nil:
		return p, err
	case !s.Enabled:
		return p, errOff
	case m.Seconds < 1 || m.Seconds > int64(pause.LongestManual/time.Second):
		return p, fleet.Problem("A pause lasts from a second to 30 days.")
	}
	err = s.changePauses(ctx, tx, app, now, func(list pause.List) (err error) {
		p, err = list.Add(ctx, m.Target, m.Scope, time.Duration(m.Seconds)*time.Second, clean(m.Reason, maxText), now)
		return err
	})
	return p, err
}

// Lift ends a target's pauses in one app's list, or in EveryApp's, and returns them.
func Lift(ctx context.Context, tx *sql.Tx, app, target string, now time.Time) (lifted []pause.Pause, err error) {
	err = Settings{}.changePauses(ctx, tx, app, now, func(list pause.List) (err error) {
		lifted, err = list.Lift(ctx, target, now)
		return err
	})
	return lifted, err
}

// LiftOwn is Lift for an app itself, which must not be told that a sender is free while a pause for all apps holds them.
func LiftOwn(ctx context.Context, tx *sql.Tx, app, target string, now time.Time) ([]pause.Pause, error) {
	shared, err := store.One(ctx, tx, store.Column[[]byte], `SELECT COALESCE(MAX(book), '') FROM app_pauses WHERE app_id = ''`)
	if err != nil {
		return nil, err
	}
	everywhere, err := pause.List{Held: &shared}.Active(now)
	if err != nil {
		return nil, err
	}
	if pause.Touches(everywhere, target, now) {
		return nil, fleet.Problemf("%s is paused in every app. An admin can lift that in the dashboard, under Pauses.", target)
	}
	return Lift(ctx, tx, app, target, now)
}

// pause makes the automatic pauses that an app asks for. A finding that a rule sets aside is a false alarm, and pauses nobody.
func (in *intake) pause(requests []pause.Request) error {
	if len(requests) == 0 {
		return nil
	}
	var stopped *finding.Finding
	err := in.settings.changePauses(in, in.tx, in.app.ID, in.now, func(list pause.List) error {
		for _, r := range requests {
			requested := clean(r.Path, maxText)
			setAside := slices.ContainsFunc(in.rules, func(rule Rule) bool { return rule.Detection == r.Rule && rule.covers(requested) })
			if setAside || !r.At.IsZero() && in.now.Sub(r.At) >= r.Scope.First() {
				continue
			}
			r.At, r.Reason = in.now, clean(r.Reason, maxText)
			// Its only error here is for a scope that does not exist, and one bad request must not cost the batch.
			if outcome, _ := list.Auto(in, r); outcome.Stopped != nil {
				stopped = outcome.Stopped
			}
		}
		return nil
	})
	if err != nil || stopped == nil {
		return err
	}
	return in.take(*stopped, "")
}
