package monitor

import (
	"math"
	"time"
)

// The tables here never grow. When one is crowded it forgets, so a count may be too low but is never too high.
const (
	ways = 4
	// A window is kept in this many steps, so a count covers at least the last eleven twelfths of it.
	steps = 12
)

// tally counts events by key over a sliding window.
type tally struct {
	stepSeconds int64
	sets        []tallySet
}

type tallySet struct {
	keys   [ways]uint64
	newest [ways]int32
	totals [ways]uint32
	counts [ways][steps]uint32
}

// newTally makes room for a number of keys, which must be a power of two.
func newTally(window time.Duration, keys int) tally {
	return tally{stepSeconds: int64(window/time.Second) / steps, sets: make([]tallySet, keys/ways)}
}

func (t *tally) locate(key uint64, second int64) (set *tallySet, way int, step int32) {
	set, step = &t.sets[key&uint64(len(t.sets)-1)], int32(second/t.stepSeconds)&math.MaxInt32
	for way := range ways {
		if set.keys[way] == key {
			set.slide(way, step)
			return set, way, step
		}
	}
	return set, -1, step
}

// slide drops the steps that have left the window. A clock that jumps, either way, drops them all.
func (s *tallySet) slide(way int, step int32) {
	if s.stale(way, step) {
		s.newest[way], s.totals[way], s.counts[way] = step, 0, [steps]uint32{}
	}
	for s.newest[way] < step {
		s.newest[way]++
		oldest := &s.counts[way][s.newest[way]%steps]
		s.totals[way], *oldest = s.totals[way]-*oldest, 0
	}
}

func (s *tallySet) stale(way int, step int32) bool {
	return step-s.newest[way] >= steps || s.newest[way]-step >= steps
}

// add counts n more, and returns the count in the window.
func (t *tally) add(key uint64, second int64, n int) int {
	set, way, step := t.locate(key, second)
	if way < 0 {
		// The smallest count gives way, so that passers-by cannot push an attacker out.
		way = 0
		for other := range ways {
			if set.stale(other, step) {
				way = other
				break
			}
			if set.totals[other] < set.totals[way] {
				way = other
			}
		}
		set.keys[way], set.newest[way], set.totals[way], set.counts[way] = key, step, 0, [steps]uint32{}
	}
	more := uint32(min(n, math.MaxInt32-int(set.totals[way])))
	set.counts[way][step%steps] += more
	set.totals[way] += more
	return int(set.totals[way])
}

func (t *tally) count(key uint64, second int64) int {
	if set, way, _ := t.locate(key, second); way >= 0 {
		return int(set.totals[way])
	}
	return 0
}

func (t *tally) clear(key uint64, second int64) {
	if set, way, _ := t.locate(key, second); way >= 0 {
		set.totals[way], set.counts[way] = 0, [steps]uint32{}
	}
}

// recent remembers which keys it has been shown within a window.
type recent struct {
	seconds int32
	sets    [][2 * ways]sighting
}

type sighting struct {
	tag    uint32
	second int32
}

// newRecent makes room for a number of keys, which must be a power of two.
func newRecent(window time.Duration, keys int) recent {
	return recent{seconds: int32(window / time.Second), sets: make([][2 * ways]sighting, keys/(2*ways))}
}

// isNew reports whether key is new in the window, and remembers it. A key that finds no room is not new.
func (r *recent) isNew(key uint64, second int64) bool {
	set, now := &r.sets[key&uint64(len(r.sets)-1)], sighting{tag: uint32(key>>32) | 1, second: int32(second)}
	free := -1
	for way, old := range set {
		if age := now.second - old.second; old.tag == 0 || age >= r.seconds || age <= -r.seconds {
			free = way
		} else if old.tag == now.tag {
			return false
		}
	}
	if free >= 0 {
		set[free] = now
	}
	return free >= 0
}

// counters is all that the signals remember: about 4 MB.
type counters struct {
	newPaths, newMisses, newPauses, newRelayed recent

	paths, blindPaths                      tally
	misses, blindMisses, successes, probes tally
	failures, sureFailures, earlierFailure tally
	attempts, routeFailures, routeGuesses  tally
	dailyAttempts, linksFollowed           tally
	errors, usualErrors                    tally
	llmRequests, tokens, relayed           tally
}

const (
	errorWindow      = 5 * time.Minute
	usualErrorWindow = time.Hour
)

func newCounters() counters {
	const few, some, many = 1 << 10, 1 << 11, 1 << 13
	return counters{
		newPaths: newRecent(time.Minute, 1<<17), newMisses: newRecent(10*time.Minute, 1<<16),
		newPauses: newRecent(time.Minute, many), newRelayed: newRecent(time.Hour, 1<<16),

		paths: newTally(time.Minute, many), blindPaths: newTally(time.Minute, some),
		misses: newTally(10*time.Minute, some), blindMisses: newTally(10*time.Minute, some),
		successes: newTally(10*time.Minute, many), probes: newTally(10*time.Minute, some),
		failures: newTally(5*time.Minute, some), sureFailures: newTally(5*time.Minute, some), earlierFailure: newTally(15*time.Minute, some),
		attempts: newTally(time.Hour, some), routeFailures: newTally(5*time.Minute, few), routeGuesses: newTally(time.Hour, few),
		dailyAttempts: newTally(24*time.Hour, some), linksFollowed: newTally(24*time.Hour, many),
		errors: newTally(errorWindow, few), usualErrors: newTally(usualErrorWindow, few),
		llmRequests: newTally(5*time.Minute, some), tokens: newTally(time.Hour, many), relayed: newTally(time.Hour, some),
	}
}
