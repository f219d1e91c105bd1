package window

import (
	"context"
	"fmt"

	"github.com/beamguard/beam/mdm"
)

// applyLogin makes the tray start at login, or not, as the settings say.
func (w *Window) applyLogin(ctx context.Context) error {
	if err := w.login(ctx, w.deps.StateDir, true, w.settings().Value(mdm.StartAtLogin).Bool()); err != nil {
		return fmt.Errorf("starting at login was not changed: %w", err)
	}
	return nil
}
