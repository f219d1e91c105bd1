package apps

import (
	"context"
	"strings"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// LearnHostsFor is how long an app's calls are taken for usual, from the first that it tells of.
const LearnHostsFor = day

// An app that calls more hosts than this calls whatever it is asked to, and a new one says nothing.
const maxHosts = 5000

// CountHosts returns how many hosts an app is known to call.
func CountHosts(ctx context.Context, from store.Reader, app string) (int64, error) {
	return store.One(ctx, from, store.Column[int64], `SELECT COUNT(*) FROM app_hosts WHERE app_id = $1`, app)
}

func (in *intake) learn(hosts []string) error {
	if len(hosts) == 0 {
		return nil
	}
	since, err := store.One(in, in.tx, func(t *time.Time) []any { return []any{store.Time(t)} },
		`UPDATE apps SET hosts_us = CASE WHEN hosts_us = 0 THEN $2 ELSE hosts_us END WHERE id = $1 RETURNING hosts_us`, in.app.ID, in.now.UnixMicro())
	if err != nil {
		return err
	}
	known, err := CountHosts(in, in.tx, in.app.ID)
	if err != nil {
		return err
	}
	for _, host := range hosts {
		host = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), ".")
		if known >= maxHosts || host == "" || len(host) > 253 || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789._-:[]") != "" {
			continue
		}
		// A name can carry a secret out, so it is kept only as its hash.
		hash := token.Hash(host)
		added, err := store.All(in, in.tx, store.Column[string], `INSERT INTO app_hosts (app_id, host) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING host`, in.app.ID, hash)
		if known += int64(len(added)); err == nil && len(added) > 0 && in.now.Sub(since) >= LearnHostsFor {
			err = in.take(finding.Finding{
				Version: finding.Version, ID: hash[:24], Rule: "signal.new_host", Family: "outbound", Severity: finding.Medium,
				Title: "First call to a new host", Excerpt: clean(host, maxExcerpt), Count: 1, First: in.now, Last: in.now,
			}, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
