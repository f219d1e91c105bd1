//go:build bench

package bench

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/appmonitor"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/resources/monitor"
)

type silentWriter struct{}

func (silentWriter) Header() http.Header            { return http.Header{} }
func (silentWriter) Write(data []byte) (int, error) { return len(data), nil }
func (silentWriter) WriteHeader(int)                {}

// goApp is an app with the Go middleware.
type goApp struct {
	*appmonitor.Monitor
	handler http.Handler
	t       *testing.T
}

func newGoApp(t *testing.T, options appmonitor.Options) goApp {
	options.Logger = slog.New(slog.DiscardHandler)
	m, err := appmonitor.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close(t.Context()) })
	return goApp{m, m.Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})), t}
}

// serve returns once the requests have been judged, so that the worker's time counts too.
func (a goApp) serve(from, count int, target func(i int) string) {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36")
	for i := from; i < from+count; i++ {
		r.RequestURI, r.RemoteAddr = target(i), fmt.Sprintf("[2001:db8:%x:%x::1]:40000", i>>16, i&0xffff)
		a.handler.ServeHTTP(silentWriter{}, r)
	}
	_ = a.Flush(a.t.Context()) // A workspace that is down is an error.
}

func medianOf(runs int, work func()) time.Duration {
	var times []time.Duration
	for range runs {
		began := time.Now()
		work()
		times = append(times, time.Since(began))
	}
	return median(times)
}

func goAppRow(t *testing.T, name string, got, target time.Duration) {
	fmt.Printf("%-44s %10v (target %v)\n", "Go app: "+name, got.Round(10*time.Nanosecond), target)
	if got > target {
		t.Errorf("%s: %v is over the target of %v", name, got, target)
	}
}

// hostileTexts gives each sign 16 KB in which its keywords take up nearly all that one text may spend.
func hostileTexts(t *testing.T) (texts []string) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, file := range [][]byte{monitor.Prompts, monitor.Chat, monitor.Outputs} {
		rules, err := pattern.Parse[pattern.Rule](file)
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range rules {
			for _, sign := range rule.Signs {
				var soup strings.Builder
				for soup.Len() < 7600 {
					for _, group := range sign.Keywords {
						soup.WriteString(group[random.IntN(len(group))] + " ")
					}
				}
				texts = append(texts, (soup.String() + strings.Repeat("zz ", 3000))[:16<<10])
			}
		}
	}
	return texts
}

func TestGoAppSpeed(t *testing.T) {
	a := newGoApp(t, appmonitor.Options{MaxCPUPercent: 50, Canaries: []string{"Kestrel-7f3a9c21"}})
	const batch = 1000
	served := 0
	goAppRow(t, "a request, with its judging", medianOf(101, func() {
		a.serve(served, batch, func(int) string { return "/api/v1/products?category=garden&page=2" })
		served += batch
	})/batch, 10*time.Microsecond)

	text := strings.Repeat("I ordered a garden chair last week, and your email says that it has been sent. Can you tell me when it will come? ", 9)[:1<<10]
	goAppRow(t, "a prompt of 1 KB", medianOf(1001, func() { a.Prompt(text, appmonitor.From{}) }), 50*time.Microsecond)
	goAppRow(t, "an output of 1 KB", medianOf(1001, func() { a.Output(text, appmonitor.From{}) }), 50*time.Microsecond)
	if a.Skipped() > 0 {
		t.Errorf("%d were skipped, and not timed", a.Skipped())
	}

	var worst time.Duration
	for _, text := range hostileTexts(t) {
		worst = max(worst, medianOf(7, func() { appmonitor.CheckPrompt(text) }), medianOf(7, func() { appmonitor.CheckOutput(text) }))
	}
	goAppRow(t, "the worst hostile text of 16 KB", worst, 2*time.Millisecond)
}

func TestGoAppMemoryWithTheWorkspaceDown(t *testing.T) {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	a := newGoApp(t, appmonitor.Options{MaxCPUPercent: 50, Token: "beam_app_" + strings.Repeat("a", 43), DashboardURL: down.URL})
	served := 0
	heapAfter := func(requests int) float64 {
		for end := served + requests; served < end; served += 2000 {
			a.serve(served, 2000, func(i int) string {
				if i%100 == 0 {
					return "/items?id=1+union+select+null,null--"
				}
				return fmt.Sprint("/items/", i)
			})
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before, after := heapAfter(100_000), heapAfter(1_000_000)
	fmt.Printf("%-44s %.2f MB, then %.2f MB (target +0.25 MB)\n", "Go app: heap over a million requests", before, after)
	if after-before > 0.25 || a.Skipped() > 0 {
		t.Errorf("it grew by %.2f MB, and skipped %d", after-before, a.Skipped())
	}
}

func TestGoAppCPUCap(t *testing.T) {
	a, hostile := newGoApp(t, appmonitor.Options{}), hostileTexts(t)
	// The cap starts afresh with each minute of the clock.
	if left := time.Until(time.Now().Truncate(time.Minute).Add(time.Minute)); left < 5*time.Second {
		time.Sleep(left)
	}
	began := time.Now()
	for i := 0; time.Since(began) < 4*time.Second; i++ {
		if a.Prompt(hostile[i%len(hostile)], appmonitor.From{}).Skipped {
			break
		}
	}
	goAppRow(t, "hostile prompts until the cap of 2%", time.Since(began), 1300*time.Millisecond)
}
