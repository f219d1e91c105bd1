package devices

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/store"
)

var (
	historyPage = page("history.html")
	versionPage = page("version.html")
	peoplePage  = page("people.html")
)

func (s *section) listVersions(c *dashboard.Call) (err error) {
	var data struct {
		policyTabs
		Versions []policies.Version
		Next     string
	}
	data.Tab = "history"
	if data.Person, err = s.person(c, c.Form("user")); err != nil {
		return err
	}
	list, err := policies.History(c, s.Store.Read(), data.Person.ID, cmp.Or(number(c.Form("after")), math.MaxInt64), dashboard.PageSize+1)
	if err != nil {
		return err
	}
	data.Versions, data.Next = dashboard.Paged(c, "/policy/history", list, func(v policies.Version) string { return strconv.FormatInt(v.Number, 10) })
	return c.Render(historyPage, policyTitle(data.Person), data)
}

func (s *section) showVersion(c *dashboard.Call) error {
	e, err := s.openEditor(c)
	if err != nil {
		return err
	}
	if e.Draft, err = policies.Get(c, s.Store.Read(), e.Person.ID, number(c.R.PathValue("number"))); err != nil {
		return err
	}
	previous, err := policies.Get(c, s.Store.Read(), e.Person.ID, e.Draft.Number-1)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	e.Tab, e.Changes = "history", changes(previous.Document, e.Draft.Document)
	return c.Render(versionPage, policyTitle(e.Person), e)
}

// listPeople also takes the form that opens someone's policy.
func (s *section) listPeople(c *dashboard.Call) error {
	user, err := s.typedPerson(c)
	if user.ID != "" {
		return c.Redirect(policyPath("/policy", user), "")
	}
	var data struct {
		policyTabs
		People        []policies.Person
		Problem, Next string
	}
	data.Tab = "people"
	var status int
	if status, data.Problem, err = problem(err); err != nil {
		return err
	}
	list, err := policies.People(c, s.Store.Read(), c.Form("after"), dashboard.PageSize+1)
	if err != nil {
		return err
	}
	data.People, data.Next = dashboard.Paged(c, "/policy/people", list, func(p policies.Person) string { return p.Email })
	return c.RenderStatus(status, peoplePage, "Policy", data)
}

// diffLine has the class that colours it.
type diffLine struct{ Class, Text string }

func changes(from, to policies.Document) []diffLine {
	return append(diffOf("Policy", from.Policy, to.Policy), diffOf("Settings", from.Settings, to.Settings)...)
}

func diffOf(what, from, to string) (lines []diffLine) {
	ended := func(text string) []byte { return []byte(strings.TrimPrefix(text+"\n", "\n")) }
	const headerLines = 3
	all := strings.Split(strings.TrimSuffix(string(diff.Diff("", ended(from), "", ended(to))), "\n"), "\n")
	for _, line := range all[min(len(all), headerLines):] {
		class := map[byte]string{'+': "good", '-': "bad", '@': "muted"}[line[0]]
		if class == "muted" {
			line = what // In place of the numbers of lines, which the editor does not show.
		}
		lines = append(lines, diffLine{class, line})
	}
	return lines
}
