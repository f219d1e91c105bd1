package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/beamguard/beam/core/journal"
)

// echoWithin is how far apart two hooks may fire for one event.
const echoWithin = time.Minute

// findOriginal returns the seq of the entry that e is an echo of, or 0. An echo is the same event as told by another
// hook. The agents that fire two have no id for a call that both see, so events are matched by their likeness, and each
// takes one echo from a hook: what one hook tells twice has happened twice.
func findOriginal(ctx context.Context, tx *sql.Tx, e journal.Entry) (likeness string, seq int64, err error) {
	if e.Hook == "" {
		return "", 0, nil
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{e.Device, e.Agent, e.Session, string(e.Kind), e.Method, e.Subject, e.Verdict, e.Outcome}))
	likeness = hex.EncodeToString(sum[:16])
	err = tx.QueryRowContext(ctx, `
		SELECT coalesce(max(seq), 0) FROM events
		WHERE likeness <> '' AND likeness = $1 AND time_us BETWEEN $2 AND $3 AND hook <> $4 AND echo_of = 0
		AND seq NOT IN (SELECT echo_of FROM events WHERE likeness <> '' AND likeness = $1 AND time_us >= $5 AND hook = $4)`,
		likeness, e.Time.Add(-echoWithin).UnixMicro(), e.Time.Add(echoWithin).UnixMicro(), e.Hook, e.Time.Add(-2*echoWithin).UnixMicro()).Scan(&seq)
	return likeness, seq, err
}
