// Package ipc joins the processes of one user: by a unix socket, or on Windows a named pipe.
//
// An address is the path of a file in a private folder, of any length. Each end asks the system who the other is, and
// hangs up on another user. The hook dials, so the package makes its own system calls in place of linking package net.
package ipc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/beamguard/beam/platform/account"
)

var (
	// ErrNobody is returned by Dial when nothing listens at the address.
	ErrNobody = errors.New("nothing is listening")
	// ErrBusy is returned by Dial when the listener has more callers than it has yet accepted.
	ErrBusy = errors.New("the listener is busy")
	// ErrStranger is returned when the other end belongs to another user.
	ErrStranger = errors.New("the other end belongs to another user")
)

// Conn is a connection. Closing it ends a Read or Write that is waiting.
type Conn struct {
	*os.File
	// Peer is the process at the other end, or 0 if it is in a container that this one cannot see into.
	Peer int
}

// Dial connects to the listener at an address. It never waits.
func Dial(address string) (*Conn, error) {
	conn, err := dial(address)
	if err != nil {
		return nil, &fs.PathError{Op: "dial", Path: address, Err: err}
	}
	return conn, nil
}

// Listen takes an address over from whoever had it, so the caller must hold a lock that makes it the only listener.
func Listen(address string) (*Listener, error) {
	listener, err := listen(address)
	if err != nil {
		return nil, &fs.PathError{Op: "listen", Path: address, Err: err}
	}
	return listener, nil
}

// Accept waits for the next caller. After Close it returns os.ErrClosed; any other error concerns one caller only.
func (l *Listener) Accept() (*Conn, error) {
	for {
		if conn, err := l.accept(); !errors.Is(err, errLeft) {
			return conn, err
		}
	}
}

// errLeft means that the system cannot say who is at the other end, as when it has already hung up.
var errLeft = errors.New("the other end is unknown")

// Reachable reports whether the address still leads here. It does not once its file has been deleted or replaced.
func (l *Listener) Reachable() bool { return l.reachable() }

// Close gives up the address. Connections that were accepted stay open.
func (l *Listener) Close() error {
	var err error
	if l.reachable() {
		err = os.Remove(l.address)
	}
	return errors.Join(err, l.close())
}

// admit makes a Conn of a file whose other end is this user's, and closes any other.
func admit(file *os.File, pid int, user string, err error) (*Conn, error) {
	if err != nil {
		err = fmt.Errorf("%w: %w", errLeft, err)
	} else if user == "" || user != account.ID() {
		err = fmt.Errorf("%w (%s)", ErrStranger, user)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Conn{File: file, Peer: pid}, nil
}
