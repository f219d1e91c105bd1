package people

import (
	"database/sql"
	"errors"
	"net/url"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/store"
)

// CallbackPath is where the identity provider sends people back to.
const CallbackPath = "/sign-in/callback"

// The cookie that holds an attempt while the person is at the provider.
const (
	attemptCookie = "beam_sso"
	attemptLife   = 15 * time.Minute
)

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
	return fleet.Problem("Single sign-on did not work. Try again; the server's log has the cause.")
}
