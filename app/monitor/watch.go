package monitor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/beamguard/beam/core/monitor/follow"
)

// watch feeds the engine until ctx ends. If the pipe is still open then, piped is told of its end.
func (r *run) watch(ctx context.Context, stop func()) (piped chan error, err error) {
	lasting := context.WithoutCancel(ctx)
	var following sync.WaitGroup
	var followErr error
	if len(r.config.Files) > 0 {
		following.Go(func() {
			defer stop()
			followErr = follow.Run(ctx, follow.Options{
				Patterns: r.config.Files, StateFile: runFile(r.config.StateDir, "positions"), Line: r.line, Notice: r.Notice,
				BeforeSave: func() error { return r.checkpoint(lasting) },
			})
		})
	}
	var waiting *backlog
	var ready chan struct{}
	drain := func() {}
	if r.Pipe != nil {
		waiting, piped = newBacklog(&r.skipped), make(chan error, 1)
		ready, drain = waiting.ready, func() { waiting.drain(func(line []byte) { r.line(stdinSource, line) }) }
		go func(ended chan<- error) { ended <- waiting.fill(r.Pipe, r.Echo) }(piped)
	}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for ctx.Err() == nil {
		select {
		case <-ready:
			drain()
		case <-tick.C:
			if len(r.config.Files) == 0 {
				r.trouble("saving", r.checkpoint(lasting))
			}
		case err = <-piped:
			piped = nil
			stop()
		case <-ctx.Done():
		}
	}
	drain()
	following.Wait()
	if errors.Is(followErr, context.Canceled) {
		followErr = nil
	}
	return piped, errors.Join(err, followErr)
}

func (r *run) line(source string, raw []byte) {
	if !r.capturing() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.throttle.admit(len(raw)) {
		r.skipped.Add(1)
		return
	}
	// A crash would break the app's pipe, and after a restart the same line would cause it again.
	defer func() {
		if fault := recover(); fault != nil {
			r.skipped.Add(1)
			r.trouble("detection", fmt.Errorf("a line was not checked, because of a fault in Beam: %v", fault))
		}
	}()
	r.engine.Line(source, raw, time.Now())
	r.status.Lines++
}
