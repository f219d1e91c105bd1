package process

import (
	"os"

	"golang.org/x/sys/unix"
)

func find(pid int) (Process, error) {
	const zombie, noDevice = 5, -1
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, err
	}
	if pid <= 0 || info.Proc.P_stat == zombie {
		return Process{}, os.ErrProcessDone
	}
	return Process{
		PID: pid, Parent: int(info.Eproc.Ppid), Name: unix.ByteSliceToString(info.Proc.P_comm[:]),
		Terminal: info.Eproc.Tdev != noDevice, started: uint64(info.Proc.P_starttime.Nano()),
	}, nil
}

func startedWith(pid int) (args, env []string) {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return parseProcArgs(data)
}
