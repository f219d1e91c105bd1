package monitor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/process"
)

const (
	// mostUnsaved bounds the findings that wait for a store that is failing.
	mostUnsaved = 1000
	// rememberFor outlasts the longest time for which repeats fold into a finding.
	rememberFor = 2 * time.Hour
)

// ledger is what has happened since the last checkpoint, and what has been told before.
type ledger struct {
	changed, alerts []finding.Finding
	// places has the index in changed of each finding's ID.
	places  map[string]int
	unsaved map[string]finding.Finding
	seen    map[string]sighting

	// resumed has the alerts that the last run left.
	resumed []alert.Unsent

	savedUnsent     string
	savedState      []byte
	savedLines      int64
	toldSkipped     int64
	toldAt, pruneAt time.Time
}

type sighting struct {
	at    time.Time
	shown int64
}

func newLedger() ledger {
	return ledger{places: map[string]int{}, unsaved: map[string]finding.Finding{}, seen: map[string]sighting{}}
}

// report is called with mu held.
func (r *run) report(f finding.Finding, alerts bool) {
	if i, ok := r.places[f.ID]; ok {
		r.changed[i] = f
	} else {
		r.places[f.ID], r.changed = len(r.changed), append(r.changed, f)
	}
	if alerts && !r.wasResumed(f) {
		r.alerts = append(r.alerts, f)
	}
}

// checkpoint stores the findings, their alerts and the engine's counters. Alerts go out only after that, so a restart
// loses none, but they go out even if it failed.
func (r *run) checkpoint(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	r.engine.Flush(now)
	err := r.save(ctx, now)
	r.forward()
	for _, f := range r.alerts {
		r.status.Alerts++
		r.sender.Send(r.changed[r.places[f.ID]])
	}
	for _, f := range r.changed {
		seen, known := r.seen[f.ID]
		if !known && f.RollUp {
			r.status.RollUps++
		} else if !known {
			r.status.Findings++
		}
		if seen.at = now; r.Show(f, seen.shown) {
			seen.shown = f.Count
		}
		r.seen[f.ID] = seen
	}
	r.changed, r.alerts = nil, nil
	clear(r.places)
	r.throttle.settle()
	r.publish(now)
	return err
}

func (r *run) save(ctx context.Context, now time.Time) (err error) {
	if len(r.unsaved) < mostUnsaved {
		for _, f := range r.changed {
			r.unsaved[f.ID] = f
		}
	}
	if len(r.unsaved) > 0 {
		if err := r.store.SaveFindings(ctx, slices.Collect(maps.Values(r.unsaved))); err != nil {
			return err
		}
		clear(r.unsaved)
	}
	if err := r.saveUnsent(); err != nil {
		return err
	}
	if now.After(r.pruneAt) {
		r.pruneAt = now.Add(10 * time.Minute)
		maps.DeleteFunc(r.seen, func(_ string, s sighting) bool { return now.Sub(s.at) > rememberFor })
		err = r.store.PruneFindings(ctx, now)
	}
	// Only files are read again after a restart.
	if len(r.config.Files) == 0 || r.savedLines == r.status.Lines && len(r.changed) == 0 {
		return err
	}
	if state := r.engine.State(); !bytes.Equal(state, r.savedState) {
		if failure := files.Replace(runFile(r.config.StateDir, "counters"), state, 0o600); failure != nil {
			return errors.Join(err, failure)
		}
		r.savedState = state
	}
	r.savedLines = r.status.Lines
	return err
}

// publish brings the status and the metrics up to date, and tells of skipped lines, at most once a minute.
func (r *run) publish(now time.Time) {
	s, sent := &r.status, r.sender.Stats()
	s.Updated, s.Skipped, s.Delivered, s.Undelivered, s.CPUSeconds = now, r.skipped.Load(), sent.Sent, sent.Dropped, process.CPUTime().Seconds()
	r.latest.Store(new(s.Counts))
	if s.Skipped > r.toldSkipped && (now.Sub(r.toldAt) >= time.Minute || !s.Running) {
		r.Notice("", fmt.Sprintf("%d lines were skipped, and not checked. Detection may use %.0f%% of a core (--max-cpu).", s.Skipped-r.toldSkipped, r.throttle.share*100))
		r.toldSkipped, r.toldAt = s.Skipped, now
	}
	if r.owner {
		r.trouble("status", files.ReplaceUnsynced(runFile(r.config.StateDir, "status.json"), []byte(JSON(s)), 0o640))
	}
}

// reviewed is called by the sender.
func (r *run) reviewed(ctx context.Context, f finding.Finding) {
	r.trouble("reviews", r.store.SaveReview(ctx, f.ID, f.Review))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Show(f, 0)
	if r.link != nil {
		r.link.Report(f, true)
	}
}
