package people

import (
	"context"
	"database/sql"
	"errors"
	"net/netip"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/store"
)

// The bounds of a password, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

// ErrWrongPassword is all that a failed sign-in learns, whether or not the account exists.
const ErrWrongPassword fleet.Problem = "The email or the password is wrong."

// Hash is the form in which a password is stored. It names its own algorithm and cost.
type Hash string

// cost is what OWASP recommends.
var cost = argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashing keeps a crowd at the sign-in page from taking all the memory and processors.
var hashing = semaphore.NewWeighted(2)

// HashPassword hashes a new password, or says why it will not do. It is slow, so it is kept out of transactions.
func HashPassword(ctx context.Context, password, email string) (Hash, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword {
		return "", fleet.Problemf("A password has %d to %d characters. A few unrelated words make a good one.", MinPassword, MaxPassword)
	}
	if isObvious(strings.ToLower(password), fold(email)) {
		return "", fleet.Problem("That password is too easy to guess. A few unrelated words make a good one.")
	}
	return hash(ctx, password)
}

// isObvious catches the usual ways to pad a password to the least length.
func isObvious(password, email string) bool {
	const runs = "01234567890123456789 abcdefghijklmnopqrstuvwxyz qwertyuiopasdfghjklzxcvbnm"
	repeats := strings.Index((password + password)[1:], password)+1 < len(password)
	word := strings.Trim(password, "0123456789!.-_ ")
	mailbox, _, _ := strings.Cut(email, "@")
	return repeats || strings.Contains(runs, password) || password == email || word == mailbox || word == "password" || word == "qwerty"
}

func hash(ctx context.Context, password string) (Hash, error) {
	if err := hashing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer hashing.Release(1)
	encoded, err := argon2id.CreateHash(norm.NFKC.String(password), &cost)
	return Hash(encoded), err
}

// matches takes as long with no hash as with one.
func (h Hash) matches(ctx context.Context, password string) (bool, error) {
	if h == "" {
		_, err := hash(ctx, password)
		return false, err
	}
	if err := hashing.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer hashing.Release(1)
	return argon2id.ComparePasswordAndHash(norm.NFKC.String(password), string(h))
}

// Proof says that a password was right.
type Proof struct {
	userID string
	hash   Hash
}

// CheckPassword returns a proof, ErrWrongPassword or throttle.Exceeded. One network alone cannot lock a person out.
func CheckPassword(ctx context.Context, s *store.Store, email, password string, from netip.Addr) (Proof, error) {
	email, network := fold(email), throttle.Network(from)
	limits := []throttle.Limit{
		{Key: "sign-in from " + network, Attempts: 100, Period: 15 * time.Minute},
		{Key: "sign-in from " + network + " as " + email, Attempts: 10, Period: 15 * time.Minute},
		{Key: "sign-in as " + email, Attempts: 100, Period: time.Hour},
	}
	if err := throttle.Take(ctx, s, limits...); err != nil {
		return Proof{}, err
	}
	proof, err := store.One(ctx, s.Read(), func(p *Proof) []any { return []any{&p.userID, &p.hash} },
		`SELECT id, password_hash FROM users WHERE email = $1 AND NOT disabled`, email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return Proof{}, err
	}
	right, err := proof.hash.matches(ctx, password)
	if err != nil {
		return Proof{}, err
	}
	if !right {
		return Proof{}, ErrWrongPassword
	}
	return proof, throttle.Refund(ctx, s, limits...)
}

// User returns whose password it was, unless that has been changed or they have been disabled since it was checked.
func (p Proof) User(ctx context.Context, tx *sql.Tx) (User, error) {
	if err := lock(ctx, tx); err != nil {
		return User{}, err
	}
	user, err := store.One(ctx, tx, (*User).fields, selectUsers+`WHERE id = $1 AND password_hash = $2 AND NOT disabled`, p.userID, p.hash)
	if errors.Is(err, store.ErrNotFound) {
		err = ErrWrongPassword
	}
	return user, err
}

// SetPassword changes a person's password, and ends their sessions and links.
func SetPassword(ctx context.Context, tx *sql.Tx, user User, password Hash) error {
	if err := exec(ctx, tx, []any{password, user.ID}, `UPDATE users SET password_hash = $1 WHERE id = $2`); err != nil {
		return err
	}
	if err := dropLinks(ctx, tx, user.Email); err != nil {
		return err
	}
	return endSessions(ctx, tx, user.ID)
}
