package setup

import (
	"slices"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/mdm"
)

// Health is how well the agents are guarded.
type Health struct {
	// Guarded and Ailing hold the titles of the agents whose hook works, and of those whose hook does not.
	Guarded, Ailing []string
	// Mistakes holds what is wrong in the settings and the policy files.
	Mistakes  []string
	Observing bool
}

// HealthOf sums up the agents' states and the settings. An agent that the person has left out is no fault.
func HealthOf(statuses []install.Status, s settings.Settings) Health {
	rules := s.Gate().Policy
	h := Health{Observing: rules.Mode != policy.Enforce}
	for _, problem := range s.Problems {
		h.Mistakes = append(h.Mistakes, problem.String())
	}
	for _, file := range rules.Files {
		for _, problem := range file.Problems {
			h.Mistakes = append(h.Mistakes, problem.String())
		}
	}
	for _, status := range statuses {
		switch {
		case len(status.Problems) > 0 && !slices.Contains(h.Ailing, status.Title):
			h.Ailing = append(h.Ailing, status.Title)
		case status.State == install.Installed && !slices.Contains(h.Guarded, status.Title):
			h.Guarded = append(h.Guarded, status.Title)
		}
	}
	return h
}

// Statuses reads the state of each site.
func (m Machine) Statuses(sites []install.Site) (statuses []install.Status) {
	for _, site := range sites {
		statuses = append(statuses, site.Status(m.Host))
	}
	return statuses
}

// Kept says why hooks that were taken out would go on running, or come straight back. It is zero if they would not.
type Kept struct {
	// SystemHook is an agent with which an administrator has registered the hook for every user.
	SystemHook *install.Agent
	// ByService is true while setup is automatic, and LockedBy is set if the person cannot change that.
	ByService bool
	LockedBy  *mdm.Source
}

// Keeps returns what keeps the hook at these sites.
func (m Machine) Keeps(s settings.Settings, sites ...install.Site) (kept Kept) {
	for _, site := range slices.Backward(sites) {
		if _, ok := site.SystemHook(m.Host); ok {
			kept.SystemHook = site.Agent
		}
	}
	if entry, err := s.Find(mdm.AutoSetup); err == nil && s.AutoSetup() {
		kept.ByService, kept.LockedBy = true, entry.LockedBy
	}
	return kept
}
