package ipc

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

func listenIn(t *testing.T, dir string) (*Listener, string) {
	t.Helper()
	must.Succeed(t, os.MkdirAll(dir, 0o700))
	address := filepath.Join(dir, "socket")
	listener, err := Listen(address)
	must.Succeed(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, address
}

func pair(t *testing.T, listener *Listener, address string) (client, server *Conn) {
	t.Helper()
	client, err := Dial(address)
	must.Succeed(t, err)
	server, err = listener.Accept()
	must.Succeed(t, err)
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestEachEndKnowsTheOther(t *testing.T) {
	for name, dir := range map[string]string{"short": "a", "long": strings.Repeat("a long folder é/", 30)} {
		t.Run(name, func(t *testing.T) {
			listener, address := listenIn(t, filepath.Join(t.TempDir(), dir))
			client, server := pair(t, listener, address)
			if client.Peer != os.Getpid() || server.Peer != os.Getpid() {
				t.Errorf("the peers are %d and %d, want %d", client.Peer, server.Peer, os.Getpid())
			}
			sent := strings.Repeat("more than a buffer holds ", 100_000)
			go func() {
				_, _ = client.WriteString(sent)
				_ = client.Close()
			}()
			if got, err := io.ReadAll(server); err != nil || string(got) != sent {
				t.Errorf("read %d of %d bytes: %v", len(got), len(sent), err)
			}
		})
	}
}

func TestCloseEndsAWait(t *testing.T) {
	listener, address := listenIn(t, t.TempDir())
	client, _ := pair(t, listener, address)
	ended := make(chan error)
	go func() {
		_, err := client.Read(make([]byte, 1))
		ended <- err
	}()
	go func() {
		_, err := listener.Accept()
		ended <- err
	}()
	must.Succeed(t, errors.Join(client.Close(), listener.Close()))
	for range 2 {
		if err := <-ended; !errors.Is(err, os.ErrClosed) {
			t.Errorf("the wait ended with %v", err)
		}
	}
}

func TestWhatADeadListenerLeftIsNobody(t *testing.T) {
	dir := t.TempDir()
	if _, err := Dial(filepath.Join(dir, "none", "socket")); !errors.Is(err, ErrNobody) {
		t.Errorf("with no folder: %v", err)
	}
	dead, address := listenIn(t, dir)
	must.Succeed(t, dead.close())
	if _, err := Dial(address); !errors.Is(err, ErrNobody) {
		t.Errorf("with a leftover: %v", err)
	}
	listener, _ := listenIn(t, dir)
	pair(t, listener, address)
}

func TestAListenerLeavesItsSuccessorAlone(t *testing.T) {
	dir := t.TempDir()
	old, address := listenIn(t, dir)
	if !old.Reachable() {
		t.Error("a new listener is not reachable")
	}
	successor, _ := listenIn(t, dir)
	if old.Reachable() {
		t.Error("a listener that was replaced is reachable")
	}
	must.Succeed(t, old.Close())
	pair(t, successor, address)
}

func TestAnotherUserIsTurnedAway(t *testing.T) {
	for _, user := range []string{"4000000", ""} {
		file, err := os.Open(os.DevNull)
		must.Succeed(t, err)
		if _, err := admit(file, 1, user, nil); !errors.Is(err, ErrStranger) || file.Close() == nil {
			t.Errorf("user %q: %v", user, err)
		}
	}
}
