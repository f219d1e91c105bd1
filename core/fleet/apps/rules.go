package apps

import (
	"context"
	"database/sql"
	"path"
	"strings"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

// Place is where a Rule applies.
type Place string

// The places.
const (
	Exact    Place = "exact"
	Prefix   Place = "prefix"
	Anywhere Place = "anywhere"
	// Flaw is one advisory in one version of a package. The rule's Path is the title of its finding.
	Flaw Place = "flaw"
)

const maxRules = 1000

// Rule sets findings aside as they arrive.
type Rule struct {
	ID string
	// AppID is empty for all apps.
	AppID, AppName string
	// Detection is the rule of the findings that it matches.
	Detection string
	Place     Place
	Path      string
	// Mute keeps them with no alert. Otherwise they are ignored: not stored or metered.
	Mute    bool
	Author  string
	Matches int64
}

const selectRules = `SELECT r.id, r.app_id, COALESCE(a.name, ''), r.rule, r.place, r.path, r.mute, r.author, r.matches FROM app_rules r LEFT JOIN apps a ON a.id = r.app_id `

func (r *Rule) fields() []any {
	return []any{&r.ID, &r.AppID, &r.AppName, &r.Detection, &r.Place, &r.Path, &r.Mute, &r.Author, &r.Matches}
}

// covers reports whether a request's path is in the rule's place. A prefix is of whole segments, and an attacker
// cannot shelter under it with a path that climbs out again, or that was cut short before it does.
func (r Rule) covers(requested string) bool {
	if r.Place != Prefix {
		return r.Place == Anywhere || requested == r.Path
	}
	under := func(p string) bool { return strings.HasPrefix(p+"/", strings.TrimSuffix(r.Path, "/")+"/") }
	// Some servers take a backslash for a slash, and "..;" for "..".
	return requested != "" && !strings.HasSuffix(requested, "…") && under(requested) && under(path.Clean(strings.NewReplacer(`\`, "/", "..;", "../").Replace(requested)))
}

// applyRules returns the rule that a finding falls under, if any, and counts the match. Ignoring comes before muting.
func (in *intake) applyRules(detection, requested string) (*Rule, error) {
	for _, r := range in.rules {
		if r.Detection == detection && r.covers(requested) {
			return &r, exec(in, in.tx, `UPDATE app_rules SET matches = matches + 1 WHERE id = $1`, r.ID)
		}
	}
	return nil, nil
}

// Rules returns them all, the latest first.
func Rules(ctx context.Context, from store.Reader) ([]Rule, error) {
	return store.All(ctx, from, (*Rule).fields, selectRules+`ORDER BY r.id DESC`)
}

// AddRule adds a rule, in place of any for the same findings.
func AddRule(ctx context.Context, tx *sql.Tx, r Rule) error {
	count, err := store.One(ctx, tx, store.Column[int], `SELECT COUNT(*) FROM app_rules`)
	switch {
	case err != nil:
		return err
	case count >= maxRules:
		return fleet.Problemf("There are already %d rules. Remove one first.", maxRules)
	case r.Place == Anywhere:
		r.Path = ""
	case r.Place == Flaw:
	case r.Place != Exact && r.Place != Prefix:
		return fleet.Problem("Choose where the rule applies.")
	case !strings.HasPrefix(r.Path, "/") || strings.Contains(r.Path, "?") || len(r.Path) > maxRead:
		return fleet.Problem("A path starts with / and has no query, as in /blog/.")
	default:
		r.Path = clean(r.Path, maxText) // As a finding's own is.
	}
	if err := exec(ctx, tx, `DELETE FROM app_rules WHERE app_id = $1 AND rule = $2 AND place = $3 AND path = $4`, r.AppID, r.Detection, r.Place, r.Path); err != nil {
		return err
	}
	return exec(ctx, tx, `INSERT INTO app_rules (id, app_id, rule, place, path, mute, author) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		token.ID(), r.AppID, r.Detection, r.Place, r.Path, r.Mute, r.Author)
}

// RemoveRule removes a rule, and returns what it was.
func RemoveRule(ctx context.Context, tx *sql.Tx, id string) (Rule, error) {
	r, err := store.One(ctx, tx, (*Rule).fields, selectRules+`WHERE r.id = $1`, id)
	if err != nil {
		return r, err
	}
	return r, exec(ctx, tx, `DELETE FROM app_rules WHERE id = $1`, id)
}

// String says what a rule does, for the audit log.
func (r Rule) String() string {
	verb, where, app := "ignore", " anywhere", "all apps"
	if r.Mute {
		verb = "mute"
	}
	if r.Place != Anywhere {
		where = map[Place]string{Exact: " at ", Prefix: " under ", Flaw: " for "}[r.Place] + r.Path
	}
	if r.AppID != "" {
		app = r.AppName
	}
	return verb + " " + r.Detection + where + " in " + app
}
