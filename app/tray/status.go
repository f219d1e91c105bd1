package tray

import (
	"context"
	"os"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/hub"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/mdm"
)

// status is all that the icon and the menu show.
type status struct {
	pending []approval.Pending
	// pausedUntil is zero when there is no pause.
	pausedUntil time.Time
	health
	// stops holds the latest calls that Beam held back, the newest first.
	stops   []journal.Entry
	browser hub.State
}

// health is what the agents' files and the settings say.
type health struct {
	setup.Health
	mayPause bool
}

// summary returns the icon and the first line of the menu. What needs the person soonest comes first.
func (s status) summary() (*look.Icon, string) {
	waiting := english.Plural(len(s.pending), "request waits", "requests wait") + " for you"
	switch {
	case len(s.pending) > 0 && s.pending[0].Live:
		return look.WaitingIcon, waiting
	case !s.pausedUntil.IsZero():
		return look.PausedIcon, "Questions are paused until " + s.pausedUntil.Local().Format(clockFormat)
	case len(s.Ailing) > 0:
		return look.AttentionIcon, english.OxfordWordSeries(s.Ailing, "and") + english.PluralWord(len(s.Ailing), " needs", " need") + " attention"
	case len(s.Guarded) == 0:
		return look.AttentionIcon, "No agent is guarded yet"
	case len(s.Mistakes) > 0:
		return look.AttentionIcon, "A setting or policy has a mistake"
	case len(s.pending) > 0:
		return look.WaitingIcon, waiting
	case s.Observing:
		return look.PausedIcon, "Observing only: calls are logged, not stopped"
	case len(s.Guarded) > 2:
		return look.ProtectedIcon, "Protecting " + english.Plural(len(s.Guarded), "agent", "")
	}
	return look.ProtectedIcon, "Protecting " + english.OxfordWordSeries(s.Guarded, "and")
}

func readHealth(stateDir string) health {
	s := settings.ForUser(stateDir)
	var statuses []install.Status
	if machine, err := setup.ThisMachine(stateDir, ""); err == nil {
		statuses = machine.Statuses(machine.Sites())
	}
	return health{setup.HealthOf(statuses, s), s.Value(mdm.AllowPause).Bool()}
}

// readStops returns the latest calls that did not go ahead, the newest first.
func readStops(ctx context.Context, stateDir string) (stops []journal.Entry, err error) {
	if _, err := os.Stat(stateDir); err != nil {
		return nil, err // Opening the log would bring back a folder that has been deleted.
	}
	log, err := store.OpenCurrent(ctx, stateDir)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	filter := store.Filter{Verdicts: []string{string(policy.Ask), string(policy.Deny)}, Since: time.Now().Add(-24 * time.Hour), Limit: mostListed}
	stops, _, err = setup.LatestCalls(ctx, log, filter, func(e *journal.Entry) bool { return !policy.Outcome(e.Outcome).Passes() })
	return stops, err
}
