package alert

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/platform/sleep"
)

// receiver is a webhook and what waits for it.
type receiver struct {
	Webhook
	name   string
	sender *Sender
	wake   chan struct{}

	// These are under the sender's mutex. The queue has the most severe first, and then the oldest.
	queue []*entry
	// taken is out of the queue and not delivered: it is being sent, or was left when the sender closed.
	taken      []*entry
	overflowed int
	stopped    bool
}

func (r *receiver) notice(format string, values ...any) {
	r.sender.config.Notice(r.name, fmt.Sprintf(format, values...))
}

func (r *receiver) run(ctx context.Context) {
	if err := r.Check(); err != nil {
		r.notice("not used: %v", err)
	} else {
		r.deliver(ctx)
	}
	s := r.sender
	s.mutex.Lock()
	r.stopped = true
	left := r.take(len(r.queue))
	s.release(left, &s.stats.Dropped)
	if s.closed {
		r.taken = left
	}
	lost := len(left) + r.overflowed
	s.mutex.Unlock()
	if lost > 0 {
		r.notice("alerts that were not sent: %d; see beam monitor findings", lost)
	}
}

// deliver sends messages until the sender is closed, or the webhook is gone.
func (r *receiver) deliver(ctx context.Context) {
	s, format := r.sender, r.format()
	pace := s.timing.pace(format)
	most, failures := maxJSONFindings, 0
	for r.awaitWork() {
		lastTry := isClosed(s.settled)
		reply, n := r.sendNext(ctx, most)
		earliest := time.Now().Add(max(pace, reply.wait))
		switch {
		case reply.err == nil:
			if failures > 0 {
				r.notice("works again")
			}
			r.reportOverflow()
			if s.config.Delivered != nil {
				s.config.Delivered()
			}
			most, failures = min(most*2, maxJSONFindings), 0
		case ctx.Err() != nil:
			return
		case reply.refusesMessage() && n > 1:
			most = n / 2 // It may be too large, or one finding in it may be at fault.
		case reply.refusesMessage():
			r.notice("an alert was dropped: %v", reply.err)
		case reply.gone(format):
			r.notice("not used again until the monitor restarts: %v", reply.err)
			return
		case lastTry && reply.wait == 0:
			return
		default:
			if failures++; failures == 1 {
				r.notice("%v; its alerts wait, and will be sent again", reply.err)
			}
			sleep.Unless(s.settled, s.timing.backOff(failures))
		}
		if !r.awaitWork() || !sleep.Unless(ctx.Done(), time.Until(earliest)) {
			return
		}
	}
}

// awaitWork waits for a finding, and returns false once none will come.
func (r *receiver) awaitWork() bool {
	for {
		settled := isClosed(r.sender.settled)
		r.sender.mutex.Lock()
		waiting := len(r.queue) > 0
		r.sender.mutex.Unlock()
		if waiting || settled {
			return waiting
		}
		select {
		case <-r.wake:
		case <-r.sender.settled:
		}
	}
}

// sendNext sends one message, and returns how many findings it held. Those that may yet be delivered stay queued.
func (r *receiver) sendNext(ctx context.Context, most int) (reply, int) {
	s := r.sender
	s.mutex.Lock()
	taken := r.take(most)
	r.taken = taken
	s.mutex.Unlock()
	if len(taken) == 0 {
		return reply{}, 0
	}
	findings := make([]finding.Finding, len(taken))
	for i, e := range taken {
		findings[i] = e.Finding
	}
	message, n := compose(r.format(), s.config.Host, findings)
	answer := s.post(ctx, r.Webhook, message)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if answer.err != nil {
		s.stats.Failures++
	}
	switch {
	case answer.err == nil:
		s.release(taken[:n], &s.stats.Sent)
		taken = taken[n:]
	case answer.refusesMessage() && n == 1:
		s.release(taken[:n], &s.stats.Dropped)
		taken = taken[n:]
	}
	r.putBack(taken)
	r.taken = nil
	s.makeRoom()
	return answer, n
}

func (r *receiver) reportOverflow() {
	r.sender.mutex.Lock()
	lost := r.overflowed
	r.overflowed = 0
	r.sender.mutex.Unlock()
	if lost > 0 {
		r.notice("alerts dropped because %d were waiting: %d; see beam monitor findings", maxWaiting, lost)
	}
}

// refusesMessage reports whether the same message would be refused again.
func (r reply) refusesMessage() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusUnprocessableEntity
}

// gone reports whether the webhook has been deleted or revoked. Discord blocks an address that keeps trying one. A
// person's own receiver may give the same answers for a while as it is deployed, so there only 410 counts.
func (r reply) gone(format Format) bool {
	revoked := r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || r.status == http.StatusNotFound
	return r.status == http.StatusGone || revoked && format != JSON
}

func (t timing) pace(format Format) time.Duration {
	return map[Format]time.Duration{Slack: t.slack, Discord: t.discord}[format]
}

func (t timing) backOff(failures int) time.Duration {
	return sleep.BackOff(t.firstRetry, t.lastRetry, failures)
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
