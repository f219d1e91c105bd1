package apps

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/core/store"
)

// The states of a delivery.
const (
	Waiting   = "waiting"
	Delivered = "delivered"
	Failed    = "failed"
)

const (
	giveUpAfter = day
	maxMessage  = 100
)

// Delivery is one alert for one webhook.
type Delivery struct {
	ID, WebhookID, WebhookName, FindingKey string
	Finding                                finding.Finding
	State, Problem                         string
	Attempts                               int
	Queued                                 time.Time
}

const selectDeliveries = `SELECT d.id, w.id, w.name, d.finding_id, d.body, d.state, d.problem, d.attempts, d.queued_us
	FROM app_deliveries d JOIN app_webhooks w ON w.id = d.webhook_id `

func (d *Delivery) fields() []any {
	return []any{&d.ID, &d.WebhookID, &d.WebhookName, &d.FindingKey, asBody(&d.Finding), &d.State, &d.Problem, &d.Attempts, store.Time(&d.Queued)}
}

// DeliveriesTo returns a webhook's, the latest first, from after the one with an id.
func DeliveriesTo(ctx context.Context, from store.Reader, webhook, after string, limit int) ([]Delivery, error) {
	var q query
	q.and(`d.webhook_id = ?`, webhook)
	q.andIfSet(`d.id < ?`, after)
	return store.All(ctx, from, (*Delivery).fields, selectDeliveries+q.where+` ORDER BY d.id DESC LIMIT `+strconv.Itoa(limit), q.args...)
}

// DeliveriesOf returns a finding's.
func DeliveriesOf(ctx context.Context, from store.Reader, key string) ([]Delivery, error) {
	return store.All(ctx, from, (*Delivery).fields, selectDeliveries+`WHERE d.finding_id = $1 ORDER BY d.id DESC LIMIT 100`, key)
}

// Deliver sends one message to each webhook that is due one, and that no other replica has claimed.
func (s *Service) Deliver(ctx context.Context) error {
	due, err := store.All(ctx, s.Store.Read(), store.Column[string], `SELECT id FROM app_webhooks w
		WHERE next_us <= $1 AND EXISTS (SELECT 1 FROM app_deliveries WHERE webhook_id = w.id AND state = 'waiting')`, s.Now().UnixMicro())
	failures := make([]error, len(due))
	var all sync.WaitGroup
	for i, id := range due {
		all.Go(func() { failures[i] = s.deliver(ctx, id) })
	}
	all.Wait()
	return errors.Join(err, errors.Join(failures...))
}

func (s *Service) deliver(ctx context.Context, id string) error {
	w, waiting, err := s.claim(ctx, id)
	if err != nil || len(waiting) == 0 {
		return err
	}
	findings := make([]finding.Finding, len(waiting))
	for i, d := range waiting {
		findings[i] = d.Finding
	}
	// A server that is stopping finishes the message, which takes five seconds at most, so that it is not sent twice.
	ctx = context.WithoutCancel(ctx)
	attempt := alert.Post(ctx, s.Webhooks, w.Webhook, findings, w.failures)
	state := w.record(attempt, s.Now())
	return s.Store.Write(ctx, func(tx *sql.Tx) error {
		err := exec(ctx, tx, `UPDATE app_webhooks SET next_us = $2, most = $3, failures = $4, stopped = $5, problem = $6, sent_us = $7 WHERE id = $1`,
			id, s.Now().Add(attempt.Wait).UnixMicro(), w.most, w.failures, w.Stopped, w.Problem, store.Micros(w.Sent))
		for i := 0; i < attempt.Held && err == nil; i++ {
			err = exec(ctx, tx, `UPDATE app_deliveries SET state = $2, problem = $3, attempts = attempts + 1 WHERE id = $1`, waiting[i].ID, state, w.Problem)
		}
		return err
	})
}

// claim takes a webhook for this replica, and returns what waits for it, the gravest first. That is nothing if another
// replica has it.
func (s *Service) claim(ctx context.Context, id string) (w Webhook, waiting []Delivery, err error) {
	err = s.Store.Write(ctx, func(tx *sql.Tx) error {
		now := s.Now()
		claimed, err := store.All(ctx, tx, store.Column[string], `UPDATE app_webhooks SET next_us = $3 WHERE id = $1 AND next_us <= $2 RETURNING id`, id, now.UnixMicro(), now.Add(claimTime).UnixMicro())
		if len(claimed) == 0 {
			return err
		}
		if w, err = GetWebhook(ctx, tx, id); err != nil {
			return err
		}
		err = exec(ctx, tx, `UPDATE app_deliveries SET state = 'failed', problem = $3 WHERE webhook_id = $1 AND state = 'waiting' AND queued_us < $2`,
			id, now.Add(-giveUpAfter).UnixMicro(), "given up after a day; "+w.Problem)
		if err != nil || w.Stopped {
			return err
		}
		waiting, err = store.All(ctx, tx, (*Delivery).fields, selectDeliveries+`WHERE d.webhook_id = $1 AND d.state = 'waiting' ORDER BY d.severity DESC, d.id LIMIT $2`, id, w.most)
		if err == nil && len(waiting) == 0 { // Another replica has just sent them.
			err = exec(ctx, tx, `UPDATE app_webhooks SET next_us = $2 WHERE id = $1`, id, now.UnixMicro())
		}
		return err
	})
	return w, waiting, err
}

// record notes what came of a message, and returns the state of the deliveries that it held.
func (w *Webhook) record(attempt alert.Attempt, now time.Time) (state string) {
	if attempt.Err == nil {
		w.most, w.failures, w.Problem, w.Sent = min(2*w.most, maxMessage), 0, "", now
		return Delivered
	}
	switch w.Problem, w.Stopped = attempt.Err.Error(), attempt.Gone; {
	case !attempt.Refused:
		w.failures++
	case attempt.Held == 1:
		return Failed
	default:
		w.most = attempt.Held / 2 // It may be too large, or one finding in it may be at fault.
	}
	return Waiting
}
