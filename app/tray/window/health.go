package window

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/mdm"
)

// health is how well the agents are guarded. Its times are already in words, so that it changes when they do.
type health struct {
	agents      []agentHealth
	observing   bool
	pausedUntil string
	// kept says why no hook can be removed, if that is so.
	kept string
	err  error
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
	for _, site := range machine.Sites() {
		agent := agentHealth{Status: site.Status(machine.Host), site: site, voidsTrust: site.RemovalVoidsTrust()}
		if !agent.LastFired.IsZero() {
			agent.fired = ago(agent.LastFired)
		}
		h.agents = append(h.agents, agent)
	}
	config := w.settings()
	h.observing = config.Value(mdm.PolicyMode) == "observe"
	if entry, err := config.Find(mdm.AutoSetup); err == nil && config.AutoSetup() {
		h.kept = "Beam keeps every agent guarded. To remove a hook, first switch off “" + titleOf(mdm.AutoSetup) + "” in Settings."
		if entry.LockedBy != nil {
			h.kept = "Every agent stays guarded. That is locked by " + oneLine(who(*entry.LockedBy)) + "."
		}
	}
	if until, paused := w.deps.Broker.Folder().PausedUntil(); paused {
		h.pausedUntil = clock(until)
	}
	return h
}

func (w *Window) showHealth(h health) {
	w.health = &h
	w.sidebar.summarise(h.summary())
	if agents, ok := w.views[w.page].(*agentsView); ok {
		agents.draw()
	}
}

func (h health) summary() (*look.Icon, string) {
	var guarded, ailing int
	for _, agent := range h.agents {
		switch {
		case len(agent.Problems) > 0:
			ailing++
		case agent.State == install.Installed:
			guarded++
		}
	}
	switch {
	case ailing > 0:
		return look.AttentionIcon, fmt.Sprintf("%s %s attention", count(ailing, "agent"), english.PluralWord(ailing, "needs", "need"))
	case guarded == 0:
		return look.AttentionIcon, "No agent is guarded"
	case h.observing:
		return look.PausedIcon, "Only observing"
	case h.pausedUntil != "":
		return look.PausedIcon, "Paused until " + h.pausedUntil
	}
	return look.ProtectedIcon, "Protecting " + count(guarded, "agent")
}
