package people

import (
	"context"
	"database/sql"
	"errors"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/store"
)

// Identity is whom an identity provider vouches for.
type Identity struct {
	Issuer, Subject, Name string
	// VerifiedEmail is empty unless the provider has checked it.
	VerifiedEmail string
	// MayJoin is true when they need no invitation.
	MayJoin bool
}

// Admit returns the account of an identity, and whether it is new. An email finds the account only the first time:
// addresses get passed on to other people, and subjects do not.
func Admit(ctx context.Context, tx *sql.Tx, id Identity) (user User, joined bool, err error) {
	if err := lock(ctx, tx); err != nil {
		return User{}, false, err
	}
	user, err = store.One(ctx, tx, (*User).fields, selectUsers+`WHERE sso_issuer = $1 AND sso_subject = $2 AND sso_subject <> ''`, id.Issuer, id.Subject)
	if errors.Is(err, store.ErrNotFound) {
		user, joined, err = bind(ctx, tx, id)
	}
	if err == nil && user.Disabled {
		err = fleet.Problem("Your account is disabled. Ask an admin of this workspace.")
	}
	return user, joined, err
}

func bind(ctx context.Context, tx *sql.Tx, id Identity) (user User, joined bool, err error) {
	if id.VerifiedEmail == "" {
		return User{}, false, fleet.Problem("The identity provider did not give a verified email address for you.")
	}
	user, err = ByEmail(ctx, tx, id.VerifiedEmail)
	if joined = errors.Is(err, store.ErrNotFound); joined {
		user, err = join(ctx, tx, id)
	}
	if err != nil {
		return User{}, false, err
	}
	user, err = store.One(ctx, tx, (*User).fields, `UPDATE users SET sso_issuer = $1, sso_subject = $2 WHERE id = $3 AND sso_issuer <> $1 RETURNING `+userColumns,
		id.Issuer, id.Subject, user.ID)
	if errors.Is(err, store.ErrNotFound) {
		err = fleet.Problem(id.VerifiedEmail + " belongs to another account at the identity provider. Ask an admin to unlink it.")
	}
	if err != nil {
		return User{}, false, err
	}
	// A password would outlast their account at the provider, and may have been chosen by whoever held their link.
	return user, joined, SetPassword(ctx, tx, user, "")
}

func join(ctx context.Context, tx *sql.Tx, id Identity) (User, error) {
	link, err := findLink(ctx, tx, "email", id.VerifiedEmail)
	if errors.Is(err, store.ErrNotFound) {
		if !id.MayJoin {
			return User{}, fleet.Problem(id.VerifiedEmail + " has not been invited. Ask an admin of this workspace.")
		}
		link, err = Link{Role: Member}, nil
	}
	if err != nil {
		return User{}, err
	}
	if checkName(id.Name) != nil {
		id.Name = ""
	}
	user, err := Add(ctx, tx, id.VerifiedEmail, id.Name, link.Role)
	if err != nil {
		return User{}, err
	}
	return user, dropLinks(ctx, tx, user.Email)
}

// Unlink lets the next identity that has a person's email take their account, and ends their sessions.
func (m Manager) Unlink(ctx context.Context, user User) error {
	if err := m.SignOut(ctx, user); err != nil {
		return err
	}
	return exec(ctx, m.tx, []any{user.ID}, `UPDATE users SET sso_issuer = '', sso_subject = '' WHERE id = $1`)
}
