package apps

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/dashboardtest"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/must"
)

var admin = dashboard.Caller{Who: dashboard.Admin, ID: "admin", Name: "admin@example.com", User: "admin"}

// rig is a workspace with App monitoring on, a clock that can be moved, and chores that run only when asked.
type rig struct {
	*dashboardtest.Server
	t       *testing.T
	service *apps.Service
	ahead   atomic.Int64
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t}
	r.Server = dashboardtest.Serve(t, func(site *dashboard.Site) dashboard.Section {
		site.Outbound, site.WebhookNetworks = must.Get(outbound.New(outbound.Config{})), []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		s := newSection(site)
		r.service, s.service.Now = s.service, r.now
		return s.section()
	})
	r.post("/monitor/settings/switch", "to", "on")
	return r
}

func (r *rig) now() time.Time            { return time.Now().Add(time.Duration(r.ahead.Load())) }
func (r *rig) pass(length time.Duration) { r.ahead.Add(int64(length)) }

func (r *rig) holds(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if wanted, lacking := strings.CutPrefix(part, "not "); strings.Contains(text, wanted) == lacking {
			r.t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

func (r *rig) submit(path string, status []int, fields []string) string {
	r.t.Helper()
	form := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		form.Add(pair[0], pair[1])
	}
	reply := r.Do(admin, "POST "+path, form)
	if !slices.Contains(status, reply.Status) {
		r.t.Fatalf("POST %s: %d %s", path, reply.Status, reply.Body)
	}
	return reply.Body
}

// post sends an admin's form, which must be taken. refused sends one that must not be.
func (r *rig) post(path string, fields ...string) string {
	r.t.Helper()
	return r.submit(path, []int{http.StatusOK, http.StatusSeeOther}, fields)
}

func (r *rig) refused(path string, fields ...string) string {
	r.t.Helper()
	return r.submit(path, []int{http.StatusBadRequest}, fields)
}

func (r *rig) set(fields ...string) {
	r.t.Helper()
	r.post(settingsPath, append(fields, "level", "standard", "mode", "dry-run")...)
}

func (r *rig) get(path string) string {
	r.t.Helper()
	reply := r.Do(admin, "GET "+path, nil)
	if reply.Status != http.StatusOK {
		r.t.Fatalf("GET %s: %d %s", path, reply.Status, reply.Body)
	}
	return reply.Body
}

func shownOnce(page string) string {
	return regexp.MustCompile(`<pre id="\w+">(\w+)`).FindStringSubmatch(page)[1]
}

type testApp struct {
	*rig
	*fleet.Client
	id string
}

func (r *rig) addApp(name string) testApp {
	secret := shownOnce(r.post("/monitor/settings/apps", "name", name))
	return testApp{r, must.Get(report.AsApp(r.URL.String(), secret, r.Outbound)), must.Get(apps.Identify(r.t.Context(), r.Store.Read(), secret)).ID}
}

func ask[T any](a testApp, route string, in any) (out T) {
	a.t.Helper()
	must.Succeed(a.t, a.Call(a.t.Context(), route, in, &out))
	return out
}

func (a testApp) send(findings ...finding.Finding) report.Receipt {
	a.t.Helper()
	return ask[report.Receipt](a, report.PostFindings, report.Batch{Findings: findings})
}

func (a testApp) stored() map[string]apps.Finding {
	all := map[string]apps.Finding{}
	for _, f := range must.Get(apps.Findings(a.t.Context(), a.Store.Read(), apps.Filter{App: a.id, Limit: 1000})) {
		all[f.ID] = f
	}
	return all
}

func attack(id string, severity finding.Severity) finding.Finding {
	return finding.Finding{ID: id, Rule: "sql.union", Severity: severity, Title: "SQL injection", Sender: "203.0.113.9", Method: "GET", Path: "/items",
		Status: 200, Excerpt: "GET /items?id=1 UNION SELECT " + id, Count: 1}
}

// receiver is a webhook that checks signatures.
type receiver struct {
	path string
	mu   sync.Mutex
	// answer may refuse a message.
	answer   func(http.ResponseWriter, []finding.Finding) (refused bool)
	requests int
	taken    []string
}

func (r *rig) addWebhook(name string, fields ...string) *receiver {
	hook, secret := &receiver{}, ""
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		hook.mu.Lock()
		defer hook.mu.Unlock()
		body, mac := must.Get(io.ReadAll(request.Body)), hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s", request.Header.Get("X-Beam-Timestamp"), body)
		var message struct {
			Findings []finding.Finding `json:"findings"`
		}
		if json.Unmarshal(body, &message) != nil || request.Header.Get("X-Beam-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			r.t.Errorf("the webhook got %v and %s", request.Header, body)
		}
		if hook.requests++; hook.answer == nil || !hook.answer(w, message.Findings) {
			for _, f := range message.Findings {
				hook.taken = append(hook.taken, f.App+"/"+f.ID)
			}
		}
	}))
	r.t.Cleanup(server.Close)
	page := r.post("/monitor/settings/webhooks", append(fields, "name", name, "url", server.URL+"/private-part", "severity", "low")...)
	hook.mu.Lock()
	defer hook.mu.Unlock()
	secret, hook.path = shownOnce(page), regexp.MustCompile(`action="(/monitor/settings/webhooks/[\w-]+)`).FindStringSubmatch(page)[1]
	return hook
}

func (h *receiver) got() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(slices.Values(h.taken))
}

// answers sets the status of every answer. With 0 it takes messages again.
func (h *receiver) answers(status int, header ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answer = func(w http.ResponseWriter, _ []finding.Finding) bool {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(max(status, http.StatusOK))
		return status != 0
	}
}

func (r *rig) deliver() {
	r.t.Helper()
	must.Succeed(r.t, r.service.Deliver(r.t.Context()))
}

// together runs work in several goroutines at once, as replicas would.
func together(work func()) {
	var all sync.WaitGroup
	for range 4 {
		all.Go(work)
	}
	all.Wait()
}
