package devices

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// Enrolment is a token with which devices join by themselves. It lets its holder do nothing else.
type Enrolment struct {
	ID, Name, Author string
	// With a zero Expires or MaxUses there is no such limit.
	Created, Expires, Revoked time.Time
	MaxUses, Uses             int64
}

// Ended says why the token lets no more devices in, or is "" while it does.
func (e Enrolment) Ended() string {
	switch {
	case !e.Revoked.IsZero():
		return "revoked"
	case !e.Expires.IsZero() && time.Now().After(e.Expires):
		return "expired"
	case e.MaxUses > 0 && e.Uses >= e.MaxUses:
		return "used up"
	}
	return ""
}

func (e *Enrolment) fields() []any {
	return []any{&e.ID, &e.Name, &e.Author, store.Time(&e.Created), store.Time(&e.Expires), store.Time(&e.Revoked), &e.MaxUses, &e.Uses}
}

const enrolmentColumns = "id, name, author, created_us, expires_us, revoked_us, max_uses, uses"

// NewEnrolment returns the secret of a token with e's name, author and limits.
func NewEnrolment(ctx context.Context, tx *sql.Tx, e Enrolment) (string, error) {
	secret := token.Enrolment.New()
	_, err := tx.ExecContext(ctx, `
		INSERT INTO enrolment_tokens (id, token_hash, name, author, created_us, expires_us, max_uses) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		token.ID(), token.Hash(secret), e.Name, e.Author, time.Now().UnixMicro(), store.Micros(e.Expires), e.MaxUses)
	return secret, err
}

// Enrolments returns the tokens, newest first, from the one past the id after.
func Enrolments(ctx context.Context, from store.Reader, after string, limit int) ([]Enrolment, error) {
	c := conditions{where: " WHERE TRUE"}
	c.add("id < ?", after)
	return store.All(ctx, from, (*Enrolment).fields,
		`SELECT `+enrolmentColumns+` FROM enrolment_tokens`+c.where+` ORDER BY id DESC LIMIT `+strconv.Itoa(limit), c.args...)
}

// RevokeEnrolment ends a token. The devices that joined by it stay.
func RevokeEnrolment(ctx context.Context, tx *sql.Tx, id string) (Enrolment, error) {
	return store.One(ctx, tx, (*Enrolment).fields,
		`UPDATE enrolment_tokens SET revoked_us = $1 WHERE id = $2 RETURNING `+enrolmentColumns, time.Now().UnixMicro(), id)
}

// Enrol lets a device in by a token, which it returns. It returns none for a device that is in already.
func Enrol(ctx context.Context, tx *sql.Tx, join fleet.Join) (*Enrolment, error) {
	if err := checkToken(join.Token); err != nil {
		return nil, err
	}
	// The update takes the row's lock, so that devices which come together are counted one by one.
	e, err := store.One(ctx, tx, (*Enrolment).fields,
		`UPDATE enrolment_tokens SET uses = uses WHERE token_hash = $1 RETURNING `+enrolmentColumns, token.Hash(join.Enrolment))
	if err != nil {
		return nil, orProblem(err, "The enrolment token is not one of this workspace's.")
	}
	if _, added, err := add(ctx, tx, token.Hash(join.Token), cleanMachine(join.Machine), "", e.ID); err != nil || !added {
		return nil, err
	}
	if ended := e.Ended(); ended != "" {
		return nil, fleet.Problem("The enrolment token is " + ended + ". An admin can make a new one.")
	}
	_, err = tx.ExecContext(ctx, `UPDATE enrolment_tokens SET uses = uses + 1 WHERE id = $1`, e.ID)
	return &e, err
}
