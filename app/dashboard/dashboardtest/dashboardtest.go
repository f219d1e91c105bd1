// Package dashboardtest serves sections of the dashboard to a test, as any kind of caller.
package dashboardtest

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/core/store/storetest"
	"github.com/beamguard/beam/platform/must"
)

// Store returns an empty workspace's store.
func Store(t testing.TB) *store.Store { return storetest.Store(t) }

// Server is a site on loopback.
type Server struct {
	*dashboard.Site
	t         testing.TB
	transport http.RoundTripper
}

const callerHeader = "Test-Caller"

// Serve starts a site that has the given sections and an empty store.
func Serve(t testing.TB, sections ...func(*dashboard.Site) dashboard.Section) *Server {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	site := &dashboard.Site{
		Name: "Beam", Version: "test", URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()},
		Store: Store(t), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Sections: []dashboard.Section{{Identify: identify}},
	}
	for _, section := range sections {
		site.Sections = append(site.Sections, section(site))
	}
	server.Config.Handler = site.Handler()
	server.Start()
	t.Cleanup(server.Close)
	return &Server{Site: site, t: t, transport: server.Client().Transport}
}

func identify(r *http.Request) (caller dashboard.Caller, err error) {
	if claimed := r.Header.Get(callerHeader); claimed != "" {
		err = json.Unmarshal([]byte(claimed), &caller)
	}
	return caller, err
}

// Reply is an answer, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Do makes a request such as "POST /v1/events", and follows no redirect. A body of url.Values is a form, and any
// other but nil is JSON. headers are pairs of a name and a value.
func (s *Server) Do(as dashboard.Caller, request string, body any, headers ...string) Reply {
	s.t.Helper()
	content, contentType := "", ""
	if form, ok := body.(url.Values); ok {
		content, contentType = form.Encode(), "application/x-www-form-urlencoded"
	} else if body != nil {
		content, contentType = s.encode(body), "application/json"
	}
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL.String()+path, strings.NewReader(content))
	must.Succeed(s.t, err)
	r.Header.Set("Content-Type", contentType)
	r.Header.Set(callerHeader, s.encode(as))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.transport.RoundTrip(r)
	must.Succeed(s.t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	must.Succeed(s.t, err)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(read)}
}

func (s *Server) encode(value any) string {
	encoded, err := json.Marshal(value)
	must.Succeed(s.t, err)
	return string(encoded)
}
