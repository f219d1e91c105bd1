package people_test

import (
	"database/sql"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"sync"
	"testing"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/dashboardtest"
	pages "github.com/beamguard/beam/app/dashboard/people"
	"github.com/beamguard/beam/core/fleet/people"
)

const password = "four plain unrelated words"

type site struct {
	*dashboardtest.Server
	t *testing.T
}

// serve starts the section behind a trusted proxy, so that a test can call from any address.
func serve(t *testing.T, prepare ...func(*dashboard.Site)) site {
	return site{t: t, Server: dashboardtest.Serve(t, func(s *dashboard.Site) dashboard.Section {
		s.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
		for _, change := range prepare {
			change(s)
		}
		return pages.Section(s)
	})}
}

func (s site) write(change func(*sql.Tx) error) {
	s.t.Helper()
	if err := s.Store.Write(s.t.Context(), change); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) exec(statement string, args ...any) {
	s.t.Helper()
	s.write(func(tx *sql.Tx) error {
		_, err := tx.ExecContext(s.t.Context(), statement, args...)
		return err
	})
}

// browser keeps a site's cookies.
type browser struct {
	site
	cookies map[string]string
	address string
}

func (s site) browser() *browser { return &browser{site: s, cookies: map[string]string{}} }

// do makes a request with pairs of a field and its value.
func (b *browser) do(request string, fields ...string) dashboardtest.Reply {
	b.t.Helper()
	form, cookies := url.Values{}, ""
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	for name, value := range b.cookies {
		cookies += name + "=" + value + "; "
	}
	reply := b.Do(dashboard.Caller{}, request, form, "Cookie", cookies, "X-Forwarded-For", b.address)
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		b.cookies[cookie.Name] = cookie.Value
	}
	return reply
}

func (b *browser) want(status int, request string, fields ...string) dashboardtest.Reply {
	b.t.Helper()
	reply := b.do(request, fields...)
	if reply.Status != status {
		b.t.Fatalf("%s %q: got %d, want %d\n%s", request, fields, reply.Status, status, reply.Body)
	}
	return reply
}

func (b *browser) wantSignedIn(want bool) {
	b.t.Helper()
	if got := b.do("GET /account").Status == http.StatusOK; got != want {
		b.t.Fatalf("signed in: %v, want %v", got, want)
	}
}

func (b *browser) signIn(status int, email, password string) dashboardtest.Reply {
	b.t.Helper()
	return b.want(status, "POST /sign-in", "email", email, "password", password)
}

func (b *browser) join(status int, link string, fields ...string) *browser {
	b.t.Helper()
	b.want(status, "POST "+link, append([]string{"password", password, "again", password}, fields...)...)
	return b
}

// link returns the path of the link that a request makes.
func (b *browser) link(request string, fields ...string) string {
	b.t.Helper()
	return regexp.MustCompile(`/join/\w+`).FindString(b.want(http.StatusOK, request, fields...).Body)
}

func (b *browser) invite(email, role string) string {
	b.t.Helper()
	return b.link("POST /users/invitations", "email", email, "role", role)
}

func (b *browser) add(email, role string) *browser {
	b.t.Helper()
	return b.site.browser().join(http.StatusSeeOther, b.invite(email, role))
}

func (s site) firstLink() (link string) {
	s.write(func(tx *sql.Tx) (err error) {
		link, err = people.FirstOwnerLink(s.t.Context(), tx)
		return err
	})
	return "/join/" + link
}

func (s site) owner() *browser {
	return s.browser().join(http.StatusSeeOther, s.firstLink(), "email", "owner@example.com")
}

func (s site) user(email string) people.User {
	s.t.Helper()
	user, err := people.ByEmail(s.t.Context(), s.Store.Read(), email)
	if err != nil {
		s.t.Fatal(email, err)
	}
	return user
}

// post returns the request for an action on a person's page.
func (s site) post(name, action string) string {
	return "POST /users/" + s.user(name+"@example.com").ID + "/" + action
}

// together runs calls at once, and counts their statuses.
func together(n int, call func(i int) int) map[int]int {
	var mutex sync.Mutex
	var all sync.WaitGroup
	counts := map[int]int{}
	for i := range n {
		all.Go(func() {
			status := call(i)
			mutex.Lock()
			defer mutex.Unlock()
			counts[status]++
		})
	}
	all.Wait()
	return counts
}
