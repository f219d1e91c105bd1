package alert

import (
	"context"
	"slices"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/platform/sleep"
)

// maxReviewing is how many findings may wait for the model.
const maxReviewing = 200

// runReviews takes findings through their review to the queues, until the sender is closed. All that are waiting share
// one deadline, so none is held for more than two.
func (s *Sender) runReviews(ctx context.Context) {
	defer close(s.settled)
	failing := false
	for !isClosed(s.closing) || len(s.toReview) > 0 {
		var batch []finding.Finding
		select {
		case f := <-s.toReview:
			batch = append(batch, f)
		case <-s.closing:
			continue
		}
		sleep.Unless(s.closing, s.timing.gather) // Findings come in bursts, and one request for ten costs less than ten.
		for range len(s.toReview) {
			batch = append(batch, <-s.toReview)
		}
		limited, cancel := context.WithTimeout(ctx, s.timing.review)
		batch = s.config.Review(limited, batch)
		cancel()
		failing = s.reportModel(batch, failing)
		for _, f := range batch {
			s.pass(f)
		}
	}
}

// reportModel gives a notice when reviews begin or cease to fail, and returns whether they are failing.
func (s *Sender) reportModel(batch []finding.Finding, wasFailing bool) bool {
	at := slices.IndexFunc(batch, func(f finding.Finding) bool { return f.Review.Verdict == review.Failed })
	asked := slices.ContainsFunc(batch, func(f finding.Finding) bool { return f.Review.Model != "" })
	switch {
	case at >= 0 && !wasFailing:
		s.config.Notice("llm", "alerts go out with no second opinion: "+batch[at].Review.Reason)
	case at < 0 && wasFailing && asked:
		s.config.Notice("llm", "works again")
		return false
	}
	return at >= 0 || wasFailing
}

func (s *Sender) pass(f finding.Finding) {
	if f.Review.Verdict != "" && s.config.Reviewed != nil {
		s.config.Reviewed(f)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.reviewing = slices.DeleteFunc(s.reviewing, func(other finding.Finding) bool { return other.ID == f.ID })
	s.stats.Waiting--
	if review.Silences(f) {
		s.stats.Silenced++
	} else {
		s.enqueue(asText(f), s.receivers)
	}
}
