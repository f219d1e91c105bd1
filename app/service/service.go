// Package service is the process, one for each user, that outlives a tool call. It holds the requests that agents are
// waiting on, and does the chores that the hook has no time for. It runs inside the tray, or headless.
//
// It trusts the system's word on who is calling, and nothing that a caller says of itself. All that must last is in
// files, so it can be killed at any moment: its clients ask again or fall back, and the guard goes on without it.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/beamguard/beam/app/hub"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/autostart"
	"github.com/beamguard/beam/platform/desktop"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/ipc"
	"github.com/beamguard/beam/platform/sleep"
)

// Options says how to run the service.
type Options struct {
	StateDir, Version string
	// Tray is true inside the tray, to which a headless service yields.
	Tray bool
	// Broker is NewBroker's unless it is given.
	Broker *approval.Broker
	// Hub is the browser's, and a new one over Broker unless it is given.
	Hub *hub.Hub
	// Studio is a new one unless it is given.
	Studio *Studio
	// OnShow is called when a second tray has been started.
	OnShow func()
	// OnReady is called once this is the service, and clients can reach it.
	OnReady func()
	// OnStop is called once it has stopped serving. An upgrade replaces the process only when that returns.
	OnStop func()
	// Tasks run beside the service's own.
	Tasks []Task
	// Log gets a copy of the log.
	Log io.Writer
	// CheckPerson takes the place of the look at a caller's ancestors and terminal. It is for tests, which have neither.
	CheckPerson func(pid int) error
}

// ErrRunning is returned by Run when another process is the service and stays so.
var ErrRunning = errors.New("the service is already running")

// The reasons for which a service ends by itself.
var (
	errAsked    = errors.New("it was asked to")
	errHomeless = errors.New("its socket was deleted")
	errUpgraded = errors.New("its program was replaced")
)

// NewBroker returns the broker for a state folder, with the user's settings and the system's authentication.
func NewBroker(stateDir string) *approval.Broker {
	return approval.NewBroker(approval.Folder(stateDir), settings.ForBroker(stateDir), desktop.Authenticate)
}

type service struct {
	Options
	log     *slog.Logger
	started time.Time
	program program
	tasks   *tasks
	outside outside
	stop    context.CancelCauseFunc
}

// Run is the service until ctx ends, it is asked to stop, or its folder is deleted; it then returns nil, and the process
// should end without starting another. After an upgrade it starts the new program in place of this one.
func Run(ctx context.Context, options Options) error {
	s := &service{Options: options, started: time.Now(), program: ownProgram()}
	s.outside.judges.StateDir = s.StateDir
	if s.Broker == nil {
		s.Broker = NewBroker(s.StateDir)
	}
	if s.Hub == nil {
		s.Hub = hub.New(s.StateDir, s.Version, s.Broker)
	}
	if s.Studio == nil {
		s.Studio = &Studio{StateDir: s.StateDir}
	}
	s.Hub.KeepOff(s.Studio.Port)
	if s.CheckPerson == nil {
		s.CheckPerson = CheckPerson
	}
	if err := os.MkdirAll(wire.Dir(s.StateDir), 0o700); err != nil {
		return fmt.Errorf("make the service's folder: %w", err)
	}
	lock, err := s.takeOver(ctx)
	if err != nil {
		return err
	}
	_ = os.Remove(restartingPath(s.StateDir)) // It is there only after an upgrade.
	s.log = openLog(s.StateDir, s.Log)
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	if err = s.serve(ctx); err == nil && errors.Is(context.Cause(ctx), errUpgraded) {
		_ = os.WriteFile(restartingPath(s.StateDir), nil, 0o600) // A full disk must not stop the restart.
	}
	err = errors.Join(err, lock.Close())
	if s.OnStop != nil {
		s.OnStop()
	}
	if err != nil {
		s.log.Error("failed", "error", err)
		return err
	}
	if errors.Is(context.Cause(ctx), errUpgraded) {
		return autostart.Become(append([]string{s.program.path}, command(s.StateDir, s.Tray)[1:]...))
	}
	return nil
}

// serve returns once ctx has ended, and the tasks have too or have had their time.
func (s *service) serve(ctx context.Context) error {
	listener, err := ipc.Listen(wire.Address(s.StateDir))
	if err != nil {
		return err
	}
	s.log.Info("started", "version", s.Version, "pid", os.Getpid(), "tray", s.Tray)
	s.tasks = newTasks(s.log)
	s.tasks.start(ctx, Task{"socket", func(ctx context.Context) error { return s.accept(ctx, listener) }})
	s.tasks.start(ctx, Task{"lookout", func(ctx context.Context) error { return s.lookOut(ctx, listener) }})
	s.tasks.start(ctx, Task{"browser", s.Hub.Run})
	s.tasks.start(ctx, Task{"studio", s.Studio.run})
	for _, task := range append(s.chores(), s.Tasks...) {
		s.tasks.start(ctx, task)
	}
	if s.OnReady != nil {
		s.OnReady()
	}
	<-ctx.Done()
	// The last line comes first: whoever sees the socket go may delete the folder.
	s.log.Info("stopping", "because", context.Cause(ctx))
	err = listener.Close()
	s.tasks.wait(shutdownWithin)
	return err
}

const (
	shutdownWithin = 3 * time.Second
	// startWithin allows for a service that is slow to shut down, on a machine that is busy.
	startWithin = 20 * time.Second
	pollEvery   = 10 * time.Millisecond
)

func lockPath(stateDir string) string { return filepath.Join(wire.Dir(stateDir), "lock") }

// takeOver returns the lock that makes this process the service.
func (s *service) takeOver(ctx context.Context) (lock io.Closer, err error) {
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for {
		if lock, err = files.TryLock(lockPath(s.StateDir)); !errors.Is(err, files.ErrLocked) {
			return lock, err
		}
		owner, status, err := reach(s.StateDir)
		switch {
		case errors.Is(err, client.ErrNotRunning): // It is on its way up or down.
		case errors.Is(err, client.ErrStuck), err == nil && s.outranks(status):
			if err := Stop(ctx, s.StateDir); err != nil {
				return nil, err
			}
		case err != nil:
			return nil, err
		case s.Tray:
			return nil, errors.Join(ErrRunning, owner.Show())
		default:
			return nil, ErrRunning
		}
		if !sleep.For(ctx, pollEvery) {
			return nil, fmt.Errorf("another process holds %s and does not answer. If the folder is shared with another machine, give this one its own with --home", lockPath(s.StateDir))
		}
	}
}

// outranks reports whether the running service should make way for this one.
func (s *service) outranks(running client.Status) bool {
	if s.Tray != running.Tray {
		return s.Tray
	}
	return running.Replaced || running.Version != s.Version
}
