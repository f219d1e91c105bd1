package people

import (
	"cmp"
	"database/sql"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/settings"
	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/store"
)

// CallbackPath is where the identity provider sends people back to.
const CallbackPath = "/sign-in/callback"

const (
	sessionCookie = dashboard.SessionCookie
	attemptCookie = "beam_sso"
	attemptLife   = 15 * time.Minute

	errNoPasswords people.Problem = "This workspace uses single sign-on only."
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

func (s *section) startSSO(c *dashboard.Call) error {
	if s.provider == nil {
		return store.ErrNotFound
	}
	address, attempt, err := s.provider.Start(c)
	if err != nil {
		return s.renderSignIn(c, c.Form("next"), s.hideCause(err))
	}
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}, "next": {localPath(c.Form("next"))}}
	c.SetRootCookie(attemptCookie, kept.Encode(), attemptLife)
	return c.Redirect(address, "")
}

func (s *section) finishSSO(c *dashboard.Call) error {
	if s.provider == nil {
		return store.ErrNotFound
	}
	kept, _ := url.ParseQuery(s.Cookie(c.R, attemptCookie)) // One that is damaged has no state, and is refused for that.
	c.SetRootCookie(attemptCookie, "", -time.Second)
	next := kept.Get("next")
	if refusal := c.Form("error"); refusal != "" {
		return s.renderSignIn(c, next, s.hideCause(errors.New(refusal+": "+c.Form("error_description"))))
	}
	attempt := sso.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	identity, err := s.provider.Finish(c, attempt, c.Form("state"), c.Form("code"))
	if err != nil {
		return s.renderSignIn(c, next, s.hideCause(err))
	}
	err = s.enter(c, next, "", func(tx *sql.Tx, entry *audit.Entry) (people.User, error) {
		user, joined, err := people.Admit(c, tx, identity)
		if entry.Detail = "by single sign-on"; joined {
			entry.Action, entry.Detail = "user.join", "as "+string(user.Role)+", by single sign-on"
		}
		return user, err
	})
	if err != nil {
		return s.renderSignIn(c, next, err)
	}
	return nil
}

// hideCause keeps what the provider said for the log: strangers see the page, and anyone can put words in its address.
func (s *section) hideCause(err error) error {
	if errors.Is(err, sso.ErrStale) {
		return err
	}
	s.Log.Warn("single sign-on failed", "error", err)
	return people.Problem("Single sign-on did not work. Try again; the server's log has the cause.")
}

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
		return "", people.Problem("The two passwords differ.")
	}
	return people.HashPassword(c, password, email)
}
