package service

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/beamguard/beam/app/service/wire"
)

func TestANoticeWaitsForAServiceThatIsRestarting(t *testing.T) {
	stateDir := t.TempDir()
	if err := errors.Join(os.MkdirAll(wire.Dir(stateDir), 0o700), os.WriteFile(restartingPath(stateDir), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_ = Dismiss(ctx, stateDir) // No new program comes in that time.
	if successor := (&service{Options: Options{StateDir: stateDir}}); !successor.isDismissed() {
		t.Error("the new program would go on, and register the hooks again")
	}
}
