package device

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
)

// MayLeave returns why this machine's person may not take it out of its workspace, if they may not.
func MayLeave(ctx context.Context, stateDir, version string) error {
	c, err := Connected(stateDir)
	if err != nil {
		return err
	}
	it, err := ByIT()
	if err != nil {
		return err
	}
	if it.Token != "" || c.Enrolled && !IsShutOut(ctx, stateDir, version) {
		return fmt.Errorf("%w. An admin can revoke it at %s/devices/%s, once no managed settings enrol it", ErrEnrolled, c.URL, c.Device)
	}
	return nil
}

// ErrEnrolled is why a device stays.
var ErrEnrolled = errors.New("IT enrolled this device, so it cannot be disconnected from here")

// IsShutOut asks the workspace whether it refuses this device. With no answer, it does not.
func IsShutOut(ctx context.Context, stateDir, version string) bool {
	link, err := Open(ctx, stateDir, version)
	if err == nil {
		_, err = link.FetchPolicy(ctx, false)
	}
	return isRevoked(err) || errors.Is(err, errNoToken)
}

func isRevoked(err error) bool { return fleet.Refused(err, http.StatusUnauthorized) }

// Leave takes this machine out of its workspace, and the workspace's policy off it. It does so even if the workspace
// cannot be told, and then returns why as untold.
func Leave(ctx context.Context, stateDir string) (untold, err error) {
	client, untold := Client(ctx, stateDir)
	if untold == nil {
		untold = client.Call(ctx, "POST "+fleet.LeavePath, struct{}{}, nil)
	}
	if fleet.Refused(untold, http.StatusForbidden) {
		return nil, ErrEnrolled
	} else if isRevoked(untold) {
		untold = nil
	}
	f := folder(stateDir)
	// The connection goes last, so that a failure can be tried again.
	if err := f.locked(ctx, func() error {
		return f.remove(bundleFile, mdm.PolicyFile.Name(), mdm.SettingsFile.Name(), queueFile, contactFile, connectionFile)
	}); err != nil {
		return untold, err
	}
	if err := keyStore(stateDir).Remove(ctx, KeyName); !errors.Is(err, keys.ErrNotFound) {
		return untold, err
	}
	return untold, nil
}

func (f folder) remove(names ...string) error {
	for _, name := range names {
		if err := os.Remove(f.path(name)); err != nil && !files.Missing(err) {
			return err
		}
	}
	return nil
}
