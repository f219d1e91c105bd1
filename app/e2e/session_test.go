//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/beamguard/beam/platform/bus"
)

// startServer starts a program that runs until the test ends.
func startServer(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.WaitDelay = time.Second
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have ended already.
		_ = cmd.Wait()
	})
}

// startAndReadLine is startServer for a program that prints its address once it is ready.
func startAndReadLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	startServer(t, cmd)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("%s did not start: %v", cmd, err)
	}
	return strings.TrimSpace(line)
}

func mustBeSandboxed(t *testing.T) {
	t.Helper()
	if os.Getenv(insideVariable) == "" {
		t.Fatal("this works only in the sandbox")
	}
}

// startSessionBus gives the sandbox a session bus, and connects to it. A service that the bus starts has a display
// only if startScreen came first.
func startSessionBus(t *testing.T) *dbus.Conn {
	t.Helper()
	mustBeSandboxed(t)
	write(t, "/etc/machine-id", strings.Repeat("be", 16)+"\n")
	const runtimeDir = "/tmp/run"
	check(t, os.MkdirAll(runtimeDir, 0o700))
	t.Setenv("XDG_RUNTIME_DIR", runtimeDir)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", startAndReadLine(t,
		exec.Command("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:path="+runtimeDir+"/bus")))
	conn, err := bus.Session(t.Context())
	check(t, err)
	return conn
}

// waitForBusName waits until a program has taken a name on the bus.
func waitForBusName(t *testing.T, conn *dbus.Conn, name string) {
	t.Helper()
	waitUntil(t, name+" is on the bus", func() (owned bool) {
		check(t, conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned))
		return owned
	})
}

// screen is an X server with a window manager.
type screen struct {
	t *testing.T
	// command makes a command that reaches the screen.
	command func(argv ...string) *exec.Cmd
}

const screenFonts = `<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir><cachedir>/tmp/fonts</cachedir>
<alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
<alias><family>sans</family><prefer><family>DejaVu Sans</family></prefer></alias></fontconfig>`

// Shared memory is off because a client may be in another IPC namespace.
var xvfb = []string{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset", "-nolisten", "tcp", "-extension", "MIT-SHM"}

// startScreen gives the sandbox a display.
func startScreen(t *testing.T) screen {
	t.Helper()
	mustBeSandboxed(t)
	write(t, "/etc/fonts/fonts.conf", screenFonts)
	t.Setenv("NO_AT_BRIDGE", "1")
	s := screen{t, func(argv ...string) *exec.Cmd { return exec.Command(argv[0], argv[1:]...) }}
	s.start(func(display string) { t.Setenv("DISPLAY", display) })
	return s
}

// startScreen gives the Windows machine a display.
func (w *wine) startScreen() screen {
	w.t.Helper()
	write(w.t, w.root+"/tmp/fonts.conf", screenFonts)
	s := screen{w.t, func(argv ...string) *exec.Cmd {
		return w.command(context.Background(), append([]string{"--die-with-parent"}, argv...)...)
	}}
	s.start(func(display string) { w.env = append(w.env, "DISPLAY="+display) })
	// Wine's desktop has started without one.
	check(w.t, w.command(w.t.Context(), "sh", "-c", "wineserver --kill; wineserver --wait").Run())
	w.boot()
	return s
}

func (s screen) start(use func(display string)) {
	s.t.Helper()
	use(":" + startAndReadLine(s.t, s.command(xvfb...)))
	startAndReadLine(s.t, s.command("openbox", "--sm-disable", "--startup", "echo ready"))
}

// xdotool runs that program, as in xdotool("key", "Escape").
func (s screen) xdotool(args ...string) string {
	s.t.Helper()
	output, err := s.command(append([]string{"xdotool"}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("xdotool %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// windows returns the ids of the visible windows whose title holds the text.
func (s screen) windows(title string) []string {
	s.t.Helper()
	output, err := s.command("xdotool", "search", "--onlyvisible", "--name", regexp.QuoteMeta(title)).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed { // It fails when it finds none.
		check(s.t, err)
	} else if strings.Contains(string(exit.Stderr), "BadWindow") {
		return s.windows(title) // Some window went while it searched, which says nothing of this one.
	}
	return strings.Fields(string(output))
}

// window waits for a window to have the keyboard, and returns its id.
func (s screen) window(title string) (id string) {
	s.t.Helper()
	waitUntil(s.t, "the window "+title+" has the keyboard", func() (ok bool) {
		id, ok = s.inFront(title)
		return ok
	})
	return id
}

// inFront returns the window that has the keyboard, and whether its title holds the text.
func (s screen) inFront(title string) (id string, ok bool) {
	s.t.Helper()
	active, _ := s.command("xdotool", "getactivewindow").Output() // It fails when there is none.
	id = strings.TrimSpace(string(active))
	return id, slices.Contains(s.windows(title), id)
}

func (s screen) waitForNoWindow(title string) {
	s.t.Helper()
	waitUntil(s.t, "the window "+title+" is gone", func() bool { return len(s.windows(title)) == 0 })
}

// screenshot saves a window, or with "root" the whole screen, as a PNG file.
func (s screen) screenshot(window, path string) {
	s.t.Helper()
	image, err := s.command("import", "-window", window, "png:-").Output()
	check(s.t, err)
	write(s.t, path, string(image))
}

// typeLine types text into the window that has the keyboard, and presses Enter.
func (s screen) typeLine(text string) {
	s.t.Helper()
	s.xdotool("type", "--", text)
	s.xdotool("key", "Return")
}

// typeAtPrompt runs a command in a terminal, types the answer when the prompt shows, and returns all that was shown.
func typeAtPrompt(t *testing.T, command, prompt, answer string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "script", "-qec", "tty; "+command, "/dev/null")
	keyboard, inErr := cmd.StdinPipe()
	terminal, outErr := cmd.StdoutPipe()
	check(t, errors.Join(inErr, outErr, cmd.Start()))
	var shown strings.Builder
	for !strings.Contains(shown.String(), prompt) {
		if _, err := io.CopyN(&shown, terminal, 1); err != nil {
			t.Fatalf("%q never showed:\n%s", prompt, &shown)
		}
	}
	// A prompt may drop what is typed before it has turned echo off.
	waitUntil(t, "echo is off", func() bool {
		return strings.Contains(run(t, "stty", "-a", "-F", strings.Fields(shown.String())[0]), " -echo ")
	})
	_, err := io.WriteString(keyboard, answer)
	check(t, err)
	_, err = io.Copy(&shown, terminal)
	check(t, errors.Join(err, cmd.Wait()))
	return shown.String()
}
