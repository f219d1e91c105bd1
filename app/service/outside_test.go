package service

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beamguard/beam/app/wiring"
	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/outbound/outboundtest"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
)

func TestBothJudgesAreAskedAtOnce(t *testing.T) {
	// Neither answers until the other has been asked.
	meeting, bodies := make(chan struct{}), make(chan string, 2)
	meets := func(answer string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- r.Header.Get("Authorization") + " " + string(body)
			select {
			case meeting <- struct{}{}:
			case <-meeting:
			case <-r.Context().Done():
			}
			_, _ = io.WriteString(w, answer)
		}
	}
	own := httptest.NewServer(meets(`{"decision": "review", "reason": "odd"}`))
	defer own.Close()
	route := outboundtest.Intercept(t, map[string]http.Handler{"api.typesafe.ai": meets(
		`{"answers": {"data_exposure": {"type": "noul", "noul": 0.9}, "destructive": {"type": "noul", "noul": 0}}}`)})
	t.Setenv("TYPESAFE_API_KEY", "the-services-key")
	t.Setenv("BEAM_JUDGE_API_KEY", "the-services-key")
	r, project := start(t, Options{}), t.TempDir()
	for key, value := range map[string]string{mdm.Proxy: route.Proxy, mdm.ExtraCA: route.ExtraCA, mdm.JevMode: "enforce", mdm.JevPrimitive: "noul",
		mdm.JudgeMode: "enforce", mdm.JudgeProvider: "http", mdm.JudgeURL: own.URL} {
		_, err := mdm.Settings.Set(t.Context(), mdm.Folders{State: r.stateDir}, mdm.User, key, value)
		must.Succeed(t, err)
	}
	// A repository can neither move a judge nor give it a key.
	must.Succeed(t, os.WriteFile(filepath.Join(project, "beam.settings.json"), []byte(`{"judge.mode": "off", "judge.url": "http://127.0.0.1:1"}`), 0o600))
	must.Succeed(t, os.WriteFile(filepath.Join(r.stateDir, "policy.json"),
		[]byte(`{"version": 1, "detectors": [{"id": "badge", "keyword": "BADGE-", "pattern": "BADGE-\\d+"}]}`), 0o600))
	gate := wiring.Gate(r.stateDir, []string{"BEAM_JEV_MODE=off", "TYPESAFE_API_KEY=the-hooks-key", "BEAM_JUDGE_API_KEY=the-hooks-key"})
	call := action.Action{Agent: "claude", Kind: action.Shell, Tool: "Bash", Dir: project, Command: "echo BADGE-7788"}

	d, err := gate.Check(call)
	must.Succeed(t, err)
	if d.Verdict != policy.Deny || !strings.Contains(d.Receipt, `Jev denies it: "data exposure 0.9`) || !strings.Contains(d.Receipt, `review it: "odd"`) {
		t.Fatalf("got %s: %s", d.Verdict, d.Receipt)
	}
	for range 2 {
		if body := <-bodies; !strings.HasPrefix(body, "Bearer the-services-key ") || strings.Contains(body, "7788") || !strings.Contains(body, "echo") {
			t.Errorf("a judge was sent %s", body)
		}
	}

	r.cancel()
	must.Succeed(t, r.wait())
	if d, _ = gate.Check(call); !d.HeldBack() || d.Rule != "judge.error" || !strings.Contains(d.Receipt, "beam service start") {
		t.Errorf("with no service: got %s: %s", d.Verdict, d.Receipt)
	}
}
