package people

import (
	"database/sql"
	"errors"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
)

var accountPage = dashboard.NewPage(files, "account.html", "shared.html")

func (s *section) showAccount(c *dashboard.Call) error { return s.renderAccount(c, nil) }

func (s *section) renderAccount(c *dashboard.Call, problem error) error {
	var data struct {
		form
		User     people.User
		Sessions []people.Session
	}
	status, err := data.blame(c, problem)
	if err != nil {
		return err
	}
	if data.User, err = people.Get(c, s.Store.Read(), c.User); err != nil {
		return err
	}
	if data.Sessions, err = people.Sessions(c, s.Store.Read(), c.User, s.Cookie(c.R, sessionCookie)); err != nil {
		return err
	}
	return c.RenderStatus(status, accountPage, "Your account", data)
}

func (s *section) changeAccount(c *dashboard.Call, action, detail, notice string, change func(*sql.Tx) error) error {
	if err := c.Change(action, func(tx *sql.Tx, entry *audit.Entry) error {
		entry.Target, entry.Detail = c.Name, detail
		return change(tx)
	}); err != nil {
		return s.renderAccount(c, err)
	}
	return c.Redirect("/account", notice)
}

func (s *section) rename(c *dashboard.Call) error {
	return s.changeAccount(c, "user.rename", c.Form("name"), "Saved your name.", func(tx *sql.Tx) error {
		return people.Rename(c, tx, c.User, c.Form("name"))
	})
}

func (s *section) signOutOthers(c *dashboard.Call) error {
	return s.changeAccount(c, "user.sign-out", "in other browsers", "Signed out of your other browsers.", func(tx *sql.Tx) error {
		return people.EndOtherSessions(c, tx, c.User, s.Cookie(c.R, sessionCookie))
	})
}

func (s *section) changePassword(c *dashboard.Call) error {
	if s.SSO.Only {
		return s.renderAccount(c, errNoPasswords)
	}
	proof, err := people.CheckPassword(c, s.Store, c.Name, c.R.PostFormValue("current"), c.Address())
	if errors.Is(err, people.ErrWrongPassword) {
		err = fleet.Problem("That is not your current password.")
	}
	if err != nil {
		return s.renderAccount(c, err)
	}
	password, err := newPassword(c, c.Name)
	if err != nil {
		return s.renderAccount(c, err)
	}
	err = s.enter(c, "/account", "Changed your password, and signed out of your other browsers.", func(tx *sql.Tx, entry *audit.Entry) (people.User, error) {
		entry.Action = "user.password"
		user, err := proof.User(c, tx)
		if err != nil {
			return user, err
		}
		return user, people.SetPassword(c, tx, user, password)
	})
	if err != nil {
		return s.renderAccount(c, err)
	}
	return nil
}
