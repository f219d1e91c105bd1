package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/platform/autostart"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/process"
	"github.com/beamguard/beam/platform/programs"
	"github.com/beamguard/beam/platform/sleep"
)

// Connect returns a client of a service of this version. It starts a headless one if none runs, and replaces one that
// an upgrade left behind: a tray by a tray.
func Connect(ctx context.Context, stateDir, version string) (*client.Client, error) {
	c, status, err := reach(stateDir)
	switch {
	case errors.Is(err, client.ErrNotRunning):
		return launch(ctx, stateDir, false, nil)
	case errors.Is(err, client.ErrStuck), err == nil && isStale(status, version):
		return replace(ctx, stateDir, status)
	}
	return c, err
}

// Start is Connect, except that it starts the tray where that is installed and there is a desktop.
func Start(ctx context.Context, stateDir, version string) (*client.Client, error) {
	if _, status, _ := reach(stateDir); !status.Tray && WantsTray() {
		return launch(ctx, stateDir, true, os.Environ())
	}
	return Connect(ctx, stateDir, version)
}

// Restart replaces the service with one of the same kind, or starts one.
func Restart(ctx context.Context, stateDir, version string) (*client.Client, error) {
	_, status, err := reach(stateDir)
	if errors.Is(err, client.ErrNotRunning) {
		return Start(ctx, stateDir, version)
	}
	return replace(ctx, stateDir, status)
}

// Inspect returns the status of the service, and starts none. The error is client.ErrNotRunning if there is none.
func Inspect(stateDir string) (client.Status, error) {
	_, status, err := reach(stateDir)
	return status, err
}

func reach(stateDir string) (*client.Client, client.Status, error) {
	c, err := client.Dial(stateDir)
	if err != nil {
		return nil, client.Status{}, err
	}
	status, err := c.Status()
	if _, refused := errors.AsType[*wire.Error](err); refused {
		err = fmt.Errorf("%w (%w)", client.ErrStuck, err) // One that cannot say what it is can only be replaced.
	}
	return c, status, err
}

// isStale reports whether a restart would give a more fitting service. It would not if the tray on disk is the old one.
func isStale(running client.Status, version string) bool {
	if running.Replaced || running.Version == version {
		return running.Replaced
	}
	tray, installed := TrayProgram()
	return !running.Tray || installed && tray != running.Program
}

// replace puts a new tray on the old one's desktop, which this process need not be on.
func replace(ctx context.Context, stateDir string, old client.Status) (*client.Client, error) {
	var desktop []string
	if lineage, err := process.Lineage(old.PID); err == nil {
		// One that is stuck has not said what it is.
		old.Tray, desktop = old.Tray || lineage[0].Name == paths.Program(programs.Tray), lineage[0].Env
	}
	if err := Stop(ctx, stateDir); err != nil {
		return nil, err
	}
	if _, installed := TrayProgram(); old.Tray && installed {
		return launch(ctx, stateDir, true, desktop)
	}
	return launch(ctx, stateDir, false, nil)
}

// launch starts a headless service, or a tray on the desktop that an environment names, and waits until that answers.
// If the tray cannot run, a headless one does.
func launch(ctx context.Context, stateDir string, tray bool, desktop []string) (*client.Client, error) {
	if err := os.MkdirAll(wire.Dir(stateDir), 0o700); err != nil {
		return nil, fmt.Errorf("make the service's folder: %w", err)
	}
	ended, err := autostart.Start(ctx, command(stateDir, tray), desktop, LogPath(stateDir))
	waiting, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for err == nil {
		// Of several that start at once, all but one end, and that one will do.
		over := len(ended) > 0
		c, status, reachErr := reach(stateDir)
		switch {
		case reachErr == nil && (status.Tray || !tray):
			return c, nil
		case over:
			err = errors.Join(errors.New("it ended at once"), <-ended)
		case !sleep.For(waiting, pollEvery):
			err = errors.New("it did not answer in time")
		}
	}
	if tray && ctx.Err() == nil {
		openLog(stateDir, nil).Error("the tray did not start", "error", err)
		return launch(ctx, stateDir, false, nil)
	}
	return nil, fmt.Errorf("start the service: %w; see `beam service logs`", err)
}

// Stop returns once no service runs. One that does not end when it is asked is killed, which loses nothing.
func Stop(ctx context.Context, stateDir string) error {
	c, status, err := reach(stateDir)
	if errors.Is(err, client.ErrNotRunning) {
		return nil
	}
	if err != nil && !errors.Is(err, client.ErrStuck) {
		return err
	}
	owner, findErr := process.Find(status.PID)
	// A service in this process, or in a container, can be seen only at its socket.
	visible := findErr == nil && owner.PID != os.Getpid()
	gone := func() bool {
		if visible {
			return !owner.Running()
		}
		_, err := client.Dial(stateDir)
		return errors.Is(err, client.ErrNotRunning)
	}
	if err == nil && !errors.Is(c.Stop(), client.ErrStuck) && await(ctx, gone) {
		return nil
	}
	if visible && ctx.Err() == nil && owner.Kill() == nil && await(ctx, gone) {
		return nil
	}
	return fmt.Errorf("the service, process %d, does not stop", status.PID)
}

// Remove stops the service and deletes its own files.
func Remove(ctx context.Context, stateDir string) error {
	if err := Stop(ctx, stateDir); err != nil {
		return err
	}
	// The state folder may be any that was named, so what else is in this one is not Beam's.
	for _, path := range []string{wire.Address(stateDir), lockPath(stateDir), LogPath(stateDir), wire.Dir(stateDir)} {
		_ = os.Remove(path)
	}
	return nil
}

// await gives a service the time that it has for shutting down, and a little more.
func await(ctx context.Context, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, shutdownWithin+2*time.Second)
	defer cancel()
	for !done() {
		if !sleep.For(ctx, pollEvery) {
			return false
		}
	}
	return true
}

// command returns the command that is the service.
func command(stateDir string, tray bool) []string {
	if tray {
		return []string{beside(programs.Tray), "--home", stateDir}
	}
	return []string{beside(programs.CLI), "service", "run", "--home", stateDir}
}

// beside returns the path of one of Beam's programs. PATH has no say in it, as an agent may have set that.
func beside(name string) string {
	folder, _ := programs.Own()
	return folder.Path(name)
}

// TrayProgram returns where the tray would be, and whether it is there.
func TrayProgram() (path string, installed bool) {
	path = beside(programs.Tray)
	_, err := os.Stat(path)
	return path, err == nil
}

// WantsTray reports whether the tray is installed and this process is on a desktop.
func WantsTray() bool {
	_, installed := TrayProgram()
	return installed && autostart.OnDesktop(os.Getenv)
}
