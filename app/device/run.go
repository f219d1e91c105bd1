package device

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// lookEvery is how soon the service notices `beam connect` or `beam disconnect`, and managedEvery new managed settings.
	lookEvery    = time.Second
	managedEvery = 10 * time.Second
	uploadEvery  = 10 * time.Second
	// A report is made each checkEvery, and sent if it has news or reportEvery has passed.
	checkEvery  = 30 * time.Second
	reportEvery = 5 * time.Minute
	// The longest pauses after a failure that may soon pass, and after one that needs a person.
	shortPause = 20 * time.Second
	longPause  = 5 * time.Minute
)

// Run enrols this machine if IT says so, and keeps in touch with whichever workspace it is in, until ctx ends.
func Run(ctx context.Context, stateDir, version string, log *slog.Logger) {
	r := &runner{stateDir: stateDir, version: version, log: log}
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { r.enrolWhenTold(ctx) })
	var current string
	stop := func() {}
	for pause := time.Duration(0); sleep.For(ctx, pause); pause = lookEvery {
		c, _ := Connected(stateDir) // Doctor tells of a damaged file.
		if c.Device == current {
			continue
		}
		if stop(); c.Device != "" {
			session, cancel := context.WithCancel(ctx)
			group.Go(func() { r.keepInTouch(session) })
			stop = cancel
		}
		current = c.Device
	}
	stop()
}

type runner struct {
	stateDir, version string
	log               *slog.Logger
	// tokenless is true once the device's token is found to be gone, as after a keychain is reset.
	tokenless atomic.Bool
}

// retry spaces out the attempts at one thing, and logs each kind of failure once.
type retry struct {
	log   *slog.Logger
	what  string
	pause time.Duration
	last  string
}

// after returns how long to wait after an attempt: usual if it worked, or else ever longer. Failures are spread out, so
// that a fleet does not come back all at once.
func (r *retry) after(err error, usual, longest time.Duration) time.Duration {
	if said := message(err); said != r.last {
		if r.last = said; said != "" {
			r.log.Warn("could not "+r.what, "error", said)
		}
	}
	if err == nil {
		r.pause = 0
		return usual
	}
	r.pause = min(max(2*r.pause, time.Second, usual), longest)
	return r.pause/2 + rand.N(r.pause/2)
}

func (r *runner) enrolWhenTold(ctx context.Context) {
	attempts := retry{log: r.log, what: "enrol"}
	var joiner *Joiner
	for pause := time.Duration(0); sleep.For(ctx, pause); {
		it, err := ByIT()
		c, _ := Connected(r.stateDir)
		switch refused := c.URL == it.URL && folder(r.stateDir).contact().Revoked; {
		case it.Token == "":
		case refused:
			err = enrolAgain(ctx, r.stateDir, r.version, it.Token)
		case c.URL != it.URL || r.tokenless.Load():
			if joiner == nil || joiner.client.URL != it.URL {
				joiner, err = NewJoiner(ctx, r.stateDir, r.version, it.URL, true)
			}
			if err == nil {
				err = joiner.Enrol(ctx, it.Token)
			}
			if f := folder(r.stateDir); err != nil {
				_ = f.locked(ctx, func() error { return f.note(func(c *Contact) { c.Failure = message(err) }) }) // It is logged too.
			} else {
				joiner = nil
				r.tokenless.Store(false)
				r.log.Info("enrolled", "workspace", it.URL)
			}
		}
		pause = attempts.after(err, managedEvery, longPause)
	}
}

func (r *runner) keepInTouch(ctx context.Context) {
	attempts := retry{log: r.log, what: "reach the workspace"}
	link, err := Open(ctx, r.stateDir, r.version)
	for err != nil {
		if r.tokenless.Store(errors.Is(err, errNoToken)); link != nil {
			link.note(ctx, func(c *Contact) { c.Failure = message(err) })
		}
		// A locked keychain may put a question on the screen each time.
		if !sleep.For(ctx, attempts.after(err, time.Minute, 15*time.Minute)) {
			return
		}
		link, err = Open(ctx, r.stateDir, r.version)
	}
	r.tokenless.Store(false)
	// heard is true while the policy is known to be the latest. Nothing is sent under one that may have been tightened.
	var heard atomic.Bool
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { r.keepSending(ctx, link, &heard) })
	for pause := time.Duration(0); sleep.For(ctx, pause); {
		// After a failure it asks without waiting, to learn at once that the workspace is back.
		waited, started := heard.Load(), time.Now()
		installed, err := link.FetchPolicy(ctx, waited)
		heard.Store(err == nil || errors.Is(err, ErrUntaken))
		if installed && err == nil {
			r.log.Info("took a new policy from the workspace")
		}
		usual, longest := time.Second-time.Since(started), shortPause
		if isRevoked(err) {
			longest = longPause
		}
		pause = attempts.after(err, usual, longest)
	}
}

func (r *runner) keepSending(ctx context.Context, link *Link, heard *atomic.Bool) {
	uploads, reports := retry{log: r.log, what: "send events"}, retry{log: r.log, what: "send a report"}
	var last fleet.Report
	var check, due time.Time
	for pause := time.Second; sleep.For(ctx, pause); {
		if !heard.Load() {
			_ = link.withQueue(ctx, func(*queue) error { return nil }) // Only to count what the journal drops meanwhile.
			pause = uploadEvery
			continue
		}
		_, err := link.Upload(ctx)
		if pause = uploads.after(err, uploadEvery, time.Minute); time.Now().Before(check) {
			continue
		}
		err = nil
		if now := report(r.stateDir, r.version); time.Now().After(due) || !reflect.DeepEqual(timeless(now), last) {
			if err = link.sendReport(ctx, now); err == nil {
				last, due = timeless(now), time.Now().Add(reportEvery)
			}
		}
		check = time.Now().Add(reports.after(err, checkEvery, reportEvery))
	}
}
