//go:build bench

package bench

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/beamguard/beam/app/console"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/store"
)

// TestConsole times the console's commands over a million entries, all of today, with 1,000 findings and 200 tasks. The
// entries are short, since the store keeps only 256 MB.
func TestConsole(t *testing.T) {
	const entries, batch, target = 1_000_000, 10_000, 50 * time.Millisecond
	ctx, dir, random := t.Context(), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	history, err := store.Open(ctx, dir)
	must(err)
	defer history.Close()
	year, month, day := time.Now().Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	step := time.Since(midnight) / entries
	for first := 0; first < entries; first += batch {
		records := make([]journal.Record, batch)
		for j := range records {
			i := first + j
			e := journal.Entry{Version: journal.Version, ID: fmt.Sprintf("%028x%08x", i, random.Uint32()), Time: midnight.Add(time.Duration(i) * step),
				Agent: []string{"claude", "codex"}[i%2], Project: fmt.Sprint("/home/dev/app", i/1000%20), Tool: "Bash", Verdict: "allow",
				Subject: fmt.Sprintf([]string{"go test ./orders -run TestCase%06d", "git show %07x --stat"}[i%2], i)}
			if i%100 == 99 {
				e.Verdict, e.Outcome = "ask", "approved"
			}
			records[j] = e.Record()
		}
		must(history.Write(ctx, func(tx *sql.Tx) error { _, err := history.Append(ctx, tx, records); return err }))
	}
	must(activity.Summarise(ctx, history))
	findings := make([]finding.Finding, 1000)
	for i := range findings {
		findings[i] = finding.Finding{ID: fmt.Sprintf("%016x", i), Severity: finding.High, Title: "A probe found a file", Excerpt: "GET /.env HTTP/1.1 200", Last: time.Now()}
	}
	must(history.SaveFindings(ctx, findings))
	book, err := notebook.Open(ctx, dir)
	must(err)
	defer book.Close()
	for i := range 200 {
		_, err := book.Add(ctx, notebook.Item{Kind: notebook.Task, Text: fmt.Sprint("Rotate key ", i)})
		must(err)
	}

	rows := 0
	session, err := console.Open(ctx, console.Options{StateDir: dir, Pending: func() ([]approval.Pending, error) { return nil, nil }, Show: func(line console.Line) {
		if line.Kind == console.Row {
			rows++
		}
	}})
	must(err)
	defer session.Close()
	var oldest string
	must(history.Read().QueryRowContext(ctx, `SELECT id FROM events ORDER BY seq LIMIT 1`).Scan(&oldest))
	for _, c := range []struct {
		line string
		rows int
	}{
		{"today", 25},
		{"decisions", 20},
		{"search orders", 10},
		{"search testcase000008", 1},
		{"search zebra", 0},
		{"search orders zebra", 0},
		// Each block has both words and no entry does.
		{"search orders git", 0},
		{"show " + oldest[len(oldest)-activity.ShortID:], 4},
	} {
		times := make([]time.Duration, 7)
		for i := range times {
			began := time.Now()
			rows = 0
			session.Do(ctx, c.line)
			if times[i] = time.Since(began); session.Failed() || rows != c.rows {
				t.Fatalf("%s gave %d rows, want %d", c.line, rows, c.rows)
			}
		}
		median := median(times)
		if t.Logf("%-24s %v", c.line, median.Round(100*time.Microsecond)); median > target {
			t.Errorf("%s took longer than %v", c.line, target)
		}
	}
	var kept int
	if must(history.Read().QueryRowContext(ctx, `SELECT count(*) FROM events`).Scan(&kept)); kept != entries {
		t.Errorf("the store kept %d entries", kept)
	}
}
