package people

import (
	"database/sql"
	"slices"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
)

var (
	usersPage       = dashboard.NewPage(files, "users.html", "shared.html")
	userPage        = dashboard.NewPage(files, "user.html", "shared.html")
	invitationsPage = dashboard.NewPage(files, "invitations.html", "shared.html")
)

// manageable returns the roles that the caller manages.
func manageable(c *dashboard.Call) []people.Role {
	if c.Is(dashboard.Owner) {
		return people.Owner.Manages()
	}
	return people.Admin.Manages()
}

// manage is Change for what the caller does by their rank.
func manage(c *dashboard.Call, action string, change func(people.Manager, *sql.Tx, *audit.Entry) error) error {
	return c.Change(action, func(tx *sql.Tx, entry *audit.Entry) error {
		manager, err := people.Manage(c, tx, c.User)
		if err != nil {
			return err
		}
		return change(manager, tx, entry)
	})
}

func (s *section) showUsers(c *dashboard.Call) error {
	users, err := people.List(c, s.Store.Read(), c.Form("q"), c.Form("after"), dashboard.PageSize+1)
	if err != nil {
		return err
	}
	users, next := onePage(users, func(u people.User) string { return u.Email })
	return c.Render(usersPage, "Users", map[string]any{"Users": users, "Next": next})
}

func (s *section) showInvitations(c *dashboard.Call) error { return s.renderInvitations(c, "", nil) }

func (s *section) renderInvitations(c *dashboard.Call, link string, problem error) error {
	data := struct {
		form
		Invitations []people.Link
		Roles       []people.Role
		Role        people.Role
		Email       string
		Link, Next  string
	}{Roles: manageable(c), Link: link, Email: c.Form("email"), Role: people.Role(c.Form("role"))}
	status, err := data.blame(c, problem)
	if err != nil {
		return err
	}
	links, err := people.Invitations(c, s.Store.Read(), c.Form("after"), dashboard.PageSize+1)
	if err != nil {
		return err
	}
	data.Invitations, data.Next = onePage(links, func(l people.Link) string { return l.Email })
	return c.RenderStatus(status, invitationsPage, "Invitations", data)
}

func (s *section) invite(c *dashboard.Call) error {
	var secret string
	if err := manage(c, "user.invite", func(m people.Manager, _ *sql.Tx, entry *audit.Entry) (err error) {
		entry.Target, entry.Detail = c.Form("email"), "as "+c.Form("role")
		secret, err = m.Invite(c, c.Form("email"), people.Role(c.Form("role")))
		return err
	}); err != nil {
		return s.renderInvitations(c, "", err)
	}
	return s.renderInvitations(c, JoinURL(s.URL, secret), nil)
}

func (s *section) withdraw(c *dashboard.Call) error {
	var link people.Link
	if err := manage(c, "user.uninvite", func(m people.Manager, _ *sql.Tx, entry *audit.Entry) (err error) {
		link, err = m.Withdraw(c, c.R.PathValue("id"))
		entry.Target = link.Email
		return err
	}); err != nil {
		return s.renderInvitations(c, "", err)
	}
	return c.Redirect("/users/invitations", "Withdrew the invitation of "+link.Email+".")
}

func (s *section) showUser(c *dashboard.Call) error { return s.renderUser(c, "", nil) }

func (s *section) renderUser(c *dashboard.Call, link string, problem error) error {
	user, err := people.Get(c, s.Store.Read(), c.R.PathValue("id"))
	if err != nil {
		return err
	}
	data := struct {
		form
		User    people.User
		Roles   []people.Role
		Managed bool
		Link    string
	}{User: user, Roles: manageable(c), Managed: slices.Contains(manageable(c), user.Role), Link: link}
	status, err := data.blame(c, problem)
	if err != nil {
		return err
	}
	return c.RenderStatus(status, userPage, user.Email, data)
}

// manageUser changes the person whom the path names.
func manageUser(c *dashboard.Call, action string, change func(people.Manager, people.User, *audit.Entry) error) error {
	return manage(c, action, func(m people.Manager, tx *sql.Tx, entry *audit.Entry) error {
		user, err := people.Get(c, tx, c.R.PathValue("id"))
		if err != nil {
			return err
		}
		entry.Target = user.Email
		return change(m, user, entry)
	})
}

func (s *section) backToUser(c *dashboard.Call, notice string, err error) error {
	if err != nil {
		return s.renderUser(c, "", err)
	}
	if c.R.PathValue("id") == c.User { // They may no longer see the users' pages.
		return c.Redirect("/account", notice)
	}
	return c.Redirect("/users/"+c.R.PathValue("id"), notice)
}

func (s *section) setRole(c *dashboard.Call) error {
	return s.backToUser(c, "Saved the role.", manageUser(c, "user.role", func(m people.Manager, user people.User, entry *audit.Entry) error {
		entry.Detail = "from " + string(user.Role) + " to " + c.Form("role")
		return m.SetRole(c, user, people.Role(c.Form("role")))
	}))
}

func (s *section) setDisabled(disabled bool) func(*dashboard.Call) error {
	action, notice := "user.enable", "Enabled. They can sign in again, and their devices are let back."
	if disabled {
		action, notice = "user.disable", "Disabled. They are signed out, and their devices are refused."
	}
	return func(c *dashboard.Call) error {
		return s.backToUser(c, notice, manageUser(c, action, func(m people.Manager, user people.User, _ *audit.Entry) error {
			return m.SetDisabled(c, user, disabled)
		}))
	}
}

func (s *section) signOutUser(c *dashboard.Call) error {
	return s.backToUser(c, "Signed out of every browser.", manageUser(c, "user.sign-out", func(m people.Manager, user people.User, entry *audit.Entry) error {
		entry.Detail = "in every browser"
		return m.SignOut(c, user)
	}))
}

func (s *section) unlink(c *dashboard.Call) error {
	return s.backToUser(c, "Unlinked from the identity provider.", manageUser(c, "user.unlink", func(m people.Manager, user people.User, _ *audit.Entry) error {
		return m.Unlink(c, user)
	}))
}

func (s *section) reset(c *dashboard.Call) error {
	if s.SSO.Only {
		return s.renderUser(c, "", errNoPasswords)
	}
	var secret string
	if err := manageUser(c, "user.reset-link", func(m people.Manager, user people.User, _ *audit.Entry) (err error) {
		secret, err = m.ResetLink(c, user)
		return err
	}); err != nil {
		return s.renderUser(c, "", err)
	}
	return s.renderUser(c, JoinURL(s.URL, secret), nil)
}
