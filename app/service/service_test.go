package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/ipc"
	"github.com/beamguard/beam/platform/must"
)

// running is a service in this process, with somebody at it.
type running struct {
	*client.Client
	t        *testing.T
	stateDir string
	broker   *approval.Broker
	person   atomic.Bool
	cancel   func()
	// wait returns what Run did.
	wait func() error
}

func start(t *testing.T, options Options) *running {
	t.Helper()
	if options.StateDir == "" {
		options.StateDir = t.TempDir()
	}
	r := &running{t: t, stateDir: options.StateDir}
	r.broker = approval.NewBroker(approval.Folder(r.stateDir), func(string) approval.Rules { return approval.DefaultRules() }, nil)
	r.broker.Attend(func() bool { return true })
	ready, ended := make(chan struct{}), make(chan error, 1)
	options.Broker, options.OnReady = r.broker, func() { close(ready) }
	options.CheckPerson = func(pid int) error {
		if !r.person.Load() || pid != os.Getpid() {
			return wire.ErrNotPerson
		}
		return nil
	}
	ctx, cancel := context.WithCancel(t.Context())
	r.cancel, r.wait = cancel, sync.OnceValue(func() error { return <-ended })
	go func() { ended <- Run(ctx, options) }()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatalf("the service ended: %v", err)
	}
	t.Cleanup(func() { must.Succeed(t, r.wait()) })
	var err error
	r.Client, err = client.Dial(r.stateDir)
	must.Succeed(t, err)
	return r
}

func request(name string) approval.Request {
	return approval.Request{ID: approval.NewID(name), Call: name, Kind: name, Agent: "claude", Subject: name, Rule: "loss.delete",
		Covers: "Calls like it.", Asked: time.Now(), Deadline: time.Now().Add(time.Hour)}
}

// ask returns once the request is on show.
func (r *running) ask(request approval.Request) <-chan approval.Answer {
	answer := make(chan approval.Answer, 1)
	go func() { answer <- client.Ask(context.Background(), r.stateDir, request) }()
	r.waitFor(request)
	return answer
}

func (r *running) waitFor(request approval.Request) {
	must.WaitUntil(r.t, "the request is on show", func() bool {
		return slices.ContainsFunc(r.broker.Pending(), func(p approval.Pending) bool { return p.ID == request.ID })
	})
}

func (r *running) dial() (conn *ipc.Conn) {
	must.WaitUntil(r.t, "the service takes a call", func() bool {
		conn, _ = ipc.Dial(wire.Address(r.stateDir))
		return conn != nil
	})
	return conn
}

func reply(choice approval.Choice, code string) approval.Reply {
	return approval.Reply{Answer: approval.Answer{Choice: choice}, Code: code}
}

func TestOnlyAPersonLetsAnythingThrough(t *testing.T) {
	t.Parallel()
	r, ctx, call := start(t, Options{}), t.Context(), request("drop")
	call.ForGood = true
	answer := r.ask(call)
	code := r.broker.Pending()[0].Code

	_, allowErr := r.Allow(ctx, call.Rule, r.stateDir, time.Hour)
	for i, err := range []error{
		r.CheckPerson(), allowErr, r.Pause(ctx, time.Hour), r.Answer(ctx, call.ID, reply(approval.Once, code)),
		r.Answer(ctx, call.ID, reply(approval.ForSession, code)), r.Answer(ctx, call.ID, reply(approval.ForProject, code)),
	} {
		if !errors.Is(err, client.ErrNotPerson) {
			t.Errorf("request %d: %v", i, err)
		}
	}
	listed, err := r.Pending()
	watching, stop := context.WithCancel(ctx)
	must.Succeed(t, errors.Join(err, r.Watch(watching, func(pending []approval.Pending) {
		listed = append(listed, pending...)
		stop()
	})))
	_, paused := r.broker.Folder().PausedUntil()
	if len(listed) != 2 || listed[0].Code+listed[1].Code != "" || paused || len(r.broker.Folder().Grants()) > 0 {
		t.Fatalf("paused: %v; listed: %+v", paused, listed)
	}

	r.person.Store(true)
	if err := r.Answer(ctx, call.ID, reply(approval.Once, "")); !errors.Is(err, approval.ErrCode) {
		t.Errorf("with no code: %v", err)
	}
	listed, err = r.Pending()
	must.Succeed(t, errors.Join(err, r.Answer(ctx, call.ID, reply(approval.Once, listed[0].Code))))
	if got := <-answer; got.Choice != approval.Once {
		t.Errorf("got %+v", got)
	}
}

func TestAnyoneMayTighten(t *testing.T) {
	t.Parallel()
	r, ctx, call := start(t, Options{}), t.Context(), request("wipe")
	r.person.Store(true)
	grant, err := r.Allow(ctx, "other.rule", r.stateDir, time.Hour)
	must.Succeed(t, errors.Join(err, r.Pause(ctx, time.Hour)))
	r.person.Store(false)
	answer := r.ask(call)
	must.Succeed(t, errors.Join(r.Revoke(grant.ID), r.Resume(), r.Answer(ctx, call.ID, reply(approval.Deny, ""))))
	_, paused := r.broker.Folder().PausedUntil()
	if got := <-answer; got.Choice != approval.Deny || paused || len(r.broker.Folder().Grants()) > 0 {
		t.Errorf("got %+v; paused: %v", got, paused)
	}
}

func TestATrayTakesOverAndTheRequestFollows(t *testing.T) {
	t.Parallel()
	headless, call := start(t, Options{}), request("wipe")
	if err := Run(t.Context(), Options{StateDir: headless.stateDir}); !errors.Is(err, ErrRunning) {
		t.Fatalf("a second headless service: %v", err)
	}
	answer := headless.ask(call)

	var shown atomic.Int32
	tray := start(t, Options{StateDir: headless.stateDir, Tray: true, OnShow: func() { shown.Add(1) }})
	must.Succeed(t, headless.wait())
	tray.waitFor(call)
	for _, second := range []Options{{Tray: true}, {}, {Version: "newer"}} {
		second.StateDir = tray.stateDir
		if err := Run(t.Context(), second); !errors.Is(err, ErrRunning) || shown.Load() != 1 {
			t.Errorf("%+v: %v; the window was shown %d times", second, err, shown.Load())
		}
	}
	must.Succeed(t, tray.broker.Answer(t.Context(), call.ID, reply(approval.Once, ""), 0))
	if got := <-answer; got.Choice != approval.Once {
		t.Errorf("got %+v", got)
	}
}

func TestAnAnswerGivenJustBeforeShutdownArrives(t *testing.T) {
	t.Parallel()
	for i := range 20 {
		r, call := start(t, Options{}), request(fmt.Sprint(i))
		answer := r.ask(call)
		must.Succeed(t, r.broker.Answer(t.Context(), call.ID, reply(approval.Once, ""), 0))
		r.cancel()
		if got := <-answer; got.Choice != approval.Once {
			t.Fatalf("got %+v", got)
		}
	}
}

func TestAnAskerThatHangsUpIsTakenOffTheList(t *testing.T) {
	t.Parallel()
	r, call := start(t, Options{}), request("wipe")
	conn := r.dial()
	must.Succeed(t, wire.Send(conn, wire.Request{Version: wire.Version, Op: wire.OpAsk, Ask: call}))
	r.waitFor(call)
	must.Succeed(t, conn.Close())
	must.WaitUntil(t, "it is gone", func() bool { return len(r.broker.Pending()) == 0 })
}

func TestAWatcherHearsOfWhatAHookLeft(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	var counts []int
	err := r.Watch(t.Context(), func(pending []approval.Pending) {
		if counts = append(counts, len(pending)); len(pending) == 0 {
			must.Succeed(t, r.broker.Folder().Leave(request("left")))
		} else {
			r.cancel()
		}
	})
	if !errors.Is(err, client.ErrNotRunning) || !slices.Equal(counts, []int{0, 1}) {
		t.Errorf("%v, after %v", err, counts)
	}
}

func TestBadRequestsGetAnErrorAndHarmNothing(t *testing.T) {
	t.Parallel()
	r := start(t, Options{Version: "1.0"})
	r.person.Store(true)
	for sent, want := range map[string]string{
		"GET / HTTP/1.1\r\n":                        "not JSON",
		`{"v":1,"op":"status","op":"pause"}`:        "not JSON",
		`{"v":1,"op":"fly"}`:                        `no request "fly"`,
		`{"v":99,"op":"pause","nanoseconds":1}`:     "version 1.0",
		`{"v":1,"op":"revoke","id":"../../socket"}`: "no grant",
		`"` + strings.Repeat("a", wire.MaxRequest):  "at most 4 MB",
	} {
		conn := r.dial()
		_, _ = conn.WriteString(sent) // The service may stop reading.
		var response wire.Response
		must.Succeed(t, errors.Join(wire.Receiver(conn)(&response), conn.Close()))
		if response.Error == nil || !strings.Contains(response.Error.Text, want) {
			t.Errorf("%.40s: %v", sent, response.Error)
		}
	}
	largest := request("largest")
	largest.Subject = strings.Repeat("\x01", approval.MaxSubject-1) + "\xff"
	r.ask(largest)
}

func TestAServiceWhoseFolderIsGoneEnds(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	must.Succeed(t, os.Remove(wire.Address(r.stateDir)))
	removed := os.RemoveAll(r.stateDir) == nil // Windows keeps the lock.
	must.Succeed(t, r.wait())
	if _, err := os.Stat(r.stateDir); removed && err == nil {
		t.Error("it made its folder again")
	}
}

func TestShutdownDoesNotWaitForEver(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	r := start(t, Options{Tasks: []Task{{"deaf", func(context.Context) error { <-release; return nil }}}})
	must.Succeed(t, errors.Join(Stop(t.Context(), r.stateDir), r.wait()))
	if log, _ := os.ReadFile(LogPath(r.stateDir)); !bytes.Contains(log, []byte("tasks=[deaf]")) {
		t.Errorf("the log does not name the task:\n%s", log)
	}
}

func TestATaskThatFailsIsReportedAndStartedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all, runs := newTasks(slog.New(slog.DiscardHandler)), 0
		all.start(t.Context(), Task{"hub", func(ctx context.Context) error {
			if runs++; runs == 1 {
				panic("a fault")
			}
			<-ctx.Done()
			return ctx.Err()
		}})
		synctest.Wait()
		if got := all.problems(); !slices.Equal(got, []string{"hub: the service failed: a fault"}) {
			t.Errorf("%q", got)
		}
		time.Sleep(firstRetry)
		if synctest.Wait(); runs != 2 || all.problems() != nil {
			t.Errorf("%d runs; %q", runs, all.problems())
		}
	})
}

func TestTheJournalIsTakenInOnlyWhenThereIsNews(t *testing.T) {
	stateDir, runs := t.TempDir(), 0
	chore := (&service{Options: Options{StateDir: stateDir}}).onNews(func(context.Context) error {
		if runs++; runs == 2 {
			return errors.New("the disk is full")
		}
		return nil
	})
	for i, step := range []struct {
		news bool
		runs int
	}{{false, 0}, {true, 1}, {false, 1}, {true, 2}, {false, 3}, {false, 3}} {
		if step.news {
			must.Succeed(t, journal.Append(stateDir, journal.Entry{Subject: "ls"}))
		}
		if err := chore(t.Context()); runs != step.runs || (err != nil) != (runs == 2) {
			t.Fatalf("step %d: %d runs, %v", i, runs, err)
		}
	}
}

func TestTheLogIsBounded(t *testing.T) {
	log, line := logFile(t.TempDir()+"/log"), strings.Repeat("x", 9999)+"\n"
	for range 3 * maxLog / len(line) {
		_, err := log.Write([]byte(line))
		must.Succeed(t, err)
	}
	if kept, _ := os.ReadFile(string(log)); len(kept) == 0 || len(kept) > maxLog+2*len(line) || len(kept)%len(line) != 0 {
		t.Errorf("%d bytes are kept", len(kept))
	}
}
