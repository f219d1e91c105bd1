// Package storetest gives a test a workspace's store, on either database.
package storetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/must"
)

// PostgresVariable holds the address of a PostgreSQL server. When it is set, tests use that in place of SQLite.
const PostgresVariable = "BEAM_TEST_POSTGRES"

// Store returns an empty workspace's store.
func Store(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.OpenWorkspace(t.Context(), t.TempDir(), NewDatabase(t))
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, s.Close()) })
	return s
}

// NewDatabase returns the address of an empty PostgreSQL database that lasts for the test, or "" for SQLite.
func NewDatabase(t testing.TB) string {
	server := os.Getenv(PostgresVariable)
	if server == "" {
		return ""
	}
	db, err := sql.Open("pgx", server)
	must.Succeed(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	_, err = db.ExecContext(t.Context(), "CREATE DATABASE "+name)
	must.Succeed(t, err)
	t.Cleanup(func() {
		_, err := db.ExecContext(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		must.Succeed(t, errors.Join(err, db.Close()))
	})
	address, err := url.Parse(server)
	must.Succeed(t, err)
	address.Path = name
	return address.String()
}
