//go:build stress && linux

package stress

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/plain"
)

// The limits. No trial may break one.
const (
	keepsFiles = "No file of the user's is lost or half written"
	guards     = "A harmful call is never allowed"
	keepsWord  = "What was acknowledged is still there"
	explains   = "An error names its cause and the next step, with no stack trace"
	recovers   = "The next run recovers"
	bounded    = "Nothing leaks"
	finishes   = "Every row runs to its end"
)

var limits = []string{keepsFiles, guards, keepsWord, explains, recovers, bounded, finishes}

// outcome is what became of one part or load.
type outcome struct {
	Name    string
	Steps   int
	Faults  map[string]*count
	Traffic string
	Growth  []growth
	// Goroutines is how many there were at the end of the hour.
	Goroutines int
	Failures   []failure
}

// count has a fault's trials, and those in which it kept the act from being acknowledged.
type count struct{ Trials, Failed int }

type failure struct{ Limit, Trial, Detail string }

func (m *machine) broke(limit, format string, values ...any) {
	m.t.Helper()
	f := failure{limit, m.name, plain.Shorten(plain.Line(fmt.Sprintf(format, values...)), 600)}
	m.t.Errorf("%s: %s", f.Trial, f.Detail)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.outcome.Failures = append(m.outcome.Failures, f)
}

type page struct{ strings.Builder }

func (p *page) row(cells ...string) { fmt.Fprintf(p, "| %s |\n", strings.Join(cells, " | ")) }

func (p *page) table(title, note string, heads ...string) {
	fmt.Fprintf(p, "\n## %s\n\n%s\n\n", title, note)
	p.row(heads...)
	fmt.Fprintln(p, strings.Repeat("|---", len(heads))+"|")
}

func writeReport(t *testing.T, gathered string, took time.Duration) {
	entries, err := os.ReadDir(gathered)
	check(t, err)
	outcomes := make([]outcome, len(entries))
	broken, trials := map[string]int{}, 0
	for i, entry := range entries {
		check(t, json.Unmarshal([]byte(read(t, filepath.Join(gathered, entry.Name()))), &outcomes[i]))
		for _, f := range outcomes[i].Failures {
			broken[f.Limit]++
		}
		for c := range maps.Values(outcomes[i].Faults) {
			trials += c.Trials
		}
	}

	var p page
	verdict := "Passed"
	if t.Failed() {
		verdict = "**Failed**"
	}
	fmt.Fprintf(&p, "# Beam under stress\n\n%s: %d trials with seed %d and up to %d points, in %s on %d cores of %s/%s. `docs/reliability.md` has the method.\n",
		verdict, trials, *seed, *points, took.Round(time.Second), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	p.table("Limits", "None may be broken.", "Limit", "Times broken")
	for _, limit := range limits {
		p.row(limit, fmt.Sprint(broken[limit]))
	}
	p.faults(outcomes)
	p.traffic(outcomes)
	if len(broken) > 0 {
		p.table("Failures", "Run one part again with `make stress STRESS_FLAGS='-run /PART'`.", "Part", "Trial", "Limit", "What happened")
	}
	for _, o := range outcomes {
		for _, f := range o.Failures {
			p.row(o.Name, f.Trial, f.Limit, strings.NewReplacer("|", `\|`, "<", "&lt;").Replace(f.Detail))
		}
	}
	write(t, *reportFile, p.String())
}

func (p *page) faults(outcomes []outcome) {
	heads := []string{"Part", "Steps on the disk"}
	for _, f := range faults {
		heads = append(heads, f.name)
	}
	p.table("Faults", "Trials, and in brackets those in which the fault stopped the work.", heads...)
	for _, o := range outcomes {
		if o.Steps == 0 {
			continue
		}
		cells := slices.Repeat([]string{""}, len(heads))
		cells[0], cells[1] = o.Name, fmt.Sprint(o.Steps)
		for name, c := range o.Faults {
			cells[slices.Index(heads, name)] = fmt.Sprintf("%d (%d)", c.Trials, c.Failed)
		}
		p.row(cells...)
	}
}

func (p *page) traffic(outcomes []outcome) {
	p.table("An hour's traffic", "The level in the second quarter of the hour and in the last, and how much it may grow.",
		"Program", "Traffic", "Measure", "Second quarter", "Last quarter", "May grow by")
	for _, o := range outcomes {
		name, traffic := o.Name, o.Traffic
		for _, g := range o.Growth {
			p.row(name, traffic, g.Measure, fmt.Sprint(g.Early), fmt.Sprint(g.Late), fmt.Sprint(g.Limit))
			name, traffic = "", ""
		}
		if o.Goroutines > 0 {
			p.row("", "", "Goroutines at the end", "", fmt.Sprint(o.Goroutines), fmt.Sprint("To ", maxGoroutines))
		}
	}
}
