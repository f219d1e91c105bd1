package activity

import (
	"errors"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/store"
)

var (
	overviewPage = dashboard.NewPage(templates, "overview.html", "parts.html")
	modelsPage   = dashboard.NewPage(templates, "models.html", "parts.html")
)

func (p pages) overview(c *dashboard.Call) error {
	s, err := p.summarise(c)
	if err != nil {
		return err
	}
	agents, agentsErr := s.rank("Calls by agent", store.ByAgent, byCalls, mostRanked)
	rules, rulesErr := s.rank("Violations by rule", store.ByRule, byViolations, mostRanked)
	found, findErr := activity.Find(c, p.store, activity.Filter{User: c.Whose(), Concern: store.Violation, Limit: 5})
	latest, showErr := p.show(c, found.Events)
	warnings, countErr := s.unguarded()
	if err := errors.Join(agentsErr, rulesErr, findErr, showErr, countErr); err != nil {
		return err
	}
	return c.Render(overviewPage, "Overview", struct {
		*summary
		Rankings []ranking
		Events   []shown
		Warnings []choice
	}{s, []ranking{agents, rules}, latest, warnings})
}

// unguarded warns of the devices whose calls may be missing from the figures.
func (s *summary) unguarded() (warnings []choice, err error) {
	if s.Local {
		return nil, nil
	}
	counts, err := devices.Count(s.call, s.store.Read(), s.span.User)
	warn := func(state devices.State, what string) {
		if n := int(counts[state]); n > 0 {
			warnings = append(warnings, choice{english.Plural(n, "device has", "devices have") + what, s.Link("/devices", "state", string(state))})
		}
	}
	warn(devices.Troubled, " reported a problem.")
	warn(devices.Quiet, " hooks that have gone quiet.")
	return warnings, err
}

func (p pages) models(c *dashboard.Call) error {
	s, err := p.summarise(c)
	if err != nil {
		return err
	}
	models, modelsErr := s.rank("Models", store.ByModel, byTokens, 50)
	agents, agentsErr := s.rank("Tokens by agent", store.ByAgent, byTokens, mostRanked)
	people, peopleErr := s.rank("Tokens by person, this month", store.ByUser, byTokens, mostRanked)
	if err := errors.Join(modelsErr, agentsErr, peopleErr); err != nil {
		return err
	}
	return c.Render(modelsPage, "Models and tokens", struct {
		*summary
		Models   ranking
		Rankings []ranking
	}{s, models, []ranking{agents, people}})
}
