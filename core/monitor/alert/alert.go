// Package alert sends findings to webhooks, after a second opinion if there is to be one.
//
// Each webhook has its own queue and goroutine, so one that is down holds up no other. The queues are bounded, and
// in memory; Unsent and Resume carry them over a restart. A message is sent again until it is answered, so a receiver
// may get a finding twice. No notice or error holds any part of a webhook's URL or secret.
package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/plain"
)

// Config says where alerts go. Any function may be nil. Review, Reviewed, Delivered and Notice are called from the
// sender's own goroutines, never from Send.
type Config struct {
	Webhooks []Webhook
	Client   *outbound.Client
	// Host names this server in messages.
	Host string
	// Review returns the findings that it is given, with their reviews.
	Review func(ctx context.Context, findings []finding.Finding) []finding.Finding
	// Wanted picks the findings that wait for Review. Without it, all do.
	Wanted func(finding.Finding) bool
	// Reviewed is given each finding that got a review, silenced or not.
	Reviewed func(finding.Finding)
	// Delivered is called when a webhook has taken a message.
	Delivered func()
	// Notice is told when a webhook or the model fails, and when it works again.
	Notice func(source, text string)
}

// Stats counts findings. Sent and Dropped count one for each webhook.
type Stats struct {
	Waiting  int64 `json:"waiting"`
	Sent     int64 `json:"sent"`
	Dropped  int64 `json:"dropped"`
	Silenced int64 `json:"silenced"`
	// Failures counts requests.
	Failures int64 `json:"failures"`
}

type timing struct {
	request, review, gather, firstRetry, lastRetry time.Duration
	// slack and discord are the least time between two messages.
	slack, discord time.Duration
}

var realTiming = timing{request: 5 * time.Second, review: 30 * time.Second, gather: time.Second / 2,
	firstRetry: 2 * time.Second, lastRetry: 5 * time.Minute, slack: time.Second, discord: 2 * time.Second}

// Sender delivers alerts in the background. It may be shared.
type Sender struct {
	config    Config
	timing    timing
	receivers []*receiver

	// closing is closed when Send takes no more, and settled when the last review is over.
	closing, settled         chan struct{}
	toReview                 chan finding.Finding
	stopReviews, stopSending context.CancelFunc
	running                  sync.WaitGroup

	// mutex guards what follows, and the receivers' queues.
	mutex  sync.Mutex
	closed bool
	stats  Stats
	// reviewing has the findings that wait for the model or are with it, the oldest first.
	reviewing []finding.Finding
}

// New starts a sender, which must be closed. A webhook that fails its Check gets a notice and no alerts.
func New(config Config) *Sender { return start(config, realTiming) }

func start(config Config, timing timing) *Sender {
	if config.Notice == nil {
		config.Notice = func(_, _ string) {}
	}
	s := &Sender{config: config, timing: timing, closing: make(chan struct{}), settled: make(chan struct{}),
		toReview: make(chan finding.Finding, maxReviewing)}
	var reviews, sending context.Context
	reviews, s.stopReviews = context.WithCancel(context.Background())
	sending, s.stopSending = context.WithCancel(context.Background())
	for i, webhook := range config.Webhooks {
		s.receivers = append(s.receivers, &receiver{Webhook: webhook, sender: s, wake: make(chan struct{}, 1),
			name: fmt.Sprintf("webhook %s (%s)", cmp.Or(plain.Line(webhook.Name), strconv.Itoa(i+1)), webhook.format())})
	}
	for _, r := range s.receivers {
		s.running.Go(func() { r.run(sending) })
	}
	s.running.Go(func() { s.runReviews(reviews) })
	return s
}

// Send queues an alert. It never waits. A roll-up is never sent.
func (s *Sender) Send(f finding.Finding) {
	wanted := s.config.Review != nil && (s.config.Wanted == nil || s.config.Wanted(f))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed || f.RollUp {
		return
	}
	if wanted {
		select {
		case s.toReview <- f:
			s.reviewing = append(s.reviewing, f)
			s.stats.Waiting++
			s.makeRoom()
			return
		default: // The model is behind, and an alert matters more than an opinion on it.
		}
	}
	s.enqueue(asText(f), s.receivers)
}

// Close sends what is waiting, for as long as ctx allows, and gives a failing webhook one more try. The model gets half
// of the time. What could not be sent is reported in a notice.
func (s *Sender) Close(ctx context.Context) {
	s.mutex.Lock()
	if !s.closed {
		s.closed = true
		close(s.closing)
	}
	s.mutex.Unlock()
	stop := func() { s.stopReviews(); s.stopSending() }
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	if deadline, ok := ctx.Deadline(); ok {
		defer time.AfterFunc(time.Until(deadline)/2, s.stopReviews).Stop()
	}
	s.running.Wait()
}

// Test sends a finding to every webhook now, once, whatever its severity and with no review.
func (s *Sender) Test(ctx context.Context, f finding.Finding) error {
	failures := make([]error, len(s.receivers))
	var all sync.WaitGroup
	for i, r := range s.receivers {
		all.Go(func() {
			err := r.Check()
			if err == nil {
				message, _ := compose(r.format(), s.config.Host, []finding.Finding{asText(f)})
				err = s.post(ctx, r.Webhook, message).err
			}
			if err != nil {
				failures[i] = fmt.Errorf("%s: %w", r.name, err)
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

// Stats returns the counts so far.
func (s *Sender) Stats() Stats {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.stats
}
