package native

import (
	"context"
	"errors"
	"slices"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/desktop"
)

// Serve attends the broker until ctx ends, and shows the requests that agents wait on, one at a time. If the system
// cannot show a dialog it returns why, and the broker is left unattended.
func Serve(ctx context.Context, broker *approval.Broker) error {
	if err := desktop.CanAsk(ctx); err != nil {
		return err
	}
	changes, stop := broker.Watch()
	defer stop()
	broker.Attend(func() bool { return desktop.HasDisplay(ctx) && !desktop.ScreenLocked(ctx) })
	defer broker.Attend(nil)
	for ctx.Err() == nil {
		if pending := broker.Pending(); len(pending) > 0 && pending[0].Live {
			if err := Show(ctx, broker, pending[0]); err != nil {
				return err
			}
			continue
		}
		select {
		case <-changes:
		case <-ctx.Done():
		}
	}
	return nil
}

// Show asks about one of the broker's requests until an answer is taken, the request goes or ctx ends. It fails only
// if the system cannot show a dialog.
func Show(ctx context.Context, broker *approval.Broker, p approval.Pending) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		waitUntilGone(ctx, broker, p)
		cancel()
	}()
	for problem := ""; ; {
		reply, err := ask(ctx, p, problem)
		if errors.Is(err, desktop.ErrNoDialog) {
			return err
		} else if err != nil {
			return nil // The dialog was taken down.
		}
		if err = broker.Answer(ctx, p.ID, reply, 0); err == nil || errors.Is(err, approval.ErrGone) {
			return nil
		}
		problem = err.Error()
	}
}

// waitUntilGone returns once the request has been answered elsewhere, has run out or has lost its agent.
func waitUntilGone(ctx context.Context, broker *approval.Broker, p approval.Pending) {
	changes, stop := broker.Watch()
	defer stop()
	for slices.ContainsFunc(broker.Pending(), func(now approval.Pending) bool {
		return now.ID == p.ID && now.Live == p.Live && now.Asked.Equal(p.Asked)
	}) {
		select {
		case <-changes:
		case <-ctx.Done():
			return
		}
	}
}
