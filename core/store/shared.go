package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// OpenWorkspace opens a workspace's store: the PostgreSQL database at address, or with none a file in dir. The schema is
// that of a person's store, but a change that has been committed survives a power cut.
func OpenWorkspace(ctx context.Context, dir, address string) (*Store, error) {
	s := &Store{stateDir: dir, durable: true, postgres: address != "", writing: make(chan struct{}, 1)}
	if s.postgres {
		return s, s.explain(s.connectPostgres(ctx, address))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, s.explain(err)
	}
	return s, s.locked(ctx, func() error { return s.connect(ctx) })
}

const maxConnections = 16

func (s *Store) connectPostgres(ctx context.Context, address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return err
	}
	// Replicas may start together.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, uint64(lockWait/time.Second)))
	if err != nil {
		return err
	}
	s.db = stdlib.OpenDB(*config)
	s.reader, s.writer = s.db, s.db
	s.db.SetMaxOpenConns(maxConnections)
	s.db.SetMaxIdleConns(maxConnections)
	if err = s.db.PingContext(ctx); err == nil {
		err = migrate(ctx, s.db, goose.DialectPostgres, goose.WithSessionLocker(locker))
	}
	if err != nil {
		return errors.Join(err, s.db.Close())
	}
	return nil
}

// Reader runs queries, inside a transaction or outside one. Parameters are $1, $2 and so on.
type Reader interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Read returns the way to query the store outside a transaction.
func (s *Store) Read() Reader { return s.reader }

// Postgres reports whether the store is on PostgreSQL, for the few statements that the two databases do not share.
func (s *Store) Postgres() bool { return s.postgres }

// Write runs change in a transaction, which is committed unless it fails. SQLite runs one at a time. PostgreSQL runs
// many, so a change that depends on what it read must lock that row first, by updating it.
func (s *Store) Write(ctx context.Context, change func(*sql.Tx) error) error {
	if !s.postgres {
		// SQLite's own waiting is by sleeps, and is not fair.
		select {
		case s.writing <- struct{}{}:
			defer func() { <-s.writing }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return s.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after Commit.
	if err := change(tx); err != nil {
		return err
	}
	return s.explain(tx.Commit())
}

// All returns the rows of a query. fields gives the places in a T that a row's columns go to.
func All[T any](ctx context.Context, from Reader, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// ErrNotFound is One's error when there is no such row.
var ErrNotFound = errors.New("there is no such thing")

// One returns the first row of a query.
func One[T any](ctx context.Context, from Reader, fields func(*T) []any, query string, args ...any) (row T, err error) {
	if err = from.QueryRowContext(ctx, query, args...).Scan(fields(&row)...); errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return row, err
}

// Column is the fields of a row that has only one.
func Column[T any](value *T) []any { return []any{value} }

// Micros returns a time as Time reads it back.
func Micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// Time scans a column of microseconds into t. Zero is the zero time.
func Time(t *time.Time) sql.Scanner { return (*timeColumn)(t) }

type timeColumn time.Time

func (c *timeColumn) Scan(value any) error {
	micros, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	if *c = (timeColumn{}); micros != 0 {
		*c = timeColumn(time.UnixMicro(micros))
	}
	return nil
}

// Containing returns the pattern with which LIKE ... ESCAPE '!' finds text anywhere in a column.
func Containing(text string) string {
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(text) + "%"
}
