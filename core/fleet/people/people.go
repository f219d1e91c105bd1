// Package people is who belongs to a workspace, what each may do to the others, and how they prove who they are.
//
// An owner manages everyone, and an admin manages members. There is always an owner who is not disabled. What a person
// has handed out (links, tokens) lasts only while they keep their role. Credentials are stored only as hashes.
package people

import (
	"context"
	"database/sql"
	"errors"
	"net/mail"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// Role is what a person may do.
type Role string

// The roles.
const (
	Member Role = "member"
	Admin  Role = "admin"
	Owner  Role = "owner"
)

// Manages returns the roles that a person of this one may give, and whose holders they may change.
func (r Role) Manages() []Role {
	switch r {
	case Owner:
		return []Role{Member, Admin, Owner}
	case Admin:
		return []Role{Member}
	default:
		return nil
	}
}

// User is a person.
type User struct {
	ID, Email, Name     string
	Role                Role
	Disabled            bool
	HasPassword, HasSSO bool
	Created, SignedIn   time.Time
}

const (
	userColumns = `id, email, name, role, disabled, password_hash <> '', sso_subject <> '', created_us, signed_in_us`
	selectUsers = `SELECT ` + userColumns + ` FROM users `
)

func (u *User) fields() []any {
	return []any{&u.ID, &u.Email, &u.Name, &u.Role, &u.Disabled, &u.HasPassword, &u.HasSSO, store.Time(&u.Created), store.Time(&u.SignedIn)}
}

// Get returns a person, or store.ErrNotFound.
func Get(ctx context.Context, from store.Reader, id string) (User, error) {
	return store.One(ctx, from, (*User).fields, selectUsers+`WHERE id = $1`, id)
}

// ByEmail returns a person, or store.ErrNotFound.
func ByEmail(ctx context.Context, from store.Reader, email string) (User, error) {
	return store.One(ctx, from, (*User).fields, selectUsers+`WHERE email = $1`, fold(email))
}

// List returns the people whose name or email holds search, in the order of their emails, from the one past after.
func List(ctx context.Context, from store.Reader, search, after string, limit int) ([]User, error) {
	return store.All(ctx, from, (*User).fields, selectUsers+`WHERE email > $1 AND (email LIKE lower($2) ESCAPE '!' OR lower(name) LIKE lower($2) ESCAPE '!')
		ORDER BY email LIMIT $3`, after, store.Containing(search), limit)
}

// Add adds a person who has no way to sign in yet.
func Add(ctx context.Context, tx *sql.Tx, email, name string, role Role) (User, error) {
	email, err := ParseEmail(email)
	if err == nil {
		err = checkName(name)
	}
	if err == nil {
		err = checkIsNew(ctx, tx, email)
	}
	if err != nil {
		return User{}, err
	}
	user := User{ID: token.ID(), Email: email, Name: name, Role: role, Created: time.Now()}
	_, err = tx.ExecContext(ctx, `INSERT INTO users (id, email, name, role, created_us) VALUES ($1, $2, $3, $4, $5)`,
		user.ID, email, name, role, user.Created.UnixMicro())
	return user, err
}

func checkIsNew(ctx context.Context, from store.Reader, email string) error {
	_, err := ByEmail(ctx, from, email)
	if err == nil {
		return fleet.Problem(email + " already has an account.")
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// Rename changes what a person is called.
func Rename(ctx context.Context, tx *sql.Tx, id, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE users SET name = $1 WHERE id = $2`, name, id)
	return err
}

const maxName = 100

func checkName(name string) error {
	if utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fleet.Problemf("A name is one line of at most %d characters.", maxName)
	}
	return nil
}

// fold lowers only ASCII: Unicode would make the Kelvin sign a k, and so one person's address another's.
func fold(email string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}, strings.TrimSpace(email))
}

// ParseEmail returns the form in which an address is stored. It is ASCII, so that none can pass for another.
func ParseEmail(text string) (string, error) {
	email := fold(text)
	parsed, err := mail.ParseAddress(email)
	if err != nil || parsed.Address != email || len(email) > 254 || strings.ContainsFunc(email, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "", fleet.Problem("Give an email address in plain letters, such as name@example.com.")
	}
	return email, nil
}
