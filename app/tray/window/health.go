package window

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/mdm"
)

// health is how well the agents are guarded. Its times are already in words, so that it changes when they do.
type health struct {
	setup.Health
	agents      []agentHealth
	pausedUntil string
	// kept says why no hook can be removed, if that is so.
	kept  string
	theme mdm.Value
	err   error
}

type agentHealth struct {
	install.Status
	site  install.Site
	fired string
	// voidsTrust is true if taking the hook out makes the agent distrust the person's own.
	voidsTrust bool
}

func (w *Window) readHealth() (h health) {
	machine, err := w.machine()
	if err != nil {
		return health{err: err}
	}
	sites, config := machine.Sites(), w.settings()
	statuses := machine.Statuses(sites)
	h.Health, h.theme = setup.HealthOf(statuses, config), config.Value(mdm.WindowTheme)
	for i, site := range sites {
		agent := agentHealth{Status: statuses[i], site: site, voidsTrust: site.RemovalVoidsTrust()}
		if !agent.LastFired.IsZero() {
			agent.fired = ago(agent.LastFired)
		}
		h.agents = append(h.agents, agent)
	}
	if kept := machine.Keeps(config); kept.LockedBy != nil {
		h.kept = "Every agent stays guarded. That is locked by " + plain.Line(who(*kept.LockedBy)) + "."
	} else if kept.ByService {
		h.kept = "Beam keeps every agent guarded. To remove a hook, first switch off “" + titleOf(mdm.AutoSetup) + "” in Settings."
	}
	if until, paused := service.PausedUntil(w.deps.StateDir); paused {
		h.pausedUntil = clock(until)
	}
	return h
}

func (w *Window) showHealth(h health) {
	if w.health = &h; h.err == nil {
		w.useTheme(h.theme)
	}
	w.sidebar.summarise(h.summary())
	if agents, ok := w.views[w.page].(*agentsView); ok {
		agents.draw()
	}
}

// summary is the tray's, in the same order, and in words that fit the sidebar.
func (h health) summary() (*look.Icon, string) {
	switch ailing := len(h.Ailing); {
	case h.pausedUntil != "":
		return look.PausedIcon, "Paused until " + h.pausedUntil
	case ailing > 0:
		return look.AttentionIcon, fmt.Sprintf("%s %s attention", wording.Count(ailing, "agent"), english.PluralWord(ailing, "needs", "need"))
	case len(h.Guarded) == 0:
		return look.AttentionIcon, "No agent is guarded"
	case len(h.Mistakes) > 0:
		return look.AttentionIcon, "Settings have a mistake"
	case h.Observing:
		return look.PausedIcon, "Only observing"
	}
	return look.ProtectedIcon, "Protecting " + wording.Count(len(h.Guarded), "agent")
}
