package outbound

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/must"
)

func serve(t *testing.T, secure bool, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	if secure {
		server.StartTLS()
	} else {
		server.Start()
	}
	return server
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func redirects(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusTemporaryRedirect)
	} else {
		_ = r.Header.Write(w)
	}
}

func authorityOf(server *httptest.Server) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

// newClient returns a client that takes any name for target, so that no test leaves this machine.
func newClient(config Config, target *httptest.Server) *Client {
	client := must.Get(New(config))
	client.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			address = target.Listener.Addr().String()
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return client
}

// send returns the answer's body, or else the error's text.
func send(t *testing.T, client *Client, address, body string, header ...string) string {
	request := must.Get(http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(body)))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := client.Do(request, Limits{})
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return string(must.Get(io.ReadAll(response.Body)))
}

func want(t *testing.T, got, part string, there bool) {
	t.Helper()
	if strings.Contains(got, part) != there {
		t.Errorf("%q holds %q: %v, want %v", got, part, !there, there)
	}
}

// serveProxy answers plain requests itself, and tunnels the rest to target.
func serveProxy(t *testing.T, credentials string, target *httptest.Server) (address string) {
	return serve(t, false, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte(credentials)):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			says("the proxy")(w, r)
		default:
			far := must.Get(net.Dial("tcp", target.Listener.Addr().String()))
			defer far.Close()
			near, _, _ := http.NewResponseController(w).Hijack()
			defer near.Close()
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(far, near) }()
			_, _ = io.Copy(near, far)
		}
	}).Listener.Addr().String()
}

func TestProxy(t *testing.T) {
	secure, direct := serve(t, true, redirects), serve(t, false, says("direct"))
	proxy := serveProxy(t, `corp\ann:p@ss/1`, secure)
	address := "http://corp%5Cann:p@ss%2F1@" + proxy
	client := newClient(Config{Proxy: address, NoProxy: ".inside.example", ExtraCA: authorityOf(secure), UserAgent: "beam"}, direct)
	tunnelled := send(t, client, "https://example.com", "")
	want(t, tunnelled, "User-Agent: beam", true)
	want(t, tunnelled, "Proxy-Authorization", false)
	want(t, send(t, client, "http://example.com", ""), "the proxy", true)
	want(t, send(t, client, "http://feed.inside.example", ""), "direct", true)
	want(t, send(t, client, direct.URL, ""), "direct", true)

	refused := send(t, newClient(Config{Proxy: "ann:hunter2@" + proxy}, direct), "https://example.com", "")
	want(t, refused, "the proxy wants another user or password", true)
	want(t, refused, "hunter2", false)

	t.Setenv("HTTP_PROXY", address)
	t.Setenv("NO_PROXY", "other.example")
	want(t, send(t, newClient(Config{UseEnvironment: true}, direct), "http://example.com", ""), "the proxy", true)
	want(t, send(t, newClient(Config{}, direct), "http://example.com", ""), "direct", true)
}

func TestABadProxyIsNotGoneRound(t *testing.T) {
	for _, address := range []string{"http://ann:hunter2/x@proxy", "http://ann:12#hunter2@proxy", "ftp://ann:hunter2@proxy", "http://ann:hunter2%@proxy", "http://"} {
		if _, err := New(Config{Proxy: address}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}

func TestExtraCA(t *testing.T) {
	server := serve(t, true, says("trusted"))
	want(t, send(t, must.Get(New(Config{})), server.URL, ""), "network.extraCA", true)
	text, file := authorityOf(server), filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(text+"\n"+text, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, ca := range []string{text, file, strings.ReplaceAll(text, "\n", " "), strings.ReplaceAll(text, "\n", "")} {
		want(t, send(t, must.Get(New(Config{ExtraCA: ca})), server.URL, ""), "trusted", true)
	}
	for _, ca := range []string{"ca.pem", file + ".gone", text + text[:200]} {
		if _, err := New(Config{ExtraCA: ca}); err == nil {
			t.Errorf("%q was taken for an authority", ca)
		}
	}
}

func TestNoKeyOverPlainHTTP(t *testing.T) {
	server := serve(t, false, says("arrived"))
	client := newClient(Config{}, server)
	for _, c := range []struct {
		address, header string
		arrives         bool
	}{
		{"http://example.com/v1?page=2", "Content-Type", true},
		{"http://example.com", "Authorization", false},
		{"http://example.com", "X-Goog-Api-Key", false},
		{"http://ann:hunter2@example.com", "Accept", false},
		{"http://example.com/?api_key=hunter2", "Accept", false},
		{"http://localhost.example.com", "Authorization", false},
		{"http://127.0.0.1.example.com", "Authorization", false},
		{"http://LocalHost:1", "Authorization", true},
		{"http://[::1]:1", "Authorization", true},
		{server.URL, "Authorization", true},
	} {
		got := send(t, client, c.address, "", c.header, "x")
		want(t, got, "arrived", c.arrives)
		want(t, got, ErrPlainHTTP.Error(), !c.arrives)
		want(t, got, "hunter2", false)
	}
}

func TestRedirects(t *testing.T) {
	first, second, secure := serve(t, false, redirects), serve(t, false, redirects), serve(t, true, redirects)
	client := newClient(Config{ExtraCA: authorityOf(secure)}, first)
	follow := func(from, to, body string) string {
		return send(t, client, from+"/?token=hunter2&to="+to, body, "Authorization", "hunter2", "X-Api-Key", "hunter2", "Accept", "kept")
	}
	want(t, follow(first.URL, "/same", "text"), "X-Api-Key: hunter2", true)
	for _, to := range []string{second.URL, second.URL + "/?to=" + first.URL} {
		got := follow(first.URL, to, "")
		want(t, got, "Accept: kept", true)
		want(t, got, "hunter2", false)
	}
	want(t, follow(first.URL, second.URL, "text"), "redirects what was sent to another server", true)
	want(t, follow(secure.URL, first.URL, ""), "from HTTPS to plain HTTP", true)
	want(t, send(t, client, "http://example.com/?to="+second.URL, ""), "redirects to this machine", true)
	want(t, follow(first.URL, strings.Repeat("/?to=", 6)+"/", ""), "more than 5 times", true)
}

func TestLimits(t *testing.T) {
	server := serve(t, false, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = packed.Write(make([]byte, 1<<20))
		if r.URL.Path == "/stall" {
			_ = errors.Join(packed.Flush(), http.NewResponseController(w).Flush())
			<-r.Context().Done()
		}
		_ = packed.Close()
	})
	client := must.Get(New(Config{}))
	if err := client.Get(t.Context(), server.URL, Limits{Bytes: 1 << 20}, io.Discard); err != nil {
		t.Error(err)
	}
	if err := client.Get(t.Context(), server.URL, Limits{Bytes: 1<<20 - 1}, io.Discard); !errors.Is(err, ErrTooLarge) {
		t.Errorf("one byte too many gave %v", err)
	}
	if err := client.Get(t.Context(), server.URL+"/stall", Limits{Time: 100 * time.Millisecond}, io.Discard); !errors.Is(err, context.DeadlineExceeded) || Offline(err) {
		t.Errorf("a stalled body gave %v", err)
	}
	server.Close()
	if err := client.Get(t.Context(), server.URL, Limits{}, io.Discard); !Offline(err) {
		t.Errorf("no server gave %v", err)
	}
}
