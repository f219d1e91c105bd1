package people

import (
	"cmp"
	"database/sql"
	"errors"
	"net/http"
	"net/url"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
)

// JoinURL returns the address of a one-time link.
func JoinURL(site *url.URL, secret string) string { return site.JoinPath("join", secret).String() }

// takesPassword reports whether a link may be used. The operator's always may, as the provider could be what is broken.
func (s *section) takesPassword(link people.Link) bool {
	return !s.SSO.Only || link.Purpose == people.FirstOwner || link.Purpose == people.Recovery
}

func (s *section) showJoin(c *dashboard.Call) error { return s.renderJoin(c, nil) }

func (s *section) renderJoin(c *dashboard.Call, problem error) error {
	link, err := people.FindLink(c, s.Store.Read(), c.R.PathValue("secret"))
	if errors.Is(err, people.ErrDeadLink) {
		return dashboard.Refuse(http.StatusGone, "%v", err)
	} else if err != nil {
		return err
	}
	data := struct {
		form
		people.Link
		TypedEmail, Name string
		Password         bool
	}{Link: link, TypedEmail: c.Form("email"), Name: c.Form("name"), Password: s.takesPassword(link)}
	status, err := data.blame(c, problem)
	if err != nil {
		return err
	}
	return c.RenderStatus(status, joinPage, map[people.Purpose]string{
		people.FirstOwner: "Set up your workspace", people.Invitation: "Join the workspace", people.Reset: "Choose a new password", people.Recovery: "Recover the workspace",
	}[link.Purpose], data)
}

func (s *section) join(c *dashboard.Call) error {
	if err := s.redeem(c); err != nil {
		return s.renderJoin(c, err)
	}
	return nil
}

func (s *section) redeem(c *dashboard.Call) error {
	secret := c.R.PathValue("secret")
	link, err := people.FindLink(c, s.Store.Read(), secret)
	if err != nil {
		return err
	}
	if !s.takesPassword(link) {
		return errNoPasswords
	}
	password, err := newPassword(c, cmp.Or(link.Email, c.Form("email")))
	if err != nil {
		return err
	}
	return s.enter(c, "/", "", func(tx *sql.Tx, entry *audit.Entry) (people.User, error) {
		entry.Action, entry.Detail = "user.join", "as "+string(link.Role)+", by "+string(link.Purpose)+" link"
		if link.Purpose == people.Reset {
			entry.Action, entry.Detail = "user.password", "by reset link"
		}
		return people.Redeem(c, tx, secret, c.Form("email"), c.Form("name"), password)
	})
}

// newPassword reads the fields of the template of that name.
func newPassword(c *dashboard.Call, email string) (people.Hash, error) {
	password := c.R.PostFormValue("password")
	if password != c.R.PostFormValue("again") {
		return "", fleet.Problem("The two passwords differ.")
	}
	return people.HashPassword(c, password, email)
}
