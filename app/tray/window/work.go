package window

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/mdm"
)

// post runs show on the UI thread, unless ctx has ended by then.
func (w *Window) post(ctx context.Context, show func()) {
	w.onUI(func() {
		if ctx.Err() == nil {
			show()
		}
	})
}

// watch reads off the UI thread until ctx ends, and shows what it read whenever that has changed. Calling again has it
// read and show at once.
func watch[T any](ctx context.Context, w *Window, read func() T, show func(T)) (again func()) {
	asked := make(chan struct{}, 1)
	w.running.Go(func() {
		var shown *T
		for {
			if now := read(); shown == nil || !reflect.DeepEqual(now, *shown) {
				shown = &now
				w.post(ctx, func() { show(now) })
			}
			select {
			case <-ctx.Done():
				return
			case <-asked:
				shown = nil
			case <-time.After(w.rereadEvery):
			}
		}
	})
	return func() {
		select {
		case asked <- struct{}{}:
		default:
		}
	}
}

// act does work off the UI thread, and then done on it. Work that has begun is finished even if the window is closed.
func (w *Window) act(work func(ctx context.Context) error, done func(error)) {
	w.running.Go(func() {
		w.changing.RLock()
		defer w.changing.RUnlock()
		if w.life.Err() == nil {
			err := work(context.Background())
			w.post(w.life, func() { done(err) })
		}
	})
}

// report tells of the error if there is one, and else of the success.
func (w *Window) report(err error, success string) {
	if err != nil {
		w.tell(look.Bad, wording.Sentence(err.Error()))
	} else {
		w.tell(look.Good, success)
	}
}

// loosen does work that lowers protection, once the person has confirmed it and, if the settings ask for that, the
// system has checked who they are. purpose completes "Beam is trying to".
func (w *Window) loosen(q question, purpose string, work func(ctx context.Context) error, done func(error)) {
	visit := w.visit
	q.danger = true
	w.confirm(q, func() {
		w.act(func(ctx context.Context) error {
			if w.settings().Value(mdm.OSAuthentication).Bool() {
				if err := w.checkPerson(visit, purpose); err != nil {
					return err
				}
			}
			return work(ctx)
		}, done)
	})
}

func (w *Window) checkPerson(ctx context.Context, purpose string) error {
	if err := w.authenticate(ctx, purpose, 0); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	return nil
}

func (w *Window) folders() mdm.Folders { return mdm.Folders{State: w.deps.StateDir} }

// settings reads the person's own settings, with no project's. The tray's environment is not an agent's, so it is left out.
func (w *Window) settings() settings.Settings {
	return settings.Settings{Config: w.table.Load(mdm.Input{Folders: w.folders()})}
}
