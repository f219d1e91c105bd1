package people

import (
	"context"
	"database/sql"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// Scope is what an export token may read.
type Scope string

// The scopes.
const (
	Records Scope = "records"
	Metrics Scope = "metrics"
)

// ExportToken lets a program read, and change nothing.
type ExportToken struct {
	ID, Name string
	Scope    Scope
	// Maker is an email.
	Maker   string
	Created time.Time
}

const maxExportTokens = 50

const selectExportTokens = `SELECT t.id, t.name, t.scope, u.email, t.created_us FROM export_tokens t JOIN users u ON u.id = t.maker_id `

func (t *ExportToken) fields() []any {
	return []any{&t.ID, &t.Name, &t.Scope, &t.Maker, store.Time(&t.Created)}
}

// ExportTokens returns all of them, oldest first.
func ExportTokens(ctx context.Context, from store.Reader) ([]ExportToken, error) {
	return store.All(ctx, from, (*ExportToken).fields, selectExportTokens+`ORDER BY t.id`)
}

// FindExportToken returns the token that has a secret, or store.ErrNotFound.
func FindExportToken(ctx context.Context, from store.Reader, secret string) (ExportToken, error) {
	return store.One(ctx, from, (*ExportToken).fields, selectExportTokens+`WHERE t.token_hash = $1`, token.Hash(secret))
}

// NewExportToken returns the secret of a new token.
func (m Manager) NewExportToken(ctx context.Context, name string, scope Scope) (string, error) {
	all, err := ExportTokens(ctx, m.tx)
	switch {
	case err != nil:
		return "", err
	case m.may(Member) != nil:
		return "", ErrOutranked
	case name == "" || checkName(name) != nil:
		return "", fleet.Problemf("Name the token after what will use it, in at most %d characters.", maxName)
	case scope != Records && scope != Metrics:
		return "", fleet.Problem("Choose what the token may read.")
	case len(all) >= maxExportTokens:
		return "", fleet.Problemf("A workspace has at most %d export tokens. Revoke one first.", maxExportTokens)
	}
	secret := token.Export.New()
	return secret, exec(ctx, m.tx, []any{token.ID(), token.Hash(secret), name, scope, m.ID, time.Now().UnixMicro()},
		`INSERT INTO export_tokens (id, token_hash, name, scope, maker_id, created_us) VALUES ($1, $2, $3, $4, $5, $6)`)
}

// RevokeExportToken deletes a token and returns its name.
func RevokeExportToken(ctx context.Context, tx *sql.Tx, id string) (string, error) {
	return store.One(ctx, tx, store.Column[string], `DELETE FROM export_tokens WHERE id = $1 RETURNING name`, id)
}
