package tray

import (
	"context"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/tray/native"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/desktop"
)

// Hooks and commands write files with no word to the broker, so those are looked at on timers.
const (
	requestsEvery = 2 * time.Second
	surveyEvery   = 5 * time.Second
	// A healthy machine is checked on only every so many surveys.
	healthEvery = 6
)

// asker is whose dialog puts the questions.
type asker int32

const (
	noDialog asker = iota
	ownDialog
	systemDialog
)

// pickAsker takes the dialog that the setting prefers if it can be shown, and else the other.
func pickAsker(setting string, canDraw bool, screenReader, systemCan func() bool) asker {
	prefersSystem := !canDraw || setting == "system" || setting == "auto" && screenReader()
	switch {
	case prefersSystem && systemCan():
		return systemDialog
	case canDraw:
		return ownDialog
	}
	return noDialog
}

// chooseAsker looks afresh, since the setting can change and a screen reader can start at any time.
func (t *tray) chooseAsker() asker {
	chosen := pickAsker(string(settings.ForUser(t.stateDir).Value(mdm.ApprovalDialog)), t.canDraw,
		func() bool { return desktop.ScreenReaderOn(t.ctx) }, func() bool { return desktop.CanAsk(t.ctx) == nil })
	t.asker.Store(int32(chosen))
	return chosen
}

// present reports whether a person would see a request now.
func (t *tray) present() bool {
	<-t.started
	return !desktop.ScreenLocked(t.ctx) && t.chooseAsker() != noDialog
}

// followRequests keeps the dialogs, the notifications and the menu in step with the broker.
func (t *tray) followRequests() {
	changes, stop := t.broker.Watch()
	defer stop()
	before := t.broker.Pending()
	timer := time.NewTicker(requestsEvery)
	defer timer.Stop()
	system := systemShowing{broker: t.broker, ended: make(chan error, 1)}
	for picked := ""; ; {
		pending := t.broker.Pending()
		until, _ := service.PausedUntil(t.stateDir)
		by, open := asker(t.asker.Load()), picked
		t.onUI(func() {
			t.showRequests(pending, by, open)
			t.change(func(s *status) { s.pending, s.pausedUntil = pending, until })
		})
		if by == systemDialog {
			system.show(t.ctx, pending, open)
		}
		if title, body := news(before, pending); title != "" {
			t.tell(title, body)
		}
		before, picked = pending, ""

		select {
		case <-t.ctx.Done():
			return
		case <-changes:
		case <-timer.C:
		case picked = <-t.picks:
			if t.chooseAsker() == noDialog {
				t.tell("Beam cannot show a dialog here", "Run “beam approve "+picked+"” in a terminal.")
			}
		case err := <-system.ended:
			if system.cancel = nil; err != nil {
				t.asker.Store(int32(noDialog))
				if t.canDraw {
					t.asker.Store(int32(ownDialog))
				}
				t.tell("The system's dialog failed", err.Error()+". “beam approvals” in a terminal shows what is waiting.")
			}
		}
	}
}

func (t *tray) showRequests(pending []approval.Pending, by asker, picked string) {
	if t.approvals == nil {
		return
	}
	if by != ownDialog {
		pending = nil
	}
	if t.approvals.Update(pending); picked != "" {
		t.approvals.Open(picked)
	}
}

func (t *tray) openRequest(id string) {
	select {
	case t.picks <- id:
	default:
	}
}

// systemShowing keeps to one of the system's dialogs at a time.
type systemShowing struct {
	broker *approval.Broker
	// cancel is set until the dialog has sent on ended.
	cancel context.CancelFunc
	live   bool
	ended  chan error
}

// show asks about the first request that an agent waits on, or else about the one that was picked.
func (s *systemShowing) show(ctx context.Context, pending []approval.Pending, picked string) {
	i := slices.IndexFunc(pending, func(p approval.Pending) bool { return p.Live || p.ID == picked })
	switch {
	case i < 0:
	case s.cancel == nil:
		ctx, cancel := context.WithCancel(ctx)
		s.cancel, s.live = cancel, pending[i].Live
		go func() {
			defer cancel()
			s.ended <- native.Show(ctx, s.broker, pending[i])
		}()
	case pending[i].Live && !s.live:
		s.cancel()
	}
}

// news returns the notification that a change in the requests calls for, if any. A queue gets one, not one for each.
func news(before, now []approval.Pending) (title, body string) {
	isLive := func(p approval.Pending) bool { return p.Live }
	if slices.ContainsFunc(now, isLive) && !slices.ContainsFunc(before, isLive) {
		return wording.Headline(now[0]), wording.Receipt(now[0])
	}
	// An overnight run leaves many. The first of its session tells the person where to look.
	left := slices.DeleteFunc(slices.Clone(now), func(p approval.Pending) bool {
		return p.Live || slices.ContainsFunc(before, func(q approval.Pending) bool { return !q.Live && q.Session == p.Session })
	})
	if len(left) == 0 {
		return "", ""
	}
	return "Beam held back " + english.Plural(len(left), "call", "") + " from " + wording.AgentTitle(left[0].Agent),
		"Nobody answered, so nothing ran. Review it from Beam's tray menu, or run “beam approvals”."
}

// survey keeps the agents' health, the recent stops and the browser's sessions up to date.
func (t *tray) survey() {
	timer := time.NewTicker(surveyEvery)
	defer timer.Stop()
	var h health
	for round := 0; ; round++ {
		if round%healthEvery == 0 || len(h.Guarded) == 0 || len(h.Ailing) > 0 || len(h.Mistakes) > 0 {
			h = readHealth(t.stateDir)
		}
		// A log that cannot be read is reported by the service and the window. Here it only leaves the list empty.
		stops, _ := readStops(t.ctx, t.stateDir)
		found, browser := h, t.hub.State()
		t.onUI(func() { t.change(func(s *status) { s.health, s.stops, s.browser = found, stops, browser }) })
		select {
		case <-t.ctx.Done():
			return
		case <-timer.C:
		}
	}
}
