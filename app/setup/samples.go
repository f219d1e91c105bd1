package setup

import (
	"context"
	"slices"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
)

// LatestCalls returns, newest first, the entries that the filter and wanted pick, without the sample calls of setup and
// doctor. What is left out does not count towards the filter's limit.
func LatestCalls(ctx context.Context, log *store.Store, filter store.Filter, wanted func(*journal.Entry) bool) ([]journal.Entry, store.Mark, error) {
	for limit := filter.Limit; ; filter.Limit *= 4 {
		var entries []journal.Entry
		read := 0
		mark, err := log.Each(ctx, filter, func(record journal.Record) error {
			if read++; record.Session != guard.SampleSession && wanted(&record.Entry) {
				entries = append(entries, record.Entry)
			}
			return nil
		})
		if err != nil || len(entries) >= limit || read < filter.Limit {
			slices.Reverse(entries)
			return entries[:min(len(entries), limit)], mark, err
		}
	}
}
