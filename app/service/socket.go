package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/beamguard/beam/app/hub"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/ipc"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// requestWithin is how long a caller may take to say what it wants.
	requestWithin = 10 * time.Second
	// farewellWithin is how long an answer that was given gets to reach its caller, once the service is stopping.
	farewellWithin = time.Second
	// watchEvery is how soon a watcher hears of a request that a hook left in the folder.
	watchEvery = time.Second
)

// accept serves callers until the listener is closed and all have left.
func (s *service) accept(ctx context.Context, listener *ipc.Listener) error {
	var callers sync.WaitGroup
	defer callers.Wait()
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			callers.Go(func() { s.converse(ctx, conn) })
		case errors.Is(err, os.ErrClosed):
			return nil
		default:
			s.log.Warn("turned a caller away", "error", err)
			sleep.For(ctx, pollEvery) // The process may be out of descriptors.
		}
	}
}

// converse reads a caller's request and answers it.
func (s *service) converse(ctx context.Context, conn *ipc.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(farewellWithin, hangUp) })()

	var request wire.Request
	silence := time.AfterFunc(requestWithin, hangUp)
	err := wire.Receiver(io.LimitReader(conn, wire.MaxRequest))(&request)
	silence.Stop()
	if err != nil {
		err = fmt.Errorf("the request is not JSON of at most %d MB: %w", wire.MaxRequest>>20, err)
	} else {
		go func() {
			_, _ = io.Copy(io.Discard, conn)
			cancel() // The caller has gone.
		}()
		err = s.tasks.contain(func() error { return s.handle(ctx, caller{conn}, request) })
	}
	if err != nil && ctx.Err() == nil {
		_ = wire.Send(conn, wire.Response{Error: wire.ErrorOf(err)})
	}
}

type caller struct{ *ipc.Conn }

func (c caller) send(response wire.Response) error { return wire.Send(c, response) }

// finish tells the caller that its request succeeded, unless it did not.
func (c caller) finish(response wire.Response, err error) error {
	if err != nil {
		return err
	}
	return c.send(response)
}

// needsPerson reports whether a request could let a call through. One that is not listed does, so a new one starts out safe.
func needsPerson(r wire.Request) bool {
	switch r.Op {
	case wire.OpStatus, wire.OpStop, wire.OpShow, wire.OpAsk, wire.OpPending, wire.OpWatch, wire.OpRevoke, wire.OpResume, wire.OpLookUp, wire.OpJudge:
		return false
	case wire.OpOpenHub, wire.OpCloseHub:
		return false
	case wire.OpAnswer:
		return r.Reply.Choice != approval.Deny
	}
	return true
}

func (s *service) handle(ctx context.Context, c caller, r wire.Request) error {
	if r.Version != wire.Version && r.Op != wire.OpStatus && r.Op != wire.OpStop {
		return fmt.Errorf("the service is version %s, and cannot understand this program; run `beam service restart`", s.Version)
	}
	if needsPerson(r) {
		if err := s.CheckPerson(c.Peer); err != nil {
			s.log.Warn("refused a caller", "request", r.Op, "pid", c.Peer, "because", err)
			return err
		}
	}
	var done wire.Response
	switch r.Op {
	case wire.OpStatus:
		return c.send(wire.Response{Status: s.status()})
	case wire.OpStop:
		defer s.stop(errAsked)
		return c.send(done)
	case wire.OpShow:
		if s.OnShow != nil {
			s.OnShow()
		}
		return c.send(done)
	case wire.OpCheckPerson:
		return c.send(done)
	case wire.OpAsk:
		return s.ask(ctx, c, r.Ask)
	case wire.OpPending:
		return c.send(wire.Response{Pending: s.pending(s.CheckPerson(c.Peer) == nil)})
	case wire.OpWatch:
		return s.watch(ctx, c)
	case wire.OpAnswer:
		return c.finish(done, s.Broker.Answer(ctx, r.ID, r.Reply, c.Peer))
	case wire.OpAllow:
		grant, err := s.Broker.Allow(ctx, r.Rule, r.Project, time.Duration(r.Nanoseconds), c.Peer)
		return c.finish(wire.Response{Grant: grant}, err)
	case wire.OpRevoke:
		return c.finish(done, s.Broker.Revoke(r.ID))
	case wire.OpPause:
		return c.finish(done, s.Broker.Pause(ctx, time.Duration(r.Nanoseconds), c.Peer))
	case wire.OpOpenHub:
		port, err := s.Hub.Open(hub.Wish{Port: r.Port, ExtensionID: r.ID})
		return c.finish(wire.Response{Status: wire.Status{HubPort: port, Version: s.Version, Replaced: s.program.successor() != nil}}, err)
	case wire.OpStudio:
		link, err := s.Studio.Link(ctx)
		return c.finish(wire.Response{Link: link}, err)
	case wire.OpCloseHub:
		return c.finish(done, s.Hub.Close())
	case wire.OpResume:
		return c.finish(done, s.Broker.Resume())
	case wire.OpLookUp:
		facts, err := s.lookUp(ctx, r.Packages)
		return c.finish(wire.Response{Facts: facts}, err)
	case wire.OpJudge:
		return c.send(wire.Response{Opinions: s.outside.judges.Ask(ctx, r.Judge)})
	}
	return fmt.Errorf("the service knows no request %q", r.Op)
}

func (s *service) status() wire.Status {
	return wire.Status{
		Version: s.Version, PID: os.Getpid(), Started: s.started, Program: s.program.path, Replaced: s.program.successor() != nil,
		Tray: s.Tray, Attended: s.Broker.Attended(), HubPort: s.Hub.Port(), Problems: s.tasks.problems(),
	}
}

func (s *service) ask(ctx context.Context, c caller, r approval.Request) error {
	if err := c.send(wire.Response{}); err != nil {
		return err
	}
	answer := s.Broker.Ask(ctx, r)
	if ctx.Err() != nil && answer.Choice == approval.Unattended {
		return nil // Hanging up sends the asker on to the next service.
	}
	return c.send(wire.Response{Answer: answer})
}

func (s *service) pending(forPerson bool) []approval.Pending {
	all := s.Broker.Pending()
	for i := range all {
		if !forPerson {
			all[i].Code = ""
		}
	}
	return all
}

func (s *service) watch(ctx context.Context, c caller) error {
	changes, stop := s.Broker.Watch()
	defer stop()
	forPerson := s.CheckPerson(c.Peer) == nil
	var sent []approval.Pending
	for first := true; ; first = false {
		if now := s.pending(forPerson); first || !reflect.DeepEqual(now, sent) {
			if err := c.send(wire.Response{Pending: now}); err != nil {
				return err
			}
			sent = now
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changes:
		case <-time.After(watchEvery):
		}
	}
}
