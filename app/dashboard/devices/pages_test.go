package devices_test

import (
	"database/sql"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/app/dashboard"
	activitypages "github.com/beamguard/beam/app/dashboard/activity"
	"github.com/beamguard/beam/app/dashboard/dashboardtest"
	"github.com/beamguard/beam/app/dashboard/devices"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/platform/must"
)

type site struct {
	*dashboardtest.Server
	t              *testing.T
	admin, ana, bo dashboard.Caller
}

func serve(t *testing.T) *site {
	s := &site{Server: dashboardtest.Serve(t, activitypages.Section, devices.Section), t: t}
	s.admin, s.ana, s.bo = s.person("admin", people.Admin, dashboard.Admin), s.person("ana", people.Member, dashboard.Member), s.person("bo", people.Member, dashboard.Member)
	return s
}

func (s *site) person(name string, role people.Role, who dashboard.Who) dashboard.Caller {
	var user people.User
	must.Succeed(s.t, s.Store.Write(s.t.Context(), func(tx *sql.Tx) (err error) {
		user, err = people.Add(s.t.Context(), tx, name+"@example.com", "", role)
		return err
	}))
	return dashboard.Caller{Who: who, ID: user.ID, User: user.ID, Name: user.Email}
}

func (s *site) exec(statement string, args ...any) {
	must.Succeed(s.t, s.Store.Write(s.t.Context(), func(tx *sql.Tx) error {
		_, err := tx.ExecContext(s.t.Context(), statement, args...)
		return err
	}))
}

func form(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values
}

// want makes a request, and checks its status and its texts. One that starts with ! must not be there.
func (s *site) want(as dashboard.Caller, request string, body any, status int, texts ...string) string {
	s.t.Helper()
	reply := s.Do(as, request, body)
	if reply.Status != status {
		s.t.Fatalf("%s: got %d, want %d\n%s", request, reply.Status, status, reply.Body)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(html.UnescapeString(reply.Body), text) == absent {
			s.t.Errorf("%s: %q is there: %v\n%s", request, text, absent, reply.Body)
		}
	}
	return reply.Body
}

func (s *site) code(join fleet.Join) string {
	var in fleet.SignIn
	must.Succeed(s.t, json.Unmarshal([]byte(s.want(dashboard.Caller{}, "POST "+fleet.SignInPath, join, http.StatusOK)), &in))
	return in.Code
}

type device struct{ id, token string }

func (s *site) call(d device, path string, body any) dashboardtest.Reply {
	return s.Do(dashboard.Caller{}, "POST "+path, body, "Authorization", "Bearer "+d.token)
}

// connect signs a device in, and sends its report.
func (s *site) connect(as dashboard.Caller, report fleet.Report) device {
	s.t.Helper()
	d := device{token: token.Device.New()}
	s.want(as, "POST /connect", form("code", s.code(fleet.Join{Token: d.token}), "answer", "confirm"), http.StatusSeeOther)
	var member fleet.Member
	must.Succeed(s.t, json.Unmarshal([]byte(s.call(d, fleet.ReportPath, report).Body), &member))
	if d.id = member.Device; d.id == "" {
		s.t.Fatal("the report was refused")
	}
	return d
}

func named(name string, servers ...string) fleet.Report {
	r := fleet.Report{Machine: fleet.Machine{Name: name}, Agents: []fleet.Agent{{Name: "claude", State: "installed", Guarded: true, LastFired: time.Now()}}}
	for _, server := range servers {
		r.Servers = append(r.Servers, fleet.Server{Name: server, Agent: "claude"})
	}
	return r
}

func TestACodeWorksOnceHoweverItIsTypedAndGuessesRunOut(t *testing.T) {
	s := serve(t)
	code := s.code(fleet.Join{Token: token.Device.New(), Machine: fleet.Machine{Name: "laptop"}})
	s.want(s.ana, "GET /connect?code=+"+strings.ToLower(strings.Replace(code, "-", "+", 1)), nil, http.StatusOK, "laptop", code)
	for range 10 {
		s.want(s.bo, "GET /connect?code=BBBB-BBBB", nil, http.StatusBadRequest, "No device is waiting")
	}
	s.want(s.bo, "POST /connect", form("code", code, "answer", "confirm"), http.StatusTooManyRequests)
	s.want(s.ana, "POST /connect", form("code", code, "answer", "confirm"), http.StatusSeeOther)
	s.want(s.admin, "POST /connect", form("code", code, "answer", "confirm"), http.StatusBadRequest)

	code = s.code(fleet.Join{Token: token.Device.New()})
	s.exec(`UPDATE device_sign_ins SET expires_us = 1`)
	s.want(s.ana, "POST /connect", form("code", code, "answer", "confirm"), http.StatusBadRequest)
	s.want(dashboard.Caller{}, "POST "+fleet.SignInPath, fleet.Join{Token: "beam_device_weak"}, http.StatusBadRequest)
}

func TestAnEnrolmentTokenKeepsToItsLimits(t *testing.T) {
	s := serve(t)
	s.want(s.admin, "POST /enrolment", form("name", "kept", "uses", "0"), http.StatusBadRequest, `value="kept"`, "whole number")
	issue := func(pairs ...string) string {
		return regexp.MustCompile(`beam_enrol_\w+`).FindString(s.want(s.admin, "POST /enrolment", form(append(pairs, "name", "n")...), http.StatusOK))
	}
	enrol := func(secret string) dashboardtest.Reply {
		return s.Do(dashboard.Caller{}, "POST "+fleet.EnrolPath, fleet.Join{Token: token.Device.New(), Enrolment: secret})
	}
	three := issue("uses", "3")
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() { enrol(three) })
	}
	group.Wait()
	if page := s.want(s.admin, "GET /devices", nil, http.StatusOK); strings.Count(page, ">unnamed<") != 3 {
		t.Errorf("%d devices joined", strings.Count(page, ">unnamed<"))
	}
	revoked := issue()
	s.want(s.admin, "POST "+regexp.MustCompile(`/enrolment/[\w-]+/revoke`).FindString(s.want(s.admin, "GET /enrolment", nil, http.StatusOK, "!"+revoked)), nil, http.StatusSeeOther)
	expired := issue("days", "1")
	s.exec(`UPDATE enrolment_tokens SET expires_us = 1 WHERE expires_us <> 0`)
	for secret, want := range map[string]string{revoked: "revoked", expired: "expired", "": "not one of"} {
		if reply := enrol(secret); reply.Status != http.StatusBadRequest || !strings.Contains(reply.Body, want) {
			t.Errorf("want %s, got %v", want, reply)
		}
	}
}

func TestAMemberSeesAndRevokesOnlyTheirOwn(t *testing.T) {
	s := serve(t)
	own, other := s.connect(s.ana, named("anas-mac", "github")), s.connect(s.bo, named("bos-pc", "github", "payroll"))
	s.want(s.admin, "POST /mcp/blocks", form("name", "payroll", "email", s.bo.Name), http.StatusSeeOther)
	for _, path := range []string{"/devices?", "/devices?q=pc&", "/mcp?", "/mcp/server?name=github&", "/mcp/blocks?"} {
		s.want(s.ana, "GET "+path+"user="+s.bo.User, nil, http.StatusOK, "!bos-pc", "!payroll", "!"+s.bo.Name)
	}
	s.want(s.ana, "GET /mcp/server?name=github", nil, http.StatusOK, "anas-mac")
	s.want(s.admin, "GET /mcp", nil, http.StatusOK, "payroll", "Blocked for 1 user")
	s.want(s.ana, "GET /devices/"+other.id, nil, http.StatusNotFound)
	s.want(s.ana, "POST /devices/"+other.id+"/revoke", nil, http.StatusNotFound)
	s.want(s.ana, "POST /devices/"+own.id+"/revoke", nil, http.StatusSeeOther)
	s.exec(`UPDATE users SET disabled = TRUE WHERE id = $1`, s.bo.User)
	for _, d := range []device{own, other} {
		if got := s.call(d, fleet.PolicyPath, fleet.PolicyRequest{}).Status; got != http.StatusUnauthorized {
			t.Errorf("got %d", got)
		}
	}
}

func TestAnAdminCannotGiveADeviceToAnOwner(t *testing.T) {
	s := serve(t)
	owner, assign := s.person("owner", people.Owner, dashboard.Owner), "POST /devices/"+s.connect(s.admin, named("pc")).id+"/assign"
	s.want(s.admin, assign, form("email", owner.Name), http.StatusForbidden)
	s.want(s.admin, assign, form("email", "nobody@example.com"), http.StatusBadRequest, `value="nobody@example.com"`)
	s.want(s.admin, assign, form("email", "ANA@example.com"), http.StatusSeeOther)
}

func TestDevicesAreSortedByWhatIsWrong(t *testing.T) {
	s := serve(t)
	idle, broken := named("quiet-one"), named("troubled-one")
	idle.Agents[0].LastFired = time.Now().AddDate(0, 0, -5)
	broken.Agents[0] = fleet.Agent{Name: "codex", State: "needs repair"}
	for _, report := range []fleet.Report{named("healthy-one"), named("away-one"), idle, broken} {
		s.connect(s.ana, report)
	}
	s.exec(`UPDATE devices SET created_us = 1`)
	s.exec(`UPDATE devices SET seen_us = 1 WHERE name = 'away-one'`)
	for _, state := range []string{"healthy", "away", "quiet", "troubled"} {
		if page := s.want(s.admin, "GET /devices?state="+state, nil, http.StatusOK, state+"-one"); strings.Count(page, "-one<") != 1 {
			t.Errorf("%s lists others", state)
		}
	}
	s.want(s.admin, "GET /devices?q=ANA@+Troub", nil, http.StatusOK, "codex: hook needs repair", "!quiet-one")
	s.want(s.admin, "GET /devices?q=%25", nil, http.StatusOK, "No device matches")
}

func TestListsPageWithoutLossOrRepeat(t *testing.T) {
	s := serve(t)
	var servers []string
	for i := range 120 {
		servers = append(servers, fmt.Sprint("item/", i))
		s.exec(`INSERT INTO devices (id, token_hash, name, created_us) VALUES ($1, $1, 'item/', 1)`, fmt.Sprint(i))
		s.exec(`INSERT INTO mcp_blocks (name, scope, author, time_us) VALUES ($1, '', 'a', 1)`, servers[i])
	}
	s.connect(s.ana, named("pc", servers...))
	row, next := regexp.MustCompile(`href="([^"]+)">item/`), regexp.MustCompile(`href="([^"]+)">Next page`)
	for _, first := range []string{"/devices?q=item", "/mcp", "/mcp/blocks"} {
		seen, rows := map[string]bool{}, 0
		for link := []string{"", first}; link != nil; {
			page := s.want(s.admin, "GET "+html.UnescapeString(link[1]), nil, http.StatusOK)
			for _, match := range row.FindAllStringSubmatch(page, -1) {
				seen[match[1]], rows = true, rows+1
			}
			link = next.FindStringSubmatch(page)
		}
		if len(seen) != 120 || rows != 120 {
			t.Errorf("%s: %d rows, %d of them different", first, rows, len(seen))
		}
	}
}

func TestWhatADeviceOrAnAdminWritesStaysText(t *testing.T) {
	s := serve(t)
	const evil = "</textarea><script>x</script>\"\u202e\x00"
	machine, list := fleet.Machine{Name: evil, Account: evil, OS: evil, Version: evil}, []string{evil}
	d := s.connect(s.ana, fleet.Report{Machine: machine, Mode: evil, Problems: list, Agents: []fleet.Agent{{Name: evil, State: evil}},
		Servers: []fleet.Server{{Name: evil, Agent: evil, Scope: evil, Transport: evil, Target: evil, PlaintextKeys: list, Tools: list}}})
	const typed = "</textarea><script>x</script>"
	s.want(s.admin, "POST /policy", form("do", "publish", "policy", "// "+typed, "note", typed), http.StatusSeeOther)
	s.want(s.admin, "POST /mcp/blocks", form("name", typed), http.StatusSeeOther)
	s.want(s.admin, "POST /enrolment", form("name", typed), http.StatusOK)
	server := regexp.MustCompile(`/mcp/server[^"]+`).FindString(s.want(s.admin, "GET /mcp", nil, http.StatusOK))
	for _, path := range []string{"/devices", "/devices/" + d.id, "/mcp", html.UnescapeString(server), "/mcp/blocks", "/enrolment", "/policy", "/policy/history", "/policy/history/1",
		"/connect?code=" + s.code(fleet.Join{Token: token.Device.New(), Machine: machine})} {
		if page := s.want(s.admin, "GET "+path, nil, http.StatusOK, "<script>x"); strings.Contains(page, "<script") || strings.ContainsAny(page, "\u202e\x00") {
			t.Errorf("%s: %s", path, page)
		}
	}
}

const denyTerraform = `{"version": 1, "rules": [{"id": "no-terraform", "verdict": "deny", "match": {"program": "terraform"}}]}`

func TestTheEditorNamesMistakesAndKeepsTheDraft(t *testing.T) {
	s := serve(t)
	draft := strings.Replace(denyTerraform, "deny", "denny", 1)
	s.want(s.admin, "POST /policy", form("do", "publish", "policy", draft, "settings", "{\r\n\"policy.mode\": \"watch\"}"), http.StatusBadRequest,
		draft+"</textarea>", `Policy, line 1: there is no verdict "denny"`, "Settings, line 2: policy.mode must be")
	s.want(s.admin, "POST /policy", form("do", "publish", "settings", `{"workspace.url": "https://example.com"}`), http.StatusBadRequest, "belongs in managed settings")
	s.want(s.admin, "GET /policy/history", nil, http.StatusOK, "Nothing has been published")

	s.want(s.admin, "POST /policy", form("do", "publish", "policy", denyTerraform), http.StatusSeeOther)
	excepted := `{"exceptions": [{"match": {"rule": "no-terraform"}, "reason": "On call", "expires": "2999-01-01"}]}`
	s.want(s.admin, "POST /policy", form("do", "publish", "user", s.ana.User, "policy", excepted), http.StatusSeeOther)
	s.want(s.admin, "POST /policy", form("do", "publish", "base", "1"), http.StatusBadRequest, "Change the policy of ana@example.com first")
	s.want(s.admin, "GET /policy/people", nil, http.StatusOK, s.ana.Name, "!"+s.bo.Name)
}

func TestOfAdminsWhoPublishTogetherOneWinsAndOldVersionsComeBack(t *testing.T) {
	s := serve(t)
	s.want(s.admin, "POST /policy", form("do", "publish", "policy", denyTerraform), http.StatusSeeOther)
	replies := make([]dashboardtest.Reply, 6)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() {
			replies[i] = s.Do(s.admin, "POST /policy", form("do", "publish", "base", "1", "policy", fmt.Sprint("// draft ", i)))
		})
	}
	group.Wait()
	won := 0
	for i, reply := range replies {
		if reply.Status == http.StatusSeeOther {
			won++
		} else if reply.Status != http.StatusConflict || !strings.Contains(reply.Body, fmt.Sprint("// draft ", i, "</textarea>")) || !strings.Contains(reply.Body, "-// draft") {
			t.Errorf("got %v", reply)
		}
	}
	if won != 1 {
		t.Errorf("%d won", won)
	}
	s.want(s.admin, "GET /policy?restore=1", nil, http.StatusOK, denyTerraform+"</textarea>", `name="base" value="2"`, "Restore version 1")
	s.want(s.admin, "GET /policy/history/3", nil, http.StatusNotFound)
}

func TestThePreviewJudgesEachPersonsCallsUnderTheirOwnPolicy(t *testing.T) {
	s := serve(t)
	for _, who := range []dashboard.Caller{s.ana, s.bo} {
		var batch activity.Batch
		for _, program := range []string{"terraform", "ls"} {
			batch.Events = append(batch.Events, jsontext.Value(fmt.Sprintf(
				`{"v": 1, "id": %q, "tool": "Bash", "subject": "%[1]s by %s", "verdict": "allow", "effects": [{"kind": "run", "target": %[1]q, "program": %[1]q}]}`, program, who.Name)))
		}
		s.call(s.connect(who, named("pc")), activity.Path, batch)
	}
	s.want(s.admin, "POST /policy", form("policy", denyTerraform), http.StatusOK, "2 of the last 4 decisions", "!Bash: ls by")
	s.want(s.admin, "POST /policy", form("policy", denyTerraform, "user", s.bo.User), http.StatusOK, "1 of the last 2 decisions", "terraform by bo")
	s.want(s.admin, "POST /policy", form("do", "publish", "policy", denyTerraform, "user", s.bo.User), http.StatusSeeOther)
	s.want(s.admin, "POST /policy", form("policy", denyTerraform), http.StatusOK, "1 of the last 4 decisions", "terraform by ana")
}
