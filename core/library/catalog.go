package library

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/scan"
	"github.com/beamguard/beam/core/store"
)

// Mode is what admins allow.
type Mode string

// The modes.
const (
	// Open holds for review only what the scan would stop.
	Open     Mode = "open"
	Reviewed Mode = "reviewed"
	Off      Mode = "off"
)

// ReadMode returns the mode.
func ReadMode(ctx context.Context, from store.Reader) (Mode, error) {
	return store.One(ctx, from, func(m *Mode) []any { return []any{m} }, `SELECT mode FROM library_settings`)
}

// SetMode changes the mode. What has been approved stays so.
func SetMode(ctx context.Context, tx *sql.Tx, mode Mode) error {
	if !slices.Contains([]Mode{Open, Reviewed, Off}, mode) {
		return fleet.Problem("choose one of the modes")
	}
	_, err := tx.ExecContext(ctx, `UPDATE library_settings SET mode = $1`, mode)
	return err
}

// Person is who asks. One with no ID is a device that nobody has claimed, which may only read.
type Person struct {
	ID    string
	Admin bool
}

// Manages reports whether the person may publish to a version's share, and delete it.
func (p Person) Manages(v Version) bool { return p.Admin || p.ID == v.OwnerID }

// The refusals.
var (
	ErrOff      = errors.New("an admin has turned the team library off")
	ErrNotYours = errors.New("that name is a teammate's, and only they or an admin may change what it holds")
	ErrNobody   = errors.New("this device belongs to nobody yet; run `beam connect` to make it yours")
)

// Publish adds a draft, with what Inspect said of it, as the next version of the share that its title names.
func Publish(ctx context.Context, tx *sql.Tx, by Person, draft Draft, report scan.Report) (Version, error) {
	if by.ID == "" {
		return Version{}, ErrNobody
	}
	v := Version{Name: NameOf(draft.Title), Draft: draft, Digest: draft.content().Digest(), Status: Approved}
	err := tx.QueryRowContext(ctx, `INSERT INTO shares (name, owner_id, latest) VALUES ($1, $2, 1)
		ON CONFLICT (name) DO UPDATE SET latest = shares.latest + 1 RETURNING owner_id, latest`, v.Name, by.ID).Scan(&v.OwnerID, &v.Number)
	if err != nil {
		return v, err
	}
	if !by.Manages(v) {
		return v, ErrNotYours
	}
	earlier, err := History(ctx, tx, by, v.Name, 1)
	if err == nil && len(earlier) > 0 {
		err = v.mayFollow(earlier[0])
	}
	mode, modeErr := ReadMode(ctx, tx)
	if mode == Reviewed || report.Blocks() {
		v.Status = Pending
	}
	scanned, scanErr := json.Marshal(report, jsontext.AllowInvalidUTF8(true))
	files, filesErr := json.Marshal(draft.Files)
	if err := cmp.Or(err, modeErr, scanErr, filesErr); err != nil {
		return v, err
	}
	if _, err := tx.ExecContext(ctx, `
		INSERT INTO share_versions (name, number, kind, title, description, note, digest, status, reason, publisher_id, created_us, scan, files)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '', $9, $10, $11, $12)`,
		v.Name, v.Number, v.Kind, v.Title, plain.Shorten(plain.Line(draft.field("description")), maxNote), v.Note, v.Digest, v.Status,
		by.ID, time.Now().UnixMicro(), string(scanned), string(files)); err != nil {
		return v, err
	}
	return Get(ctx, tx, by, v.Name, v.Number)
}

func (v Version) mayFollow(last Version) error {
	switch {
	case v.Kind != last.Kind:
		return fleet.Problemf("%s is of the kind %s, and this is of the kind %s; choose another name", v.Name, last.Kind, v.Kind)
	case v.Digest == last.Digest:
		return fleet.Problemf("nothing has changed since %s, which is %s", last.Label(), last.Status)
	}
	return nil
}

// Review approves or rejects a version. Rejecting one that was approved withdraws it.
func Review(ctx context.Context, tx *sql.Tx, name string, number int64, status Status, reason string) error {
	if !isLine(reason, maxNote) {
		return fleet.Problemf("a reason is one line of at most %d characters", maxNote)
	}
	return tx.QueryRowContext(ctx, `UPDATE share_versions SET status = $1, reason = $2 WHERE name = $3 AND number = $4 RETURNING number`,
		status, reason, name, number).Scan(&number)
}

// Delete removes every version of a share. Its name stays its owner's.
func Delete(ctx context.Context, tx *sql.Tx, by Person, name string) error {
	versions, err := History(ctx, tx, by, name, 1)
	switch {
	case err != nil:
	case len(versions) == 0:
		err = store.ErrNotFound
	case !by.Manages(versions[0]):
		err = ErrNotYours
	default:
		_, err = tx.ExecContext(ctx, `DELETE FROM share_versions WHERE name = $1`, name)
	}
	return err
}

// Each query's $1 and $2 are the person's. Until a version is approved, only its owner and admins see anything of it.
const (
	summary = `SELECT v.name, v.number, v.kind, v.title, v.description, v.note, v.digest, v.status, v.reason, o.email, o.id, p.email, v.created_us`
	visible = ` FROM share_versions v JOIN shares s ON s.name = v.name JOIN users o ON o.id = s.owner_id JOIN users p ON p.id = v.publisher_id
		WHERE (v.status = 'approved' OR s.owner_id = $1 OR $2)`
)

func summaryFields(v *Version) []any {
	return []any{&v.Name, &v.Number, &v.Kind, &v.Title, &v.Description, &v.Note, &v.Digest, &v.Status, &v.Reason, &v.Owner, &v.OwnerID, &v.Publisher, store.Time(&v.Created)}
}

// Get returns a whole version, or with the number 0 the newest that is approved.
func Get(ctx context.Context, from store.Reader, by Person, name string, number int64) (Version, error) {
	var scanned, files []byte
	v, err := store.One(ctx, from, func(v *Version) []any { return append(summaryFields(v), &scanned, &files) },
		summary+`, v.scan, v.files`+visible+` AND v.name = $3 AND (v.number = $4 OR $4 = 0 AND v.status = 'approved') ORDER BY v.number DESC LIMIT 1`,
		by.ID, by.Admin, name, number)
	if err != nil {
		return v, err
	}
	return v, errors.Join(json.Unmarshal(scanned, &v.Scan, jsontext.AllowInvalidUTF8(true)), json.Unmarshal(files, &v.Files))
}

// History returns a share's latest versions, newest first.
func History(ctx context.Context, from store.Reader, by Person, name string, limit int) ([]Version, error) {
	return store.All(ctx, from, summaryFields, summary+visible+` AND v.name = $3 ORDER BY v.number DESC LIMIT $4`, by.ID, by.Admin, name, limit)
}

const pageSize = 50

// Waiting returns the first of the versions that wait for review.
func Waiting(ctx context.Context, from store.Reader, by Person) ([]Version, error) {
	return store.All(ctx, from, summaryFields, summary+visible+` AND v.status = 'pending' ORDER BY v.name, v.number LIMIT $3`, by.ID, by.Admin, pageSize)
}

// List returns a page of shares by name. Each is its newest approved version, or else its newest.
func List(ctx context.Context, from store.Reader, by Person, search, after string) (Listing, error) {
	shares, err := store.All(ctx, from, summaryFields, summary+visible+` AND v.name > $3
		AND v.number = coalesce((SELECT max(number) FROM share_versions WHERE status = 'approved' AND name = v.name), s.latest)
		AND lower(v.name || ' ' || v.title || ' ' || v.description) LIKE lower($4) ESCAPE '!' ORDER BY v.name LIMIT $5`,
		by.ID, by.Admin, after, store.Containing(search), pageSize+1)
	if len(shares) > pageSize {
		return Listing{shares[:pageSize], shares[pageSize-1].Name}, err
	}
	return Listing{Shares: shares}, err
}
