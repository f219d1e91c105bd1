package workspace

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/dashboardtest"
	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/must"
)

func newServer(t *testing.T) Server {
	client, err := outbound.New(outbound.Config{})
	must.Succeed(t, err)
	return Server{Options: Options{Listen: "127.0.0.1:0"}, Version: "test", Store: dashboardtest.Store(t), Outbound: client, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

// start runs a server until stop is called or the test ends.
func start(t *testing.T, s Server) (address, link string, stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	ready, ended := make(chan struct{}), make(chan error, 1)
	s.Ready = func(at *url.URL, firstOwner string) {
		address, link = at.String(), firstOwner
		close(ready)
	}
	go func() { ended <- s.Run(ctx) }()
	select {
	case err := <-ended:
		t.Fatal(err)
	case <-ready:
	}
	t.Cleanup(func() { must.Succeed(t, <-ended) })
	return address, link, stop
}

var proxies = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}

const public = "https://beam.example.com"

func TestUnsafeOptionsAreRefused(t *testing.T) {
	for _, c := range []struct {
		Options
		want string
	}{
		{Options{Listen: DefaultListen}, ""},
		{Options{Listen: "[::1]:1"}, ""},
		{Options{Listen: ":443", URL: public + "/", TLSCert: "c", TLSKey: "k"}, ""},
		{Options{Listen: ":80", URL: public, TrustedProxies: proxies}, ""},
		{Options{Listen: ":80", URL: "http://localhost", AllowPlainHTTP: true}, ""},
		{Options{Listen: "7480"}, "a host and a port"},
		{Options{Listen: ":80"}, "--url"},
		{Options{Listen: "0.0.0.0:80", URL: "http://localhost"}, "unencrypted"},
		{Options{Listen: DefaultListen, URL: "http://beam.example.com", TrustedProxies: proxies}, "unencrypted"},
		{Options{Listen: DefaultListen, URL: public}, "--trusted-proxy"},
		{Options{Listen: ":80", URL: public, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("::/0")}}, "every address"},
		{Options{Listen: DefaultListen, URL: public + "/beam"}, "host name of its own"},
		{Options{Listen: DefaultListen, TLSCert: "c"}, "both"},
		{Options{Listen: DefaultListen, SSO: sso.Config{Only: true}}, "--oidc-issuer"},
		{Options{Listen: DefaultListen, SSO: sso.Config{Issuer: "http://login.example.com", ClientID: "c"}}, "https"},
		{Options{Listen: DefaultListen, SSO: sso.Config{Issuer: public, ClientID: "c", Domains: []string{"*.example.com"}}}, "not a domain"},
	} {
		if err := c.Check(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.Options, err, c.want)
		}
	}
}

func TestOnlyItsOwnHostAndProxyAreAnswered(t *testing.T) {
	local, proxied := Options{Listen: DefaultListen}, Options{Listen: ":80", URL: public, TrustedProxies: proxies}
	for _, c := range []struct {
		Options
		peer, target string
		want         int
	}{
		{local, "127.0.0.1", "127.0.0.1:7480/", http.StatusOK},
		{local, "127.0.0.1", "LOCALHOST:9000/", http.StatusOK},
		{local, "127.0.0.1", "rebound.example.com:7480/", http.StatusMisdirectedRequest},
		{local, "127.0.0.1", "localhost.example.com/", http.StatusMisdirectedRequest},
		{proxied, "10.0.0.5", "Beam.example.com/", http.StatusOK},
		{proxied, "10.0.0.5", "127.0.0.1/", http.StatusMisdirectedRequest},
		{proxied, "10.0.1.5", "beam.example.com/", http.StatusForbidden},
		{proxied, "10.0.1.5", "10.0.2.2/readyz", http.StatusOK},
	} {
		address, err := c.Address()
		must.Succeed(t, err)
		r, w := httptest.NewRequest(http.MethodGet, "http://"+c.target, nil), httptest.NewRecorder()
		r.RemoteAddr = c.peer + ":1"
		if c.guard(address, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(w, r); w.Code != c.want {
			t.Errorf("%s from %s: got %d, want %d", c.target, c.peer, w.Code, c.want)
		}
	}
}

func get(t *testing.T, address string, headers ...string) (int, string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must.Succeed(t, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	must.Succeed(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must.Succeed(t, err)
	return response.StatusCode, string(body)
}

var firstOwnerForm = url.Values{"email": {"owner@example.com"}, "password": {"four plain words"}, "again": {"four plain words"}}.Encode()

func post(ctx context.Context, t *testing.T, address string, form io.Reader) *http.Request {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, address, form)
	must.Succeed(t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func TestOverTLSTheSessionIsNeverSentInTheClear(t *testing.T) {
	s, donor := newServer(t), httptest.NewTLSServer(nil)
	defer donor.Close()
	pair := donor.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	must.Succeed(t, err)
	s.TLSCert, s.TLSKey = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must.Succeed(t, os.WriteFile(s.TLSCert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600))
	if err := s.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "key.pem") {
		t.Errorf("with no key: got %v", err)
	}
	must.Succeed(t, os.WriteFile(s.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	_, link, _ := start(t, s)
	response, err := donor.Client().Transport.RoundTrip(post(t.Context(), t, link, strings.NewReader(firstOwnerForm)))
	must.Succeed(t, err)
	defer response.Body.Close()
	if cookies := response.Cookies(); len(cookies) != 1 || !cookies[0].Secure || !cookies[0].HttpOnly || response.TLS.Version < tls.VersionTLS12 {
		t.Errorf("got %s with %v", response.Status, cookies)
	}
}

func TestNoOtherServerIsSentTheSession(t *testing.T) {
	const chosen = "/beam_path_AAAAAAAAAAAAAAAAAAAAAAAAAA"
	for address, shared := range map[string]bool{
		"http://" + DefaultListen: true, "https://localhost:8443": true, "http://beam.internal:7480": true, public: false,
	} {
		s := newServer(t)
		at, err := url.Parse(address)
		must.Succeed(t, err)
		link, err := s.firstOwnerLink(t.Context(), at)
		must.Succeed(t, err)
		w := httptest.NewRecorder()
		join := post(t.Context(), t, strings.Replace(link, "/join/", chosen+"/join/", 1), strings.NewReader(firstOwnerForm))
		s.site(at, newMeasures("test"), nil).Handler().ServeHTTP(w, join)
		session, err := http.ParseSetCookie(w.Header().Values("Set-Cookie")[1])
		must.Succeed(t, err)
		private, _ := dashboard.CutPrivatePath(session.Path)
		if session.Path != w.Header().Get("Location") || private == chosen || (private != "") != shared || strings.HasPrefix(session.Name, "__Host-") == shared {
			t.Errorf("%s: got %v, and is sent to %s", address, session, w.Header().Get("Location"))
		}
	}
}

func TestARequestUnderWayOutlivesTheStop(t *testing.T) {
	address, link, stop := start(t, newServer(t))
	body, sender := io.Pipe()
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
		stop()
		go func() {
			for ; ; time.Sleep(10 * time.Millisecond) {
				conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
				if err != nil || conn.Close() != nil {
					break
				}
			}
			_, err := io.WriteString(sender, firstOwnerForm)
			sender.CloseWithError(err)
		}()
	}})
	r := post(ctx, t, link, body)
	r.Header.Set("Expect", "100-continue")
	response, err := http.DefaultTransport.RoundTrip(r)
	must.Succeed(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusSeeOther {
		t.Errorf("got %s", response.Status)
	}
}

func TestProbesAndMetrics(t *testing.T) {
	s := newServer(t)
	scraper := credentials(t, s.Store)["scraper"]
	address, _, _ := start(t, s)
	get(t, address+"/join/beam_link_SECRET")
	if status, _ := get(t, address+readyPath); status != http.StatusOK {
		t.Errorf("ready: got %d", status)
	}
	_, metrics := get(t, address+metricsPath, scraper...)
	if !strings.Contains(metrics, `beam_http_requests_total{route="GET /join/{secret}",status="410"} 1`) || strings.Contains(metrics, "SECRET") {
		t.Errorf("got %s", metrics)
	}
	must.Succeed(t, s.Store.Close())
	ready, _ := get(t, address+readyPath)
	if healthy, _ := get(t, address+healthPath); healthy != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("with no database: healthy %d, ready %d", healthy, ready)
	}
}

func TestAChoreGoesOnAfterItFails(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	runs, measures := 0, newMeasures("test")
	Server{Log: slog.New(slog.DiscardHandler)}.repeat(ctx, dashboard.Chore{Name: "c", Every: time.Millisecond, Do: func(context.Context) error {
		if runs++; runs == 3 {
			stop()
		}
		return io.EOF
	}}, measures)
	if got := measures.set.GetOrCreateCounter(`beam_chore_failures_total{chore="c"}`).Get(); got != 2 {
		t.Errorf("got %d failures", got)
	}
}
