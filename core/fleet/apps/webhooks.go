package apps

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/store"
)

const (
	maxWebhooks = 50
	maxURL      = 2000
)

// Webhook is a receiver of the workspace's alerts. Its URL and Secret are never shown again.
type Webhook struct {
	alert.Webhook
	ID string
	// Apps holds the ids of those that it hears of, with spaces between. With none it hears of all, and of devices.
	Apps string
	// Problem is why the last request failed. Once a webhook has said that it is gone, it is Stopped until a test passes.
	Problem string
	Stopped bool
	Sent    time.Time

	most, failures int
}

const selectWebhooks = `SELECT id, name, url, secret, severity, apps, problem, stopped, sent_us, most, failures FROM app_webhooks `

func (w *Webhook) fields() []any {
	return []any{&w.ID, &w.Name, &w.URL, &w.Secret, &w.Severity, &w.Apps, &w.Problem, &w.Stopped, store.Time(&w.Sent), &w.most, &w.failures}
}

// Names reports whether an app is among those chosen for the webhook.
func (w Webhook) Names(app string) bool { return slices.Contains(strings.Fields(w.Apps), app) }

// Hears reports whether an app's alerts go to the webhook.
func (w Webhook) Hears(app string) bool { return w.Apps == "" || w.Names(app) }

// Host is the part of the address that may be shown.
func (w Webhook) Host() string {
	address, err := outbound.ParseAddress(w.URL)
	if err != nil {
		return ""
	}
	return address.Hostname()
}

// Webhooks returns them all.
func Webhooks(ctx context.Context, from store.Reader) ([]Webhook, error) {
	return store.All(ctx, from, (*Webhook).fields, selectWebhooks+`ORDER BY lower(name), id`)
}

// GetWebhook returns one.
func GetWebhook(ctx context.Context, from store.Reader, id string) (Webhook, error) {
	return store.One(ctx, from, (*Webhook).fields, selectWebhooks+`WHERE id = $1`, id)
}

func (w Webhook) check() error {
	switch err := w.Check(); {
	case errors.Is(err, outbound.ErrPlainHTTP):
		return fleet.Problem("Use an https address, so that alerts do not cross the network unencrypted.")
	case err != nil:
		return fleet.Problemf("This webhook cannot be used: %v.", err)
	case len(w.URL) > maxURL:
		return fleet.Problemf("An address has at most %d characters.", maxURL)
	}
	return checkName(w.Name)
}

// AddWebhook adds a webhook, and fills in its ID and Secret. allowed holds the internal addresses that it may be at.
// Only what is plainly internal is refused here: a name is judged each time that it is called.
func AddWebhook(ctx context.Context, tx *sql.Tx, w *Webhook, allowed []netip.Prefix) error {
	w.ID, w.Secret = token.ID(), rand.Text()+rand.Text()
	if address, err := netip.ParseAddr(w.Host()); err == nil && !outbound.Reachable(address, allowed) {
		return fleet.Problemf("%s is an internal address. The server's operator can allow it with --webhook-network.", address)
	}
	if err := w.check(); err != nil {
		return err
	}
	if count, err := store.One(ctx, tx, store.Column[int], `SELECT COUNT(*) FROM app_webhooks`); err != nil {
		return err
	} else if count >= maxWebhooks {
		return fleet.Problemf("There are already %d webhooks. Remove one first.", maxWebhooks)
	}
	return exec(ctx, tx, `INSERT INTO app_webhooks (id, name, url, secret, severity, apps) VALUES ($1, $2, $3, $4, $5, $6)`, w.ID, w.Name, w.URL, w.Secret, w.Severity, w.Apps)
}

// UpdateWebhook saves a webhook's name and what it hears of.
func UpdateWebhook(ctx context.Context, tx *sql.Tx, w Webhook) error {
	if err := w.check(); err != nil {
		return err
	}
	return exec(ctx, tx, `UPDATE app_webhooks SET name = $2, severity = $3, apps = $4 WHERE id = $1`, w.ID, w.Name, w.Severity, w.Apps)
}

// RemoveWebhook removes a webhook, and what waits for it.
func RemoveWebhook(ctx context.Context, tx *sql.Tx, id string) error {
	return exec(ctx, tx, `DELETE FROM app_webhooks WHERE id = $1`, id)
}

// TestWebhook sends a test finding now. The webhook's own failure is a Problem.
func (s *Service) TestWebhook(ctx context.Context, w Webhook) error {
	test := finding.Test("Sent from the workspace's dashboard.", s.Now())
	attempt := alert.Post(ctx, s.Webhooks, w.Webhook, []finding.Finding{test}, 0)
	err := s.Store.Write(ctx, func(tx *sql.Tx) error {
		if attempt.Err != nil {
			return exec(ctx, tx, `UPDATE app_webhooks SET problem = $2 WHERE id = $1`, w.ID, attempt.Err.Error())
		}
		return exec(ctx, tx, `UPDATE app_webhooks SET problem = '', stopped = FALSE, failures = 0, sent_us = $2 WHERE id = $1`, w.ID, s.Now().UnixMicro())
	})
	if err == nil && attempt.Err != nil {
		return fleet.Problemf("The test failed: %v.", attempt.Err)
	}
	return err
}
