package monitor

import "time"

const (
	// mostBehind is how long detection may trail a log before it skips to the present.
	mostBehind = time.Minute
	// longestSleep bounds the debt, which passing a pipe's bytes through can run up on its own.
	longestSleep = 2 * time.Second
	// shortestSleep keeps waking, and the cold caches that follow it, from using up the share.
	shortestSleep = 200 * time.Millisecond
	// checkEvery is how many bytes of lines go by between two readings of the clocks.
	checkEvery = 32 << 10
)

// throttle holds the whole process to a share of one core. It sleeps first, since a file keeps its lines meanwhile,
// and skips lines only when sleeping has left it far behind.
type throttle struct {
	share float64
	now   func() time.Time
	cpu   func() time.Duration
	sleep func(time.Duration)

	unchecked int
	checked   time.Time
	used      time.Duration
	// credit is the time that has passed and is not yet paid for with work. At a second the throttle has caught up.
	credit   time.Duration
	caughtUp time.Time
	skipping bool
}

// admit reports whether a line of this size is to be examined.
func (t *throttle) admit(size int) bool {
	if t.unchecked += size + 64; t.unchecked >= checkEvery {
		t.unchecked = 0
		if t.settle(); t.credit < -shortestSleep {
			t.sleep(-t.credit)
		}
	}
	return !t.skipping
}

// settle brings the account up to date.
func (t *throttle) settle() {
	now, used := t.now(), t.cpu()
	if t.checked.IsZero() {
		t.credit = time.Second
	} else {
		t.credit += now.Sub(t.checked) - time.Duration(float64(used-t.used)/t.share)
	}
	t.checked, t.used, t.credit = now, used, min(max(t.credit, -longestSleep), time.Second)
	if t.credit == time.Second {
		t.caughtUp = now
	}
	// Without a debt it is not the cap that holds detection back.
	t.skipping = now.Sub(t.caughtUp) > mostBehind && (t.skipping || t.credit < 0)
}
