package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// ErrLocked is returned by TryLock while someone else holds the lock.
var ErrLocked = errors.New("locked by another process")

// TryLock takes the lock that the file at path stands for, making the file if need be. It never waits.
// The lock is held until it is closed or the process ends, however it ends.
func TryLock(path string) (io.Closer, error) { return tryLock(path) }

// Lock is TryLock that waits for its turn until ctx ends.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		lock, err := tryLock(path)
		if !errors.Is(err, ErrLocked) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%s is %w: %w", path, ErrLocked, ctx.Err())
		case <-time.After(pause):
		}
	}
}
