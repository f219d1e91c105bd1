package report

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/must"
)

// workspace keeps the batches that it takes. With a status it refuses everything.
type workspace struct {
	sync.Mutex
	status  int
	during  func()
	batches []Batch
}

func (w *workspace) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.Lock()
	defer w.Unlock()
	config := Config{Enabled: true, Capture: true, Level: "strict"}
	var answer any = config
	if w.status != 0 {
		out.WriteHeader(w.status)
		answer = map[string]string{"error": "No."}
	} else if r.Method == http.MethodPost {
		var batch Batch
		_ = json.UnmarshalRead(r.Body, &batch)
		if w.batches, answer = append(w.batches, batch), (Receipt{Config: config}); w.during != nil {
			w.during()
		}
	}
	_ = json.MarshalWrite(out, answer)
}

func start(t *testing.T, w *workspace, options Options) *Reporter {
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	network, _ := outbound.New(outbound.Config{})
	client, err := AsApp(server.URL, token.App.New(), network)
	if err != nil {
		t.Fatal(err)
	}
	return New(client, options)
}

func TestATokenIsNotSentInTheClearOrToNowhere(t *testing.T) {
	_, err := AsApp("http://beam.example.com", token.App.New(), nil)
	must.PrintAlike(t, errors.Is(err, outbound.ErrPlainHTTP), true)
	_, noAddress := AsApp("", token.App.New(), nil)
	_, wrongKind := AsApp("https://beam.example.com", token.Device.New(), nil)
	must.PrintAlike(t, noAddress != nil && wrongKind != nil, true)
}

func TestAnOutageLosesOnlyTheMildestPastTheLimit(t *testing.T) {
	w := &workspace{status: http.StatusBadGateway}
	r := start(t, w, Options{})
	for i := range 1200 {
		r.Report(finding.Finding{ID: fmt.Sprint(i), Severity: finding.Medium}, false)
	}
	r.Report(finding.Finding{ID: "grave", Severity: finding.Critical}, true)
	must.PrintAlike(t, []any{r.Flush(t.Context()) != nil, r.Capturing()}, "[true false]")
	must.PrintAlike(t, fmt.Sprint(r.Unsent()), "1000 201")
	w.status = http.StatusUnauthorized
	must.PrintAlike(t, r.Flush(t.Context()), ErrRejected)
	w.status = 0
	must.PrintAlike(t, r.Flush(t.Context()), nil)
	must.PrintAlike(t, []any{len(w.batches), w.batches[0].Findings[0].ID, r.Capturing(), fmt.Sprint(r.Unsent())}, "[10 grave true 0 201]")
}

func TestACountThatGrowsOnTheWayIsSentToo(t *testing.T) {
	w := &workspace{}
	r := start(t, w, Options{})
	r.Report(finding.Finding{ID: "a", Count: 1}, true)
	w.during = sync.OnceFunc(func() { r.Report(finding.Finding{ID: "a", Count: 2}, false) })
	must.PrintAlike(t, errors.Join(r.Flush(t.Context()), r.Flush(t.Context())), nil)
	r.Called("api.example.com")
	r.Called("api.example.com")
	must.PrintAlike(t, r.Flush(t.Context()), nil)
	must.PrintAlike(t, []any{w.batches[1].Findings[0].Count, w.batches[2].Hosts}, "[2 [api.example.com]]")
}

func TestAFindingWaitsForItsReview(t *testing.T) {
	w := &workspace{}
	tried := make(chan error, 10)
	r := start(t, w, Options{Trouble: func(err error) { tried <- err }})
	r.Hold(finding.Finding{ID: "a", Count: 1})
	r.Report(finding.Finding{ID: "a", Count: 5}, false)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	must.PrintAlike(t, <-tried, nil)
	r.Report(finding.Finding{ID: "a", Count: 1, Review: finding.Review{Verdict: "benign"}}, true)
	must.PrintAlike(t, <-tried, nil)
	stop()
	running.Wait()
	must.PrintAlike(t, []any{len(w.batches), w.batches[0].Findings[0].Count, w.batches[0].Findings[0].Review.Verdict}, "[1 5 benign]")
}

func TestRetriesBackOff(t *testing.T) {
	down := errors.New("down")
	must.PrintAlike(t, retryAfter(ErrRejected, 1), 15*time.Minute)
	for range 100 {
		first, late := retryAfter(down, 1), retryAfter(down, 1000)
		must.PrintAlike(t, first >= time.Second && first <= 2*time.Second && late >= 150*time.Second && late <= 5*time.Minute, true)
	}
}

func TestWhoIsPaused(t *testing.T) {
	now := time.Now()
	later := now.Add(time.Hour)
	r := New(nil, Options{Known: State{Pauses: Pauses{Pauses: []pause.Pause{
		{Target: "203.0.113.0/24", Scope: pause.Auth, Until: later}, {Target: "2001:db8::/64", Scope: pause.All, Until: later},
		{Target: "user:7", Scope: pause.LLM, Until: later}, {Target: "192.0.2.1", Scope: pause.All, Until: later, DryRun: true},
		{Target: "192.0.2.2", Scope: pause.All, Until: now},
	}}}})
	paused := func(text, user string, scope pause.Scope) bool {
		address, _ := netip.ParseAddr(text)
		_, paused := r.Index().Paused(address, user, scope, now)
		return paused
	}
	must.PrintAlike(t, paused("203.0.113.9", "", pause.Auth) && paused("2001:db8::5", "", pause.Auth) && paused("", "7", pause.LLM), true)
	must.PrintAlike(t, paused("203.0.113.9", "7", pause.All) || paused("192.0.2.1", "", pause.All) || paused("192.0.2.2", "", pause.All) || paused("", "", pause.LLM), false)
}
