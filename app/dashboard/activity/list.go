package activity

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
)

var listPage = dashboard.NewPage(templates, "list.html", "parts.html")

const maxSearch = 500

// choice is an option of a menu, or a filter that a link set, with the address that takes it off.
type choice struct{ Label, Value string }

// view is one of the choices of what a list shows.
type view struct {
	choice
	kind    journal.Kind
	verdict policy.Verdict
}

var views = []view{
	{choice{"Tool calls", "calls"}, journal.Decision, ""},
	{choice{"Everything", "all"}, "", ""},
	{choice{"Blocked", "deny"}, "", policy.Deny},
	{choice{"Asked", "ask"}, "", policy.Ask},
	{choice{"Logged", "log"}, "", policy.Log},
	{choice{"Allowed", "allow"}, "", policy.Allow},
	{choice{"Prompts", "prompt"}, journal.Prompt, ""},
	{choice{"Results", "result"}, journal.Result, ""},
	{choice{"Answers", "answer"}, journal.Answer, ""},
	{choice{"Token use", "usage"}, journal.Usage, ""},
}

// viewsOf returns those that make sense for a concern, the usual one first.
func viewsOf(concern store.Concern) []view {
	switch concern {
	case store.Violation: // Observe mode logs what it would have stopped.
		return append(views[1:4:4], view{choice{"Only observed", "observed"}, "", policy.Log})
	case store.Sensitive:
		return views[1:4]
	}
	return views
}

// filter reads a list's query. It returns as much as it understood, with an error for the rest.
func (p pages) filter(c *dashboard.Call, concern store.Concern) (activity.Filter, error) {
	f := activity.Filter{User: c.Whose(), Device: c.Form("device"), Agent: c.Form("agent"), Rule: c.Form("rule"), Server: c.Form("server"),
		Model: c.Form("model"), Search: c.Form("q"), Concern: concern, Limit: dashboard.PageSize}
	offered := viewsOf(concern)
	i := slices.IndexFunc(offered, func(v view) bool { return v.Value == cmp.Or(c.Form("show"), offered[0].Value) })
	if i < 0 {
		return f, fmt.Errorf("there is no choice %q of what to show", c.Form("show"))
	}
	f.Kind, f.Verdict = string(offered[i].kind), string(offered[i].verdict)
	var err error
	if f.Before, err = number(c, "before"); err != nil {
		return f, err
	}
	for name, into := range map[string]*time.Time{"from": &f.Since, "to": &f.Until} {
		if date := c.Form(name); date != "" {
			if *into, err = time.ParseInLocation(time.DateOnly, date, p.store.Zone()); err != nil {
				return f, fmt.Errorf("%q is not a date such as 2027-01-31", date)
			}
		}
	}
	if !f.Until.IsZero() {
		if f.Until = f.Until.AddDate(0, 0, 1); !f.Since.Before(f.Until) {
			return f, errors.New("the first day comes after the last")
		}
	}
	if len(f.Search) > maxSearch {
		return f, fmt.Errorf("a search has at most %d characters", maxSearch)
	}
	return f, nil
}

// number reads a parameter that is 0 when it is left out.
func number(c *dashboard.Call, name string) (int64, error) {
	n, err := strconv.ParseUint(cmp.Or(c.Form(name), "0"), 10, 62)
	if err != nil {
		return 0, fmt.Errorf("%s takes a whole number, and %q is not one", name, c.Form(name))
	}
	return int64(n), nil
}

type list struct {
	*summary
	About, Empty string
	// A list that is narrowed has neither Chart nor Rankings, which would be of all.
	Chart    template.HTML
	Rankings []ranking

	Views          []view
	Agents, Linked []choice
	Problem        string
	Narrowed       bool
	Events         []shown
	// Unfinished is true if the search stopped for time, with room on the page.
	Unfinished         bool
	Older, Newest, CSV string
}

func (p pages) activity(c *dashboard.Call) error {
	return p.list(c, "Activity", 0, func(l *list) error {
		l.Empty = "No agent has made a call yet."
		return nil
	})
}

func (p pages) violations(c *dashboard.Call) error {
	return p.list(c, "Violations", store.Violation, func(l *list) error {
		l.About, l.Empty = "Calls that policy blocked or asked about, and those that it would have in observe mode.", "Policy has stopped nothing."
		return l.head(l.ViolationsChart(), "Violations", byViolations)
	})
}

func (p pages) sensitive(c *dashboard.Call) error {
	return p.list(c, "Sensitive data", store.Sensitive, func(l *list) error {
		l.About, l.Empty = "Secrets that an agent tried to read or send, or that Beam masked. Their values are not stored.", "No secret has been at stake."
		return l.head(l.SensitiveChart(), "Findings", bySensitive)
	})
}

func (l *list) head(chart template.HTML, noun string, m measure) error {
	if l.Narrowed || m.of(l.Total) == 0 {
		return nil
	}
	rules, rulesErr := l.rank(noun+" by rule", store.ByRule, m, mostRanked)
	people, peopleErr := l.rank(noun+" by person, this month", store.ByUser, m, mostRanked)
	l.Chart, l.Rankings = chart, []ranking{rules, people}
	return errors.Join(rulesErr, peopleErr)
}

func (p pages) list(c *dashboard.Call, title string, concern store.Concern, introduce func(*list) error) error {
	s, err := p.summarise(c)
	if err != nil {
		return err
	}
	query := c.R.URL.Query()
	l := &list{summary: s, Views: viewsOf(concern), Narrowed: link("", query, "days", "", "user", "") != ""}
	if err := errors.Join(introduce(l), l.offerChoices()); err != nil {
		return err
	}
	f, problem := p.filter(c, concern)
	if problem != nil {
		l.Problem = wording.Sentence(problem.Error())
		return c.RenderStatus(http.StatusBadRequest, listPage, title, l)
	}
	page, err := activity.Find(c, p.store, f)
	if err != nil {
		return err
	}
	// Devices send in batches, so the order of arrival is only roughly that of time.
	slices.SortStableFunc(page.Events, func(a, b activity.Event) int { return b.Time.Compare(a.Time) })
	if l.Events, err = p.show(c, page.Events); err != nil {
		return err
	}
	if page.Older != 0 {
		l.Older, l.Unfinished = link(c.R.URL.Path, query, "before", strconv.FormatInt(page.Older, 10)), len(page.Events) < f.Limit
	}
	if f.Before != 0 {
		l.Newest = link(c.R.URL.Path, query, "before", "")
	}
	l.CSV = link("/activity.csv", query, "before", "", "list", c.R.URL.Path[1:])
	return c.Render(listPage, title, l)
}

func (l *list) offerChoices() error {
	c := l.call
	agents, err := l.rank("", store.ByAgent, byCalls, 30)
	for _, agent := range agents.Rows {
		if agent.Link != "" {
			l.Agents = append(l.Agents, choice{agent.Label, agent.Name})
		}
	}
	if chosen := c.Form("agent"); chosen != "" && !slices.ContainsFunc(l.Agents, func(a choice) bool { return a.Value == chosen }) {
		l.Agents = append(l.Agents, choice{wording.AgentTitle(chosen), chosen})
	}
	for _, name := range []string{"device", "rule", "server", "model"} {
		value := c.Form(name)
		if name == "device" && c.IsAdmin() && value != "" && err == nil {
			var names activity.Names
			names, err = activity.NamesIn(c, l.store, nil, value)
			value = cmp.Or(names[value], value)
		}
		if value != "" {
			l.Linked = append(l.Linked, choice{wording.Capital(name) + ": " + value, link(c.R.URL.Path, c.R.URL.Query(), name, "", "before", "")})
		}
	}
	return err
}
