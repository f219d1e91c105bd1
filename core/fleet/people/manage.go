package people

import (
	"context"
	"database/sql"
	"slices"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/store"
)

// The refusals of a change to someone.
const (
	ErrOutranked fleet.Problem = "Only an owner may do that: admins manage members."
	ErrLastOwner fleet.Problem = "A workspace needs an owner. Make someone else one first."
)

// lock makes changes to people take turns, so that two owners cannot each remove the other.
func lock(ctx context.Context, tx *sql.Tx) error {
	return exec(ctx, tx, nil, `UPDATE workspace_settings SET session_hours = session_hours`)
}

// exec runs statements that have the same parameters.
func exec(ctx context.Context, tx *sql.Tx, args []any, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// Manager is a person in the middle of changing others.
type Manager struct {
	User
	tx *sql.Tx
}

// Manage starts changes by a person, with the role that they have now.
func Manage(ctx context.Context, tx *sql.Tx, id string) (Manager, error) {
	if err := lock(ctx, tx); err != nil {
		return Manager{}, err
	}
	user, err := Get(ctx, tx, id)
	return Manager{user, tx}, err
}

func (m Manager) may(role Role) error {
	if !slices.Contains(Owner.Manages(), role) {
		return fleet.Problem("Choose a role: member, admin or owner.")
	}
	if m.Disabled || !slices.Contains(m.Role.Manages(), role) {
		return ErrOutranked
	}
	return nil
}

// SetRole gives a person another role.
func (m Manager) SetRole(ctx context.Context, user User, role Role) error {
	if err := m.may(role); err != nil || role == user.Role {
		return err
	}
	return m.change(ctx, user, role, user.Disabled)
}

// SetDisabled shuts a person and their devices out, or lets them back.
func (m Manager) SetDisabled(ctx context.Context, user User, disabled bool) error {
	return m.change(ctx, user, user.Role, disabled)
}

func (m Manager) change(ctx context.Context, user User, role Role, disabled bool) error {
	if err := m.may(user.Role); err != nil {
		return err
	}
	if err := setStanding(ctx, m.tx, user, role, disabled); err != nil {
		return err
	}
	owned, err := HasOwner(ctx, m.tx)
	if err == nil && !owned {
		return ErrLastOwner
	}
	return err
}

func setStanding(ctx context.Context, tx *sql.Tx, user User, role Role, disabled bool) error {
	var lapsed []string
	if disabled {
		lapsed = append(lapsed, `DELETE FROM user_sessions WHERE user_id = $1`)
	}
	if disabled || role == Member {
		lapsed = append(lapsed, `DELETE FROM export_tokens WHERE maker_id = $1`)
	}
	// An admin who kept a member's reset link must not find that it now opens an owner's account.
	lapsed = append(lapsed, `DELETE FROM user_links WHERE maker_id = $1 OR email = (SELECT email FROM users WHERE id = $1)`)
	if err := exec(ctx, tx, []any{user.ID}, lapsed...); err != nil {
		return err
	}
	return exec(ctx, tx, []any{role, disabled, user.ID}, `UPDATE users SET role = $1, disabled = $2 WHERE id = $3`)
}

// SignOut ends every session of a person.
func (m Manager) SignOut(ctx context.Context, user User) error {
	if err := m.may(user.Role); err != nil {
		return err
	}
	return endSessions(ctx, m.tx, user.ID)
}

// HasOwner reports whether the workspace has an owner who is not disabled.
func HasOwner(ctx context.Context, from store.Reader) (owned bool, err error) {
	err = from.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM users WHERE role = $1 AND NOT disabled)`, Owner).Scan(&owned)
	return owned, err
}
