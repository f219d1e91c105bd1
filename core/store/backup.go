package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/beamguard/beam/platform/files"
)

// A backup is a SQLite store, whatever it was taken from. So it carries the version of its schema, migrations bring an
// old one up to date, and it moves a workspace from one kind of database to the other.

// Backup writes all of the store, as it is at one moment, to a new private file. The file appears only when it is whole.
func (s *Store) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; name a new file", path)
	}
	return inScratch(filepath.Dir(path), func(dir string) error {
		var err error
		if s.postgres {
			err = useSQLite(ctx, dir, func(to *Store) error { return to.fillFromPostgres(ctx, s) })
		} else if err = os.WriteFile(Path(dir), nil, 0o600); err == nil {
			_, err = s.db.ExecContext(ctx, `VACUUM INTO $1`, Path(dir))
		}
		if hasCode(err, sqlite3.SQLITE_FULL) {
			err = fmt.Errorf("%w; free some space on that disk", err)
		}
		if err != nil {
			return fmt.Errorf("back up to %s: %w", path, err)
		}
		return moveSynced(Path(dir), path)
	})
}

// Restore makes a workspace's store from a backup, where OpenWorkspace will find it and where there is none. The backup
// is only read. finish sees the restored store before anyone else can, and may refuse it.
func Restore(ctx context.Context, backup, dir, address string, finish func(*sql.Tx) error) error {
	for _, suffix := range []string{"", "-wal"} {
		if _, err := os.Lstat(Path(dir) + suffix); err == nil && address == "" {
			return fmt.Errorf("%s holds a workspace already; stop its server and move that folder aside", dir)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return inScratch(dir, func(scratch string) error {
		if err := copyBackup(ctx, backup, Path(scratch)); err != nil {
			return fmt.Errorf("%s cannot be restored: %w", backup, err)
		}
		err := useSQLite(ctx, scratch, func(from *Store) error {
			if err := from.Write(ctx, finish); err != nil || address == "" {
				return err
			}
			to, err := OpenWorkspace(ctx, "", address)
			if err != nil {
				return err
			}
			return errors.Join(to.fillFromSQLite(ctx, from), to.Close())
		})
		if err != nil || address != "" {
			return err
		}
		return moveSynced(Path(scratch), Path(dir))
	})
}

func inScratch(parent string, work func(dir string) error) error {
	files.RemoveAbandoned(parent)
	dir := filepath.Join(parent, files.TempName())
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

func useSQLite(ctx context.Context, dir string, work func(*Store) error) error {
	s, err := OpenWorkspace(ctx, dir, "")
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.Close())
}

func moveSynced(from, to string) error {
	file, err := os.OpenFile(from, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return files.SyncDir(filepath.Dir(to))
}

// copyBackup copies a file, and checks that it is a whole store.
func copyBackup(ctx context.Context, from, to string) error {
	if info, err := os.Stat(from + "-wal"); err == nil && info.Size() > 0 {
		return errors.New("part of it is in its -wal file, as it is in use or was not closed; make a backup with `beam workspace backup`")
	}
	source, _, err := files.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err = errors.Join(err, target.Close()); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(to)))
	if err != nil {
		return err
	}
	defer db.Close()
	var state string
	if err := db.QueryRowContext(ctx, `SELECT quick_check FROM pragma_quick_check, `+goose.DefaultTablename).Scan(&state); err != nil || state != "ok" {
		return fmt.Errorf("it is damaged, or is not a backup (%v)", cmp.Or[any](err, state))
	}
	return nil
}

// table is one that is copied.
type table struct {
	name    string
	columns []string
}

func (t table) selection() string {
	return `SELECT "` + strings.Join(t.columns, `", "`) + `" FROM "` + t.name + `"`
}

// tables returns those of a SQLite store, in the order in which they were made: each after those that it refers to.
func (s *Store) tables(ctx context.Context) ([]table, error) {
	text := func(name *string) []any { return []any{name} }
	names, err := All(ctx, s.db, text, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> $1 ORDER BY rowid`, goose.DefaultTablename)
	tables := make([]table, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		tables[i].name = names[i]
		tables[i].columns, err = All(ctx, s.db, text, `SELECT name FROM pragma_table_info($1)`, names[i])
	}
	return tables, err
}

// cursor reads a table's rows as values of whatever type they are.
type cursor struct {
	*sql.Rows
	types []*sql.ColumnType
}

func (t table) read(ctx context.Context, from Reader, use func(cursor) error) error {
	rows, err := from.QueryContext(ctx, t.selection())
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err == nil {
		err = cmp.Or(use(cursor{rows, types}), rows.Err())
	}
	if err != nil {
		return fmt.Errorf("copy the table %s: %w", t.name, err)
	}
	return nil
}

// Values returns the current row.
func (c cursor) Values() ([]any, error) {
	values, places := make([]any, len(c.types)), make([]any, len(c.types))
	for i := range values {
		places[i] = &values[i]
	}
	err := c.Scan(places...)
	for i, column := range c.types {
		switch value := values[i].(type) {
		case int64:
			if column.DatabaseTypeName() == "BOOLEAN" { // SQLite keeps these as numbers.
				values[i] = value != 0
			}
		case []byte:
			values[i] = append([]byte{}, value...) // An empty one is read as nil, which would be written as NULL.
		}
	}
	return values, err
}

// empty removes the rows that migrations put in a new store.
func empty(ctx context.Context, tx *sql.Tx, tables []table) error {
	for _, t := range slices.Backward(tables) {
		if _, err := tx.ExecContext(ctx, `DELETE FROM "`+t.name+`"`); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) fillFromPostgres(ctx context.Context, from *Store) error {
	tables, err := s.tables(ctx)
	if err != nil {
		return err
	}
	snapshot, err := from.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }() // It has changed nothing.
	return s.Write(ctx, func(tx *sql.Tx) error {
		if err := empty(ctx, tx, tables); err != nil {
			return err
		}
		for _, t := range tables {
			if err := t.read(ctx, snapshot, func(rows cursor) error { return t.insert(ctx, tx, rows) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t table) insert(ctx context.Context, tx *sql.Tx, rows cursor) error {
	insert, err := tx.PrepareContext(ctx, `INSERT INTO "`+t.name+`" VALUES (?`+strings.Repeat(", ?", len(t.columns)-1)+`)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for rows.Next() {
		values, err := rows.Values()
		if err != nil {
			return err
		}
		if _, err := insert.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) fillFromSQLite(ctx context.Context, from *Store) error {
	tables, err := from.tables(ctx)
	if err != nil {
		return err
	}
	// COPY is not in database/sql, so the transaction's connection is also used directly.
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after Commit.
	if err := claimUnused(ctx, tx); err != nil {
		return err
	}
	if err := empty(ctx, tx, tables); err != nil {
		return err
	}
	for _, t := range tables {
		if err := t.read(ctx, from.db, func(rows cursor) error { return t.copyIn(ctx, conn, rows) }); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// claimUnused fails for a workspace that anyone has joined, and keeps them from joining until the transaction ends.
func claimUnused(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `LOCK TABLE users`); err != nil {
		return err
	}
	var used bool
	err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM users)`).Scan(&used)
	if err == nil && used {
		return errors.New("the database holds a workspace already; restore into a new one")
	}
	return err
}

func (t table) copyIn(ctx context.Context, conn *sql.Conn, rows cursor) error {
	return conn.Raw(func(driver any) error {
		postgres, ok := driver.(*stdlib.Conn)
		if !ok {
			return fmt.Errorf("the connection is a %T", driver)
		}
		_, err := postgres.Conn().CopyFrom(ctx, pgx.Identifier{t.name}, t.columns, rows)
		return err
	})
}
