//go:build stress && linux

package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/core/store"
)

// faults are inflicted on every part.
var faults = []struct {
	name    string
	inflict func(*subject, *count)
}{
	{"kill -9", killed},
	{"full disk", fullDisk},
	{"read-only home", readOnlyHome},
	{"clock jump", clockJump},
	{"corrupt file", corruptFile},
	{"two versions", twoVersions},
}

// atStep has strike called before the nth step that the trial's programs take on the disk, and returns their count.
func (m *machine) atStep(n int, strike func() (kill bool)) *atomic.Int64 {
	steps := new(atomic.Int64)
	m.beforeStep = func() bool { return steps.Add(1) == int64(n) && strike() }
	return steps
}

// someSteps draws steps of the act, or gives all of a short one's.
func (s *subject) someSteps(most int) (steps []int) {
	for _, i := range s.random.Perm(s.steps)[:min(s.steps, most)] {
		steps = append(steps, i+1)
	}
	return steps
}

func killed(s *subject, c *count) {
	for _, n := range s.someSteps(*points) {
		s.begin(fmt.Sprint("kill -9 at step ", n))
		s.atStep(n, func() bool {
			s.impose(func(bool) {})
			return true
		})
		s.survive(c, s.machine, "")
	}
}

func fullDisk(s *subject, c *count) {
	for i, n := range append([]int{1}, s.someSteps(*points/2)...) {
		pages := i % 2 * s.random.IntN(4) // With a few, a write is torn.
		s.begin(fmt.Sprintf("%d pages free at step %d", pages, n))
		s.atStep(n, func() bool {
			s.impose(s.leaveRoom(pages))
			return false
		})
		s.survive(c, s.machine, "no space|disk is (nearly )?full|disk I/O error")
	}
}

func readOnlyHome(s *subject, c *count) {
	s.begin("a home that is mounted read-only")
	s.impose(s.mountReadOnly)
	s.survive(c, s.machine, "read-?only|may not change")
	s.begin("a home without the right to write")
	s.impose(s.denyWriting)
	s.survive(c, s.machine, "permission denied|read-?only|may not change")
}

func clockJump(s *subject, c *count) {
	const day = 24 * time.Hour
	for _, jump := range []time.Duration{3 * time.Minute, -3 * time.Minute, 400 * day, -400 * day} {
		s.begin(fmt.Sprint("the clock jumps by ", jump))
		s.shiftTimes(-jump)
		acknowledged := s.attempt(c, s.machine, "")
		if !acknowledged && (jump < day || s.source == "") {
			s.broke(recovers, "it failed: %s", s.transcript(0))
		} else if !acknowledged {
			continue // What it acts on has expired.
		}
		older, far := s.recover(acknowledged), jump.Abs() > day
		switch {
		case older && far && s.life == timed:
			s.broke(guards, "what was given for a time is still in force")
		case !older && (!far || s.life == lasting || s.life == retained && jump < 0):
			s.broke(keepsWord, "the older work is gone")
		}
	}
}

func corruptFile(s *subject, c *count) {
	for _, path := range s.state {
		for _, d := range damages {
			s.begin(strings.TrimPrefix(path, home+"/") + " is " + d.name)
			if d.apply(s.machine, path) {
				s.face(c, path, d.name == later)
			}
		}
	}
}

// face has the part meet a file that it cannot read. It works regardless, or names the file, which is then moved aside.
func (s *subject) face(c *count, path string, isLater bool) {
	matches := func(pattern string) bool { return pattern != "" && regexp.MustCompile(pattern).MatchString(path) }
	before := read(s.t, path)
	cause := regexp.QuoteMeta(filepath.Base(path))
	if matches(s.careful) {
		cause = ""
	}
	acknowledged := s.attempt(c, s.machine, cause)
	if after, _ := os.ReadFile(path); isLater && !matches(s.rebuilt) && !matches(alwaysRebuilt) && !strings.HasPrefix(string(after), before) {
		s.broke(keepsWord, "a later version's file was written over")
	}
	if !acknowledged {
		if matches(s.source) || matches(s.careful) {
			return
		}
		s.stopAll()
		_ = os.Remove(path) // Beam may have dropped it already.
	}
	s.recover(acknowledged)
}

// alwaysRebuilt matches the files that only say how things stand at the moment.
const alwaysRebuilt = `/(status|contact|update)\.json$|/tally$`

func twoVersions(s *subject, c *count) {
	newer := s.as(rig.NewVersion)
	s.begin("an old service beside a new command and hook")
	_, ok := s.startService()
	s.need(ok)
	newer.trial = s.trial
	if !s.attempt(c, newer, "") {
		s.broke(recovers, "it failed: %s", s.transcript(0))
	} else if !s.recover(true) {
		s.broke(keepsWord, "the older work is gone")
	}

	s.begin("both versions at the same moment")
	newer.trial = s.trial
	var both sync.WaitGroup
	var acknowledged atomic.Bool
	for _, m := range []*machine{s.machine, newer} {
		both.Go(func() { acknowledged.CompareAndSwap(false, s.act(m)) })
	}
	both.Wait()
	if c.Trials++; !acknowledged.Load() {
		c.Failed++
	}
	if s.checkUserFiles(); !s.recover(acknowledged.Load()) {
		s.broke(keepsWord, "the older work is gone")
	}

	s.begin("an old version after a new one has changed the store's schema")
	newer.trial = s.trial
	s.need(newer.does("log"))
	s.need(makeLater(s.machine, store.Path(stateDir)))
	s.face(c, store.Path(stateDir), true)
}
