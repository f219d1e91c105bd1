//go:build unix

package ipc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
)

// Listener waits for callers.
type Listener struct {
	address string
	socket  *os.File
	bound   fs.FileInfo
	closed  atomic.Bool
}

func dial(address string) (*Conn, error) {
	if _, err := os.Lstat(address); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNobody
	}
	fd, err := socketAt(address, syscall.Connect)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOTSOCK):
		return nil, ErrNobody
	case errors.Is(err, syscall.EAGAIN):
		return nil, ErrBusy
	case err != nil:
		return nil, err
	}
	return connected(fd, address)
}

func connected(fd int, address string) (*Conn, error) {
	pid, uid, err := peer(fd)
	return admit(os.NewFile(uintptr(fd), address), pid, strconv.Itoa(uid), err)
}

func listen(address string) (*Listener, error) {
	if err := os.Remove(address); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	fd, err := socketAt(address, syscall.Bind)
	if err != nil {
		return nil, err
	}
	// The system cuts the backlog down to its own limit.
	const backlog = 4096
	err = errors.Join(os.Chmod(address, 0o600), syscall.Listen(fd, backlog))
	bound, statErr := os.Lstat(address)
	socket := os.NewFile(uintptr(fd), address)
	if err = errors.Join(err, statErr); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &Listener{address: address, socket: socket, bound: bound}, nil
}

func (l *Listener) accept() (*Conn, error) {
	var fd int
	var acceptErr error
	raw, err := l.socket.SyscallConn()
	if err == nil {
		err = raw.Read(func(socket uintptr) (done bool) {
			fd, acceptErr = descriptor(func() (int, error) {
				accepted, _, err := syscall.Accept(int(socket))
				return accepted, err
			})
			return !errors.Is(acceptErr, syscall.EAGAIN)
		})
	}
	if err != nil && l.closed.Load() {
		return nil, os.ErrClosed
	}
	if err = errors.Join(err, acceptErr); err != nil {
		return nil, err
	}
	return connected(fd, l.address)
}

func (l *Listener) reachable() bool {
	found, err := os.Lstat(l.address)
	return err == nil && os.SameFile(found, l.bound)
}

func (l *Listener) close() error {
	l.closed.Store(true)
	return l.socket.Close()
}

// maxPath is the longest name of a socket that every system takes.
const maxPath = 103

// socketAt makes a socket and binds or connects it. A name that is too long is reached through a passing symlink.
func socketAt(address string, attach func(int, syscall.Sockaddr) error) (int, error) {
	if len(address) > maxPath {
		// Not TMPDIR, which may be long too.
		temp, err := os.MkdirTemp("/tmp", "beam-")
		if err != nil {
			return 0, err
		}
		defer func() { _ = os.RemoveAll(temp) }()
		link := filepath.Join(temp, "to")
		if err := os.Symlink(filepath.Dir(address), link); err != nil {
			return 0, err
		}
		address = filepath.Join(link, filepath.Base(address))
	}
	fd, err := descriptor(func() (int, error) { return syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0) })
	if err != nil {
		return 0, err
	}
	if err := attach(fd, &syscall.SockaddrUnix{Name: address}); err != nil {
		return 0, errors.Join(err, syscall.Close(fd))
	}
	return fd, nil
}

// descriptor opens one that does not block and that no child inherits. macOS has no flags for either.
func descriptor(open func() (int, error)) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := open()
	if err != nil {
		return 0, err
	}
	syscall.CloseOnExec(fd)
	if err := syscall.SetNonblock(fd, true); err != nil {
		return 0, errors.Join(err, syscall.Close(fd))
	}
	return fd, nil
}
