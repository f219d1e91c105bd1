package monitor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/versioned"
)

const stateVersion = 1

// state is what outlives a restart. The signals' counters do not.
type state struct {
	Version int         `json:"version"`
	Folds   []*fold     `json:"folds"`
	Opened  []time.Time `json:"opened"`
	// AccessLogs are the sources that held requests, with their longest run of other lines.
	AccessLogs map[string]int `json:"access_logs"`
}

// State returns the open findings, for Restore. It gives the same bytes until they change.
func (m *Monitor) State() []byte {
	s := state{Version: stateVersion, Opened: m.opened, AccessLogs: map[string]int{}}
	s.Folds = slices.SortedFunc(maps.Values(m.folds), func(a, b *fold) int { return strings.Compare(a.Finding.ID, b.Finding.ID) })
	for name, source := range m.sources {
		if source.requests >= enoughRequests {
			s.AccessLogs[name] = source.longestOthers
		}
	}
	// Only a time outside the years 0 to 9999 could fail, and setClock lets none in.
	data, _ := json.Marshal(s, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return data
}

// Restore carries on from an earlier State, so that repeats fold into findings that have alerted already.
// Call it before the first line. After an error the Monitor is as it was.
func (m *Monitor) Restore(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	var s state
	switch err := json.Unmarshal(data, &s, jsontext.AllowDuplicateNames(true)); {
	case s.Version > stateVersion:
		return versioned.Check("the monitor's state", s.Version, stateVersion)
	case err != nil:
		return fmt.Errorf("read the monitor's state: %w", err)
	case s.Version != stateVersion:
		return errors.New("the monitor's state has no version")
	}
	for _, f := range s.Folds {
		if f != nil {
			m.folds[f.key()] = f
		}
	}
	m.opened = s.Opened[max(0, len(s.Opened)-maxNew):]
	for name, longest := range s.AccessLogs {
		source := m.sourceNamed(name)
		source.requests, source.longestOthers, source.seen = enoughRequests, longest, time.Now().Unix()
	}
	return nil
}
