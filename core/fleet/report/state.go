package report

import (
	"net/netip"
	"slices"
	"time"

	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/monitor/pause"
)

// State is all that a workspace has told an app.
type State struct {
	Config Config `json:"config"`
	Pauses Pauses `json:"pauses"`
}

// Index is a State, with its pauses in a form that is quick to ask on every request.
type Index struct {
	State
	byUser  map[string][]pause.Pause
	byRange map[netip.Prefix][]pause.Pause
	// lengths lists those of the ranges.
	lengths []int
}

// NewIndex indexes a State, which is not to be changed afterwards.
func NewIndex(s State) *Index {
	k := &Index{State: s, byUser: map[string][]pause.Pause{}, byRange: map[netip.Prefix][]pause.Pause{}}
	for _, p := range s.Pauses.Pauses {
		ranges, err := network.ParseRanges([]string{p.Target})
		if err != nil {
			k.byUser[p.Target] = append(k.byUser[p.Target], p)
			continue
		}
		k.byRange[ranges[0]] = append(k.byRange[ranges[0]], p)
		if !slices.Contains(k.lengths, ranges[0].Bits()) {
			k.lengths = append(k.lengths, ranges[0].Bits())
		}
	}
	return k
}

// State returns what the workspace last said. It is not to be changed.
func (r *Reporter) State() State { return r.known.Load().State }

// Capturing reports whether the app is to examine its traffic.
func (r *Reporter) Capturing() bool { return r.known.Load().Config.Capture }

// Index returns what the workspace last said, indexed.
func (r *Reporter) Index() *Index { return r.known.Load() }

// Paused returns the longest pause that refuses an address or a user from a scope. Either may be zero. Dry runs refuse nobody.
func (k *Index) Paused(address netip.Addr, user string, scope pause.Scope, now time.Time) (longest pause.Pause, paused bool) {
	consider := func(pauses []pause.Pause) {
		for _, p := range pauses {
			if !p.DryRun && (p.Scope == pause.All || p.Scope == scope) && p.Until.After(now) && p.Until.After(longest.Until) {
				longest, paused = p, true
			}
		}
	}
	consider(k.byUser["user:"+user])
	for _, bits := range k.lengths {
		if within, err := address.Unmap().Prefix(bits); err == nil {
			consider(k.byRange[within])
		}
	}
	return longest, paused
}
