package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/sleep"
)

// The socket turns away every other user, so an administrator ends a service by leaving a file in its folder.

var errDismissed = errors.New("an administrator is removing Beam")

func noticePath(stateDir string) string { return filepath.Join(wire.Dir(stateDir), "dismissed") }

// restartingPath is there while the lock is free only because the service is starting its new program.
func restartingPath(stateDir string) string { return filepath.Join(wire.Dir(stateDir), "restarting") }

// isDismissed takes the notice down, so that one which was left behind stops only one service.
func (s *service) isDismissed() bool { return os.Remove(noticePath(s.StateDir)) == nil }

// GiveNotice has the service end within seconds, and does not wait for that. Dismiss must follow.
func GiveNotice(stateDir string) error {
	return files.ReplaceUnsynced(noticePath(stateDir), nil, 0o600)
}

// Dismiss returns once no service runs.
func Dismiss(ctx context.Context, stateDir string) error {
	if err := GiveNotice(stateDir); files.Missing(err) {
		return nil // None has ever run.
	} else if err != nil {
		return fmt.Errorf("stop the service: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, startWithin)
	defer cancel()
	for {
		lock, err := files.Lock(ctx, lockPath(stateDir))
		if err != nil {
			return fmt.Errorf("the service does not stop: %w", err)
		}
		if _, err := os.Lstat(restartingPath(stateDir)); err != nil {
			_ = os.Remove(noticePath(stateDir)) // A service that ran has done so.
			return lock.Close()
		}
		// The notice stays for the new program, even if that is late.
		if err := lock.Close(); err != nil || !sleep.For(ctx, pollEvery) {
			return err
		}
	}
}
