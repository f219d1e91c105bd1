// Package store is the searchable history of decisions: a private SQLite file that is filled from the journal.
//
// The hook never opens it, so guarding goes on whatever state it is in. A damaged store is an error that names the
// next step; it is never repaired or deleted unasked. What it holds came from agents and is passed only as parameters.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

//go:embed migrations/*.sql
var embedded embed.FS

// migrations is a variable so that tests can add a step.
var migrations fs.FS = embedded

// ErrDamaged is in the chain of an error that comes from a damaged file.
var ErrDamaged = errors.New("is damaged")

// lockWait is many times what taking in a full journal needs.
const lockWait = time.Minute

// Store is one user's history. Any number of processes may have it open.
type Store struct {
	stateDir string
	// writer is db, except in a workspace on SQLite.
	db, writer *sql.DB
	reader     Reader
	shelves    shelves
	keep       retention
	// durable is true when each commit waits for the disk.
	durable, postgres bool
	// writing holds a token while Write runs on SQLite.
	writing chan struct{}
	// anchor keeps a store in memory alive, which lasts only while a connection does.
	anchor *sql.Conn
}

// Path returns the store's file.
func Path(stateDir string) string { return filepath.Join(stateDir, "store.db") }

// Open opens the store in the state folder, making it or bringing its schema up to date as needed.
func Open(ctx context.Context, stateDir string) (*Store, error) {
	s := &Store{stateDir: stateDir, keep: retention{age: 90 * 24 * time.Hour, bytes: 256 << 20}, writing: make(chan struct{}, 1)}
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return nil, s.explain(err)
	}
	err := s.locked(ctx, func() error {
		if err := s.connect(ctx); err != nil {
			return err
		}
		if _, err := s.db.ExecContext(ctx, logIndexes); err != nil {
			return errors.Join(err, s.Close())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// logIndexes serve `beam log`. They are in no migration, because a workspace would write them and never read them.
const logIndexes = `CREATE INDEX IF NOT EXISTS events_by_time ON events (time_us, id);
	CREATE INDEX IF NOT EXISTS events_by_verdict ON events (verdict, time_us, id)`

// Close closes the store.
func (s *Store) Close() (err error) {
	if s.anchor != nil {
		err = s.anchor.Close()
	}
	return s.explain(errors.Join(err, s.writer.Close(), s.db.Close()))
}

func (s *Store) connect(ctx context.Context) error {
	// SQLite would make the file readable by all, and gives its side files the mode of this one. An existing file
	// is not opened here: closing it would drop the locks of this process's other connections.
	file, _, err := files.OpenFile(Path(s.stateDir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// A power cut may lose a person's last batches, but their cursors with them, so they are taken in again.
	tuning := "&_synchronous=NORMAL"
	if s.durable {
		// A longer log lets one checkpoint write a busy page once for many commits.
		tuning = "&_synchronous=FULL&_pragma=wal_autocheckpoint(16000)&_pragma=journal_size_limit(134217728)"
	}
	address := "file:" + url.PathEscape(filepath.ToSlash(Path(s.stateDir))) + "?_busy_timeout=10000&_journal_mode=WAL&_foreign_keys=1&_txlock=immediate" + tuning
	if s.db, err = sql.Open("sqlite", address); err != nil {
		return err
	}
	// Each connection reads the schema and fills a cache, so they are few and are kept.
	s.db.SetMaxOpenConns(maxConnections)
	s.db.SetMaxIdleConns(maxConnections)
	s.reader, s.writer = s.db, s.db
	if err = migrate(ctx, s.db, goose.DialectSQLite3); err == nil && s.durable {
		// A connection drops its cache whenever another has written, so one makes all the changes, and has a large one.
		s.writer, err = sql.Open("sqlite", address+"&_pragma=cache_size(-64000)")
		s.reader = &prepared{DB: s.db, statements: map[string]*sql.Stmt{}}
	}
	if err != nil {
		return errors.Join(err, s.db.Close())
	}
	return nil
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, options ...goose.ProviderOption) error {
	steps, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, steps, options...)
	if err != nil {
		return err
	}
	// When goose cannot read its table it retries for seconds and then hides the cause, so damage is found out first.
	if _, err := db.ExecContext(ctx, `SELECT max(version_id) FROM `+goose.DefaultTablename); isDamage(err) {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current < known {
		_, err = provider.Up(ctx)
		return err
	}
	return versioned.Check("it", current, known)
}

// locked runs work while no other process or goroutine changes the store.
func (s *Store) locked(ctx context.Context, work func() error) error {
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock, err := files.Lock(waiting, filepath.Join(s.stateDir, "store.lock"))
	if errors.Is(err, files.ErrLocked) {
		err = fmt.Errorf("%w; look for a beam command that is suspended", err)
	}
	if err != nil {
		return s.explain(err)
	}
	return s.explain(errors.Join(work(), lock.Close()))
}

// explain names the store in an error, and the way out where there is one.
func (s *Store) explain(err error) error {
	if _, explained := errors.AsType[explainedError](err); err == nil || explained {
		return err
	}
	return explainedError{s.explanation(err)}
}

type explainedError struct{ error }

func (e explainedError) Unwrap() error { return e.error }

func (s *Store) explanation(err error) error {
	if s.postgres {
		return fmt.Errorf("use the PostgreSQL database: %w", err)
	}
	if isDamage(err) {
		return s.damaged(err)
	}
	_, fromFile := errors.AsType[*fs.PathError](err)
	if fromFile || hasCode(err, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) {
		err = fmt.Errorf("%w; check that %s is a folder of yours, on a writable disk with room", err, s.stateDir)
	}
	return fmt.Errorf("use the store %s: %w", Path(s.stateDir), err)
}

func isDamage(err error) bool { return hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) }

// hasCode reports whether SQLite failed with one of the primary result codes, which are the low byte.
func hasCode(err error, codes ...int) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, cause.Code()&0xff)
}

func (s *Store) damaged(cause error) error {
	if s.durable {
		return fmt.Errorf("the store %s %w: %w. It holds the only copy of its data: restore it from a backup, or move it aside to start anew",
			Path(s.stateDir), ErrDamaged, cause)
	}
	return fmt.Errorf("the store %s %w: %w. Move it aside and try again: a new one is filled from the journal. "+
		"Agents are still guarded meanwhile", Path(s.stateDir), ErrDamaged, cause)
}
