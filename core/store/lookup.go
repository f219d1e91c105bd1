package store

import (
	"context"
	"errors"
	"strings"

	"github.com/beamguard/beam/core/journal"
)

// Ending is the pattern with which LIKE ... ESCAPE '!' finds an id by its end, which is the part that is random.
func Ending(end string) string { return strings.TrimSuffix(Containing(end), "%") }

// EntriesByID returns the entry with an id, or none.
func (s *Store) EntriesByID(ctx context.Context, id string) (entries []journal.Entry, err error) {
	bodies, err := All(ctx, s.db, Column[[]byte], `SELECT body FROM events WHERE id = $1`, id)
	for _, body := range bodies {
		record, ok := journal.Decode(body)
		if !ok {
			return nil, s.damaged(errors.New("a row does not hold an entry"))
		}
		entries = append(entries, record.Entry)
	}
	return entries, s.explain(err)
}
