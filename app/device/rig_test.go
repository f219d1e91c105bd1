package device

import (
	"context"
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/beamguard/beam/app/dashboard"
	activitypages "github.com/beamguard/beam/app/dashboard/activity"
	"github.com/beamguard/beam/app/dashboard/dashboardtest"
	devicepages "github.com/beamguard/beam/app/dashboard/devices"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/keychain"
	"github.com/beamguard/beam/platform/must"
)

type noKeychain struct{ keychain.System }

func (noKeychain) Check(context.Context) error               { return keychain.ErrAbsent }
func (noKeychain) Set(context.Context, string, string) error { return keychain.ErrAbsent }

// rig is a workspace, with a proxy before it in which a test can play the network.
type rig struct {
	*dashboardtest.Server
	t       *testing.T
	admin   dashboard.Caller
	address string
	between atomic.Pointer[interference]
}

type interference func(w http.ResponseWriter, r *http.Request, workspace http.Handler)

func newRig(t *testing.T) *rig {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "PATH"} {
		t.Setenv(name, home)
	}
	newKeys = func(dir string, fallback bool) keys.Store {
		return keys.Store{Dir: dir, Keychain: noKeychain{}, FileFallback: fallback}
	}
	r := &rig{Server: dashboardtest.Serve(t, activitypages.Section, devicepages.Section), t: t}
	r.admin = r.person("admin@example.com", people.Owner, dashboard.Owner)
	// Devices reach a second replica, so what an admin does comes to them through the database alone.
	replica := *r.Site
	replica.Sections = []dashboard.Section{activitypages.Section(&replica), devicepages.Section(&replica)}
	workspace := replica.Handler()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if between := r.between.Load(); between != nil {
			(*between)(w, request, workspace)
		} else {
			workspace.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(proxy.Close)
	r.address = proxy.URL
	return r
}

func (r *rig) interfere(between interference) { r.between.Store(&between) }
func (r *rig) mend()                          { r.between.Store(nil) }

func (r *rig) person(email string, role people.Role, who dashboard.Who) dashboard.Caller {
	var user people.User
	must.Succeed(r.t, r.Store.Write(r.t.Context(), func(tx *sql.Tx) (err error) {
		user, err = people.Add(r.t.Context(), tx, email, "", role)
		return err
	}))
	return dashboard.Caller{Who: who, ID: user.ID, User: user.ID, Name: email}
}

// post sends a form of pairs, which must be taken.
func (r *rig) post(as dashboard.Caller, path string, pairs ...string) string {
	r.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	reply := r.Do(as, "POST "+path, form)
	if reply.Status >= http.StatusBadRequest {
		r.t.Fatalf("POST %s: %d %s", path, reply.Status, reply.Body)
	}
	return reply.Body
}

func (r *rig) publish(user, policy, settings string) {
	r.t.Helper()
	latest, err := policies.Latest(r.t.Context(), r.Store.Read(), user)
	must.Succeed(r.t, err)
	r.post(r.admin, "/policy", "do", "publish", "user", user, "base", strconv.FormatInt(latest.Number, 10), "policy", policy, "settings", settings)
}

func (r *rig) enrolmentToken(pairs ...string) string {
	return regexp.MustCompile(`beam_enrol_\w+`).FindString(r.post(r.admin, "/enrolment", append(pairs, "name", "laptops")...))
}

func (r *rig) joiner(stateDir string) *Joiner {
	j, err := NewJoiner(r.t.Context(), stateDir, "1.0", r.address, true)
	must.Succeed(r.t, err)
	return j
}

// signIn connects a state folder as a person's, and syncs it.
func (r *rig) signIn(stateDir string, as dashboard.Caller) *Link {
	r.t.Helper()
	must.Succeed(r.t, r.joiner(stateDir).SignIn(r.t.Context(), func(_, code string) { r.post(as, "/connect", "code", code, "answer", "confirm") }))
	return r.open(stateDir)
}

// enrolled returns a new device that is nobody's, synced.
func (r *rig) enrolled() *Link {
	r.t.Helper()
	stateDir := r.t.TempDir()
	must.Succeed(r.t, r.joiner(stateDir).Enrol(r.t.Context(), r.enrolmentToken()))
	return r.open(stateDir)
}

func (r *rig) open(stateDir string) *Link {
	r.t.Helper()
	link, err := Open(r.t.Context(), stateDir, "1.0")
	must.Succeed(r.t, err)
	r.sync(link)
	return link
}

func (r *rig) sync(link *Link) Synced {
	r.t.Helper()
	synced, err := link.Sync(r.t.Context())
	must.Succeed(r.t, err)
	return synced
}

func (r *rig) column(query string) []string {
	r.t.Helper()
	values, err := store.All(r.t.Context(), r.Store.Read(), store.Column[string], query)
	must.Succeed(r.t, err)
	return values
}

// verdictOn is what the hook would say to a call of an MCP server.
func verdictOn(link *Link, server string) policy.Verdict {
	return settings.ForUser(link.stateDir).Gate().Policy.Decide(policy.Call{Agent: "claude", Server: server, Tool: "list"}, nil).Verdict
}

func record(t *testing.T, stateDir string, entries ...journal.Entry) {
	t.Helper()
	for _, e := range entries {
		e.Agent = "claude"
		must.Succeed(t, journal.Append(stateDir, e))
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must.Succeed(t, os.WriteFile(path, []byte(content), 0o600))
}
