package activity

import (
	"cmp"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/chart"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/store"
)

// summary is what the pages with charts share. All of it comes from tallies, and none from events.
type summary struct {
	// Days is the length of the period, and Periods are the choices.
	Days    int
	Periods []int
	Total   store.Tally
	// Person is the email of the one whom an admin is looking at.
	Person string
	Local  bool

	call  *dashboard.Call
	store *store.Store
	span  store.Span
	days  []store.Tally
}

func (p pages) summarise(c *dashboard.Call) (*summary, error) {
	s := &summary{Days: 30, Periods: []int{7, 30, 90}, Local: c.Is(dashboard.Local), call: c, store: p.store}
	if days, _ := strconv.Atoi(c.Form("days")); slices.Contains(s.Periods, days) {
		s.Days = days
	}
	s.span = store.Span{User: c.Whose(), Since: time.Now().In(p.store.Zone()).AddDate(0, 0, 1-s.Days)}
	var err error
	if s.days, err = p.store.Days(c, s.span); err != nil {
		return nil, err
	}
	for _, day := range s.days {
		s.Total.Add(day)
	}
	if c.IsAdmin() && s.span.User != "" {
		var names activity.Names
		names, err = activity.NamesIn(c, p.store, nil, s.span.User)
		s.Person = cmp.Or(names[s.span.User], s.span.User)
	}
	return s, err
}

// Link returns the address of a page about the same person, with pairs of a parameter and its value.
func (s *summary) Link(path string, pairs ...string) string {
	query := url.Values{}
	if s.Person != "" {
		query.Set("user", s.span.User)
	}
	return link(path, query, pairs...)
}

// link changes some of a query. An empty value takes its parameter out.
func link(path string, from url.Values, pairs ...string) string {
	query := url.Values{}
	for name := range from {
		pairs = append([]string{name, from.Get(name)}, pairs...)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// Period returns the address of this page for another period.
func (s *summary) Period(days int) string {
	return link("", s.call.R.URL.Query(), "days", strconv.Itoa(days))
}

// Short writes a large count for a figure.
func (*summary) Short(count int64) string { return chart.Short(count) }

func (s *summary) series(name, class string, value func(store.Tally) int64) chart.Series {
	series := chart.Series{Name: name, Class: class}
	for _, day := range s.days {
		series.Values = append(series.Values, value(day))
	}
	return series
}

func (s *summary) chart(title string, series ...chart.Series) template.HTML {
	labels := make([]string, len(s.days))
	for i, day := range s.days {
		date, _ := time.Parse(time.DateOnly, day.Name) // The store wrote it so.
		labels[i] = date.Format("2 Jan")
	}
	return chart.Bars(title, labels, series...)
}

// CallsChart draws the calls of each day.
func (s *summary) CallsChart() template.HTML {
	return s.chart("Tool calls a day", s.series("Calls", "accent", calls))
}

// ViolationsChart draws the violations of each day.
func (s *summary) ViolationsChart() template.HTML {
	return s.chart("Violations a day", s.series("Blocked", "bad", func(t store.Tally) int64 { return t.Denied }),
		s.series("Asked", "warn", func(t store.Tally) int64 { return t.Asked }),
		s.series("Only observed", "", func(t store.Tally) int64 { return t.Observed }))
}

// SensitiveChart draws the sensitive-data findings of each day.
func (s *summary) SensitiveChart() template.HTML {
	return s.chart("Sensitive-data findings a day", s.series("Findings", "warn", sensitive))
}

// TokensChart draws the tokens of each day.
func (s *summary) TokensChart() template.HTML {
	return s.chart("Tokens a day", s.series("In, from the cache", "", func(t store.Tally) int64 { return min(t.CacheRead, t.Input) }),
		s.series("In, new", "accent", func(t store.Tally) int64 { return max(t.Input-t.CacheRead, 0) }),
		s.series("Out", "good", func(t store.Tally) int64 { return t.Output }))
}

func calls(t store.Tally) int64     { return t.Calls }
func sensitive(t store.Tally) int64 { return t.Sensitive }

// ranking is a card that lists who or what has the most of something.
type ranking struct {
	Title string
	Rows  []ranked
}

type ranked struct {
	store.Tally
	Label, Link, Count string
	Share              template.HTML
}

// measure is what a ranking counts, and the page that lists those events.
type measure struct {
	by   store.Measure
	of   func(store.Tally) int64
	path string
}

var (
	byCalls      = measure{store.MostCalls, calls, "/activity"}
	byViolations = measure{store.MostViolations, store.Tally.Violations, "/violations"}
	bySensitive  = measure{store.MostSensitive, sensitive, "/sensitive"}
	byTokens     = measure{store.MostTokens, store.Tally.AllTokens, "/activity"}
)

const mostRanked = 6

func (s *summary) rank(title string, dimension store.Dimension, m measure, limit int) (ranking, error) {
	span := s.span
	if dimension == store.ByUser {
		if !s.call.IsAdmin() || span.User != "" {
			return ranking{}, nil
		}
		span.Since = time.Now()
	}
	top, err := s.store.Top(s.call, span, dimension, m.by, limit)
	if err != nil {
		return ranking{}, err
	}
	r := ranking{Title: title}
	for _, t := range top {
		row := ranked{Tally: t, Count: chart.Short(m.of(t)), Share: chart.Share(m.of(t), m.of(top[0]))}
		if row.Label, err = s.label(dimension, t.Name); err != nil {
			return r, err
		}
		switch {
		case t.Name == "" || t.Name == store.OtherNames:
		case m.by != store.MostTokens:
			row.Link = s.Link(m.path, string(dimension), t.Name)
		case dimension == store.ByUser:
			row.Link = s.Link("/models", "user", t.Name)
		default:
			row.Link = s.Link(m.path, string(dimension), t.Name, "show", "usage")
		}
		r.Rows = append(r.Rows, row)
	}
	return r, nil
}

func (s *summary) label(dimension store.Dimension, name string) (string, error) {
	switch {
	case dimension == store.ByUser && name == "":
		return "Devices that are nobody's", nil
	case dimension == store.ByUser:
		names, err := activity.NamesIn(s.call, s.store, nil, name)
		return cmp.Or(names[name], name), err
	case dimension == store.ByRule && name == "":
		return "No rule, as with masked output", nil
	case dimension == store.ByAgent:
		name = wording.AgentTitle(name)
	}
	return cmp.Or(name, "(not named)"), nil
}
