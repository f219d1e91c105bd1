package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/journal"
)

// row is an event on its way into the store.
type row struct {
	*journal.Record
	seq, echoOf int64
	likeness    string
}

// Append adds the records whose ids are new, with their tallies, and reports which those were. A record's columns come
// from its Entry, and its body from its JSON.
//
// It holds the one row of intake until tx ends. So events are committed in the order of their seq, on any number of
// replicas, and whoever has read up to one has missed none before it.
func (s *Store) Append(ctx context.Context, tx *sql.Tx, records []journal.Record) (added []bool, err error) {
	if s.postgres {
		// A replica that freezes, or is cut off, must not keep that row from the others.
		// A plan that is kept from when the table was small would read all of it for each batch.
		if _, err := tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = '20s'; SET LOCAL plan_cache_mode = force_custom_plan`); err != nil {
			return nil, err
		}
	}
	var last int64
	if err := tx.QueryRowContext(ctx, `UPDATE intake SET last_seq = last_seq RETURNING last_seq`).Scan(&last); err != nil {
		return nil, err
	}
	known, err := knownIDs(ctx, tx, records)
	if err != nil {
		return nil, err
	}
	added = make([]bool, len(records))
	rows := make([]row, 0, len(records))
	for i := range records {
		if r := &records[i]; !known[r.ID] {
			last += int64(len(r.JSON))
			known[r.ID], added[i], rows = true, true, append(rows, row{Record: r, seq: last})
		}
	}
	if err := markEchoes(ctx, tx, rows); err != nil {
		return nil, err
	}
	values, now := make([][]any, len(rows)), time.Now().UnixMicro()
	for i, r := range rows {
		values[i] = []any{r.seq, r.ID, int64(r.Version), r.Time.UnixMicro(), now, r.Device, r.User, r.Agent, r.Session,
			string(cmp.Or(r.Kind, journal.Decision)), r.Verdict, r.Rule, int64(ConcernsOf(&r.Entry)), r.Hook, r.likeness, r.echoOf, string(r.JSON)}
	}
	if err := s.insert(ctx, tx, `events (seq, id, version, time_us, received_us, device_id, user_id, agent, session_id,
		kind, verdict, rule, concerns, hook, likeness, echo_of, body)`, values, ""); err != nil {
		return nil, err
	}
	if err := s.addTallies(ctx, tx, rows); err != nil {
		return nil, err
	}
	if err := s.addWork(ctx, tx, rows); err != nil {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, `UPDATE intake SET last_seq = $1`, last)
	return added, err
}

// rowsAtOnce is how many rows a statement names. It also bounds the number of different statements that are prepared.
const rowsAtOnce = 100

func knownIDs(ctx context.Context, tx *sql.Tx, records []journal.Record) (map[string]bool, error) {
	known := make(map[string]bool, len(records))
	for chunk := range slices.Chunk(records, rowsAtOnce) {
		var params Params
		ids := make([]string, len(chunk))
		for i := range chunk {
			ids[i] = chunk[i].ID
		}
		query := `SELECT id FROM events WHERE id IN ` + params.List(ids)
		found, err := All(ctx, tx, Column[string], query, params...)
		if err != nil {
			return nil, err
		}
		for _, id := range found {
			known[id] = true
		}
	}
	return known, nil
}

// insert adds rows to a table. PostgreSQL pays for each round trip, and SQLite for each statement that it compiles.
func (s *Store) insert(ctx context.Context, tx *sql.Tx, table string, rows [][]any, onConflict string) error {
	if s.postgres || len(rows) == 0 {
		for chunk := range slices.Chunk(rows, rowsAtOnce) {
			var params Params
			tuples := make([]string, len(chunk))
			for i, values := range chunk {
				tuples[i] = params.tuple(values)
			}
			if _, err := tx.ExecContext(ctx, "INSERT INTO "+table+" VALUES "+strings.Join(tuples, ", ")+" "+onConflict, params...); err != nil {
				return err
			}
		}
		return nil
	}
	// The driver would look up the name of each $1 for every row.
	statement, err := tx.PrepareContext(ctx, "INSERT INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(rows[0])-1)+") "+onConflict)
	if err != nil {
		return err
	}
	defer statement.Close()
	for _, values := range rows {
		if _, err := statement.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return nil
}

// Params collects the parameters of a query that is being put together.
type Params []any

// Add returns the placeholder for a value.
func (p *Params) Add(value any) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p))
}

// List returns what follows IN, for one value or more.
func (p *Params) List(values []string) string {
	all := make([]any, len(values))
	for i, value := range values {
		all[i] = value
	}
	return p.tuple(all)
}

func (p *Params) tuple(values []any) string {
	places := make([]string, len(values))
	for i, value := range values {
		places[i] = p.Add(value)
	}
	return "(" + strings.Join(places, ", ") + ")"
}
