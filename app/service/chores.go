package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/ipc"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/process"
	"github.com/beamguard/beam/platform/programs"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// settleFor keeps the chores out of the way of a login.
	settleFor   = 10 * time.Second
	intakeEvery = time.Minute
	tidyEvery   = time.Hour
	lookEvery   = 2 * time.Second
)

func (s *service) chores() []Task {
	return []Task{{"hooks", s.keepHooks}, {"workspace", s.stayInTouch}, s.every(intakeEvery, Task{"intake", s.onNews(s.intake)}), s.every(tidyEvery, Task{"tidy", s.tidy})}
}

// every returns a task that repeats a chore, whether or not it succeeds.
func (s *service) every(period time.Duration, chore Task) Task {
	return Task{chore.Name, func(ctx context.Context) error {
		for pause := settleFor; sleep.For(ctx, pause); pause = period {
			s.tasks.try(ctx, chore)
			// The tray keeps its code at hand, for the next dialog.
			if !s.Tray {
				_ = process.ReleaseCode() // Without it the service only looks larger.
			}
		}
		return nil
	}}
}

// onNews returns a chore that does its work only when the journal has changed since that last succeeded.
func (s *service) onNews(work func(context.Context) error) func(context.Context) error {
	var seen []string
	return func(ctx context.Context) error {
		segments, err := journal.Segments(s.StateDir)
		for i, name := range segments {
			if info, err := os.Stat(filepath.Join(journal.Dir(s.StateDir), name)); err == nil {
				segments[i] = fmt.Sprint(name, " ", info.Size())
			}
		}
		if err != nil || len(segments) == 0 || slices.Equal(segments, seen) {
			return err
		}
		if err = work(ctx); err == nil {
			seen = segments
		}
		return err
	}
}

// intake takes the journal into the store in another process, as SQLite would keep 10 MB of this one's for good.
// Killing an intake loses nothing.
func (s *service) intake(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, beside(programs.CLI), "service", "intake", "--home", s.StateDir)
	programs.Hide(cmd)
	printed, err := cmd.CombinedOutput()
	said := strings.TrimPrefix(strings.TrimSpace(string(printed)), "beam: ")
	switch {
	case said == "":
	case err != nil:
		return errors.New(said)
	default:
		s.log.Warn(said)
	}
	return err
}

func (s *service) tidy(context.Context) error {
	s.Broker.Folder().Tidy()
	return undo.In(s.StateDir).Tidy(settings.ForUser(s.StateDir).Undo())
}

// lookOut ends a service that nobody can reach any more, or that an upgrade has left behind.
func (s *service) lookOut(ctx context.Context, listener *ipc.Listener) error {
	var previous fs.FileInfo
	for sleep.For(ctx, lookEvery) {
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
	path, _ := paths.Executable()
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
