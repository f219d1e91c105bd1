package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beamguard/beam/core/finding"
	engine "github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/process"
)

const (
	stdinSource = "stdin"
	// closing is how long alerts, and an app's last output, are waited for at the end.
	closing = 10 * time.Second
)

// Streams are what a running monitor reads and whom it tells.
type Streams struct {
	// Pipe, if set, is read to its end, which ends the run. All of it is copied to Echo.
	Pipe io.Reader
	Echo io.Writer
	// Show is given each finding, and is given it again when it has changed. shown is the count that it had when
	// Show last returned true for it, or 0.
	Show func(f finding.Finding, shown int64) bool
	// Notice may be called from any goroutine.
	Notice func(source, text string)
}

// run is a running monitor.
type run struct {
	Streams
	config *Config
	store  *store.Store
	sender *alert.Sender
	// link is nil with no workspace, and wantsReview with no model.
	link        *link
	wantsReview func(finding.Finding) bool
	// owner is true if the state folder's positions, status and counters are this run's.
	owner   bool
	skipped atomic.Int64
	latest  atomic.Pointer[Counts]
	// troubles holds the last error told of each part.
	troubles sync.Map

	// mu guards the rest.
	mu       sync.Mutex
	engine   *engine.Monitor
	throttle throttle
	status   Status
	ledger
}

// Run watches the logs until ctx ends, or the pipe does.
func Run(ctx context.Context, c *Config, streams Streams) (err error) {
	r := &run{Streams: streams, config: c, ledger: newLedger()}
	lock, err := r.claim()
	if err != nil {
		return err
	}
	if r.owner {
		defer lock.Close()
	}
	alerts, model, err := c.Alerts(ctx)
	if err != nil {
		return err
	}
	// The last findings are saved after ctx has ended.
	lasting := context.WithoutCancel(ctx)
	if r.store, err = store.Open(ctx, c.StateDir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.store.Close()) }()
	if err := r.prepare(lasting); err != nil {
		return err
	}
	if err := r.readUnsent(); err != nil {
		return err
	}
	if err := r.connect(ctx); err != nil {
		return err
	}
	if model != nil {
		r.status.LLM = model.Provider() + " " + model.Model()
		// The sender asks within Send, and so with mu held.
		r.wantsReview = func(f finding.Finding) bool { return review.Wanted(r.status.Level, f) }
		alerts.Wanted = r.wantsReview
	}
	stopMetrics, err := r.serveMetrics(ctx)
	if err != nil {
		return err
	}
	defer stopMetrics()
	deny := denier{paused: r.paused, files: c.denyFiles, reload: c.text(mdm.DenyReload)}
	if err := deny.update(); err != nil {
		return err
	}
	alerts.Notice, alerts.Reviewed = r.Notice, func(f finding.Finding) { r.reviewed(lasting, f) }
	alerts.Delivered = r.delivered
	r.mu.Lock()
	r.sender = alert.New(alerts)
	for _, unsent := range r.resumed {
		r.sender.Resume(unsent)
	}
	r.mu.Unlock()
	stopReporting := r.startReporting(lasting)

	watching, stop := context.WithCancel(ctx)
	var denying sync.WaitGroup
	denying.Go(func() { deny.run(watching, func(err error) { r.trouble("pausing", err) }) })
	finishChecking := r.watchDependencies(ctx)
	piped, err := r.watch(watching, stop)
	finishChecking()
	denying.Wait()
	err = errors.Join(err, r.finish(lasting, stopReporting))
	if piped != nil && r.Echo != io.Discard {
		// A signal reaches the whole pipeline, and the app may have more to say as it stops.
		select {
		case last := <-piped:
			err = errors.Join(err, last)
		case <-time.After(closing):
		}
	}
	return err
}

// claim takes the state folder. Several pipes may share one, as they have no position to keep and no deny file to fight over.
func (r *run) claim() (io.Closer, error) {
	path := runFile(r.config.StateDir, "lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	needed := len(r.config.Files) > 0
	lock, err := files.TryLock(path)
	switch r.owner = err == nil; {
	case !errors.Is(err, files.ErrLocked):
		return lock, err
	case needed:
		return nil, fmt.Errorf("another monitor is using %s; stop it, or give this one its own folder with --home", r.config.StateDir)
	}
	r.config.denyFiles = nil
	r.Notice("", "Another monitor is using "+r.config.StateDir+". It keeps the status and the deny files.")
	return nil, nil
}

func (r *run) prepare(ctx context.Context) (err error) {
	c := r.config
	r.status = Status{
		Version: statusVersion, Running: true, Started: time.Now(),
		Level: c.text(mdm.MonitorLevel), Stack: c.Stack, Mode: c.Pauses.Mode, Allow: c.Pauses.Allow, Sources: slices.Clone(c.Files),
	}
	if r.Pipe != nil {
		r.status.Sources = append(r.status.Sources, stdinSource)
	}
	for _, file := range c.denyFiles {
		r.status.Enforced = append(r.status.Enforced, file.Scopes...)
	}
	r.latest.Store(&Counts{})
	r.throttle = throttle{share: float64(c.Value(mdm.MonitorMaxCPU).Int()) / 100, now: time.Now, cpu: process.CPUTime, sleep: time.Sleep}
	if r.engine, err = c.engine(r.report, func(request pause.Request) { r.pause(ctx, request) }, r.Notice); err != nil || len(c.Files) == 0 {
		return err
	}
	state, err := os.ReadFile(runFile(c.StateDir, "counters"))
	if err == nil {
		err = r.engine.Restore(state)
	}
	if err != nil && !files.Missing(err) {
		r.Notice("", "Counting starts afresh, so an alert may repeat: "+err.Error())
	}
	return nil
}

func (r *run) pause(ctx context.Context, request pause.Request) {
	if r.link != nil {
		r.link.Pause(request)
		return
	}
	outcome, err := r.config.Pauses.Auto(ctx, request)
	r.trouble("pauses", err)
	if outcome.Stopped != nil {
		r.report(*outcome.Stopped, true)
	}
	if outcome.Paused != nil {
		r.tellOfPause(*outcome.Paused)
	}
}

// finish saves what is left, and gives the alerts a last chance.
func (r *run) finish(ctx context.Context, stopReporting func()) error {
	err := r.checkpoint(ctx)
	sending, cancel := context.WithTimeout(ctx, closing)
	defer cancel()
	r.sender.Close(sending)
	stopReporting()
	r.mu.Lock()
	defer r.mu.Unlock()
	err = cmp.Or(err, r.saveUnsent())
	r.status.Running = false
	r.publish(time.Now())
	r.Notice("", fmt.Sprintf("Stopped. Lines examined: %d, skipped: %d. Findings: %d.", r.status.Lines, r.status.Skipped, r.status.Findings))
	return err
}

// trouble tells of a part's error once, and of its end.
func (r *run) trouble(part string, err error) {
	if err != nil {
		if told, _ := r.troubles.Swap(part, err.Error()); told != err.Error() {
			r.Notice(part, files.Advise(err.Error()))
		}
	} else if _, was := r.troubles.LoadAndDelete(part); was {
		r.Notice(part, "works again")
	}
}
