package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// ErrNotAuthenticated is in every error of Authenticate.
var ErrNotAuthenticated = errors.New("the system did not confirm that it is you")

var errDeclined = errors.New("its prompt was cancelled or the password was wrong; try again")

// Authenticate has the system check, afresh, that the person is there: by password, fingerprint or PIN. Only nil
// means that it did. The reason completes "Beam is trying to ...".
//
// On Linux the prompt appears in the session of process pid, or of this process for 0, and polkit chooses its words.
// macOS and Windows have one desktop for a user, and ask there.
func Authenticate(ctx context.Context, reason string, pid int) error {
	ctx, cancel := context.WithTimeout(ctx, personPatience)
	defer cancel()
	err := authenticate(ctx, cmp.Or(printable(reason), "confirm that it is you"), pid)
	if ctx.Err() != nil {
		err = fmt.Errorf("its prompt got no answer in time; try again: %w", ctx.Err())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotAuthenticated, err)
	}
	return nil
}

// PromptInTerminal lets the system ask for this process's password in its terminal until stop is called, where no
// desktop would ask, as over SSH. A command calls it before it has another process call Authenticate with its pid.
// If that cannot be arranged, Authenticate says so.
func PromptInTerminal(ctx context.Context) (stop func()) { return promptInTerminal(ctx) }
