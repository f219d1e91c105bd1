package workspace

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/must"
)

// Who should get past the door of each route. It is written from what each is for, and never copied from the routes.
const (
	strangers = "stranger"
	owners    = "owner"
	admins    = "owner admin"
	persons   = "owner admin member"
	fleet     = "device"
	known     = persons + " device app exporter scraper"
	anyone    = known + " stranger"
)

var access = map[string]string{
	"GET /library":                        persons,
	"GET /library/new":                    persons,
	"POST /library/new":                   persons,
	"POST /library/mode":                  admins,
	"GET /library/shares/{name}":          persons,
	"POST /library/shares/{name}/approve": admins,
	"POST /library/shares/{name}/reject":  admins,
	"POST /library/shares/{name}/delete":  persons,
	"GET /v1/library":                     fleet,
	"POST /v1/library":                    fleet,
	"GET /v1/library/{name}":              fleet,
	"DELETE /v1/library/{name}":           fleet,

	"GET /static/{file}":   anyone,
	"GET /healthz":         anyone,
	"GET /readyz":          anyone,
	"GET /metrics":         admins + " scraper",
	"GET /v1/openapi.json": known,

	"GET /sign-in":          anyone,
	"POST /sign-in":         anyone,
	"GET /sign-in/sso":      anyone,
	"GET /sign-in/callback": anyone,
	"GET /join/{secret}":    anyone,
	"POST /join/{secret}":   anyone,
	"POST /sign-out":        anyone,

	"GET /account":                  persons,
	"POST /account/name":            persons,
	"POST /account/password":        persons,
	"POST /account/sign-out-others": persons,

	"GET /users":                            admins,
	"GET /users/invitations":                admins,
	"POST /users/invitations":               admins,
	"POST /users/invitations/{id}/withdraw": admins,
	"GET /users/{id}":                       admins,
	"POST /users/{id}/role":                 owners,
	"POST /users/{id}/disable":              admins,
	"POST /users/{id}/enable":               admins,
	"POST /users/{id}/sign-out":             admins,
	"POST /users/{id}/unlink":               admins,
	"POST /users/{id}/reset":                admins,
	"GET /audit":                            admins,
	"GET /v1/export/audit":                  admins + " exporter",
	"GET /settings":                         admins,
	"POST /settings":                        owners,
	"POST /settings/tokens":                 admins,
	"POST /settings/tokens/{id}/revoke":     admins,

	"GET /{$}":              persons,
	"GET /activity":         persons,
	"GET /activity/{seq}":   persons,
	"GET /activity.csv":     persons,
	"GET /violations":       persons,
	"GET /sensitive":        persons,
	"GET /models":           persons,
	"POST /v1/events":       fleet,
	"GET /v1/export/events": admins + " exporter",

	"GET /monitor":                                persons,
	"GET /monitor/findings/{key}":                 persons,
	"GET /monitor/attacks":                        persons,
	"GET /risks":                                  persons,
	"POST /monitor/findings/{key}/rule":           admins,
	"POST /monitor/findings/{key}/pause":          admins,
	"GET /monitor/pauses":                         admins,
	"POST /monitor/pauses":                        admins,
	"POST /monitor/pauses/lift":                   admins,
	"GET /monitor/rules":                          admins,
	"POST /monitor/rules/{id}/remove":             admins,
	"GET /monitor/settings":                       admins,
	"POST /monitor/settings":                      admins,
	"POST /monitor/settings/switch":               admins,
	"POST /monitor/settings/apps":                 admins,
	"GET /monitor/settings/apps/{id}":             admins,
	"POST /monitor/settings/apps/{id}":            admins,
	"POST /monitor/settings/apps/{id}/rotate":     admins,
	"POST /monitor/settings/apps/{id}/remove":     admins,
	"GET /monitor/settings/webhooks":              admins,
	"POST /monitor/settings/webhooks":             admins,
	"GET /monitor/settings/webhooks/{id}":         admins,
	"POST /monitor/settings/webhooks/{id}":        admins,
	"POST /monitor/settings/webhooks/{id}/test":   admins,
	"POST /monitor/settings/webhooks/{id}/remove": admins,
	"GET /v1/monitor/config":                      "device app",
	"POST /v1/monitor/findings":                   "device app",
	"GET /v1/monitor/pauses":                      "device app",
	"POST /v1/monitor/pauses":                     "device app",
	"POST /v1/monitor/pauses/lift":                "device app",
	"POST /v1/cve/check":                          "device app",

	"POST /v1/device/sign-in":         strangers,
	"POST /v1/device/sign-in/outcome": strangers,
	"POST /v1/device/enrol":           strangers,
	"POST /v1/device/policy":          fleet,
	"POST /v1/device/report":          fleet,
	"POST /v1/device/leave":           fleet,
	"GET /connect":                    persons,
	"POST /connect":                   persons,
	"GET /devices":                    persons,
	"GET /devices/{id}":               persons,
	"POST /devices/{id}/revoke":       persons,
	"POST /devices/{id}/assign":       admins,
	"GET /mcp":                        persons,
	"GET /mcp/server":                 persons,
	"GET /mcp/blocks":                 persons,
	"POST /mcp/blocks":                admins,
	"POST /mcp/blocks/remove":         admins,
	"GET /policy":                     admins,
	"POST /policy":                    admins,
	"GET /policy/people":              admins,
	"GET /policy/history":             admins,
	"GET /policy/history/{number}":    admins,
	"GET /policy/key":                 admins,
	"POST /policy/key":                owners,
	"GET /enrolment":                  admins,
	"POST /enrolment":                 admins,
	"POST /enrolment/{id}/revoke":     admins,
}

// credentials stores one of every kind, good and bad, and returns the header that carries each.
func credentials(t *testing.T, db *store.Store) map[string][]string {
	ctx, all := t.Context(), map[string][]string{"stranger": nil}
	bearer := func(name, secret string) { all[name] = []string{"Authorization", "Bearer " + secret} }
	cookie := func(name, secret string) { all[name] = []string{"Cookie", dashboard.SessionCookie + "=" + secret} }
	must.Succeed(t, db.Write(ctx, func(tx *sql.Tx) error {
		exec := func(statement string, args ...any) {
			_, err := tx.ExecContext(ctx, statement, args...)
			must.Succeed(t, err)
		}
		person := func(name string, role people.Role) string {
			user, err := people.Add(ctx, tx, name+"@example.com", "", role)
			must.Succeed(t, err)
			secret, err := people.StartSession(ctx, tx, user.ID, "")
			must.Succeed(t, err)
			cookie(name, secret)
			bearer(name+"'s session as a token", secret)
			return user.ID
		}
		device := func(name, userID string, revoked int64) {
			secret := token.Device.New()
			exec(`INSERT INTO devices (id, token_hash, name, user_id, created_us, revoked_us) VALUES ($1, $2, 'laptop', $3, 1, $4)`, token.ID(), token.Hash(secret), userID, revoked)
			bearer(name, secret)
			cookie(name+" as a session", secret)
		}
		owner, member, disabled := person("owner", people.Owner), person("member", people.Member), person("disabled", people.Owner)
		person("admin", people.Admin)
		exec(`UPDATE user_sessions SET created_us = created_us - $1 WHERE user_id = $2`, (24 * time.Hour).Microseconds(), person("expired", people.Owner))
		exec(`UPDATE users SET disabled = TRUE WHERE id = $1`, disabled)
		device("device", owner, 0) // An owner's device has none of an owner's powers.
		device("revoked device", member, 1)
		device("disabled person's device", disabled, 0)

		app := token.App.New()
		exec(`INSERT INTO apps (id, name, device, user_id, token_hash, per_minute) VALUES ($1, 'shop', FALSE, '', $2, 1000)`, token.ID(), token.Hash(app))
		bearer("app", app)

		manager, err := people.Manage(ctx, tx, owner)
		must.Succeed(t, err)
		for name, scope := range map[string]people.Scope{"exporter": people.Records, "scraper": people.Metrics} {
			secret, err := manager.NewExportToken(ctx, name, scope)
			must.Succeed(t, err)
			bearer(name, secret)
		}
		link, err := manager.Invite(ctx, "invited@example.com", people.Owner)
		cookie("an invitation as a session", link)
		for _, kind := range []token.Kind{token.App, token.Device, token.Enrolment, token.Export} {
			bearer("unknown "+string(kind), kind.New())
		}
		return err
	}))
	return all
}

func assemble(t *testing.T) *dashboard.Site {
	return newServer(t).site(&url.URL{Scheme: "http", Host: DefaultListen}, newMeasures("test"), t.Context().Done())
}

// call asks for a route, with something in the place of each wildcard.
func call(handler http.Handler, pattern, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(regexp.MustCompile(`\{[\w.]+\}`).ReplaceAllString(strings.TrimSuffix(pattern, "{$}"), "1"), " ")
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(w, r)
	return w
}

func TestEveryRouteWithEveryCredential(t *testing.T) {
	site := assemble(t)
	all, reached := credentials(t, site.Store), ""
	// A handler may refuse for reasons of its own, which would hide an open door.
	for _, section := range site.Sections {
		for i, route := range section.Routes {
			section.Routes[i].Handle = func(*dashboard.Call) error { reached = route.Pattern; return nil }
		}
	}
	handler, routes := site.Handler(), site.Routes()
	for pattern := range access {
		if !slices.ContainsFunc(routes, func(r dashboard.Route) bool { return r.Pattern == pattern }) {
			t.Errorf("there is no route %s", pattern)
		}
	}
	for _, route := range routes[1:] { // The first serves static files, and is in no section.
		allowed, listed := access[route.Pattern]
		if !listed {
			t.Errorf("say in the table who may call %s", route.Pattern)
			continue
		}
		for name, header := range all {
			reached = ""
			reply := call(handler, route.Pattern, "", header...)
			kind := name
			if !slices.Contains(strings.Fields(known), name) { // Every bad credential is as good as none.
				kind = strangers
			}
			if want := slices.Contains(strings.Fields(allowed), kind); (reached == route.Pattern) != want {
				t.Errorf("%s with %q: got %d; it should be open: %v", route.Pattern, name, reply.Code, want)
			}
			if !strings.HasPrefix(reply.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				t.Errorf("%s has no content policy", route.Pattern)
			}
		}
		reached = ""
		call(handler, route.Pattern, "", append([]string{"Sec-Fetch-Site", "same-site"}, all["owner"]...)...)
		if reached != "" && !strings.HasPrefix(route.Pattern, "GET ") {
			t.Errorf("another site may call %s", route.Pattern)
		}
	}
}

func TestNoRouteFailsOnAnEmptyOrBrokenRequest(t *testing.T) {
	site := assemble(t)
	all, handler, routes := credentials(t, site.Store), site.Handler(), site.Routes()
	ends := func(r dashboard.Route) bool {
		return r.Pattern == "POST /sign-out" || r.Pattern == "POST /v1/device/leave"
	}
	for _, route := range slices.DeleteFunc(routes, ends) {
		for _, name := range strings.Fields(access[route.Pattern]) {
			for _, body := range []string{"", "[1]", `{"`} {
				if reply := call(handler, route.Pattern, body, all[name]...); reply.Code == http.StatusInternalServerError {
					t.Errorf("%s as %s with %q: %s", route.Pattern, name, body, reply.Body)
				}
			}
		}
	}
}
