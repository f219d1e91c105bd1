package rig

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/beamguard/beam/platform/must"
)

// Process is a program that Trace has started.
type Process struct {
	PID int
	// Ended is closed once it has ended.
	Ended  chan struct{}
	status unix.WaitStatus
}

// Wait returns how the program ended.
func (p *Process) Wait() unix.WaitStatus {
	<-p.Ended
	return p.status
}

// Trace starts a program in a session of its own, and holds it before each step that changes a name on the disk, flushes
// one, or writes to a file in Home. If before says so, the program gets SIGKILL in place of that step. With no before it
// runs freely, as the programs that it starts always do. cmd's streams must be files.
func Trace(t *testing.T, cmd *exec.Cmd, before func(changesName bool) (kill bool)) *Process {
	t.Helper()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Ptrace, cmd.SysProcAttr.Setsid = before != nil, true
	p, started := &Process{Ended: make(chan struct{})}, make(chan error)
	go func() {
		runtime.LockOSThread() // A tracer is one thread.
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		p.PID = cmd.Process.Pid
		started <- cmd.Process.Release()
		defer close(p.Ended)
		if err := p.follow(before); err != nil {
			t.Error(err)
		}
	}()
	must.Succeed(t, <-started)
	return p
}

func (p *Process) follow(before func(bool) bool) error {
	for {
		thread, err := unix.Wait4(-p.PID, &p.status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil || !p.status.Stopped() && thread == p.PID:
			return err
		case !p.status.Stopped():
			continue
		}
		// Any of these calls fails if the thread has been killed meanwhile, which the next wait shows.
		signal := 0
		switch p.status.StopSignal() {
		case unix.SIGTRAP, unix.SIGSTOP:
			_ = unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL)
		case unix.SIGTRAP | 0x80:
			if isStep, changesName := nextCall(thread); isStep && before(changesName) {
				_ = unix.Kill(p.PID, unix.SIGKILL)
			}
		default:
			signal = int(p.status.StopSignal())
		}
		_ = unix.PtraceSyscall(thread, signal)
	}
}

// nextCall describes the system call at which a thread has stopped.
func nextCall(thread int) (isStep, changesName bool) {
	var call struct {
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if call.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false, false
	}
	switch call.number {
	case unix.SYS_MKDIRAT, unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_FSYNC:
		return true, true
	case unix.SYS_UNLINKAT:
		return true, false
	case unix.SYS_OPENAT:
		return call.args[2]&(unix.O_CREAT|unix.O_TRUNC) != 0, false
	case unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_FTRUNCATE, unix.SYS_FCHMOD:
		path, _ := os.Readlink("/proc/" + strconv.Itoa(thread) + "/fd/" + strconv.FormatUint(call.args[0], 10))
		return strings.HasPrefix(path, Home+"/"), false
	}
	return false, false
}
