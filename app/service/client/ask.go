package client

import (
	"context"
	"errors"
	"time"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/process"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// acknowledgeWithin is how long a service may take to say that it has a request.
	acknowledgeWithin = 3 * time.Second
	// comeBackWithin is how long a service that went away is waited for: one that yields or restarts is back sooner.
	comeBackWithin = 3 * time.Second
	retryEvery     = 50 * time.Millisecond
	// lookEvery is how often the agent is looked for.
	lookEvery = 200 * time.Millisecond
)

// Ask puts a request to the person, and returns by its deadline whatever becomes of the service. Only an answer that
// arrives whole can allow. It is Unattended if there is no service or nobody at it, or if the agent has gone.
// Ending ctx takes the question off the person's screen.
func Ask(ctx context.Context, stateDir string, r approval.Request) approval.Answer {
	ctx, cancel := context.WithDeadline(ctx, r.Deadline)
	defer cancel()
	go whenGone(ctx, process.Starters(), cancel)

	var answer approval.Answer
	var giveUp time.Time
	for {
		acknowledged := false
		peer, err := exchange(ctx, stateDir, wire.Request{Op: wire.OpAsk, Ask: r}, acknowledgeWithin, func(response wire.Response) bool {
			acknowledged, answer = true, response.Answer
			return answer.Choice == ""
		})
		if acknowledged || peer != 0 && giveUp.IsZero() {
			giveUp = time.Now().Add(comeBackWithin)
		}
		switch {
		case err == nil:
			return answer
		case acknowledged && errors.Is(err, context.DeadlineExceeded):
			return approval.Answer{Choice: approval.Unanswered}
		case !errors.Is(err, ErrNotRunning) || time.Now().After(giveUp) || !sleep.For(ctx, retryEvery):
			return approval.Answer{Choice: approval.Unattended}
		}
	}
}

// whenGone calls gone once one of the processes has ended.
func whenGone(ctx context.Context, processes []process.Process, gone func()) {
	for sleep.For(ctx, lookEvery) {
		for _, p := range processes {
			if !p.Running() {
				gone()
			}
		}
	}
}
