package window

import (
	"context"
	"slices"
	"time"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/sleep"
)

// followEvery is how soon a new call appears.
const followEvery = 500 * time.Millisecond

// follow gives show the latest entries that the filter picks, newest first, and again whenever there are more. It ends
// only with an error, which may be that of ctx.
func follow(ctx context.Context, stateDir string, filter store.Filter, show func([]journal.Entry)) error {
	history, err := store.Open(ctx, stateDir)
	if err != nil {
		return err
	}
	defer history.Close()
	var entries []journal.Entry
	for first := true; first || sleep.For(ctx, followEvery); first = false {
		if _, err := history.Intake(ctx); err != nil {
			return err
		}
		var arrived []journal.Entry
		arrived, filter.After, err = setup.LatestCalls(ctx, history, filter, func(*journal.Entry) bool { return true })
		if err != nil {
			return err
		}
		if first || len(arrived) > 0 {
			// A call that waited for an answer arrives after later ones. The slice is new, as the UI still reads the last.
			entries = slices.Concat(arrived, entries)
			slices.SortStableFunc(entries, func(a, b journal.Entry) int { return b.Time.Compare(a.Time) })
			entries = entries[:min(len(entries), filter.Limit)]
			show(entries)
		}
	}
	return ctx.Err()
}
