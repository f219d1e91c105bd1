package client

import (
	"io"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/ipc"
)

// pretend listens in a service's place. It reads each request, and hangs up once reply returns.
func pretend(t *testing.T, reply func(conn *ipc.Conn, attempt int)) (stateDir string) {
	stateDir = t.TempDir()
	if err := os.Mkdir(wire.Dir(stateDir), 0o700); err != nil {
		t.Fatal(err)
	}
	listener, err := ipc.Listen(wire.Address(stateDir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for attempt := 0; ; attempt++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if wire.Receiver(conn)(&wire.Request{}) == nil {
				reply(conn, attempt)
			}
			_ = conn.Close()
		}
	}()
	return stateDir
}

func wantChoice(t *testing.T, stateDir string, within time.Duration, want approval.Choice) {
	t.Helper()
	if got := Ask(t.Context(), stateDir, approval.Request{Deadline: time.Now().Add(within)}); got.Choice != want {
		t.Errorf("got %+v, want %s", got, want)
	}
}

func TestWithNoServiceNobodyIsAsked(t *testing.T) {
	stateDir := t.TempDir()
	wantChoice(t, stateDir, time.Hour, approval.Unattended)
	wantChoice(t, "", time.Hour, approval.Unattended)
	if left, _ := os.ReadDir(stateDir); len(left) > 0 {
		t.Errorf("asking made %v", left)
	}
}

func TestAnAnswerThatIsCutShortAllowsNothing(t *testing.T) {
	t.Parallel()
	const acknowledgement, allow = "{}\n", `{"answer":{"choice":"once"}}`
	var attempts atomic.Int64
	stateDir := pretend(t, func(conn *ipc.Conn, attempt int) {
		if attempts.Add(1); attempt < len(allow) {
			_, _ = conn.WriteString(acknowledgement + allow[:attempt])
		} else {
			_, _ = conn.WriteString(acknowledgement + `{"answer":{"choice":"deny"}}`)
		}
	})
	wantChoice(t, stateDir, time.Hour, approval.Deny)
	if int(attempts.Load()) != len(allow)+1 {
		t.Errorf("it asked %d times", attempts.Load())
	}
}

func TestAServiceThatMisbehaves(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		says   string
		stays  bool
		within time.Duration
		want   approval.Choice
	}{
		"never acknowledges":    {"", true, time.Hour, approval.Unattended},
		"freezes while it asks": {"{}\n", true, acknowledgeWithin + time.Second, approval.Unanswered},
		"always hangs up":       {"", false, time.Hour, approval.Unattended},
		"speaks no JSON":        {"once\n", false, time.Hour, approval.Unattended},
		"refuses":               {`{"error":{"text":"no"},"answer":{"choice":"once"}}`, true, time.Hour, approval.Unattended},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantChoice(t, pretend(t, func(conn *ipc.Conn, _ int) {
				if _, _ = conn.WriteString(c.says); c.stays {
					_, _ = io.Copy(io.Discard, conn)
				}
			}), c.within, c.want)
		})
	}
}
