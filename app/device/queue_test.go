package device

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/must"
)

func TestEachEventArrivesOnceOverABadNetwork(t *testing.T) {
	r, stateDir := newRig(t), t.TempDir()
	record(t, stateDir, journal.Entry{Subject: "from before it joined", Verdict: "allow"})
	must.Succeed(t, r.joiner(stateDir).Enrol(t.Context(), r.enrolmentToken()))
	link, random := r.open(stateDir), rand.New(rand.NewPCG(1, 2))
	r.interfere(func(w http.ResponseWriter, request *http.Request, workspace http.Handler) {
		switch luck := random.IntN(8); {
		case request.ContentLength > 100<<10:
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		case luck == 0:
			w.WriteHeader(http.StatusServiceUnavailable)
		case luck == 1:
			workspace.ServeHTTP(httptest.NewRecorder(), request)
			w.WriteHeader(http.StatusGatewayTimeout)
		case luck == 2:
			fmt.Fprint(w, "{}") // Another server at that address.
		default:
			workspace.ServeHTTP(w, request)
		}
	})
	const count = 1000
	failures := 0
	for i := range count {
		if record(t, stateDir, journal.Entry{Subject: fmt.Sprint(i, strings.Repeat(" ls", 100)), Verdict: "allow"}); i%500 == 499 {
			for _, err := link.Upload(t.Context()); err != nil; _, err = link.Upload(t.Context()) {
				if failures++; failures > 500 {
					t.Fatal(err)
				}
			}
		}
	}
	r.mend()
	must.Succeed(t, os.Remove(link.folder.path(queueFile)))
	r.sync(link)
	if got := r.column(`SELECT id FROM events`); len(got) != count || failures == 0 {
		t.Errorf("got %d events, after %d failures", len(got), failures)
	}
	if again := r.sync(link); again.Events != 0 {
		t.Errorf("sent %d again", again.Events)
	}
}

func TestWhatTheJournalDropsInAnOutageIsReported(t *testing.T) {
	r := newRig(t)
	link := r.enrolled()
	record(t, link.stateDir, journal.Entry{Subject: "ls", Verdict: "allow"})
	r.interfere(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	if _, err := link.Upload(t.Context()); err == nil {
		t.Fatal("it was sent")
	}
	must.Succeed(t, os.RemoveAll(journal.Dir(link.stateDir)))
	r.mend()
	r.sync(link)
	if got := r.column(`SELECT trouble FROM devices`)[0]; !strings.Contains(got, "were dropped") {
		t.Errorf("got %q", got)
	}
}

func TestUnreadableSettingsHoldEventsBackAndLoseNone(t *testing.T) {
	r := newRig(t)
	link := r.enrolled()
	record(t, link.stateDir, journal.Entry{Subject: "ls", Verdict: "allow"})
	write(t, link.folder.path("settings.json"), "{")
	if _, err := link.Upload(t.Context()); !errors.Is(err, errNoPolicy) || r.sync(link).Events != 1 {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWhatPolicySaysLeavesAndItIsWhatIsShown(t *testing.T) {
	const detector = `{"version": 1, "detectors": [{"id": "acme", "keyword": "acme_", "pattern": "acme_[a-z]{8}"}]}`
	marks := strings.Fields("routine-command stopped-command /the/path the-receipt prompt-text 4321 listed-server its-argument called-server deny acme_abcdefgh sample-call")
	for settings, want := range map[string]string{
		``:                                    "routine-command stopped-command /the/path the-receipt 4321 listed-server its-argument called-server deny",
		`{"workspace.sendPrompts": true}`:     "routine-command stopped-command /the/path the-receipt prompt-text 4321 listed-server its-argument called-server deny",
		`{"workspace.sendEvents": "flagged"}`: "stopped-command /the/path the-receipt 4321 listed-server its-argument called-server deny",
		`{"workspace.sendText": false, "workspace.sendPrompts": true}`:                     "4321 listed-server called-server deny",
		`{"workspace": {"sendEvents": "none", "sendTokens": false, "sendServers": false}}`: "",
	} {
		t.Run(settings, func(t *testing.T) {
			r := newRig(t)
			link := r.enrolled()
			write(t, filepath.Join(os.Getenv("HOME"), ".claude.json"), `{"mcpServers": {"listed-server": {"command": "serve", "args": ["its-argument", "acme_abcdefgh"]}}}`)
			record(t, link.stateDir,
				journal.Entry{Subject: "routine-command acme_abcdefgh", Verdict: "allow"},
				journal.Entry{Server: "called-server", Method: "list", Verdict: "allow"},
				journal.Entry{Subject: "stopped-command", Verdict: "deny", Receipt: "the-receipt", Project: "/the/path", Effects: []journal.Effect{{Kind: "delete", Target: "/the/path"}}},
				journal.Entry{Kind: journal.Prompt, Subject: "prompt-text"},
				journal.Entry{Kind: journal.Usage, Model: "m", Tokens: journal.Tokens{Input: 7654321}},
				journal.Entry{Subject: "sample-call", Verdict: "deny", Session: guard.SampleSession})
			// The policy is tightened while the events wait.
			r.publish("", detector, settings)
			var wire bytes.Buffer
			var sent Disclosure
			r.interfere(func(w http.ResponseWriter, request *http.Request, workspace http.Handler) {
				body, _ := io.ReadAll(request.Body)
				if wire.Write(body); request.URL.Path == activity.Path {
					_ = json.Unmarshal(body, &sent)
				} else if request.URL.Path == fleet.ReportPath {
					_ = json.Unmarshal(body, &sent.Report)
				}
				request.Body = io.NopCloser(bytes.NewReader(body))
				workspace.ServeHTTP(w, request)
			})
			r.sync(link)
			got := slices.DeleteFunc(slices.Clone(marks), func(mark string) bool {
				return !strings.Contains(wire.String(), strings.Replace(mark, "4321", ":7654321,", 1))
			})
			if strings.Join(got, " ") != want {
				t.Errorf("sent %q\nwant %q", strings.Join(got, " "), want)
			}
			shown, err := Disclose(link.stateDir, "1.0", 100)
			must.Succeed(t, err)
			encode := func(d Disclosure) string {
				data, err := json.Marshal([]any{d.Report, d.Events})
				must.Succeed(t, err)
				return string(data)
			}
			if encode(shown) != encode(sent) {
				t.Errorf("shown %s\nsent  %s", encode(shown), encode(sent))
			}
		})
	}
}
