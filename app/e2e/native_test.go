//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/beamguard/beam/app/tray/native"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/desktop"
)

const (
	systemDialog = "Beam: Claude Code asks for approval"
	codeDialog   = "Beam: type the code"
	noteDialog   = "Beam: a note for"
)

func sampleRequest(name string) approval.Request {
	return approval.Request{
		Version: approval.Version, ID: approval.NewID(name), Call: name, Kind: name, Agent: "claude", Session: "s", Project: project, Repository: project, Tool: "Bash",
		Subject: "rm -rf src && echo '<b>é &amp; ü</b> $(id) \\n_a \u202e'\n\tmake " + name, Rule: "loss.delete",
		Receipt: "Deletes src/: 14 files, 1 with edits that exist nowhere else.", Safer: "commit or copy what matters first",
		Undoable: true, Covers: "This exact command.", Asked: time.Now(), Deadline: time.Now().Add(2 * time.Minute),
	}
}

// pressUntilTaken works the system's dialog by keyboard, once it has been in front long enough to be armed.
func (s screen) pressUntilTaken(keys []string, taken func() bool) {
	s.t.Helper()
	since := time.Now()
	waitUntil(s.t, "the answer is taken", func() bool {
		if _, inFront := s.inFront(systemDialog); !inFront {
			since = time.Now()
		} else if time.Since(since) > 1200*time.Millisecond && !taken() {
			s.xdotool(append([]string{"key"}, keys...)...)
			since = time.Now()
		}
		return taken()
	})
}

func TestSystemDialog(t *testing.T) {
	sandboxed(t, func() {
		folder := approval.Folder(home + "/.beam")
		broker := approval.NewBroker(folder, func(string) approval.Rules { return approval.DefaultRules() }, desktop.Authenticate)
		if err := native.Serve(t.Context(), broker); !errors.Is(err, desktop.ErrNoDialog) || broker.Attended() {
			t.Fatalf("with no display: %v", err)
		}
		s := startScreen(t)
		go func() { _ = native.Serve(t.Context(), broker) }() // If it fails, no window comes.
		waitUntil(t, "the broker is attended", broker.Attended)
		ask := func(ctx context.Context, r approval.Request) chan approval.Answer {
			before, answer := len(broker.Pending()), make(chan approval.Answer, 1)
			go func() { answer <- broker.Ask(ctx, r) }()
			waitUntil(t, "the request is pending", func() bool { return len(broker.Pending()) > before })
			return answer
		}
		want := func(answer chan approval.Answer, choice approval.Choice, note string) {
			t.Helper()
			if got := <-answer; got != (approval.Answer{Choice: choice, Note: note}) {
				t.Fatalf("got %v, want %s %q", got, choice, note)
			}
		}
		// Shift+Tab goes from the text to the last button.
		allowOnce := []string{"shift+Tab", "shift+Tab", "shift+Tab", "space"}

		first, second := ask(t.Context(), sampleRequest("first")), ask(t.Context(), sampleRequest("second"))
		s.window(systemDialog)
		s.xdotool("key", "Return", "space", "y", "Escape")
		want(first, approval.Deny, "")
		s.pressUntilTaken(allowOnce, func() bool { return len(second) > 0 })
		want(second, approval.Once, "")
		s.waitForNoWindow(systemDialog)

		noted := ask(t.Context(), sampleRequest("noted"))
		s.window(systemDialog)
		s.xdotool("key", "Tab", "Tab", "space")
		s.window(noteDialog)
		s.typeLine("use git rm")
		want(noted, approval.Deny, "use git rm")

		r := sampleRequest("for good")
		r.Undoable, r.ForGood = false, true
		forGood := ask(t.Context(), r)
		s.pressUntilTaken([]string{"shift+Tab", "space"}, func() bool { return len(s.windows(codeDialog)) > 0 })
		s.window(codeDialog)
		s.typeLine("nope")
		s.window("Beam: that is not the code")
		s.typeLine(broker.Pending()[0].Code)
		want(forGood, approval.ForProject, "")

		// The longest command that a request can hold opens too, and its dialog closes when the agent goes.
		r = sampleRequest("long")
		r.Subject = strings.Repeat("é line\n", approval.MaxSubject/8)
		agent, leave := context.WithCancel(t.Context())
		ask(agent, r)
		s.window(systemDialog)
		leave()
		s.waitForNoWindow(systemDialog)
	})
}

// fakeDesktop stands for the programs of a desktop that Beam asks things of.
type fakeDesktop struct {
	abilities []string
	notified  chan string
}

func (d fakeDesktop) GetCapabilities() ([]string, *dbus.Error) { return d.abilities, nil }
func (d fakeDesktop) GetActive() (bool, *dbus.Error)           { return true, nil }

func (d fakeDesktop) Get(_, _ string) (dbus.Variant, *dbus.Error) { return dbus.MakeVariant(true), nil }

func (d fakeDesktop) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	d.notified <- title + "|" + body
	return 1, nil
}

func TestDesktopProbesAndNotifications(t *testing.T) {
	sandboxed(t, func() {
		ctx := t.Context()
		wantProbes := func(want bool) {
			t.Helper()
			got := [...]bool{desktop.HasDisplay(ctx), desktop.HasTrayHost(ctx), desktop.ScreenReaderOn(ctx), desktop.ScreenLocked(ctx)}
			if got != [...]bool{want, want, want, want} {
				t.Errorf("display, tray, reader and lock are %v", got)
			}
		}
		t.Setenv("DISPLAY", ":0") // It is left over from a desktop that has gone.
		wantProbes(false)
		conn := startSessionBus(t)
		wantProbes(false)

		startScreen(t)
		offer := func(d fakeDesktop, name string, path dbus.ObjectPath, iface string) {
			_, err := conn.RequestName(name, 0)
			check(t, errors.Join(err, conn.Export(d, path, iface)))
		}
		const properties, notifications = "org.freedesktop.DBus.Properties", "org.freedesktop.Notifications"
		offer(fakeDesktop{}, "org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", properties)
		offer(fakeDesktop{}, "org.a11y.Bus", "/org/a11y/bus", properties)
		offer(fakeDesktop{}, "org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver")
		wantProbes(true)

		for ability, want := range map[string]string{"body": "<i>|<b>&\uFFFD\uFFFD\uFFFD", "body-markup": "<i>|&lt;b&gt;&amp;\uFFFD\uFFFD\uFFFD"} {
			d := fakeDesktop{[]string{ability}, make(chan string, 1)}
			offer(d, notifications, "/org/freedesktop/Notifications", notifications)
			check(t, desktop.Notify(ctx, "<i>", "<b>&\x00\u202e\xff"))
			if got := <-d.notified; got != want {
				t.Errorf("a server with %s got %q", ability, got)
			}
		}
	})
}

// buildDesktopProbe puts the program in testdata/desktop on the Windows machine.
func buildDesktopProbe(t *testing.T, w *wine) string {
	t.Helper()
	const probe = `C:\desktop.exe`
	run(t, "env", "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", w.hostPath(probe), "./testdata/desktop")
	return probe
}

func TestSystemDialogOnWindows(t *testing.T) {
	w := newWine(t)
	probe, s := buildDesktopProbe(t, w), w.startScreen()
	wantContains(t, w.run(probe, "probe"), "display true reader false locked false")
	wantContains(t, w.run(probe, "authenticate", "0"), "did not confirm that it is you") // Wine has no such prompt.

	// ask shows the dialog. Its answer is waited for, or with withdraw the request is taken back first.
	ask := func(p approval.Pending) (answer func(withdraw bool) string) {
		var printed bytes.Buffer
		cmd := w.command(t.Context(), "--die-with-parent", "wine", probe, "ask", encode(p))
		cmd.Stdout, cmd.WaitDelay = &printed, 10*time.Second
		asker, err := cmd.StdinPipe()
		check(t, errors.Join(err, cmd.Start()))
		s.window(systemDialog)
		return func(withdraw bool) string {
			if withdraw {
				check(t, asker.Close())
			}
			s.waitForNoWindow("Beam: ")
			check(t, cmd.Wait())
			return printed.String()
		}
	}
	p := approval.Pending{Request: sampleRequest("first"), Live: true}
	answer := ask(p)
	s.xdotool("key", "Return", "space", "y", "Escape")
	wantContains(t, answer(false), `deny "" "" <nil>`)
	wantContains(t, ask(p)(true), `deny "" "" context canceled`)

	p.Undoable, p.ForGood, p.Code = false, true, "k3xw"
	answer = ask(p)
	s.pressUntilTaken([]string{"Tab", "Tab", "Tab", "space"}, func() bool { return len(s.windows(codeDialog)) > 0 })
	s.window(codeDialog)
	s.typeLine("k3xw")
	wantContains(t, answer(false), `once "" "k3xw" <nil>`)
	wantContains(t, w.run(probe, "notify", strings.Repeat("$(calc) ", 99)), "<nil>")
}
