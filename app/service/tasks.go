package service

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/beamguard/beam/platform/sleep"
)

// Task is work that goes on for as long as the service does. Run must return soon after ctx ends. If it fails before
// that, the rest of the service carries on, and it is started again after a while.
type Task struct {
	Name string
	Run  func(ctx context.Context) error
}

const (
	firstRetry = time.Second
	lastRetry  = 10 * time.Minute
)

type tasks struct {
	log   *slog.Logger
	group sync.WaitGroup

	mutex    sync.Mutex
	running  map[string]bool
	failures map[string]string
}

func newTasks(log *slog.Logger) *tasks {
	return &tasks{log: log, running: map[string]bool{}, failures: map[string]string{}}
}

func (t *tasks) start(ctx context.Context, task Task) {
	t.locked(func() { t.running[task.Name] = true })
	t.group.Go(func() {
		defer t.locked(func() { delete(t.running, task.Name) })
		for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
			if t.try(ctx, task) || !sleep.For(ctx, pause) {
				return
			}
			t.locked(func() { delete(t.failures, task.Name) })
		}
	})
}

// try runs a task once, and keeps its failure for the status. One that repeats is logged once.
func (t *tasks) try(ctx context.Context, task Task) (succeeded bool) {
	err := t.contain(func() error { return task.Run(ctx) })
	t.locked(func() {
		if err == nil || ctx.Err() != nil {
			delete(t.failures, task.Name)
		} else if t.failures[task.Name] != err.Error() {
			t.failures[task.Name] = err.Error()
			t.log.Error("a task failed", "task", task.Name, "error", err)
		}
	})
	return err == nil
}

// contain turns a panic into an error, so that one fault does not close every dialog.
func (t *tasks) contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the service failed: %v", cause)
		}
	}()
	return work()
}

// wait returns when the tasks have ended, or names those that have not in time.
func (t *tasks) wait(limit time.Duration) {
	done := make(chan struct{})
	go func() {
		t.group.Wait()
		close(done)
	}()
	if sleep.Unless(done, limit) {
		t.locked(func() { t.log.Warn("not waiting any longer", "tasks", slices.Sorted(maps.Keys(t.running))) })
	}
}

func (t *tasks) problems() (problems []string) {
	t.locked(func() {
		for _, name := range slices.Sorted(maps.Keys(t.failures)) {
			problems = append(problems, name+": "+t.failures[name])
		}
	})
	return problems
}

func (t *tasks) locked(work func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	work()
}
