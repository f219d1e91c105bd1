package devices

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// The refusals of a sign-in.
const (
	ErrBadToken  fleet.Problem = "The device's token is not of the form that Beam makes."
	ErrNoCode    fleet.Problem = "No device is waiting with that code. A code lasts ten minutes; run `beam connect` for a new one."
	ErrDeclined  fleet.Problem = "The device was turned away on the confirmation page."
	ErrRevoked   fleet.Problem = "This device has been revoked, or its user disabled."
	ErrOthersOwn fleet.Problem = "This device is someone else's. An admin can give it to you."
)

// codeLetters can be read aloud and spell no word. Eight of them are 34 bits.
const codeLetters = "BCDFGHJKLMNPQRSTVWXZ"

func newCode() string {
	var code []rune
	for len(code) < 8 {
		code = append(code, []rune(onlyCodeLetters(rand.Text()))...)
	}
	return CleanCode(string(code[:8]))
}

func onlyCodeLetters(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(codeLetters, r) {
			return r
		}
		return -1
	}, text)
}

// CleanCode returns a code as it is shown, however it was typed.
func CleanCode(typed string) string {
	code := onlyCodeLetters(strings.ToUpper(typed))
	if len(code) > 4 {
		code = code[:4] + "-" + code[4:]
	}
	return code
}

// Waiting is a device that asks to be someone's.
type Waiting struct {
	Code string
	fleet.Machine
	// Address is where it called from.
	Address string
	hash    string
}

func (w *Waiting) fields() []any {
	return []any{&w.Code, &w.Name, &w.Account, &w.OS, &w.Version, &w.Address, &w.hash}
}

const waitingColumns = "code, name, account, os, version, address, token_hash"

func checkToken(secret string) error {
	if !token.Device.Starts(secret) || len(secret) != len(token.Device.New()) {
		return ErrBadToken
	}
	return nil
}

// StartSignIn returns the code by which a person lets a device in.
func StartSignIn(ctx context.Context, tx *sql.Tx, join fleet.Join, address string) (fleet.SignIn, error) {
	if err := checkToken(join.Token); err != nil {
		return fleet.SignIn{}, err
	}
	in, m := fleet.SignIn{Code: newCode(), Expires: time.Now().Add(fleet.CodeLife)}, cleanMachine(join.Machine)
	if _, err := tx.ExecContext(ctx, `DELETE FROM device_sign_ins WHERE token_hash = $1 OR expires_us < $2`,
		token.Hash(join.Token), time.Now().UnixMicro()); err != nil {
		return in, err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO device_sign_ins (`+waitingColumns+`, expires_us) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		in.Code, m.Name, m.Account, m.OS, m.Version, address, token.Hash(join.Token), in.Expires.UnixMicro())
	return in, err
}

const stillWaiting = ` WHERE code = $1 AND expires_us > $2 AND outcome = ''`

// FindWaiting returns the device that shows a code.
func FindWaiting(ctx context.Context, from store.Reader, code string) (Waiting, error) {
	w, err := store.One(ctx, from, (*Waiting).fields, `SELECT `+waitingColumns+` FROM device_sign_ins`+stillWaiting, CleanCode(code), time.Now().UnixMicro())
	return w, orProblem(err, ErrNoCode)
}

func orProblem(err error, missing fleet.Problem) error {
	if errors.Is(err, store.ErrNotFound) {
		return missing
	}
	return err
}

const (
	confirmed = "confirmed"
	declined  = "declined"
)

// answer uses a code up.
func answer(ctx context.Context, tx *sql.Tx, code, outcome string) (Waiting, error) {
	w, err := store.One(ctx, tx, (*Waiting).fields, `UPDATE device_sign_ins SET outcome = $3`+stillWaiting+` RETURNING `+waitingColumns,
		CleanCode(code), time.Now().UnixMicro(), outcome)
	return w, orProblem(err, ErrNoCode)
}

// Decline turns away the device that shows a code.
func Decline(ctx context.Context, tx *sql.Tx, code string) (Waiting, error) {
	return answer(ctx, tx, code, declined)
}

// Confirm makes the device that shows a code the user's. It may be new, or one that IT enrolled for nobody.
func Confirm(ctx context.Context, tx *sql.Tx, code, user string) (Device, error) {
	w, err := answer(ctx, tx, code, confirmed)
	if err != nil {
		return Device{}, err
	}
	d, added, err := add(ctx, tx, w.hash, w.Machine, user, "")
	switch {
	case err != nil, added, d.User == user:
		return d, err
	case d.User != "":
		return d, ErrOthersOwn
	}
	return d, Assign(ctx, tx, d.ID, user)
}

// add returns the device that has a token, which it makes if there is none.
func add(ctx context.Context, tx *sql.Tx, hash string, m fleet.Machine, user, enrolment string) (d Device, added bool, err error) {
	id := token.ID()
	if _, err = tx.ExecContext(ctx, `
		INSERT INTO devices (id, token_hash, name, account, os, version, user_id, enrolment_id, created_us)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (token_hash) DO NOTHING`,
		id, hash, m.Name, m.Account, m.OS, m.Version, user, enrolment, time.Now().UnixMicro()); err != nil {
		return d, false, err
	}
	if d, err = store.One(ctx, tx, (*Device).fields, selectDevices()+`WHERE d.token_hash = $1`, hash); d.State == Revoked {
		err = ErrRevoked
	}
	return d, d.ID == id, err
}

// SignedIn reports whether a person has confirmed the device that has a token. It is an error if nobody will.
func SignedIn(ctx context.Context, from store.Reader, secret string) (bool, error) {
	outcome, err := store.One(ctx, from, store.Column[string],
		`SELECT outcome FROM device_sign_ins WHERE token_hash = $1 AND (expires_us > $2 OR outcome <> '')`, token.Hash(secret), time.Now().UnixMicro())
	if outcome == declined {
		err = ErrDeclined
	}
	return outcome == confirmed, orProblem(err, ErrNoCode)
}
