package apps

import (
	"html/template"
	"slices"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/chart"
	"github.com/beamguard/beam/core/fleet/apps"
)

var risksPage, attacksPage = page("risks.html"), page("attacks.html")

// period is an outline, and the days that a summary covers.
type period struct {
	outline
	apps.Span
}

// Periods lists the spans to choose among.
func (period) Periods() []int { return []int{7, 30, 90} }

func (s *section) period(c *dashboard.Call) (p period, err error) {
	p.Span = apps.Span{App: c.Form("app"), User: whose(c), Now: s.service.Now(), Days: int(number(c, "days"))}
	if !slices.Contains(p.Periods(), p.Days) {
		p.Days = p.Periods()[0]
	}
	p.outline, err = s.outline(c)
	return p, err
}

func (s *section) risks(c *dashboard.Call) (err error) {
	const most = 500
	var data struct {
		period
		Risks     []apps.Risk
		Exposures []apps.Exposure
		Next      string
	}
	if data.period, err = s.period(c); err != nil {
		return err
	}
	risks, err := data.Span.Risks(c, s.Store.Read(), most)
	if err != nil {
		return err
	}
	if data.Exposures, err = data.Span.Exposures(c, s.Store.Read(), dashboard.PageSize); err != nil {
		return err
	}
	data.Risks, data.Next = pagedHere(c, "/risks", risks)
	return c.Render(risksPage, "Risks", data)
}

// ranking is a list of counts, the largest first.
type ranking []apps.Attacks

// Share draws a row against the first.
func (r ranking) Share(row apps.Attacks) template.HTML { return chart.Share(row.Total(), r[0].Total()) }

func (s *section) attacks(c *dashboard.Call) (err error) {
	const top = 10
	var data struct {
		period
		All         apps.Attacks
		Chart       template.HTML
		Rules, Most ranking
	}
	if data.period, err = s.period(c); err != nil {
		return err
	}
	days, err := data.ByDay(c, s.Store.Read())
	if err != nil {
		return err
	}
	if data.Rules, err = data.ByRule(c, s.Store.Read(), top); err != nil {
		return err
	}
	if data.Most, err = data.ByApp(c, s.Store.Read(), top); err != nil {
		return err
	}
	var labels []string
	refused, raised := chart.Series{Name: "Could not have worked"}, chart.Series{Name: "Raised", Class: "bad"}
	for _, day := range days {
		labels, refused.Values, raised.Values = append(labels, day.Name), append(refused.Values, day.Refused), append(raised.Values, day.Raised)
		data.All.Refused, data.All.Raised = data.All.Refused+day.Refused, data.All.Raised+day.Raised
	}
	data.Chart = chart.Bars("Attacks each day", labels, raised, refused)
	return c.Render(attacksPage, "Attacks", data)
}
