package people

import (
	"cmp"
	"database/sql"
	"fmt"
	"strconv"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/settings"
)

var settingsPage = dashboard.NewPage(files, "settings.html", "shared.html")

func (s *section) showSettings(c *dashboard.Call) error { return s.renderSettings(c, "", nil) }

func (s *section) renderSettings(c *dashboard.Call, secret string, problem error) error {
	current, err := settings.Read(c, s.Store.Read())
	if err != nil {
		return err
	}
	data := struct {
		form
		Days, Hours, Secret, Name, Scope string
		Tokens                           []people.ExportToken
		IsOwner                          bool
	}{
		Days: cmp.Or(c.R.PostFormValue("days"), strconv.Itoa(current.RetentionDays)), Hours: cmp.Or(c.R.PostFormValue("hours"), strconv.Itoa(current.SessionHours)),
		Secret: secret, Name: c.R.PostFormValue("name"), Scope: c.R.PostFormValue("scope"), IsOwner: c.Is(dashboard.Owner),
	}
	status, err := data.blame(c, problem)
	if err != nil {
		return err
	}
	if data.Tokens, err = people.ExportTokens(c, s.Store.Read()); err != nil {
		return err
	}
	return c.RenderStatus(status, settingsPage, "Settings", data)
}

func (s *section) saveSettings(c *dashboard.Call) error {
	var chosen settings.Settings
	// What is not a number is zero, which Check refuses.
	chosen.RetentionDays, _ = strconv.Atoi(c.Form("days"))
	chosen.SessionHours, _ = strconv.Atoi(c.Form("hours"))
	if err := chosen.Check(); err != nil {
		return s.renderSettings(c, "", fleet.Problem(sentence(err)))
	}
	if err := c.Change("settings.change", func(tx *sql.Tx, entry *audit.Entry) error {
		entry.Detail = fmt.Sprintf("activity is kept for %d days, and a sign-in lasts %d hours", chosen.RetentionDays, chosen.SessionHours)
		return settings.Save(c, tx, chosen)
	}); err != nil {
		return err
	}
	return c.Redirect("/settings", "Saved the settings.")
}

func (s *section) newToken(c *dashboard.Call) error {
	var secret string
	if err := manage(c, "export-token.create", func(m people.Manager, _ *sql.Tx, entry *audit.Entry) (err error) {
		entry.Target, entry.Detail = c.Form("name"), "reads "+c.Form("scope")
		secret, err = m.NewExportToken(c, c.Form("name"), people.Scope(c.Form("scope")))
		return err
	}); err != nil {
		return s.renderSettings(c, "", err)
	}
	return s.renderSettings(c, secret, nil)
}

func (s *section) revokeToken(c *dashboard.Call) error {
	if err := c.Change("export-token.revoke", func(tx *sql.Tx, entry *audit.Entry) (err error) {
		entry.Target, err = people.RevokeExportToken(c, tx, c.R.PathValue("id"))
		return err
	}); err != nil {
		return err
	}
	return c.Redirect("/settings", "Revoked the token.")
}
