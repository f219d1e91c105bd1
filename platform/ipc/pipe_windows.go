package ipc

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"github.com/beamguard/beam/platform/account"
	"github.com/beamguard/beam/platform/files"
)

// Anyone may claim a pipe's name, so each listener draws a new one, and the file at the address holds it.
const pipePrefix = `\\.\pipe\beam-`

// These are in x/sys/windows, which links package net.
const (
	pipeAccessDuplex   = 0x3
	firstPipeInstance  = 0x80000
	rejectRemote       = 0x8
	unlimitedInstances = 255
	// identifyOnly keeps whoever serves the pipe from acting as the caller.
	identifyOnly = 0x100000 | 0x10000

	errPipeBusy      = syscall.Errno(231)
	errPipeConnected = syscall.Errno(535)
)

// Listener waits for callers.
type Listener struct {
	address, name string

	mutex sync.Mutex
	// next is the instance of the pipe that the next caller gets. One always exists, or the name would be free.
	next   syscall.Handle
	closed bool
	// connecting is written by the system during a wait, so it cannot be on a stack, which may move.
	connecting syscall.Overlapped
}

//go:uintptrescapes
func call(library, function string, args ...uintptr) (uintptr, error) {
	result, _, err := syscall.NewLazyDLL(library).NewProc(function).Call(args...)
	if result == 0 || syscall.Handle(result) == syscall.InvalidHandle {
		return 0, err
	}
	return result, nil
}

func pipeName(address string) (string, error) {
	name, err := files.ReadLimited(address, 256)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !strings.HasPrefix(string(name), pipePrefix) {
		return "", ErrNobody
	}
	return string(name), err
}

func dial(address string) (*Conn, error) {
	name, err := pipeName(address)
	if err != nil {
		return nil, err
	}
	wide, err := syscall.UTF16PtrFromString(name)
	if err != nil {
		return nil, err
	}
	pipe, err := syscall.CreateFile(wide, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_EXISTING, syscall.FILE_FLAG_OVERLAPPED|identifyOnly, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNobody
	case errors.Is(err, errPipeBusy):
		return nil, ErrBusy
	case err != nil:
		return nil, err
	}
	return connected(pipe, address, "GetNamedPipeServerProcessId")
}

func connected(pipe syscall.Handle, address, peerFunction string) (*Conn, error) {
	var pid uint32
	var user string
	_, err := call("kernel32.dll", peerFunction, uintptr(pipe), uintptr(unsafe.Pointer(&pid)))
	if err == nil {
		user, err = userOf(pid)
	}
	return admit(os.NewFile(uintptr(pipe), address), int(pid), user, err)
}

func userOf(pid uint32) (string, error) {
	const queryLimitedInformation = 0x1000
	process, err := syscall.OpenProcess(queryLimitedInformation, false, pid)
	if err != nil {
		return "", err
	}
	defer func() { _ = syscall.CloseHandle(process) }()
	var token syscall.Token
	if err := syscall.OpenProcessToken(process, syscall.TOKEN_QUERY, &token); err != nil {
		return "", err
	}
	defer token.Close()
	user, err := token.GetTokenUser()
	if err != nil {
		return "", err
	}
	return user.User.Sid.String()
}

func listen(address string) (*Listener, error) {
	l := &Listener{address: address, name: pipePrefix + rand.Text()}
	var err error
	if l.next, err = newInstance(l.name, firstPipeInstance); err != nil {
		return nil, err
	}
	// Not a rename, which would fail while a caller reads the old name.
	if err := os.WriteFile(address, []byte(l.name), 0o600); err != nil {
		return nil, errors.Join(err, syscall.CloseHandle(l.next))
	}
	return l, nil
}

// newInstance makes one that only this user may open, and only from this machine. By default everyone could read it.
func newInstance(name string, flags uintptr) (syscall.Handle, error) {
	wideName, nameErr := syscall.UTF16PtrFromString(name)
	dacl, err := syscall.UTF16PtrFromString("D:P(A;;GA;;;" + account.ID() + ")")
	if err = errors.Join(nameErr, err); err != nil {
		return 0, err
	}
	attributes := syscall.SecurityAttributes{Length: uint32(unsafe.Sizeof(syscall.SecurityAttributes{}))}
	const revision, buffer = 1, 64 << 10
	if _, err := call("advapi32.dll", "ConvertStringSecurityDescriptorToSecurityDescriptorW",
		uintptr(unsafe.Pointer(dacl)), revision, uintptr(unsafe.Pointer(&attributes.SecurityDescriptor)), 0); err != nil {
		return 0, err
	}
	defer func() { _, _ = syscall.LocalFree(syscall.Handle(attributes.SecurityDescriptor)) }()
	pipe, err := call("kernel32.dll", "CreateNamedPipeW", uintptr(unsafe.Pointer(wideName)), pipeAccessDuplex|syscall.FILE_FLAG_OVERLAPPED|flags,
		rejectRemote, unlimitedInstances, buffer, buffer, 0, uintptr(unsafe.Pointer(&attributes)))
	return syscall.Handle(pipe), err
}

func (l *Listener) accept() (*Conn, error) {
	event, err := call("kernel32.dll", "CreateEventW", 0, 1, 0, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.CloseHandle(syscall.Handle(event)) }()

	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed {
		return nil, os.ErrClosed
	}
	pipe := l.next
	l.connecting = syscall.Overlapped{HEvent: syscall.Handle(event)}
	_, err = call("kernel32.dll", "ConnectNamedPipe", uintptr(pipe), uintptr(unsafe.Pointer(&l.connecting)))
	if errors.Is(err, syscall.ERROR_IO_PENDING) {
		l.mutex.Unlock()
		_, err = syscall.WaitForSingleObject(syscall.Handle(event), syscall.INFINITE)
		l.mutex.Lock()
	}
	if l.closed {
		return nil, os.ErrClosed
	}
	next, nextErr := newInstance(l.name, 0)
	if nextErr != nil {
		return nil, nextErr
	}
	l.next = next
	if err != nil && !errors.Is(err, errPipeConnected) {
		return nil, errors.Join(errLeft, err, syscall.CloseHandle(pipe))
	}
	return connected(pipe, l.address, "GetNamedPipeClientProcessId")
}

func (l *Listener) reachable() bool {
	name, err := pipeName(l.address)
	// A file that a virus scanner holds open is still there.
	return name == l.name || err != nil && !errors.Is(err, ErrNobody)
}

func (l *Listener) close() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed {
		return os.ErrClosed
	}
	l.closed = true
	_ = syscall.CancelIoEx(l.next, nil) // It fails when no Accept is waiting.
	return syscall.CloseHandle(l.next)
}
