package alert

import (
	"slices"
	"sort"

	"github.com/beamguard/beam/core/finding"
)

const maxWaiting = 1000

// entry is a waiting finding. The queues of all the webhooks that want it share one.
type entry struct {
	finding.Finding
	holders int
}

// enqueue gives a finding to each of the webhooks that wants it. Like all in this file, it is called under the sender's mutex.
func (s *Sender) enqueue(f finding.Finding, to []*receiver) {
	e := &entry{Finding: f}
	for _, r := range to {
		switch {
		case !f.Severity.AtLeast(r.Severity):
		case r.stopped:
			s.stats.Dropped++
		default:
			e.holders++
			r.queue = slices.Insert(r.queue, r.firstMilderThan(f.Severity), e)
			select {
			case r.wake <- struct{}{}:
			default:
			}
		}
	}
	if e.holders > 0 {
		s.stats.Waiting++
		s.makeRoom()
	}
}

func (r *receiver) firstMilderThan(severity finding.Severity) int {
	return sort.Search(len(r.queue), func(i int) bool { return !r.queue[i].Severity.AtLeast(severity) })
}

func (r *receiver) firstAsMildAs(severity finding.Severity) int {
	return sort.Search(len(r.queue), func(i int) bool { return severity.AtLeast(r.queue[i].Severity) })
}

// makeRoom drops the oldest of the mildest findings from the longest queue, so a webhook that keeps up loses nothing.
func (s *Sender) makeRoom() {
	for s.stats.Waiting > maxWaiting {
		r := slices.MaxFunc(s.receivers, func(a, b *receiver) int { return len(a.queue) - len(b.queue) })
		if len(r.queue) == 0 {
			return
		}
		at := r.firstAsMildAs(r.queue[len(r.queue)-1].Severity)
		s.release(r.queue[at:at+1], &s.stats.Dropped)
		r.queue = slices.Delete(r.queue, at, at+1)
		r.overflowed++
	}
}

// release ends one webhook's hold on entries, and counts them.
func (s *Sender) release(entries []*entry, count *int64) {
	*count += int64(len(entries))
	for _, e := range entries {
		if e.holders--; e.holders == 0 {
			s.stats.Waiting--
		}
	}
}

// take removes the next entries from the queue.
func (r *receiver) take(most int) []*entry {
	taken := slices.Clone(r.queue[:min(most, len(r.queue))])
	r.queue = slices.Delete(r.queue, 0, len(taken))
	return taken
}

// putBack returns entries to the places that they were taken from.
func (r *receiver) putBack(entries []*entry) {
	for _, e := range slices.Backward(entries) {
		r.queue = slices.Insert(r.queue, r.firstAsMildAs(e.Severity), e)
	}
}
