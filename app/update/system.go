package update

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/account/admin"
	"github.com/beamguard/beam/platform/programs"
)

// updatedBySystem reports whether the privileged updater looks after these programs. A user has no say in that.
func (i Install) updatedBySystem() bool {
	if !i.folder.IsPackaged() || !i.Value(mdm.UpdatePrivileged).Bool() {
		return false
	}
	system, err := ForSystem()
	return err == nil && system.Value(mdm.AutoUpdate).Bool()
}

// ownWishes returns the user's channel and pin as flags, since an administrator's `beam update` reads other settings.
func (i Install) ownWishes() (flags string) {
	for _, key := range []string{mdm.UpdateChannel, mdm.UpdatePin} {
		if entry := i.Entry(key); entry.From.Layer > mdm.Managed {
			flags += fmt.Sprintf(" --set %s=%q", key, entry.Value)
		}
	}
	return flags
}

func (i Install) elevated(arguments string) string {
	switch runtime.GOOS {
	case "windows":
		return "run `beam " + arguments + "` as an administrator"
	case "darwin": // There sudo keeps PATH, and /usr/local/bin may be a user's.
		return "run `sudo " + i.folder.Path(programs.CLI) + " " + arguments + "`"
	}
	return "run `sudo beam " + arguments + "`"
}

// RefreshSystemHooks does what a package does after an upgrade, and returns what that printed. The installed beam does
// it, as a new version may register other entries than this one.
func (i Install) RefreshSystemHooks(ctx context.Context) (string, error) {
	if !i.folder.IsPackaged() || !admin.Is() {
		return "", nil
	}
	setup := exec.CommandContext(ctx, i.folder.Path(programs.CLI), "setup", "--system", "--if-managed")
	programs.Hide(setup)
	printed, err := setup.CombinedOutput()
	return strings.TrimSpace(string(printed)), err
}
