package monitor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// reloadGap keeps a flood of pauses from becoming a flood of reloads.
	reloadGap   = 5 * time.Second
	reloadLimit = 30 * time.Second
)

// denier keeps the deny files in step with the list of pauses, which commands change too.
type denier struct {
	paused func(time.Time) ([]pause.Pause, error)
	files  []pause.DenyFile
	reload string
	// stale is true while the server has not been told of a change.
	stale bool
}

func (d *denier) write(pauses []pause.Pause) (err error) {
	for _, file := range d.files {
		changed, failure := file.Write(pauses)
		d.stale, err = d.stale || changed, errors.Join(err, failure)
	}
	return err
}

func (d *denier) update() error {
	pauses, err := d.paused(time.Now())
	if err != nil {
		return err
	}
	return d.write(pauses)
}

// run ends by emptying the files, since no pause would expire with the monitor stopped.
func (d *denier) run(ctx context.Context, report func(error)) {
	for ctx.Err() == nil {
		wait, err := time.Second, d.update()
		if d.stale {
			wait, err = reloadGap, errors.Join(err, d.tell(ctx))
		}
		report(err)
		sleep.For(ctx, wait)
	}
	err := d.write(nil)
	if d.stale {
		err = errors.Join(err, d.tell(ctx))
	}
	report(err)
}

// tell runs the reload command, and lets it finish even if the monitor is stopping.
func (d *denier) tell(ctx context.Context) error {
	if d.reload != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reloadLimit)
		defer cancel()
		shell, flag := "/bin/sh", "-c"
		if runtime.GOOS == "windows" {
			shell, flag = "powershell", "-Command"
		}
		cmd := exec.CommandContext(ctx, shell, flag, d.reload)
		cmd.WaitDelay = time.Second
		if said, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			return fmt.Errorf("the reload command failed, and will be tried again: %w: %s", err, plain.Shorten(string(said), 300))
		}
	}
	d.stale = false
	return nil
}
