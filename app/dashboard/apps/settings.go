package apps

import (
	"database/sql"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/chart"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor/pause"
)

const settingsPath = "/monitor/settings"

var settingsPage, appPage, tokenPage = page("settings.html"), page("app.html"), page("token.html")

// allowance is a meter, and the field that sets it.
type allowance struct {
	Label, Field string
	report.Meter
}

// Bar draws how much is used.
func (a allowance) Bar() template.HTML { return chart.Share(min(a.Used, a.Allowed), a.Allowed) }

func (s *section) settings(c *dashboard.Call, tried attempt) (err error) {
	data := struct {
		outline
		attempt
		Webhooks   []apps.Webhook
		Allowances []allowance
		Model      string
	}{attempt: tried}
	if data.outline, err = s.outline(c); err != nil {
		return err
	}
	if data.Webhooks, err = apps.Webhooks(c, s.Store.Read()); err != nil {
		return err
	}
	if tried.Has("level") {
		s.readSettings(c, &data.Settings)
	}
	if s.Reviewer != nil {
		data.Model = s.Reviewer.Provider() + " " + s.Reviewer.Model()
	}
	data.Allowances = []allowance{
		{"Findings", "findings", data.Usage.Findings}, {"Dependency checks", "checks", data.Usage.DependencyChecks}, {"LLM checks", "reviews", data.Usage.LLMChecks},
	}
	return tried.render(c, settingsPage, "Apps and alerts", data)
}

func (s *section) readSettings(c *dashboard.Call, into *apps.Settings) {
	into.Level, into.PauseMode, into.NeverPause = c.Form("level"), pause.Mode(c.Form("mode")), c.Form("allow")
	into.Findings, into.Checks, into.Reviews = number(c, "findings"), number(c, "checks"), number(c, "reviews")
	if s.Reviewer != nil { // Otherwise the form has no such box.
		into.Review = c.Form("review") != ""
	}
}

func (s *section) saveSettings(c *dashboard.Call) error {
	for _, field := range []string{"findings", "checks", "reviews"} {
		if c.Form(field) != "" && number(c, field) < 1 {
			return fleet.Problem("An allowance is a whole number above 0. Leave it empty for no limit.")
		}
	}
	err := c.Change("monitoring.settings", func(tx *sql.Tx, entry *audit.Entry) error {
		return apps.ChangeSettings(c, tx, func(to *apps.Settings) {
			s.readSettings(c, to)
			entry.Detail = fmt.Sprintf("level %s, LLM check %t, pausing %s, allowances %d/%d/%d, allowlist: %s",
				to.Level, to.Review, to.PauseMode, to.Findings, to.Checks, to.Reviews, strings.Join(strings.Fields(to.NeverPause), " "))
		})
	})
	if err != nil {
		return err
	}
	return c.Redirect(settingsPath, "Saved. Apps follow within seconds.")
}

func (s *section) turn(c *dashboard.Call) error {
	to := "off"
	if c.Form("to") == "on" {
		to = "on"
	}
	err := c.Change("monitoring."+to, func(tx *sql.Tx, _ *audit.Entry) error {
		return apps.ChangeSettings(c, tx, func(settings *apps.Settings) { settings.Enabled = to == "on" })
	})
	if err != nil {
		return err
	}
	return c.Redirect(settingsPath, "App monitoring is "+to+".")
}

func (s *section) addApp(c *dashboard.Call) error {
	a := apps.App{Name: c.Form("name"), PerMinute: apps.DefaultPerMinute}
	return s.issue(c, "app.add", a.Name, func(tx *sql.Tx) (string, error) { return apps.Add(c, tx, &a) })
}

func (s *section) rotate(c *dashboard.Call) error {
	a, err := apps.Get(c, s.Store.Read(), c.R.PathValue("id"))
	if err != nil {
		return err
	}
	return s.issue(c, "app.rotate", a.Name, func(tx *sql.Tx) (string, error) { return apps.Rotate(c, tx, a.ID) })
}

// issue makes a token, and shows it for the only time.
func (s *section) issue(c *dashboard.Call, action, name string, newToken func(*sql.Tx) (string, error)) (err error) {
	var data struct {
		outline
		Token string
	}
	if data.outline, err = s.outline(c); err != nil {
		return err
	}
	err = c.Change(action, func(tx *sql.Tx, entry *audit.Entry) (err error) {
		entry.Target = name
		data.Token, err = newToken(tx)
		return err
	})
	if err != nil {
		return err
	}
	return c.Render(tokenPage, "The token for "+name, data)
}

func (s *section) app(c *dashboard.Call, tried attempt) (err error) {
	data := struct {
		attempt
		apps.App
		Hosts    int64
		Learning bool
		Learnt   time.Time
	}{attempt: tried}
	if data.App, err = apps.Get(c, s.Store.Read(), c.R.PathValue("id")); err != nil {
		return err
	}
	if data.Hosts, err = apps.CountHosts(c, s.Store.Read(), data.ID); err != nil {
		return err
	}
	data.Learnt = data.FirstHost.Add(apps.LearnHostsFor)
	data.Learning = data.Learnt.After(s.service.Now())
	return tried.render(c, appPage, data.Name, data)
}

func (s *section) updateApp(c *dashboard.Call) error {
	err := c.Change("app.update", func(tx *sql.Tx, entry *audit.Entry) error {
		a, err := apps.Get(c, tx, c.R.PathValue("id"))
		if err != nil {
			return err
		}
		entry.Target, a.Name, a.PerMinute = a.Name, c.Form("name"), int(number(c, "limit"))
		entry.Detail = fmt.Sprintf("called %s, with %d requests a minute", a.Name, a.PerMinute)
		return apps.Update(c, tx, a)
	})
	if err != nil {
		return err
	}
	return c.Redirect(settingsPath, "Saved.")
}

func (s *section) removeApp(c *dashboard.Call) error {
	err := c.Change("app.remove", func(tx *sql.Tx, entry *audit.Entry) error {
		a, err := apps.Get(c, tx, c.R.PathValue("id"))
		if entry.Target = a.Name; err != nil {
			return err
		}
		if !strings.EqualFold(c.Form("confirm"), a.Name) {
			return fleet.Problem("To remove the app, type its name.")
		}
		return apps.Remove(c, tx, a.ID)
	})
	if err != nil {
		return err
	}
	return c.Redirect(settingsPath, "The app is removed, and its token no longer works.")
}
