package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/beamguard/beam/core/journal"
)

// batchBytes is how much of the journal goes into one transaction: about a thousand entries.
const batchBytes = 512 << 10

// retention bounds the store by the age of its entries and the sum of their sizes.
type retention struct {
	age   time.Duration
	bytes int64
}

// Taken is what one intake did.
type Taken struct {
	Entries int
	// Damaged counts the journal's lines that were not entries. Each is reported by one intake only.
	Damaged int
}

// OpenCurrent opens a state folder's store with all of the journal taken in.
func OpenCurrent(ctx context.Context, stateDir string) (*Store, error) {
	s, err := Open(ctx, stateDir)
	if err != nil {
		return nil, err
	}
	if _, err := s.Intake(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Intake takes what is new in the journal into the store, then drops what is past the store's retention.
// Each entry is taken exactly once, whoever calls and wherever a caller dies: a batch and the cursor that says
// it has been read are committed together.
func (s *Store) Intake(ctx context.Context) (Taken, error) {
	var taken Taken
	err := s.locked(ctx, func() error {
		segments, err := journal.Segments(s.stateDir)
		if err != nil {
			return err
		}
		cursors, err := s.cursors(ctx)
		if err != nil {
			return err
		}
		for _, name := range segments {
			cursor := cursors[name]
			cursor.Segment = name
			if err := s.takeSegment(ctx, cursor, &taken); err != nil {
				return err
			}
		}
		for name := range cursors {
			if slices.Contains(segments, name) {
				continue
			}
			if _, err := s.db.ExecContext(ctx, `DELETE FROM journal_cursors WHERE segment = $1`, name); err != nil {
				return err
			}
		}
		return s.prune(ctx)
	})
	return taken, err
}

func (s *Store) cursors(ctx context.Context) (map[string]journal.Cursor, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT segment, head, byte_offset FROM journal_cursors`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	cursors := map[string]journal.Cursor{}
	for rows.Next() {
		var cursor journal.Cursor
		if err := rows.Scan(&cursor.Segment, &cursor.Head, &cursor.Offset); err != nil {
			return nil, err
		}
		cursors[cursor.Segment] = cursor
	}
	return cursors, rows.Err()
}

func (s *Store) takeSegment(ctx context.Context, cursor journal.Cursor, taken *Taken) error {
	for {
		batch, err := journal.Read(s.stateDir, cursor, batchBytes)
		if err != nil || batch.Next == cursor {
			return err
		}
		added, err := s.commit(ctx, batch)
		if err != nil {
			return err
		}
		taken.Entries += added
		taken.Damaged += batch.Damaged
		cursor = batch.Next
	}
}

// commit skips an entry that is already there, as after a journal is restored from a backup.
func (s *Store) commit(ctx context.Context, batch journal.Batch) (added int, err error) {
	for i := range batch.Records {
		// A newer version may keep its id and time where this one does not look.
		r := &batch.Records[i]
		if r.ID == "" {
			sum := sha256.Sum256(r.JSON)
			r.ID = hex.EncodeToString(sum[:])
		}
		if r.Time.IsZero() {
			r.Time = time.Now()
		}
	}
	err = s.Write(ctx, func(tx *sql.Tx) error {
		fresh, err := s.Append(ctx, tx, batch.Records)
		if err != nil {
			return err
		}
		added = len(slices.DeleteFunc(fresh, func(isNew bool) bool { return !isNew }))
		_, err = tx.ExecContext(ctx, `
			INSERT INTO journal_cursors (segment, head, byte_offset) VALUES ($1, $2, $3)
			ON CONFLICT (segment) DO UPDATE SET head = excluded.head, byte_offset = excluded.byte_offset`,
			batch.Next.Segment, batch.Next.Head, batch.Next.Offset)
		return err
	})
	return added, err
}

func (s *Store) prune(ctx context.Context) error {
	before := time.Now().Add(-s.keep.age)
	_, err := s.db.ExecContext(ctx, `DELETE FROM events WHERE time_us < $1 OR seq <= (SELECT last_seq FROM intake) - $2`, before.UnixMicro(), s.keep.bytes)
	if err == nil {
		_, err = s.db.ExecContext(ctx, `DELETE FROM work WHERE day < $1`, s.Day(before))
	}
	if err != nil {
		return err
	}
	return s.PruneTallies(ctx, before)
}
