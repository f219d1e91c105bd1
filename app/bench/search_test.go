//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
)

// TestSearch times what the window's activity page asks of a store that holds 100,000 decisions.
func TestSearch(t *testing.T) {
	const entries, page = 100_000, 200
	dir, start := t.TempDir(), time.Now().Add(-entries*time.Second)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	history, err := store.Open(t.Context(), dir)
	must(err)
	defer history.Close()
	for i := range entries {
		must(journal.Append(dir, journal.Entry{Time: start.Add(time.Duration(i) * time.Second), Agent: "claude", Tool: "Bash",
			Session: "5f0c2a52-7a0e-4c43-9d54-1b1f6c1d2e3f", Project: "/home/dev/shop", Dir: "/home/dev/shop", Verdict: "allow",
			Subject: fmt.Sprintf("go test ./internal/orders/... -run TestCase%06d", i),
			Effects: []journal.Effect{{Kind: "execute", Program: "go"}}}))
	}
	_, err = history.Intake(t.Context())
	must(err)
	for _, c := range []struct {
		search string
		want   int
		limit  time.Duration
	}{
		{"", page, 25 * time.Millisecond},
		{"orders", page, 25 * time.Millisecond},
		{"testcase000007", 1, 500 * time.Millisecond},
	} {
		best := time.Hour
		for range 5 {
			found, began := 0, time.Now()
			_, err := history.Each(t.Context(), store.Filter{Search: c.search, Limit: page}, func(journal.Record) error { found++; return nil })
			if best = min(best, time.Since(began)); err != nil || found != c.want {
				t.Fatalf("search %q found %d, want %d (%v)", c.search, found, c.want, err)
			}
		}
		if t.Logf("search %-16q %v", c.search, best.Round(100*time.Microsecond)); best > c.limit {
			t.Errorf("search %q took longer than %v", c.search, c.limit)
		}
	}
}
