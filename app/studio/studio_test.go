package studio

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/mcp/inventory"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/must"
)

// start returns a link to a studio that ends with the test.
func start(t *testing.T, stateDir string) *url.URL {
	asks, ask := io.Pipe()
	links, give := io.Pipe()
	ended := make(chan error)
	servers := &inventory.Inventory{Servers: []inventory.Server{{MCPServer: install.MCPServer{Name: "<b>tracker", Agent: "claude"}}}}
	go func() {
		ended <- Serve(context.Background(), Options{StateDir: stateDir, Inventory: func(context.Context) *inventory.Inventory { return servers }}, asks, give)
	}()
	t.Cleanup(func() {
		must.Succeed(t, ask.Close())
		must.Succeed(t, <-ended)
	})
	fmt.Fprintln(ask)
	line, err := bufio.NewReader(links).ReadString('\n')
	must.Succeed(t, err)
	link, err := url.Parse(strings.TrimSpace(line))
	must.Succeed(t, err)
	return link
}

type browser struct {
	t *testing.T
	http.Client
	// at is the address of the last page.
	at *url.URL
}

func newBrowser(t *testing.T) *browser {
	jar, err := cookiejar.New(nil)
	must.Succeed(t, err)
	return &browser{t: t, Client: http.Client{Jar: jar}}
}

func (b *browser) ask(method, address string, headers ...string) (status int, page string) {
	b.t.Helper()
	r, err := http.NewRequestWithContext(b.t.Context(), method, address, nil)
	must.Succeed(b.t, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := b.Do(r)
	must.Succeed(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must.Succeed(b.t, err)
	b.at = response.Request.URL
	return response.StatusCode, string(body)
}

func TestStudioShowsThisMachineAsItIsNow(t *testing.T) {
	dir, b := t.TempDir(), newBrowser(t)
	link := start(t, dir)
	if _, page := b.ask("GET", link.String()); !strings.Contains(page, "No activity") {
		t.Fatalf("got %s", page)
	}
	must.Succeed(t, journal.Append(dir, journal.Entry{Agent: "claude", Subject: "cat .env", Verdict: "ask", Rule: "secret.reveal", Outcome: "denied"}))
	s, err := store.Open(t.Context(), dir)
	must.Succeed(t, err)
	must.Succeed(t, s.SaveFindings(t.Context(), []finding.Finding{{ID: "1", Severity: finding.High, Title: "<b>injection", Last: time.Now()}}))
	must.Succeed(t, s.Close())
	for path, want := range map[string]string{"/": "You denied it.", "/activity?q=env": "cat .env", "/sensitive": "cat .env", "/mcp": "&lt;b&gt;tracker",
		"/findings": "&lt;b&gt;injection", "/findings?severity=critical": "No findings"} {
		if _, page := b.ask("GET", "http://"+link.Host+path, "Referer", b.at.String()); !strings.Contains(page, want) {
			t.Errorf("%s lacks %s:\n%s", path, want, page)
		}
	}
}

func TestOnlyTheBrowserThatBroughtALinkGetsIn(t *testing.T) {
	link, person := start(t, t.TempDir()), newBrowser(t)
	person.ask("GET", link.String())
	home := person.at.String()
	for name, c := range map[string]struct {
		by              *browser
		method, address string
		headers         []string
		want            int
	}{
		"the person":        {person, "GET", home + "activity", nil, http.StatusOK},
		"the link again":    {newBrowser(t), "GET", link.String(), nil, http.StatusUnauthorized},
		"the path alone":    {newBrowser(t), "GET", home, nil, http.StatusUnauthorized},
		"a guessed cookie":  {newBrowser(t), "GET", home, []string{"Cookie", cookieName + "="}, http.StatusUnauthorized},
		"a rebound name":    {person, "GET", home, []string{"Host", "rebound.example:" + link.Port()}, http.StatusForbidden},
		"another port":      {person, "GET", home + "activity.csv", []string{"Sec-Fetch-Site", "same-site"}, http.StatusForbidden},
		"another site":      {person, "GET", home, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}, http.StatusForbidden},
		"a device's upload": {person, "POST", home + "v1/events", nil, http.StatusNotFound},
	} {
		if got, _ := c.by.ask(c.method, c.address, c.headers...); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	person.Jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1:3000"}, []*http.Cookie{{Name: "beam_notice", Value: "planted", Path: "/"}})
	if status, page := person.ask("GET", home); status != http.StatusOK || strings.Contains(page, "planted") {
		t.Errorf("another server on this host put words on the page: %d\n%s", status, page)
	}
	person.Jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1:3000"}, []*http.Cookie{{Name: "beam_notice", Path: "/", MaxAge: -1}})
	if sent := person.Jar.Cookies(&url.URL{Scheme: "http", Host: "127.0.0.1:3000", Path: "/"}); len(sent) > 0 {
		t.Errorf("another server on this host would be sent %v", sent)
	}
}

func TestAnotherAccountCannotUseALink(t *testing.T) {
	d := newDoor(&url.URL{Scheme: "http", Host: "127.0.0.1:7000"})
	d.userAtPort = func(from, to int) (int, bool) { return os.Getuid() + from - 5000, to == 7000 }
	site, link := (&dashboard.Site{URL: d.address, Sections: []dashboard.Section{d.section()}}).Handler(), d.newLink()
	for _, c := range []struct {
		from string
		in   bool
	}{{"127.0.0.1:5001", false}, {"127.0.0.1:5000", true}} {
		r, w := httptest.NewRequest(http.MethodGet, link, nil), httptest.NewRecorder()
		r.RemoteAddr = c.from
		if site.ServeHTTP(w, r); strings.Contains(w.Header().Get("Set-Cookie"), d.session) != c.in {
			t.Errorf("from %s: %d %v", c.from, w.Code, w.Header())
		}
	}
}

func TestALinkExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoor(&url.URL{})
		_, early, _ := strings.Cut(d.newLink(), "=")
		time.Sleep(linkLife)
		_, late, _ := strings.Cut(d.newLink(), "=")
		if d.spend(early) || !d.spend(late) {
			t.Error("the wrong link works")
		}
	})
}
