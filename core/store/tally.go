package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// Dimension is what events are counted by.
type Dimension string

// The dimensions. Every event has an agent, so the tallies by agent add up to the whole.
const (
	ByAgent Dimension = "agent"
	ByRule  Dimension = "rule"
	ByModel Dimension = "model"
	// ByUser is kept by the month, since a fleet has too many users for a page to add up their days.
	ByUser Dimension = "user"
)

// Tally is a sum of events.
type Tally struct {
	// Name is that of an agent, a rule, a model or a user, or a day's date.
	Name  string
	Calls int64
	// Asked, Denied and Observed are the violations. Observed counts those that observe mode let through.
	Asked, Denied, Observed int64
	Sensitive               int64
	journal.Tokens
}

const (
	tallySums = `sum(calls), sum(asked), sum(denied), sum(observed), sum(sensitive), sum(input), sum(output), sum(cache_read), sum(cache_write)`
	// mostNames is how many names a dimension has in a day. Devices make up names, and must not be able to slow the pages.
	mostNames = 100
	// OtherNames stands for the rest.
	OtherNames = "(others)"
)

func (t *Tally) counts() [9]*int64 {
	return [...]*int64{&t.Calls, &t.Asked, &t.Denied, &t.Observed, &t.Sensitive, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite}
}

// Add adds another tally's counts.
func (t *Tally) Add(other Tally) {
	mine := t.counts()
	for i, count := range other.counts() {
		*mine[i] += *count
	}
}

// Violations counts the events that policy stopped, or would have.
func (t Tally) Violations() int64 { return t.Asked + t.Denied + t.Observed }

// AllTokens counts the tokens in and out.
func (t Tally) AllTokens() int64 { return t.Input + t.Output }

func tallyOf(e *journal.Entry) Tally {
	t, concerns := Tally{Tokens: e.Tokens}, ConcernsOf(e)
	switch {
	case concerns&Violation == 0:
	case e.Would != "":
		t.Observed = 1
	case policy.Verdict(e.Verdict) == policy.Deny:
		t.Denied = 1
	default:
		t.Asked = 1
	}
	if concerns&Sensitive != 0 {
		t.Sensitive = 1
	}
	if cmp.Or(e.Kind, journal.Decision) == journal.Decision || concerns&Violation != 0 {
		t.Calls = 1
	}
	return t
}

// Zone is the one whose days are counted: a person's own, or for a workspace UTC.
func (s *Store) Zone() *time.Location {
	if s.durable {
		return time.UTC
	}
	return time.Local
}

// Day returns the day on which a time is counted.
func (s *Store) Day(t time.Time) string { return t.In(s.Zone()).Format(time.DateOnly) }

func monthOf(day string) string { return day[:len(day)-2] + "01" }

type tallyKey struct {
	scope     string
	dimension Dimension
	day, name string
}

func (s *Store) addTallies(ctx context.Context, tx *sql.Tx, rows []row) error {
	sums, names := map[tallyKey]Tally{}, dayNames{}
	add := func(key tallyKey, t Tally) {
		t.Add(sums[key])
		sums[key] = t
	}
	for _, r := range rows {
		t := tallyOf(&r.Entry)
		if t == (Tally{}) || r.echoOf != 0 || r.Session == guard.SampleSession {
			continue
		}
		day := s.Day(r.Time)
		keys := []tallyKey{{"", ByAgent, day, r.Agent}}
		if r.Rule != "" || t.Sensitive > 0 {
			keys = append(keys, tallyKey{"", ByRule, day, r.Rule})
		}
		if t.AllTokens() > 0 {
			keys = append(keys, tallyKey{"", ByModel, day, r.Model})
		}
		for _, key := range keys {
			if err := names.admit(ctx, tx, &key); err != nil {
				return err
			}
			if add(key, t); r.User != "" {
				key.scope = r.User
				add(key, t)
			}
		}
		add(tallyKey{"", ByUser, monthOf(day), r.User}, t)
	}
	values := make([][]any, 0, len(sums))
	for key, t := range sums {
		row := []any{key.scope, string(key.dimension), key.day, key.name}
		for _, count := range t.counts() {
			row = append(row, *count)
		}
		values = append(values, row)
	}
	return s.insert(ctx, tx, `tallies (scope, dimension, day, name, calls, asked, denied, observed, sensitive, input, output, cache_read, cache_write)`, values,
		`ON CONFLICT (scope, dimension, day, name) DO UPDATE SET calls = tallies.calls + excluded.calls, asked = tallies.asked + excluded.asked,
		denied = tallies.denied + excluded.denied, observed = tallies.observed + excluded.observed, sensitive = tallies.sensitive + excluded.sensitive,
		input = tallies.input + excluded.input, output = tallies.output + excluded.output,
		cache_read = tallies.cache_read + excluded.cache_read, cache_write = tallies.cache_write + excluded.cache_write`)
}

// dayNames holds the names in use, under keys that have none.
type dayNames map[tallyKey][]string

// admit changes the key's name to OtherNames if its day has no room for it.
func (d dayNames) admit(ctx context.Context, tx *sql.Tx, key *tallyKey) (err error) {
	day := tallyKey{dimension: key.dimension, day: key.day}
	names, read := d[day]
	if !read {
		names, err = All(ctx, tx, Column[string],
			`SELECT name FROM tallies WHERE scope = '' AND dimension = $1 AND day = $2`, string(key.dimension), key.day)
	}
	switch {
	case slices.Contains(names, key.name):
	case len(names) < mostNames:
		names = append(names, key.name)
	default:
		key.name = OtherNames
	}
	d[day] = names
	return err
}

// Span picks tallies: those of a user, or with none everyone's, from a day on.
type Span struct {
	User  string
	Since time.Time
}

// Days returns a tally for each day of a span up to today, whether or not anything happened on it.
func (s *Store) Days(ctx context.Context, span Span) ([]Tally, error) {
	found, err := s.tallies(ctx, `SELECT day, `+tallySums+` FROM tallies WHERE scope = $1 AND dimension = $2 AND day >= $3 GROUP BY day`,
		span.User, string(ByAgent), s.Day(span.Since))
	days := map[string]Tally{}
	for t := span.Since.In(s.Zone()); s.Day(t) <= s.Day(time.Now()); t = t.AddDate(0, 0, 1) {
		days[s.Day(t)] = Tally{Name: s.Day(t)}
	}
	for _, t := range found {
		if _, inSpan := days[t.Name]; inSpan {
			days[t.Name] = t
		}
	}
	return slices.SortedFunc(maps.Values(days), func(a, b Tally) int { return cmp.Compare(a.Name, b.Name) }), err
}

// Measure is what tallies are ranked by.
type Measure string

// The measures.
const (
	MostCalls      Measure = "calls"
	MostViolations Measure = "asked + denied + observed"
	MostSensitive  Measure = "sensitive"
	MostTokens     Measure = "input + output"
)

// Top returns the names that have the most of a measure in a span. Users are ranked from the start of its first month.
func (s *Store) Top(ctx context.Context, span Span, dimension Dimension, by Measure, limit int) ([]Tally, error) {
	since := s.Day(span.Since)
	if dimension == ByUser {
		since = monthOf(since)
	}
	return s.tallies(ctx, `SELECT name, `+tallySums+` FROM tallies WHERE scope = $1 AND dimension = $2 AND day >= $3 AND name IN (
			SELECT name FROM tallies WHERE scope = $1 AND dimension = $2 AND day >= $3 AND `+string(by)+` > 0
			GROUP BY name ORDER BY sum(`+string(by)+`) DESC, name LIMIT $4)
		GROUP BY name ORDER BY sum(`+string(by)+`) DESC, name`, span.User, string(dimension), since, limit)
}

func (s *Store) tallies(ctx context.Context, query string, args ...any) ([]Tally, error) {
	found, err := All(ctx, s.db, func(t *Tally) []any {
		fields := []any{&t.Name}
		for _, count := range t.counts() {
			fields = append(fields, count)
		}
		return fields
	}, query, args...)
	return found, s.explain(err)
}

// PruneTallies deletes the tallies of the days and months that had ended by a time.
func (s *Store) PruneTallies(ctx context.Context, before time.Time) error {
	return s.Write(ctx, func(tx *sql.Tx) error {
		day := s.Day(before)
		// Every user's tally has a twin in everyone's, so the index shows whether the table is worth reading.
		var due bool
		err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM tallies WHERE scope = '' AND dimension = $1 AND day < $2)`, string(ByAgent), day).Scan(&due)
		if err == nil && due {
			_, err = tx.ExecContext(ctx, `DELETE FROM tallies WHERE day < $1 AND (dimension <> $2 OR day < $3)`, day, string(ByUser), monthOf(day))
		}
		return err
	})
}
