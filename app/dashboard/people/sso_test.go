package people_test

import (
	"database/sql"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"

	"github.com/beamguard/beam/app/dashboard"
	pages "github.com/beamguard/beam/app/dashboard/people"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/outbound"
)

// directory is the provider's people. Each one's subject is also their user name.
type directory map[string]string

func (d directory) GetUserByID(id string) *storage.User {
	return &storage.User{ID: id, Username: id, Password: "p", Email: d[id], EmailVerified: id != "unverified"}
}
func (d directory) GetUserByUsername(name string) *storage.User { return d.GetUserByID(name) }
func (directory) ExampleClientID() string                       { return "unused" }

// serveWithSSO starts a site, and ZITADEL's certified provider library as its identity provider.
func serveWithSSO(t *testing.T, users directory, only bool) (site, *httptest.Server) {
	provider := httptest.NewUnstartedServer(nil)
	t.Cleanup(provider.Close)
	issuer := "http://" + provider.Listener.Addr().String() + "/"
	client, err := outbound.New(outbound.Config{})
	if err != nil {
		t.Fatal(err)
	}
	s := serve(t, func(s *dashboard.Site) {
		s.Outbound, s.SSO = client, sso.Config{Issuer: issuer, ClientID: "beam", ClientSecret: "secret", Domains: []string{"Example.com"}, Only: only}
	})
	clients := map[string]*storage.Client{"beam": storage.WebClient("beam", "secret", s.URL.JoinPath(pages.CallbackPath).String())}
	provider.Config.Handler = exampleop.SetupServer(issuer, storage.NewStorageWithClients(users, clients), slog.New(slog.DiscardHandler), false)
	provider.Start()
	return s, provider
}

// authorise signs in at the provider, and returns the request with which the browser comes back.
func (b *browser) authorise(subject string) string {
	b.t.Helper()
	follow := func(method, address string, form url.Values) *url.URL {
		b.t.Helper()
		r := httptest.NewRequest(method, address, strings.NewReader(form.Encode()))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultTransport.RoundTrip(r)
		if err != nil {
			b.t.Fatal(err)
		}
		defer response.Body.Close()
		next, err := response.Location()
		if err != nil {
			b.t.Fatal(response.Status, err)
		}
		return next
	}
	login := follow(http.MethodGet, b.want(http.StatusSeeOther, "GET /sign-in/sso?next=/account").Header.Get("Location"), nil)
	done := follow(http.MethodPost, login.String(), url.Values{"username": {subject}, "password": {"p"}, "id": {login.Query().Get("authRequestID")}})
	return "GET " + follow(http.MethodGet, done.String(), nil).RequestURI()
}

func (s site) singleSignOn(subject string, want bool) {
	s.t.Helper()
	b := s.browser()
	reply := b.do(b.authorise(subject))
	if _, page := dashboard.CutPrivatePath(reply.Header.Get("Location")); (page == "/account") != want {
		s.t.Fatalf("%s: got %v", subject, reply)
	}
	b.wantSignedIn(want)
}

func TestSingleSignOnAdmits(t *testing.T) {
	users := directory{
		"owner": "Owner@example.com", "staff": "staff@example.com", "unverified": "owner@example.com", "guest": "guest@example.org",
		"lookalike": "a@notexample.com", "subdomain": "a@mail.example.com", "successor": "staff@example.com",
	}
	s, _ := serveWithSSO(t, users, false)
	first := s.firstLink()
	s.singleSignOn("staff", true)
	owner := s.browser().join(http.StatusSeeOther, first, "email", "owner@example.com")
	for _, subject := range []string{"unverified", "guest", "lookalike", "subdomain", "successor"} {
		s.singleSignOn(subject, false)
	}
	owner.wantSignedIn(true)
	s.singleSignOn("owner", true)
	owner.wantSignedIn(false)
	owner.signIn(http.StatusBadRequest, "owner@example.com", password)
	owner.do(owner.authorise("owner"))
	owner.want(http.StatusBadRequest, s.post("staff", "reset"))
	link := owner.invite("guest@example.org", "admin")
	s.singleSignOn("guest", true)
	s.browser().join(http.StatusGone, link)
	for email, want := range map[string]people.Role{"owner@example.com": people.Owner, "staff@example.com": people.Member, "guest@example.org": people.Admin} {
		if user := s.user(email); user.Role != want || !user.HasSSO {
			t.Errorf("got %+v, want %s", user, want)
		}
	}
	owner.do(s.post("staff", "disable"))
	s.singleSignOn("staff", false)
	owner.do(s.post("staff", "enable"))
	owner.do(s.post("staff", "unlink"))
	s.singleSignOn("successor", true)
	s.singleSignOn("staff", false)
}

func TestSingleSignOnNeedsItsOwnAttempt(t *testing.T) {
	s, provider := serveWithSSO(t, directory{"staff": "staff@example.com"}, false)
	for _, part := range []string{"state", "nonce", "verifier"} {
		b := s.browser()
		callback := b.authorise("staff")
		b.cookies["beam_sso"] = strings.Replace(b.cookies["beam_sso"], part+"=", part+"=x", 1)
		b.want(http.StatusBadRequest, callback)
		b.wantSignedIn(false)
	}
	b := s.browser()
	callback := b.authorise("staff")
	s.browser().want(http.StatusBadRequest, callback)
	attempt := b.cookies["beam_sso"]
	b.want(http.StatusSeeOther, callback)
	replay := s.browser()
	replay.cookies["beam_sso"] = attempt
	replay.want(http.StatusBadRequest, callback)
	if body := replay.want(http.StatusBadRequest, "GET "+pages.CallbackPath+"?error=x&error_description=Telephone+us").Body; strings.Contains(body, "Telephone") {
		t.Errorf("got %s", body)
	}
	callback = replay.authorise("staff")
	provider.Close()
	replay.want(http.StatusBadRequest, callback)
}

func TestWithPasswordsOffOnlyTheOperatorsLinksWork(t *testing.T) {
	s, _ := serveWithSSO(t, directory{"guest": "guest@example.org"}, true)
	owner := s.owner()
	s.browser().signIn(http.StatusBadRequest, "owner@example.com", password)
	s.browser().join(http.StatusBadRequest, owner.invite("guest@example.org", "member"))
	s.singleSignOn("guest", true)
	owner.want(http.StatusBadRequest, "POST /users/"+s.user("guest@example.org").ID+"/reset")
	var secret string
	s.write(func(tx *sql.Tx) (err error) {
		secret, err = people.RecoveryLink(t.Context(), tx, "owner@example.com")
		return err
	})
	s.browser().join(http.StatusSeeOther, "/join/"+secret).wantSignedIn(true)
	owner.wantSignedIn(false)
}
