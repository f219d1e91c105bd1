package alert

import (
	"slices"

	"github.com/beamguard/beam/core/finding"
)

// Unsent is an alert that some webhook has yet to take.
type Unsent struct {
	Finding finding.Finding `json:"finding"`
	// Webhooks names those that wait for it. With none it has yet to be queued, or to have its review.
	Webhooks []string `json:"webhooks,omitempty"`
}

// Unsent returns what would be lost if the process ended now.
func (s *Sender) Unsent() (all []Unsent) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	places := map[*entry]int{}
	for _, r := range s.receivers {
		for _, e := range slices.Concat(r.taken, r.queue) {
			if _, listed := places[e]; !listed {
				places[e], all = len(all), append(all, Unsent{Finding: e.Finding})
			}
			all[places[e]].Webhooks = append(all[places[e]].Webhooks, r.Name)
		}
	}
	for _, f := range s.reviewing {
		all = append(all, Unsent{Finding: f})
	}
	return all
}

// Resume takes up an alert that an earlier sender left. A webhook that has had it does not get it again.
func (s *Sender) Resume(u Unsent) {
	if len(u.Webhooks) == 0 {
		s.Send(u.Finding)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.enqueue(u.Finding, slices.DeleteFunc(slices.Clone(s.receivers), func(r *receiver) bool { return !slices.Contains(u.Webhooks, r.Name) }))
}
