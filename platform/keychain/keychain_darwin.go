package keychain

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

const systemName = "the macOS keychain"

// reach leaves unlocking to macOS, which prompts when an item is used.
func reach(ctx context.Context, _ bool) error {
	said, err := exec.CommandContext(ctx, "/usr/bin/security", "default-keychain").CombinedOutput()
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*exec.ExitError)) && strings.Contains(string(said), "could not be found"):
		return ErrAbsent // An account that has never logged in at the screen.
	}
	return fmt.Errorf("%s: %w: %s", systemName, err, strings.TrimSpace(string(said)))
}
