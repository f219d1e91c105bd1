package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/ipc"
)

const (
	// settleFor keeps the chores out of the way of a login.
	settleFor   = 10 * time.Second
	intakeEvery = time.Minute
	tidyEvery   = time.Hour
	lookEvery   = 2 * time.Second
)

func (s *service) chores() []Task {
	return []Task{s.every(intakeEvery, Task{"intake", s.intake()}), s.every(tidyEvery, Task{"tidy", s.tidy})}
}

// every returns a task that repeats a chore, whether or not it succeeds.
func (s *service) every(period time.Duration, chore Task) Task {
	return Task{chore.Name, func(ctx context.Context) error {
		for pause := settleFor; sleep(ctx, pause); pause = period {
			s.tasks.try(ctx, chore)
		}
		return nil
	}}
}

// intake returns the chore that takes the journal into the store. It opens the store only when there is news, and
// gives the memory back afterwards.
func (s *service) intake() func(context.Context) error {
	var taken []string
	return func(ctx context.Context) error {
		segments, err := journal.Segments(s.StateDir)
		for i, name := range segments {
			if info, err := os.Stat(filepath.Join(journal.Dir(s.StateDir), name)); err == nil {
				segments[i] = fmt.Sprint(name, " ", info.Size())
			}
		}
		if err != nil || len(segments) == 0 || slices.Equal(segments, taken) {
			return err
		}
		defer debug.FreeOSMemory()
		history, err := store.Open(ctx, s.StateDir)
		if err != nil {
			return err
		}
		result, err := history.Intake(ctx)
		if result.Damaged > 0 {
			s.log.Warn("skipped damaged lines of the journal", "lines", result.Damaged)
		}
		if err = errors.Join(err, history.Close()); err == nil {
			taken = segments
		}
		return err
	}
}

func (s *service) tidy(context.Context) error {
	s.Broker.Folder().Tidy()
	return undo.In(s.StateDir).Tidy(settings.Load(mdm.Input{Folders: mdm.Folders{State: s.StateDir}}).Undo())
}

// lookOut ends a service that nobody can reach any more, or that an upgrade has left behind.
func (s *service) lookOut(ctx context.Context, listener *ipc.Listener) error {
	var previous fs.FileInfo
	for sleep(ctx, lookEvery) {
		if !listener.Reachable() {
			s.stop(errHomeless)
		}
		// The new file must have stopped changing, and nobody be in the middle of answering.
		successor := s.program.successor()
		if successor != nil && previous != nil && sameProgram(successor, previous) &&
			!slices.ContainsFunc(s.Broker.Pending(), func(p approval.Pending) bool { return p.Live }) {
			s.stop(errUpgraded)
		}
		previous = successor
	}
	return nil
}

// program is the file that this process was started from, as it was then.
type program struct {
	path string
	info fs.FileInfo
}

func ownProgram() program {
	path, _ := os.Executable()
	info, _ := os.Stat(path)
	return program{path, info}
}

// successor returns the file that has taken the program's place, if one has.
func (p program) successor() fs.FileInfo {
	if now, err := os.Stat(p.path); err == nil && p.info != nil && !sameProgram(now, p.info) {
		return now
	}
	return nil
}

func sameProgram(a, b fs.FileInfo) bool {
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
