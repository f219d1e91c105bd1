package window

import (
	"context"
	"fmt"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/autostart"
)

func setLoginItem(ctx context.Context, stateDir string, wanted bool) error {
	if !wanted {
		return autostart.Remove(ctx)
	}
	return autostart.Register(ctx, service.LoginItem(stateDir, true))
}

// applyLogin makes the tray start at login, or not, as the settings say.
func (w *Window) applyLogin(ctx context.Context) error {
	if err := w.login(ctx, w.deps.StateDir, w.settings().Value(mdm.StartAtLogin).Bool()); err != nil {
		return fmt.Errorf("starting at login was not changed: %w", err)
	}
	return nil
}
