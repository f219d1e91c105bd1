package apps

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/store"
)

var findingsPage, findingPage, rulesPage = page("findings.html"), page("finding.html"), page("rules.html")

// outline is what most pages show: whether anything is being captured, and the apps to choose among.
type outline struct {
	Settings apps.Settings
	Usage    report.Usage
	// Apps is empty for a member.
	Apps []apps.App
}

func (s *section) outline(c *dashboard.Call) (o outline, err error) {
	if o.Settings, err = apps.ReadSettings(c, s.Store.Read()); err != nil {
		return o, err
	}
	if o.Usage, err = o.Settings.ReadUsage(c, s.Store.Read(), s.service.Now()); err == nil && c.IsAdmin() {
		o.Apps, err = apps.List(c, s.Store.Read())
	}
	return o, err
}

// Lists reports whether an id is among the Apps.
func (o outline) Lists(id string) bool {
	return slices.ContainsFunc(o.Apps, func(a apps.App) bool { return a.ID == id })
}

func (s *section) findings(c *dashboard.Call) error {
	o, err := s.outline(c)
	if err != nil {
		return err
	}
	found, err := apps.Findings(c, s.Store.Read(), apps.Filter{
		App: c.Form("app"), User: whose(c), Rule: c.Form("rule"), Sender: c.Form("sender"), Severity: finding.Severity(c.Form("severity")),
		RollUps: c.Form("show") == "refused", Unfixed: c.Form("show") == "dependencies", After: c.Form("after"), Limit: dashboard.PageSize + 1,
	})
	if err != nil {
		return err
	}
	data := struct {
		outline
		Findings []apps.Finding
		Next     string
		Narrowed bool
	}{outline: o, Narrowed: slices.ContainsFunc(strings.Fields("app rule sender severity show after"), func(name string) bool { return c.Form(name) != "" })}
	data.Findings, data.Next = dashboard.Paged(c, "/monitor", found, apps.Finding.Cursor)
	return c.Render(findingsPage, "Findings", data)
}

func (s *section) finding(c *dashboard.Call, tried attempt) error {
	f, err := apps.GetFinding(c, s.Store.Read(), c.R.PathValue("key"))
	if err != nil {
		return err
	}
	if !c.MaySee(f.User) {
		return store.ErrNotFound
	}
	data := struct {
		attempt
		apps.Finding
		Deliveries []apps.Delivery
	}{attempt: tried, Finding: f}
	if c.IsAdmin() {
		if data.Deliveries, err = apps.DeliveriesOf(c, s.Store.Read(), f.Key); err != nil {
			return err
		}
	}
	return tried.render(c, findingPage, f.Title, data)
}

func (s *section) addRule(c *dashboard.Call) error {
	f, err := apps.GetFinding(c, s.Store.Read(), c.R.PathValue("key"))
	if err != nil {
		return err
	}
	rule := apps.Rule{Detection: f.Rule, Place: apps.Place(c.Form("place")), Path: c.Form("path"), Mute: c.Form("action") != "ignore", Author: c.Name}
	if rule.Place == apps.Flaw {
		rule.Path = f.Title
	}
	if c.Form("in") != "all" {
		rule.AppID, rule.AppName = f.AppID, f.AppName
	}
	err = c.Change("rule.add", func(tx *sql.Tx, entry *audit.Entry) error {
		entry.Target, entry.Detail = rule.Detection, rule.String()
		return apps.AddRule(c, tx, rule)
	})
	if err != nil {
		return err
	}
	return c.Redirect("/monitor/rules", "From now on Beam will "+rule.String()+".")
}

func (s *section) rules(c *dashboard.Call) error {
	all, err := apps.Rules(c, s.Store.Read())
	if err != nil {
		return err
	}
	var data struct {
		Rules []apps.Rule
		Next  string
	}
	data.Rules, data.Next = pagedHere(c, "/monitor/rules", all)
	return c.Render(rulesPage, "Rules", data)
}

func (s *section) removeRule(c *dashboard.Call) error {
	err := c.Change("rule.remove", func(tx *sql.Tx, entry *audit.Entry) error {
		rule, err := apps.RemoveRule(c, tx, c.R.PathValue("id"))
		entry.Target, entry.Detail = rule.Detection, rule.String()
		return err
	})
	if err != nil {
		return err
	}
	return c.Redirect("/monitor/rules", "The rule is removed.")
}
