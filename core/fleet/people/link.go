package people

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// Purpose is why a link was made.
type Purpose string

// The purposes. The first two are the operator's, who has the database anyway.
const (
	FirstOwner Purpose = "first-owner"
	Recovery   Purpose = "recovery"
	Invitation Purpose = "invitation"
	Reset      Purpose = "reset"
)

// Life is how long a link for this purpose works.
func (p Purpose) Life() time.Duration {
	if p == Invitation {
		return 7 * 24 * time.Hour
	}
	return 24 * time.Hour
}

// Link lets its holder, once, choose the password of an account.
type Link struct {
	ID      string
	Purpose Purpose
	// Email is empty for the first owner, who gives their own.
	Email   string
	Role    Role
	Expires time.Time
}

// ErrDeadLink is the error for a link that does not work, whatever the reason.
const ErrDeadLink fleet.Problem = "This link has been used, withdrawn or has expired. Ask for a new one."

const selectLinks = `SELECT id, purpose, email, role, expires_us FROM user_links WHERE expires_us > $1 AND `

func (l *Link) fields() []any {
	return []any{&l.ID, &l.Purpose, &l.Email, &l.Role, store.Time(&l.Expires)}
}

func findLink(ctx context.Context, from store.Reader, column, value string) (Link, error) {
	return store.One(ctx, from, (*Link).fields, selectLinks+column+` = $2`, time.Now().UnixMicro(), value)
}

// FindLink returns the link that has a secret, without using it up.
func FindLink(ctx context.Context, from store.Reader, secret string) (Link, error) {
	link, err := findLink(ctx, from, "token_hash", token.Hash(secret))
	if errors.Is(err, store.ErrNotFound) {
		err = ErrDeadLink
	}
	return link, err
}

// Invitations returns those that are open, in the order of their emails, from the one past after.
func Invitations(ctx context.Context, from store.Reader, after string, limit int) ([]Link, error) {
	return store.All(ctx, from, (*Link).fields, selectLinks+`purpose = $2 AND email > $3 ORDER BY email LIMIT $4`, time.Now().UnixMicro(), Invitation, after, limit)
}

// newLink returns a link's secret. It takes the place of any other link for that email.
func newLink(ctx context.Context, tx *sql.Tx, link Link, makerID string) (string, error) {
	if err := exec(ctx, tx, []any{link.Email}, `DELETE FROM user_links WHERE email = $1 AND email <> ''`); err != nil {
		return "", err
	}
	secret := token.Link.New()
	return secret, exec(ctx, tx, []any{token.ID(), token.Hash(secret), link.Purpose, link.Email, link.Role, makerID, time.Now().Add(link.Purpose.Life()).UnixMicro()},
		`INSERT INTO user_links (id, token_hash, purpose, email, role, maker_id, expires_us) VALUES ($1, $2, $3, $4, $5, $6, $7)`)
}

// FirstOwnerLink returns the secret of a link that makes the first owner, or "" if there is one. Each replica makes
// its own, and all of them die when one is used.
func FirstOwnerLink(ctx context.Context, tx *sql.Tx) (string, error) {
	if err := lock(ctx, tx); err != nil {
		return "", err
	}
	if owned, err := HasOwner(ctx, tx); owned || err != nil {
		return "", err
	}
	return newLink(ctx, tx, Link{Purpose: FirstOwner, Role: Owner}, "")
}

// RecoveryLink returns the secret of a link that makes its holder an owner with this email, whatever state the account is in.
func RecoveryLink(ctx context.Context, tx *sql.Tx, email string) (string, error) {
	email, err := ParseEmail(email)
	if err != nil {
		return "", err
	}
	return newLink(ctx, tx, Link{Purpose: Recovery, Email: email, Role: Owner}, "")
}

// Invite returns the secret of a link that makes an account.
func (m Manager) Invite(ctx context.Context, email string, role Role) (string, error) {
	email, err := ParseEmail(email)
	if err != nil {
		return "", err
	}
	if err := checkIsNew(ctx, m.tx, email); err != nil {
		return "", err
	}
	return m.replaceLink(ctx, Link{Purpose: Invitation, Email: email, Role: role})
}

// ResetLink returns the secret of a link with which a person chooses a new password.
func (m Manager) ResetLink(ctx context.Context, user User) (string, error) {
	if user.Disabled {
		return "", fleet.Problem(user.Email + " is disabled. Enable them first.")
	}
	if user.HasSSO {
		return "", fleet.Problem(user.Email + " uses single sign-on. To give them a password, unlink them first.")
	}
	return m.replaceLink(ctx, Link{Purpose: Reset, Email: user.Email, Role: user.Role})
}

func (m Manager) replaceLink(ctx context.Context, link Link) (string, error) {
	earlier, err := findLink(ctx, m.tx, "email", link.Email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	if err := cmp.Or(m.may(link.Role), m.may(cmp.Or(earlier.Role, link.Role))); err != nil {
		return "", err
	}
	return newLink(ctx, m.tx, link, m.ID)
}

// Withdraw makes a link useless.
func (m Manager) Withdraw(ctx context.Context, id string) (Link, error) {
	link, err := findLink(ctx, m.tx, "id", id)
	if err == nil {
		err = m.may(link.Role)
	}
	if err != nil {
		return link, err
	}
	return link, exec(ctx, m.tx, []any{id}, `DELETE FROM user_links WHERE id = $1`)
}

// Redeem uses a link up and returns its account, which it makes if need be. email is read only for the first owner.
func Redeem(ctx context.Context, tx *sql.Tx, secret, email, name string, password Hash) (User, error) {
	if err := lock(ctx, tx); err != nil {
		return User{}, err
	}
	link, err := FindLink(ctx, tx, secret)
	if err != nil {
		return User{}, err
	}
	user, err := ByEmail(ctx, tx, link.Email)
	switch {
	case errors.Is(err, store.ErrNotFound):
		user, err = Add(ctx, tx, cmp.Or(link.Email, email), name, link.Role)
	case err == nil && link.Purpose == Recovery:
		err = setStanding(ctx, tx, user, Owner, false)
	}
	if err != nil {
		return User{}, err
	}
	return user, SetPassword(ctx, tx, user, password)
}

// dropLinks drops an account's links, and those for the first owner if there now is one.
func dropLinks(ctx context.Context, tx *sql.Tx, email string) error {
	return exec(ctx, tx, []any{email, Owner}, `DELETE FROM user_links WHERE email = $1 OR email = '' AND EXISTS (SELECT 1 FROM users WHERE role = $2)`)
}
