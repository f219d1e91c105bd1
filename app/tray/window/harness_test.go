package window

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/platform/keychain"
	"github.com/beamguard/beam/platform/managed"
	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/paths"
)

// builtHook is the real beam-hook.
var builtHook string

// TestMain empties the environment, so that no test can find the agents of whoever runs it.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "beam-window-")
	if err != nil {
		panic(err)
	}
	builtHook = filepath.Join(dir, paths.Program("beam-hook"))
	if out, err := exec.Command("go", "build", "-trimpath", "-o", builtHook, "github.com/beamguard/beam/cmd/beam-hook").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains([]string{"TMPDIR", "TMP", "TEMP", "SYSTEMROOT"}, strings.ToUpper(name)) {
			_ = os.Unsetenv(name)
		}
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// desk is a person at the window, in a home of their own. The test's goroutine is the UI thread.
type desk struct {
	*Window
	t    *testing.T
	home string
	// roots takes the place of the system's folders.
	roots managed.Roots

	mu    sync.Mutex
	queue []func()
	// asked holds the reasons for which the system was to authenticate, and refusal is what it answers.
	asked   []string
	refusal error
	// atLogin stands for the login item, which on some systems is not in the home folder.
	atLogin atomic.Bool
}

func newDesk(t *testing.T) *desk { return newDeskIn(t, theme.VariantLight) }

func newDeskIn(t *testing.T, variant fyne.ThemeVariant) *desk {
	home, err := filepath.EvalSymlinks(t.TempDir())
	d := &desk{t: t, home: home}
	must.Succeed(d.t, err)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	app, stateDir := test.NewApp(), d.path(".beam")
	test.ApplyTheme(t, look.Fixed(variant))
	authenticate := func(_ context.Context, reason string, _ int) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.asked = append(d.asked, reason)
		return d.refusal
	}
	d.Window = New(app, Deps{stateDir, "1.0.0", approval.NewBroker(approval.Folder(stateDir), settings.ForBroker(stateDir), authenticate)})
	d.authenticate, d.rereadEvery = authenticate, 100*time.Millisecond
	d.onUI = func(run func()) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.queue = append(d.queue, run)
	}
	d.machine = func() (setup.Machine, error) {
		machine, err := d.deps.machine()
		machine.Host.Roots = d.roots
		return machine, err
	}
	d.ownHook = func(setup.Machine) (install.Hook, error) {
		return install.Hook{Path: builtHook, StateDir: stateDir}, nil
	}
	d.keys = func(dir string, fallback bool) keys.Store {
		return keys.Store{Dir: dir, FileFallback: fallback, Keychain: noKeychain{}}
	}
	d.login = func(_ context.Context, _ string, _, wanted bool) error {
		d.atLogin.Store(wanted)
		return nil
	}
	t.Cleanup(func() {
		d.Close()
		d.running.Wait()
	})
	return d
}

// noKeychain is a machine that has none, whatever the one that runs the tests has.
type noKeychain struct{}

func (noKeychain) Name() string                                { return "keychain" }
func (noKeychain) Check(context.Context) error                 { return keychain.ErrAbsent }
func (noKeychain) Set(context.Context, string, string) error   { return keychain.ErrAbsent }
func (noKeychain) Get(context.Context, string) (string, error) { return "", keychain.ErrAbsent }
func (noKeychain) Remove(context.Context, string) error        { return keychain.ErrAbsent }

func (d *desk) path(name string) string { return filepath.Join(d.home, name) }

func (d *desk) write(name, text string) {
	d.t.Helper()
	must.Succeed(d.t, os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	must.Succeed(d.t, os.WriteFile(d.path(name), []byte(text), 0o600))
}

// read returns "" for a file that is not there.
func (d *desk) read(name string) string {
	data, _ := os.ReadFile(d.path(name))
	return string(data)
}

func (d *desk) log(entries ...journal.Entry) {
	d.t.Helper()
	for _, entry := range entries {
		must.Succeed(d.t, journal.Append(d.deps.StateDir, entry))
	}
}

// hook puts the hook into agents, as beam setup would.
func (d *desk) hook(names ...string) {
	d.t.Helper()
	machine, hook, err := d.machineAndHook()
	must.Succeed(d.t, err)
	for _, name := range names {
		agent, err := install.Named(name)
		must.Succeed(d.t, err)
		_, err = agent.Site(machine.Host).Install(machine.Host, hook)
		must.Succeed(d.t, err)
	}
}

// until runs the UI thread until something is so.
func (d *desk) until(what string, so func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		d.mu.Lock()
		queue := d.queue
		d.queue = nil
		d.mu.Unlock()
		for _, run := range queue {
			run()
		}
		if so() {
			return
		}
		if time.Now().After(deadline) {
			d.t.Fatalf("gave up waiting for %s. The window says:\n%s", what, d.text())
		}
	}
}

// visible lists what is drawn: the sheet if there is one, or else the page.
func (d *desk) visible() (all []fyne.CanvasObject) {
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		if !object.Visible() {
			return
		}
		all = append(all, object)
		var inside []fyne.CanvasObject
		switch o := object.(type) {
		case *fyne.Container:
			inside = o.Objects
		case fyne.Widget:
			inside = test.WidgetRenderer(o).Objects()
		}
		for _, o := range inside {
			walk(o)
		}
	}
	if d.sheet != nil {
		walk(d.sheet.root)
	} else {
		walk(d.window.Content())
	}
	return all
}

// text is what can be read in the window, as it is drawn but without wrapping.
func (d *desk) text() string {
	var lines []string
	for _, object := range d.visible() {
		switch o := object.(type) {
		case *look.Text:
			lines = append(lines, o.Lines(1e9)...)
		case *button:
			lines = append(lines, "["+o.Text+"]")
		}
	}
	return strings.Join(lines, "\n")
}

func (d *desk) see(texts ...string) {
	d.t.Helper()
	for _, text := range texts {
		d.until(fmt.Sprintf("%q", text), func() bool { return strings.Contains(d.text(), text) })
	}
}

func (d *desk) seeNo(text string) {
	d.t.Helper()
	d.until(fmt.Sprintf("%q to go", text), func() bool { return !strings.Contains(d.text(), text) })
}

// click presses the first button with the label.
func (d *desk) click(label string) {
	d.t.Helper()
	d.see("[" + label + "]")
	for _, object := range d.visible() {
		if b, ok := object.(*button); ok && b.Text == label {
			test.Tap(b)
			return
		}
	}
}

func (d *desk) focused() fyne.Focusable { return d.window.Canvas().Focused() }

func (d *desk) press(names ...fyne.KeyName) {
	for _, name := range names {
		switch event := (&fyne.KeyEvent{Name: name}); {
		case name == fyne.KeyTab:
			d.window.Canvas().FocusNext()
		case d.focused() != nil:
			d.focused().TypedKey(event)
		default:
			d.window.Canvas().OnTypedKey()(event)
		}
	}
}

func (d *desk) typeText(text string) {
	for _, r := range text {
		d.focused().TypedRune(r)
	}
}

func (d *desk) setting(key string) *settingRow {
	d.t.Helper()
	view, _ := d.views[Settings].(*settingsView)
	row := view.rows[slices.IndexFunc(view.rows, func(r *settingRow) bool { return r.Key == key })]
	d.until("the settings to be read", func() bool { return view.rows[0].value != "" })
	return row
}

func (d *desk) flip(key string) {
	d.t.Helper()
	control, _ := d.setting(key).control.(*toggle)
	test.Tap(control)
}
