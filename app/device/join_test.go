package device

import (
	"database/sql"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/must"
)

func TestADeclinedCodeConnectsNothing(t *testing.T) {
	r, stateDir := newRig(t), t.TempDir()
	err := r.joiner(stateDir).SignIn(t.Context(), func(_, code string) { r.post(r.admin, "/connect", "code", code, "answer", "decline") })
	if _, connected := Connected(stateDir); err == nil || !strings.Contains(err.Error(), "turned away") || !errors.Is(connected, ErrNotConnected) {
		t.Errorf("got %v, and then %v", err, connected)
	}
}

func TestAnEnrolmentWhoseAnswerIsLostMakesOneDevice(t *testing.T) {
	r := newRig(t)
	token, joiner := r.enrolmentToken("uses", "1"), r.joiner(t.TempDir())
	r.interfere(func(w http.ResponseWriter, request *http.Request, workspace http.Handler) {
		workspace.ServeHTTP(httptest.NewRecorder(), request)
		w.WriteHeader(http.StatusBadGateway)
	})
	if joiner.Enrol(t.Context(), token) == nil {
		t.Fatal("it enrolled with no answer")
	}
	r.mend()
	must.Succeed(t, joiner.Enrol(t.Context(), token))
	if err := r.joiner(t.TempDir()).Enrol(t.Context(), token); err == nil || !strings.Contains(err.Error(), "used up") {
		t.Errorf("a second device: got %v", err)
	}
	if got := r.column(`SELECT id FROM devices`); len(got) != 1 {
		t.Errorf("got the devices %v", got)
	}
}

func TestAPersonClaimsAnEnrolledDeviceButCannotTakeItOut(t *testing.T) {
	r := newRig(t)
	ana, bo := r.person("ana@example.com", people.Member, dashboard.Member), r.person("bo@example.com", people.Member, dashboard.Member)
	r.post(r.admin, "/mcp/blocks", "name", "slack", "email", ana.Name)
	link := r.enrolled()
	claimed := r.signIn(link.stateDir, ana)
	if claimed.Device != link.Device || claimed.User != ana.Name || verdictOn(claimed, "slack") != policy.Deny {
		t.Errorf("got %+v", claimed.Connection)
	}
	_ = r.joiner(link.stateDir).SignIn(t.Context(), func(_, code string) {
		if reply := r.Do(bo, "POST /connect?answer=confirm&code="+code, nil); !strings.Contains(reply.Body, "someone else") {
			t.Errorf("another's claim: got %d", reply.Status)
		}
		r.post(bo, "/connect", "code", code, "answer", "decline")
	})

	_, leaveErr := Leave(t.Context(), link.stateDir)
	if err := MayLeave(t.Context(), link.stateDir, "1.0"); !errors.Is(err, ErrEnrolled) || !errors.Is(leaveErr, ErrEnrolled) {
		t.Errorf("got %v and %v", err, leaveErr)
	}
	if got := r.Do(ana, "POST /devices/"+link.Device+"/revoke", nil).Status; got != http.StatusForbidden {
		t.Errorf("revoking it: got %d", got)
	}
	r.post(r.admin, "/devices/"+link.Device+"/revoke")
	must.Succeed(t, MayLeave(t.Context(), link.stateDir, "1.0"))
	if err := r.joiner(link.stateDir).Enrol(t.Context(), r.enrolmentToken()); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("enrolling as the same device: got %v", err)
	}
}

func TestLeavingDropsThePolicyAndTheToken(t *testing.T) {
	r := newRig(t)
	r.post(r.admin, "/mcp/blocks", "name", "slack")
	link := r.signIn(t.TempDir(), r.admin)
	untold, err := Leave(t.Context(), link.stateDir)
	must.Succeed(t, errors.Join(untold, err))
	left, err := keyStore(link.stateDir).List()
	if must.Succeed(t, err); len(left) > 0 || verdictOn(link, "slack") != policy.Allow || len(r.column(`SELECT id FROM devices WHERE revoked_us = 0`)) > 0 {
		t.Errorf("something is left; keys: %v", left)
	}
	if _, err := link.FetchPolicy(t.Context(), false); !errors.Is(err, ErrNotConnected) || verdictOn(link, "slack") != policy.Allow {
		t.Errorf("a service that has not noticed yet: got %v", err)
	}
}

func TestTheTokenGoesOnlyToItsOwnWorkspace(t *testing.T) {
	link := newRig(t).enrolled()
	link.URL = "http://127.0.0.1:1"
	must.Succeed(t, link.folder.write(connectionFile, link.Connection))
	if _, err := Client(t.Context(), link.stateDir); !errors.Is(err, errNoToken) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyADeviceThatARestoreLostEnrolsAgainByItself(t *testing.T) {
	r := newRig(t)
	lost, revoked, disabled, token := r.enrolled(), r.enrolled(), r.enrolled(), r.enrolmentToken()
	exec := func(statement string, args ...any) {
		must.Succeed(t, r.Store.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), statement, args...)
			return err
		}))
	}
	ana := r.person("ana@example.com", people.Member, dashboard.Member)
	r.post(r.admin, "/devices/"+disabled.Device+"/assign", "email", ana.Name)
	r.post(r.admin, "/devices/"+revoked.Device+"/revoke")
	r.post(r.admin, "/mcp/blocks", "name", "slack")
	exec(`UPDATE users SET disabled = TRUE WHERE id = $1`, ana.ID)
	exec(`DELETE FROM devices WHERE id = $1`, lost.Device)
	record(t, lost.stateDir, journal.Entry{Kind: journal.Prompt})
	for _, link := range []*Link{revoked, disabled} {
		if err := enrolAgain(t.Context(), link.stateDir, "1.0", token); err == nil || !strings.Contains(err.Error(), "revoked") {
			t.Errorf("got %v", err)
		}
	}
	must.Succeed(t, enrolAgain(t.Context(), lost.stateDir, "1.0", token))
	back, err := Open(t.Context(), lost.stateDir, "1.0")
	if must.Succeed(t, err); r.sync(back).Events != 1 || verdictOn(back, "slack") != policy.Deny || len(r.column(`SELECT id FROM devices`)) != 3 {
		t.Errorf("it came back as %+v", back.Connection)
	}

	// Another workspace at the same address needs a person's word.
	exec(`DELETE FROM devices WHERE id = $1`, back.Device)
	exec(`UPDATE policy_state SET signing_key = '', serial = serial + 1`)
	err = enrolAgain(t.Context(), lost.stateDir, "1.0", token)
	if now, _ := Connected(lost.stateDir); err == nil || !strings.Contains(err.Error(), "another key") || now.Device != back.Device || !IsShutOut(t.Context(), lost.stateDir, "1.0") {
		t.Errorf("got %v, and then %+v", err, now)
	}
}

func TestADeviceCannotPassForAPersonInTheAuditLog(t *testing.T) {
	r := newRig(t)
	link := r.signIn(t.TempDir(), r.person("ana@example.com", people.Member, dashboard.Member))
	must.Succeed(t, link.sendReport(t.Context(), fleet.Report{Machine: fleet.Machine{Name: r.admin.Name}}))
	untold, err := Leave(t.Context(), link.stateDir)
	must.Succeed(t, errors.Join(untold, err))
	if got := r.column(`SELECT actor FROM audit WHERE action = 'device.disconnect'`); got[0] != "ana@example.com on "+r.admin.Name {
		t.Errorf("got %q", got)
	}
}
