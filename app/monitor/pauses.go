package monitor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/mdm"
)

// applicable returns those of a workspace's pauses that hold here: this machine's allowlist and IT's locks still count.
func (c *Config) applicable(pauses []pause.Pause, now time.Time) (kept []pause.Pause) {
	onlyList := len(c.denyFiles) == 0 || c.lockedByIT(mdm.PauseMode) && c.Pauses.Mode != pause.On
	for _, p := range pauses {
		if p.Until.After(now) && !c.Pauses.Spares(p.Target) {
			p.DryRun = p.DryRun || onlyList && !p.Manual
			kept = append(kept, p)
		}
	}
	return kept
}

// paused returns whom the deny files hold. With a workspace, of this machine's own list only the manual pauses count.
func (r *run) paused(now time.Time) ([]pause.Pause, error) {
	list := r.config.Pauses
	if r.link == nil {
		return list.Active(now)
	}
	list.Mode = pause.Off
	own, err := list.Active(now)
	return append(own, r.config.applicable(r.link.State().Pauses.Pauses, now)...), err
}

func (r *run) tellOfPause(p pause.Pause) {
	r.status.Pauses++
	verb := "Paused"
	if p.DryRun {
		verb = "Dry run: would have paused"
	} else if !r.status.Enforces(p) {
		verb = "No deny file holds this pause, so it is only listed:"
	}
	r.Notice("", fmt.Sprintf("%s %s (scope %s) until %s: %s", verb, p.Target, p.Scope, p.Until.Local().Format(time.DateTime), p.Reason))
}

// Pauses is what the commands for pausing work on: this machine's list, and the workspace's if there is one.
type Pauses struct {
	own      pause.List
	detector secrets.Detector
	// Workspace is nil if there is none, or if the running monitor has a token that this command lacks.
	Workspace *fleet.Client
	// overheard is then what that monitor was last told.
	overheard []pause.Pause
}

// OpenPauses returns the pauses as the monitor whose status is given has them.
func (c *Config) OpenPauses(ctx context.Context, status Status) (p Pauses, err error) {
	if p.own = c.Pauses; status.Running {
		p.own.Mode, p.own.Allow = status.Mode, status.Allow
	}
	p.detector = c.Detector()
	hasToken := c.Variable(report.TokenVariable) != ""
	if hasToken || !status.Running || status.Workspace != "" && !status.AsApp {
		p.Workspace, err = c.Workspace(ctx)
	} else if status.AsApp {
		p.overheard = readTold(c.StateDir).Pauses.Pauses
	}
	if p.Workspace != nil || status.Running && status.AsApp {
		p.own.Mode = pause.Off
	}
	return p, err
}

// Add pauses a target at a person's word.
func (p Pauses) Add(ctx context.Context, target string, scope pause.Scope, length time.Duration, reason string) (added pause.Pause, err error) {
	if reason, err = pause.WithoutSecrets(p.detector, target, reason); err != nil {
		return added, err
	}
	// What this machine never pauses is refused in the list's own words.
	if p.Workspace == nil || p.own.Spares(target) {
		return p.own.Add(ctx, target, scope, length, reason, time.Now())
	}
	err = report.Call(ctx, p.Workspace, report.PostPause, report.ManualPause{Target: target, Scope: scope, Seconds: int64(length.Seconds()), Reason: reason}, &added)
	return added, err
}

// Active returns the pauses in force.
func (p Pauses) Active(ctx context.Context) ([]pause.Pause, error) {
	active, err := p.own.Active(time.Now())
	shared := report.Pauses{Pauses: p.overheard}
	if p.Workspace != nil && err == nil {
		err = report.Call(ctx, p.Workspace, report.GetPauses, nil, &shared)
	}
	for _, each := range shared.Pauses {
		if each.Until.After(time.Now()) && !p.own.Spares(each.Target) {
			active = append(active, each)
		}
	}
	return active, err
}

// Lift ends a target's pauses, and returns them.
func (p Pauses) Lift(ctx context.Context, target string) ([]pause.Pause, error) {
	lifted, err := p.own.Lift(ctx, target, time.Now())
	var shared report.Pauses
	switch {
	case err != nil:
	case p.Workspace != nil:
		err = report.Call(ctx, p.Workspace, report.PostLift, report.Lift{Target: target}, &shared)
	case pause.Touches(p.overheard, target, time.Now()):
		err = errors.New("that pause is the workspace's; lift it in the dashboard, or set " + report.TokenVariable + " as the monitor has it")
	}
	return append(lifted, shared.Pauses...), err
}
