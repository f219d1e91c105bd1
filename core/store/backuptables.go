package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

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
