package desktop

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/beamguard/beam/platform/bus"
)

const (
	// systemBus is fixed, so that no variable can put another bus and its answers in polkit's place.
	systemBus = "unix:path=/run/dbus/system_bus_socket"

	// ownAction is defined by the file in installer/polkit, and asks for the person's own password. stockAction comes
	// with polkit, asks for an administrator's, and is not remembered. Being checked for either gives Beam no rights.
	ownAction   = "com.beamguard.beam.confirm"
	stockAction = "org.freedesktop.policykit.exec"

	authority = "org.freedesktop.PolicyKit1.Authority"
	// remembered is the detail that holds the id of an authorization which polkit has kept.
	remembered = "polkit.temporary_authorization_id"
)

// polkit asks about one process.
type polkit struct {
	object  dbus.BusObject
	subject subject
}

type subject struct {
	Kind    string
	Details map[string]dbus.Variant
}

type authorization struct {
	Authorized bool
	// Challenge is true when the person would have to authenticate.
	Challenge bool
	Details   map[string]string
}

// authenticate drops the reason: polkit shows a caller's words only for root.
func authenticate(ctx context.Context, _ string, pid int) error {
	if pid == 0 {
		pid = os.Getpid()
		defer promptInTerminal(ctx)()
	}
	who, err := process(pid)
	if err != nil {
		return fmt.Errorf("find the process to ask for: %w", err)
	}
	// polkit takes its prompt down when this connection closes.
	conn, err := dbus.Connect(systemBus, dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf(`there is no system bus on which to reach polkit; install and start "dbus" and "polkitd": %w`, err)
	}
	defer conn.Close()
	p := polkit{conn.Object("org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority"), who}

	action := ownAction
	before, err := p.check(ctx, action, false)
	if err != nil {
		action = stockAction
		before, err = p.check(ctx, action, false)
	}
	if err == nil && p.forget(ctx, before) {
		before, err = p.check(ctx, action, false)
	}
	switch {
	case bus.IsNobodyThere(err):
		return errors.New(`polkit is not running; install the package "polkitd" or "polkit"`)
	case err != nil:
		return fmt.Errorf("polkit: %w", err)
	case before.Details[remembered] != "":
		return fmt.Errorf("polkit remembers an earlier password and would not ask; ask an administrator to take _keep off the rule for %s", action)
	case before.Authorized:
		return fmt.Errorf("polkit would pass %s without asking; use an account other than root, with no rule in /etc/polkit-1/rules.d that says yes to it", action)
	case !before.Challenge:
		return fmt.Errorf("polkit forbids %s to this account; ask an administrator to allow it with auth_self", action)
	}

	after, err := p.check(ctx, action, true)
	switch {
	case err != nil:
		return fmt.Errorf("polkit: %w", err)
	case after.Authorized:
		p.forget(ctx, after)
		return nil
	case after.Challenge:
		return errors.New("nothing in this session can ask for a password; start your desktop's polkit agent, or answer with the beam command in a terminal")
	}
	return errDeclined
}

func (p polkit) check(ctx context.Context, action string, mayPrompt bool) (result authorization, err error) {
	var flags uint32
	if mayPrompt {
		flags = 1
	}
	err = p.object.CallWithContext(ctx, authority+".CheckAuthorization", 0, p.subject, action, map[string]string{}, flags, rand.Text()).Store(&result)
	return result, err
}

// forget revokes an authorization that a site's rule has made polkit remember, and reports whether it did. That
// works only in a login session.
func (p polkit) forget(ctx context.Context, a authorization) bool {
	id := a.Details[remembered]
	return id != "" && p.object.CallWithContext(ctx, authority+".RevokeTemporaryAuthorizationById", 0, id).Err == nil
}

// process names a process of this user's by its start time too, since a pid is used again.
func process(pid int) (subject, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return subject{}, err
	}
	// The program's name may hold anything. The start time is the twentieth field after it.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 20 {
		return subject{}, errors.New("its status is cut short")
	}
	started, err := strconv.ParseUint(fields[19], 10, 64)
	return subject{"unix-process", map[string]dbus.Variant{
		"pid": dbus.MakeVariant(uint32(pid)), "start-time": dbus.MakeVariant(started), "uid": dbus.MakeVariant(int32(os.Getuid())),
	}}, err
}

func promptInTerminal(ctx context.Context) (stop func()) {
	ready, signal, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	defer ready.Close()
	ctx, cancel := context.WithCancel(ctx)
	// It ends at once where there is no terminal. It stands back for a desktop's agent only if the person can see that
	// desktop, and because polkit never turns to a fallback for a process outside a login session.
	cmd := exec.CommandContext(ctx, "/usr/bin/pkttyagent", "--notify-fd=3", "--process="+strconv.Itoa(os.Getpid()))
	if HasDisplay(ctx) && os.Getenv("SSH_CONNECTION") == "" {
		cmd.Args = append(cmd.Args, "--fallback")
	}
	cmd.ExtraFiles, cmd.WaitDelay = []*os.File{signal}, systemPatience
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // Lets it turn the terminal's echo back on.
	if errors.Join(cmd.Start(), signal.Close(), ready.SetReadDeadline(time.Now().Add(5*systemPatience))) == nil {
		_, _ = io.Copy(io.Discard, ready) // It closes the pipe once it has registered.
	}
	return func() {
		cancel()
		_ = cmd.Wait() // It ends by the signal.
	}
}
