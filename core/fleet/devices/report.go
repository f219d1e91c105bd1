package devices

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/store"
)

// short makes text fit for a column. PostgreSQL takes neither NUL nor bad UTF-8.
func short(text string) string { return plain.Shorten(plain.Line(strings.ToValidUTF8(text, "?")), 200) }

func cleanMachine(m fleet.Machine) fleet.Machine {
	return fleet.Machine{Name: cmp.Or(strings.TrimSpace(short(m.Name)), "unnamed"), Account: short(m.Account), OS: short(m.OS), Version: short(m.Version)}
}

// notAfter keeps a clock that is ahead from hiding a quiet hook.
func notAfter(t, now time.Time) int64 { return min(store.Micros(t), now.UnixMicro()) }

// Record keeps a device's report in place of its last.
func Record(ctx context.Context, tx *sql.Tx, id string, r fleet.Report) error {
	if len(r.Agents) > fleet.MaxAgents || len(r.Problems) > fleet.MaxProblems || len(r.Servers) > fleet.MaxServers {
		return fleet.Problemf("A report has at most %d agents, %d problems and %d servers.", fleet.MaxAgents, fleet.MaxProblems, fleet.MaxServers)
	}
	body, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	var guarded []string
	var fired int64
	now, m := time.Now(), cleanMachine(r.Machine)
	for _, agent := range r.Agents {
		if fired = max(fired, notAfter(agent.LastFired, now)); agent.Guarded && !slices.Contains(guarded, agent.Name) {
			guarded = append(guarded, agent.Name)
		}
	}
	hash, err := store.One(ctx, tx, store.Column[string], `
		UPDATE devices SET name = $1, account = $2, os = $3, version = $4, seen_us = $5, guarded = $6, trouble = $7,
			fired_us = CASE WHEN fired_us > $8 THEN fired_us ELSE $8 END
		WHERE id = $9 AND revoked_us = 0 RETURNING servers_hash`,
		m.Name, m.Account, m.OS, m.Version, now.UnixMicro(), short(strings.Join(guarded, ", ")), short(trouble(r)), fired, id)
	if err != nil {
		return orProblem(err, ErrRevoked)
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO device_reports (device_id, body) VALUES ($1, $2)
		ON CONFLICT (device_id) DO UPDATE SET body = excluded.body`, id, string(body)); err != nil {
		return err
	}
	return recordServers(ctx, tx, id, r.Servers, hash)
}

func trouble(r fleet.Report) string {
	if i := slices.IndexFunc(r.Agents, func(a fleet.Agent) bool { return !a.Guarded }); i >= 0 {
		return r.Agents[i].Name + ": hook " + r.Agents[i].State
	}
	return cmp.Or(r.Problems...)
}

// recordServers writes nothing if the rows would be those that have the hash last.
func recordServers(ctx context.Context, tx *sql.Tx, id string, servers []fleet.Server, last string) error {
	type row struct{ exposed, used int64 }
	rows, now := map[string]row{}, time.Now()
	for _, s := range servers {
		if name := listedName(s); name != "" {
			rows[name] = row{max(rows[name].exposed, min(int64(len(s.PlaintextKeys)), 1)), max(rows[name].used, notAfter(s.LastUsed, now))}
		}
	}
	hash := token.Hash(fmt.Sprint(rows))
	if hash == last {
		return nil
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM device_servers WHERE device_id = $1`, id); err != nil {
		return err
	}
	for name, r := range rows {
		if _, err := tx.ExecContext(ctx, `INSERT INTO device_servers (name, device_id, exposed, used_us) VALUES ($1, $2, $3, $4)`, name, id, r.exposed, r.used); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `UPDATE devices SET servers_hash = $1 WHERE id = $2`, hash, id)
	return err
}

// LastReport is nil for a device that has made none.
func LastReport(ctx context.Context, from store.Reader, id string) (r *fleet.Report, err error) {
	body, err := store.One(ctx, from, store.Column[[]byte], `SELECT body FROM device_reports WHERE device_id = $1`, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(body, &r)
	return r, err
}
