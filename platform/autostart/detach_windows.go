package autostart

import (
	"io"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

func detach(argv, _ []string, errorsTo io.Writer) (cmd *exec.Cmd, err error) {
	var token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token); err != nil {
		return nil, err
	}
	defer token.Close()
	// This is the environment of a fresh login.
	env, err := token.Environ(false)
	if err != nil {
		return nil, err
	}
	// A terminal or an agent may end its job's processes when it ends. Not every job lets one leave.
	for _, leave := range []uint32{windows.CREATE_BREAKAWAY_FROM_JOB, 0} {
		cmd = exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stderr = filepath.VolumeName(argv[0])+`\`, env, errorsTo
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP | leave}
		if err = cmd.Start(); err == nil {
			break
		}
	}
	return cmd, err
}

func become(argv []string) error {
	_, err := detach(argv, nil, nil)
	return err
}
