//go:build unix

package autostart

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

// systemPath has no folder that the user can write to. The last two are NixOS's.
const systemPath = "PATH=/usr/bin:/bin:/usr/sbin:/sbin:/run/wrappers/bin:/run/current-system/sw/bin"

func detach(argv, desktop []string, errorsTo *os.File) (*exec.Cmd, error) {
	// What this process inherited, such as a pipe that its caller reads to the end, must not pass on.
	descriptors, _ := os.ReadDir("/dev/fd")
	for _, entry := range descriptors {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	kept := only(os.Environ(), "HOME USER LOGNAME LANG LC_ALL TZ DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR XDG_CONFIG_HOME XDG_DATA_HOME BEAM_DISABLE_AUTOUPDATE")
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", slices.Concat(kept, desktop, []string{systemPath}), errorsTo
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}

// become keeps the process's number, so a service manager sees no change.
func become(argv []string) error { return syscall.Exec(argv[0], argv, os.Environ()) }
