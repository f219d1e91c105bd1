// Package client talks to the service. Package service starts one; only Judge has that done. The hook links it.
package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/ipc"
	"github.com/beamguard/beam/platform/sleep"
)

var (
	// ErrNotRunning means that there is no service, or that it went away before it had answered.
	ErrNotRunning = errors.New("the service is not running")
	// ErrStuck means that there is a service, and that it does not answer.
	ErrStuck = errors.New("the service does not answer; run `beam service restart`")
	// ErrNotPerson means that an agent started this process, or that it has no terminal. The text says which.
	ErrNotPerson = wire.ErrNotPerson
)

// Status is what a service says of itself.
type Status = wire.Status

// patience is how long the service gets for what needs no person.
const patience = 5 * time.Second

// Client makes a connection for each call. So it needs no closing, outlives a restart, and is safe for concurrent use.
type Client struct{ stateDir string }

// Dial returns a client of the service of a state folder, or ErrNotRunning.
func Dial(stateDir string) (*Client, error) {
	conn, err := dial(context.Background(), stateDir)
	if err != nil {
		return nil, err
	}
	return &Client{stateDir}, conn.Close()
}

// Status returns what the service says of itself. With ErrStuck, the PID is still filled.
func (c *Client) Status() (Status, error) {
	var status Status
	peer, err := exchange(context.Background(), c.stateDir, wire.Request{Op: wire.OpStatus}, patience, func(r wire.Response) bool {
		status = r.Status
		return false
	})
	status.PID = peer // The service's own idea of it is wrong if it is in a container.
	return status, err
}

// Stop asks the service to end, and does not wait for that.
func (c *Client) Stop() error { return c.do(wire.Request{Op: wire.OpStop}) }

// Show asks the tray to show its window.
func (c *Client) Show() error { return c.do(wire.Request{Op: wire.OpShow}) }

// CheckPerson returns ErrNotPerson if the service would take no approval from this process.
func (c *Client) CheckPerson() error { return c.do(wire.Request{Op: wire.OpCheckPerson}) }

// Pending returns the requests that have no answer. Only a person gets their codes.
func (c *Client) Pending() ([]approval.Pending, error) {
	response, err := c.call(context.Background(), wire.Request{Op: wire.OpPending}, patience)
	return response.Pending, err
}

// Watch calls show with what is pending, now and after each change. It returns nil when ctx ends, and ErrNotRunning
// when the service does.
func (c *Client) Watch(ctx context.Context, show func([]approval.Pending)) error {
	_, err := exchange(ctx, c.stateDir, wire.Request{Op: wire.OpWatch}, patience, func(r wire.Response) bool {
		show(r.Pending)
		return true
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Answer replies to a request. Anyone may deny. Like Allow and Pause, it waits for the system's authentication.
func (c *Client) Answer(ctx context.Context, id string, reply approval.Reply) error {
	_, err := c.call(ctx, wire.Request{Op: wire.OpAnswer, ID: id, Reply: reply}, personPatience)
	return err
}

// personPatience is long enough to find and type a password.
const personPatience = 5 * time.Minute

// Allow grants a rule in a project for a time.
func (c *Client) Allow(ctx context.Context, rule, project string, d time.Duration) (approval.Grant, error) {
	response, err := c.call(ctx, wire.Request{Op: wire.OpAllow, Rule: rule, Project: project, Nanoseconds: d.Nanoseconds()}, personPatience)
	return response.Grant, err
}

// Revoke takes a grant back.
func (c *Client) Revoke(id string) error { return c.do(wire.Request{Op: wire.OpRevoke, ID: id}) }

// Pause stops Beam's questions for a time.
func (c *Client) Pause(ctx context.Context, d time.Duration) error {
	_, err := c.call(ctx, wire.Request{Op: wire.OpPause, Nanoseconds: d.Nanoseconds()}, personPatience)
	return err
}

// Resume ends a pause.
func (c *Client) Resume() error { return c.do(wire.Request{Op: wire.OpResume}) }

func (c *Client) do(request wire.Request) error {
	_, err := c.call(context.Background(), request, patience)
	return err
}

func (c *Client) call(ctx context.Context, request wire.Request, wait time.Duration) (response wire.Response, err error) {
	_, err = exchange(ctx, c.stateDir, request, wait, func(r wire.Response) bool {
		response = r
		return false
	})
	return response, err
}

// exchange sends a request, and hands the responses to take for as long as that wants more. The first must come within
// wait. peer is the service's process.
func exchange(ctx context.Context, stateDir string, request wire.Request, wait time.Duration, take func(wire.Response) (more bool)) (peer int, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(wait, func() { cancel(ErrStuck) })
	defer silence.Stop()
	conn, err := dial(ctx, stateDir)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	request.Version = wire.Version
	receive := wire.Receiver(conn)
	for err = wire.Send(conn, request); err == nil; {
		var response wire.Response
		if err = receive(&response); err != nil {
			break
		}
		silence.Stop()
		if response.Error != nil {
			return conn.Peer, response.Error
		}
		if !take(response) {
			return conn.Peer, nil
		}
	}
	if ctx.Err() != nil {
		return conn.Peer, context.Cause(ctx)
	}
	return conn.Peer, fmt.Errorf("%w any more (%w)", ErrNotRunning, err)
}

// dial waits its turn if the service has a queue of callers.
func dial(ctx context.Context, stateDir string) (*ipc.Conn, error) {
	for start := time.Now(); stateDir != ""; {
		conn, err := ipc.Dial(wire.Address(stateDir))
		switch {
		case errors.Is(err, ipc.ErrNobody):
			return nil, ErrNotRunning
		case !errors.Is(err, ipc.ErrBusy):
			return conn, err
		case time.Since(start) > patience:
			return nil, ErrStuck
		case !sleep.For(ctx, 2*time.Millisecond):
			return nil, context.Cause(ctx)
		}
	}
	return nil, ErrNotRunning
}
