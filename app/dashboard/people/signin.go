package people

import (
	"database/sql"
	"net/url"
	"strings"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/settings"
)

const (
	sessionCookie = dashboard.SessionCookie

	errNoPasswords fleet.Problem = "This workspace uses single sign-on only."
)

var (
	signInPage = dashboard.NewPage(files, "signin.html")
	joinPage   = dashboard.NewPage(files, "join.html", "shared.html")
)

// localPath returns next if it is a page of this site, and otherwise the first page. Browsers read \ as /, and drop tabs.
func localPath(next string) string {
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

func (s *section) showSignIn(c *dashboard.Call) error {
	if c.Is(dashboard.People) {
		return c.Redirect(localPath(c.Form("next")), "")
	}
	return s.renderSignIn(c, c.Form("next"), nil)
}

func (s *section) renderSignIn(c *dashboard.Call, next string, problem error) error {
	data := struct {
		form
		Email, Next string
		Owned       bool
	}{Email: c.R.PostFormValue("email"), Next: localPath(next)}
	status, err := data.blame(c, problem)
	if err != nil {
		return err
	}
	if problem != nil {
		s.Log.Warn("a sign-in was refused", "address", c.Address(), "reason", problem)
	}
	if data.Owned, err = people.HasOwner(c, s.Store.Read()); err != nil {
		return err
	}
	return c.RenderStatus(status, signInPage, "Sign in", data)
}

// enter signs in the person whom admit returns, and sends them on to next.
func (s *section) enter(c *dashboard.Call, next, notice string, admit func(*sql.Tx, *audit.Entry) (people.User, error)) error {
	var secret string
	err := c.Change("user.sign-in", func(tx *sql.Tx, entry *audit.Entry) error {
		user, err := admit(tx, entry)
		if err != nil {
			return err
		}
		if err := people.EndSession(c, tx, s.Cookie(c.R, sessionCookie)); err != nil {
			return err
		}
		entry.Actor, entry.Target = user.Email, user.Email
		secret, err = people.StartSession(c, tx, user.ID, entry.Address)
		return err
	})
	if err != nil {
		return err
	}
	c.SignIn(sessionCookie, secret, settings.MaxSessionHours*time.Hour) // The server says when it ends.
	return c.Redirect(localPath(next), notice)
}

func (s *section) signIn(c *dashboard.Call) error {
	if s.SSO.Only {
		return s.renderSignIn(c, c.Form("next"), errNoPasswords)
	}
	proof, err := people.CheckPassword(c, s.Store, c.R.PostFormValue("email"), c.R.PostFormValue("password"), c.Address())
	if err == nil {
		err = s.enter(c, c.Form("next"), "", func(tx *sql.Tx, entry *audit.Entry) (people.User, error) {
			entry.Detail = "by password"
			return proof.User(c, tx)
		})
	}
	if err != nil {
		return s.renderSignIn(c, c.Form("next"), err)
	}
	return nil
}

func (s *section) signOut(c *dashboard.Call) error {
	if c.Is(dashboard.People) {
		if err := c.Change("user.sign-out", func(tx *sql.Tx, entry *audit.Entry) error {
			entry.Target = c.Name
			return people.EndSession(c, tx, s.Cookie(c.R, sessionCookie))
		}); err != nil {
			return err
		}
	}
	c.SetCookie(sessionCookie, "", -time.Second)
	return c.Redirect(dashboard.SignInPath, "You have signed out.")
}
