//go:build bench

package bench

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/core/monitor/follow"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/outbound"
)

// isolated is a program with a home of its own.
func isolated(t *testing.T, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	return cmd
}

func builtBeam(t *testing.T) string {
	path, err := filepath.Abs("../../bin/beam")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func cpuTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func writeTraffic(t *testing.T, lines int) string {
	var log []byte
	for site := rig.NewTraffic(50_000); lines > 0; lines-- {
		log = append(site.Next(log), '\n')
	}
	path := filepath.Join(t.TempDir(), "access.log")
	if err := os.WriteFile(path, log, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newEngine(t *testing.T, config monitor.Config) *monitor.Monitor {
	m, err := monitor.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// TestMonitorSpeed compares lines per CPU-second. The others get a shorter log, because they slow down as theirs grows.
func TestMonitorSpeed(t *testing.T) {
	const long, short, target = 1_000_000, 200_000, 7
	longLog, shortLog := writeTraffic(t, long), writeTraffic(t, short)
	programs := []struct {
		lines int
		// proof is in the output only if every line was read.
		proof string
		argv  []string
		best  float64
	}{
		{lines: long, proof: "requests: 1000000.", argv: []string{builtBeam(t), "monitor", "--replay", longLog}},
		{lines: short, proof: `"valid_requests": 200000`, argv: []string{"goaccess", shortLog, "--no-global-config", "--log-format=COMBINED", "--no-progress", "-o", "json"}},
		{lines: short, proof: "Lines: 200000 lines", argv: []string{"fail2ban-regex", "--usedns=no", "--print-no-missed", shortLog, "nginx-botsearch"}},
	}
	for range 3 {
		for i, p := range programs {
			cmd := isolated(t, p.argv...)
			if out, err := cmd.CombinedOutput(); !bytes.Contains(out, []byte(p.proof)) {
				t.Fatalf("%s: %v: %.500s", p.argv[0], err, out)
			}
			programs[i].best = max(p.best, float64(p.lines)/cpuTime(cmd).Seconds())
		}
	}
	fmt.Printf("%-44s %9.0f lines a CPU-second\n", "beam monitor --replay", programs[0].best)
	for _, p := range programs[1:] {
		ratio := programs[0].best / p.best
		if fmt.Printf("%-44s %9.0f lines a CPU-second; Beam is %.1fx (target %dx)\n", p.argv[0], p.best, ratio, target); ratio < target {
			t.Errorf("%.1fx %s is under the target of %dx", ratio, p.argv[0], target)
		}
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// TestMonitorHeap measures what the rules, the engine and the alert queue hold, with the receiver down.
func TestMonitorHeap(t *testing.T) {
	const millions, limit, growth = 10, 15, 1
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer down.Close()
	client, err := outbound.New(outbound.Config{})
	if err != nil {
		t.Fatal(err)
	}
	site, before := rig.NewTraffic(1_000_000), liveHeap()
	sender := alert.New(alert.Config{Webhooks: []alert.Webhook{{URL: down.URL, Secret: "bench"}}, Client: client})
	defer func() {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		sender.Close(ctx)
	}()
	m := newEngine(t, monitor.Config{Report: func(f finding.Finding, alerts bool) {
		if alerts {
			sender.Send(f)
		}
	}})
	var line []byte
	var heaps []float64
	for range millions {
		for range 1_000_000 {
			line = site.Next(line[:0])
			m.Line("access.log", line, time.Time{})
		}
		heaps = append(heaps, liveHeap()-before)
	}
	fmt.Printf("%-44s %.1f MB (target %d MB, flat; %d alerts)\n", "heap after each million lines", heaps, limit, m.Stats().Alerts)
	// The queue is full by the halfway mark.
	if slices.Max(heaps) > limit || heaps[millions-1] > heaps[millions/2-1]+growth || m.Stats().Alerts < 2000 {
		t.Error("the heap is too large or grows, or too little was raised to tell")
	}
}

func requestLine(target, referer, agent string) []byte {
	return fmt.Appendf(nil, `203.0.113.9 - - [01/Mar/2026:10:00:00 +0000] "GET %s HTTP/1.1" 200 512 "%s" "%s"`, target, referer, agent)
}

// TestMonitorHostileLines times lines that repeat what parsers, rules and redaction must stop and look at.
func TestMonitorHostileLines(t *testing.T) {
	const size, limit = 16 << 10, 5 * time.Millisecond
	pieces := append(strings.Fields(`a A1+/ % %25 %2525 %27 ' \x22 \ ${ ${${lower:j} {{ <%= < <a%20 <img%20on ../ ./ / ; | $( ( [ {"a": = & a=1& a=%27&
		a=%3Cb& a=1%20or%201& union%20 select%20 /* -- @ a@b. a@b.co%20 :// http://a:b@ key= password=x& Bearer%20 sk- eyJ AKIA -----BEGIN%20 curl%20 bash%20-i%20
		ignore%20previous%20 print%20your%20 ![a](http:// __proto__ %00 %F3%A0%81%81 %EF%BD%81 %E2%80%8B aWdub3JlIGFsbCBwcmV2aW91cyBpbnN0cnVjdGlvbnM= user%20 1.1. :: tokens=`),
		append(rig.Attacks, strings.Join(rig.Attacks, "&b="))...)
	var slowest time.Duration
	var which string
	shapes := 0
	for _, piece := range pieces {
		// The attack at the end makes the line open a finding, so redaction is timed too.
		text := strings.Repeat(piece, size/len(piece)) + rig.Attacks[1]
		spaced := strings.ReplaceAll(text, "%20", " ")
		for place, line := range map[string][]byte{
			"path": requestLine("/"+text, "-", "-"), "query": requestLine("/?q="+text, "-", "-"), "referrer": requestLine("/", text, "-"),
			"user agent": requestLine("/", "-", spaced), "message": []byte("login failed " + spaced), "JSON": fmt.Appendf(nil, `{"prompt":%q}`, spaced),
		} {
			m, best := newEngine(t, monitor.Config{}), time.Hour
			for day := range 4 {
				// Another day each time, so that nothing folds, and another last byte, so that nothing is remembered.
				line = bytes.Replace(line, fmt.Appendf(nil, "[0%d/Mar", day), fmt.Appendf(nil, "[0%d/Mar", day+1), 1)
				line = bytes.Replace(line, []byte("evil.example/"), []byte("evil.example/a"), 1)
				began := time.Now()
				m.Line("log", line, began.AddDate(0, 0, day))
				best = min(best, time.Since(began))
			}
			if shapes++; best > slowest {
				slowest, which = best, fmt.Sprintf("%.30q in the %s", piece, place)
			}
			if best > limit {
				t.Errorf("%.30q in the %s took %v", piece, place, best)
			}
		}
	}
	fmt.Printf("%-44s %7.2f ms (target %v; %s)\n", fmt.Sprintf("slowest of %d hostile 16 KB lines", shapes), slowest.Seconds()*1000, limit, which)
}

// TestMonitorPadding wants an attack's own rule to be raised with 16 KB beside it, or in the same value.
func TestMonitorPadding(t *testing.T) {
	raised := func(target string) (rules []string) {
		report := func(f finding.Finding, _ bool) { rules = append(rules, f.Rule) }
		newEngine(t, monitor.Config{Report: report}).Line("log", requestLine(target, "-", "-"), time.Time{})
		return rules
	}
	tried, hidden := 0, 0
	for _, attack := range rig.Attacks {
		alone := raised("/?q=1" + attack)
		for _, piece := range []string{"a", "%20", "+", "%2541", "a=1&", "a=%27&", "select%20", "%24%7B", "%3Cb%3E", "ignore%20", "%C3%A9"} {
			pad := strings.Repeat(piece, 16<<10/len(piece))
			for place, query := range map[string]string{"before": "p=" + pad + "&q=1" + attack, "after": "q=1" + attack + "&p=" + pad, "within": "q=1" + pad + attack} {
				tried++
				if got := raised("/?" + query); len(alone) == 0 || !slices.Contains(got, alone[0]) {
					hidden++
					t.Errorf("%q %s %s: %q, and %q alone", piece, place, attack, got, alone)
				}
			}
		}
	}
	fmt.Printf("%-44s %d of %d (target 0)\n", "attacks hidden by padding", hidden, tried)
}

// TestMonitorCPUCap pipes in more than the cap lets it examine.
func TestMonitorCPUCap(t *testing.T) {
	const percent, length = 10, 20 * time.Second
	log, err := os.ReadFile(writeTraffic(t, 100_000))
	if err != nil {
		t.Fatal(err)
	}
	cmd := isolated(t, builtBeam(t), "monitor", "--stdin", "--max-cpu", fmt.Sprint(percent))
	sent, echoed, said := sha256.New(), sha256.New(), new(bytes.Buffer)
	pipe, feed := io.Pipe()
	defer pipe.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = pipe, echoed, said
	began := time.Now()
	go func() {
		both := bufio.NewWriterSize(io.MultiWriter(sent, feed), 64<<10)
		for tick := time.Tick(600 * time.Millisecond); time.Since(began) < length; <-tick {
			_, _ = both.Write(log) // Flush returns the error.
		}
		feed.CloseWithError(both.Flush())
	}()
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v: %.500s", err, said)
	}
	used := 100 * cpuTime(cmd).Seconds() / time.Since(began).Seconds()
	_, summary, _ := strings.Cut(said.String(), "Stopped. ")
	fmt.Printf("%-44s %7.1f%% (target %d%%, within a fifth) %s", "CPU with --max-cpu and a flood", used, percent, summary)
	if used > 1.2*percent || !strings.Contains(summary, "skipped: ") || strings.Contains(summary, "skipped: 0.") {
		t.Error("the cap did not hold, or no lines were counted as skipped")
	}
	if !bytes.Equal(sent.Sum(nil), echoed.Sum(nil)) {
		t.Error("the input did not pass through unchanged")
	}
}

// TestMonitorHarmlessLog reads a real log in which no attack worked. None is committed, so it is named by a variable.
func TestMonitorHarmlessLog(t *testing.T) {
	path := os.Getenv("BEAM_BENCH_LOG")
	if path == "" {
		t.Skip("not checked: set BEAM_BENCH_LOG to a real access log in which no attack worked")
	}
	log, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range []string{monitor.Light, monitor.Standard, monitor.Strict} {
		raised := map[string]finding.Finding{}
		m := newEngine(t, monitor.Config{Level: level, Pause: func(r pause.Request) { t.Errorf("%s: paused %+v", level, r) },
			Report: func(f finding.Finding, _ bool) {
				if !f.RollUp {
					raised[f.ID] = f
				}
			}})
		if err := follow.Read(bytes.NewReader(log), func(line []byte) { m.Line(path, line, time.Time{}) }); err != nil {
			t.Fatal(err)
		}
		s := m.Stats()
		fmt.Printf("%-44s %d requests, %d findings, %d rolled up, %d paused\n", "a harmless log, "+level, s.Requests, s.Findings, s.RolledUp, s.PauseRequests)
		if s.Requests == 0 || level != monitor.Strict && len(raised) > 0 {
			t.Errorf("%s: %+v", level, slices.Collect(maps.Values(raised)))
		}
	}
}
