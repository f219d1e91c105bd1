// Package people is the pages on which people sign in, are invited and managed, and the workspace's settings and audit log.
package people

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/store"
)

//go:embed *.html
var files embed.FS

type section struct {
	*dashboard.Site
	// provider is nil without single sign-on.
	provider *sso.Provider
}

// Section returns the section.
func Section(site *dashboard.Site) dashboard.Section {
	s := &section{Site: site}
	if site.SSO.Issuer != "" {
		s.provider = &sso.Provider{Config: site.SSO, RedirectURL: site.URL.JoinPath(CallbackPath).String(), Client: site.Outbound.HTTP(outbound.Limits{})}
	}
	const anyone, everyone, admins = dashboard.Anyone, dashboard.People, dashboard.Admins
	return dashboard.Section{
		Heading: "Workspace", Identify: s.identify,
		Chores: []dashboard.Chore{{Name: "drop expired sign-ins", Every: time.Hour, Do: s.prune}},
		Routes: []dashboard.Route{
			{Pattern: "GET " + dashboard.SignInPath, Who: anyone, Handle: s.showSignIn},
			{Pattern: "POST " + dashboard.SignInPath, Who: anyone, Handle: s.signIn},
			{Pattern: "GET /sign-in/sso", Who: anyone, Handle: s.startSSO},
			{Pattern: "GET " + CallbackPath, Who: anyone, Handle: s.finishSSO},
			{Pattern: "GET /join/{secret}", Who: anyone, Handle: s.showJoin},
			{Pattern: "POST /join/{secret}", Who: anyone, Handle: s.join},
			{Pattern: "POST /sign-out", Who: anyone, Handle: s.signOut},

			{Pattern: "GET /account", Who: everyone, Handle: s.showAccount},
			{Pattern: "POST /account/name", Who: everyone, Handle: s.rename},
			{Pattern: "POST /account/password", Who: everyone, Handle: s.changePassword},
			{Pattern: "POST /account/sign-out-others", Who: everyone, Handle: s.signOutOthers},

			{Pattern: "GET /users", Who: admins, Menu: "Users", Handle: s.showUsers},
			{Pattern: "GET /users/invitations", Who: admins, Handle: s.showInvitations},
			{Pattern: "POST /users/invitations", Who: admins, Handle: s.invite},
			{Pattern: "POST /users/invitations/{id}/withdraw", Who: admins, Handle: s.withdraw},
			{Pattern: "GET /users/{id}", Who: admins, Handle: s.showUser},
			{Pattern: "POST /users/{id}/role", Who: dashboard.Owner, Handle: s.setRole},
			{Pattern: "POST /users/{id}/disable", Who: admins, Handle: s.setDisabled(true)},
			{Pattern: "POST /users/{id}/enable", Who: admins, Handle: s.setDisabled(false)},
			{Pattern: "POST /users/{id}/sign-out", Who: admins, Handle: s.signOutUser},
			{Pattern: "POST /users/{id}/unlink", Who: admins, Handle: s.unlink},
			{Pattern: "POST /users/{id}/reset", Who: admins, Handle: s.reset},

			{Pattern: "GET /audit", Who: admins, Menu: "Audit log", Handle: s.showAudit},
			{
				Pattern: "GET /v1/export/audit", Who: admins | dashboard.Exporter, Handle: s.exportAudit, Out: dashboard.Lines[audit.Entry]{}, Query: []string{"cursor"},
				Summary: "Read the audit log, oldest first. Pass the id of the last entry as the next cursor",
			},

			{Pattern: "GET /settings", Who: admins, Menu: "Settings", Handle: s.showSettings},
			{Pattern: "POST /settings", Who: dashboard.Owner, Handle: s.saveSettings},
			{Pattern: "POST /settings/tokens", Who: admins, Handle: s.newToken},
			{Pattern: "POST /settings/tokens/{id}/revoke", Who: admins, Handle: s.revokeToken},
		},
	}
}

func (s *section) identify(r *http.Request) (caller dashboard.Caller, err error) {
	switch bearer, session := dashboard.Bearer(r), s.Cookie(r, sessionCookie); {
	case token.Export.Starts(bearer):
		var t people.ExportToken
		t, err = people.FindExportToken(r.Context(), s.Store.Read(), bearer)
		who := map[people.Scope]dashboard.Who{people.Records: dashboard.Exporter, people.Metrics: dashboard.Scraper}[t.Scope]
		caller = dashboard.Caller{Who: who, ID: t.ID, Name: t.Name}
	case session != "":
		var user people.User
		user, err = people.BySession(r.Context(), s.Store.Read(), session)
		who := map[people.Role]dashboard.Who{people.Member: dashboard.Member, people.Admin: dashboard.Admin, people.Owner: dashboard.Owner}[user.Role]
		caller = dashboard.Caller{Who: who, ID: user.ID, Name: user.Email, User: user.ID}
	}
	if errors.Is(err, store.ErrNotFound) {
		return dashboard.Caller{}, nil
	}
	return caller, err
}

func (s *section) prune(ctx context.Context) error {
	return errors.Join(
		s.Store.Write(ctx, func(tx *sql.Tx) error { return people.Prune(ctx, tx) }),
		s.Store.Write(ctx, func(tx *sql.Tx) error { return throttle.Prune(ctx, tx) }),
	)
}

// form is in the data of each page that has one.
type form struct{ Problem string }

// blame returns the status for a page that is shown after an error, and notes the error on it. One that is not the
// person's to put right is returned.
func (f *form) blame(c *dashboard.Call, err error) (int, error) {
	if exceeded, ok := errors.AsType[*throttle.Exceeded](err); ok {
		c.W.Header().Set("Retry-After", strconv.Itoa(int(exceeded.Wait.Seconds())+1))
		f.Problem = sentence(exceeded)
		return http.StatusTooManyRequests, nil
	}
	problem, ok := errors.AsType[fleet.Problem](err)
	if !ok {
		return http.StatusOK, err
	}
	if f.Problem = string(problem); problem == people.ErrOutranked {
		return http.StatusForbidden, nil
	}
	return http.StatusBadRequest, nil
}

// sentence turns an error that starts with a lower-case letter into one.
func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// onePage cuts rows, of which one more than a page was asked for, and returns the key after which the next page starts.
func onePage[T any](rows []T, key func(T) string) (page []T, next string) {
	if len(rows) <= dashboard.PageSize {
		return rows, ""
	}
	return rows[:dashboard.PageSize], key(rows[dashboard.PageSize-1])
}
