package tray

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	fynedesktop "fyne.io/fyne/v2/driver/desktop"

	"github.com/beamguard/beam/app/hub"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/tray/dialog"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/tray/native"
	"github.com/beamguard/beam/app/tray/window"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/autostart"
)

type tray struct {
	Program
	stateDir string
	broker   *approval.Broker
	hub      *hub.Hub
	studio   *service.Studio
	// ctx ends when the service should, and over is closed once it has.
	ctx  context.Context
	quit context.CancelCauseFunc
	over chan struct{}

	// started is closed once canDraw is known, and Fyne takes work for the UI thread.
	started chan struct{}
	canDraw bool
	// asker is the dialog that was last chosen, and picks carries the id of a request that the person wants to see.
	asker      atomic.Int32
	picks      chan string
	confirming sync.Mutex

	// The rest belongs to the UI thread. The windows are nil unless canDraw.
	panel     fynedesktop.App
	approvals *dialog.Approvals
	confirm   func() *dialog.Confirm
	window    *window.Window
	status    status
	icon      *look.Icon
	menu      string
}

func newTray(p Program, stateDir string) *tray {
	t := &tray{Program: p, stateDir: stateDir, broker: service.NewBroker(stateDir), studio: &service.Studio{StateDir: stateDir},
		over: make(chan struct{}), started: make(chan struct{}), picks: make(chan string, 1)}
	t.ctx, t.quit = context.WithCancelCause(context.Background())
	t.broker.Attend(t.present)
	t.hub = hub.New(stateDir, p.Version, t.broker)
	return t
}

// run returns when the service has ended, or the system has asked the app to.
func (t *tray) run() (err error) {
	app, unusable := t.startFyne()
	if unusable != nil {
		t.runWithoutFyne(unusable)
		return nil
	}
	defer func() {
		// With no session bus, the tray library panics as it closes the connection that it never made.
		if failure, stack := recover(), string(debug.Stack()); failure != nil && !strings.Contains(stack, "systray.nativeEnd") {
			err = fmt.Errorf("crashed: %v\n%s", failure, stack)
		}
	}()
	app.Lifecycle().SetOnStarted(func() {
		// Given a theme before it runs, Fyne would never ask whether the desktop is light or dark.
		app.Settings().SetTheme(look.Theme())
		if t.canDraw {
			t.makeWindows(app)
		}
		close(t.started)
		go t.followRequests()
		go t.survey()
		go t.greet()
		go func() {
			<-t.over
			fyne.Do(app.Driver().Quit)
		}()
	})
	app.Run()
	return nil
}

func (t *tray) startFyne() (app fyne.App, err error) {
	// Fyne panics on a display that it cannot use, such as Wayland with no X server.
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
	}()
	app = t.NewApp(about(t.Version))
	var ok bool
	if t.panel, ok = app.(fynedesktop.App); !ok {
		return nil, errors.New("this build has no desktop driver")
	}
	t.change(func(s *status) { s.health = readHealth(t.stateDir) })

	// For the tray Fyne makes a hidden window, which it can only where there is OpenGL. Showing another would end the process.
	t.canDraw = slices.ContainsFunc(app.Driver().AllWindows(), exists)
	return app, nil
}

// makeWindows lays the approval dialog out now, so that the first request does not wait for fonts to load.
func (t *tray) makeWindows(app fyne.App) {
	t.approvals = dialog.NewApprovals(app, func(ctx context.Context, id string, reply approval.Reply) error {
		return t.broker.Answer(ctx, id, reply, 0)
	})
	t.confirm = sync.OnceValue(func() *dialog.Confirm { return dialog.NewConfirm(app) })
	t.window = window.New(app, t.deps())
	t.window.FollowTheme()
}

// finishChanges keeps the process until the window has done what it began, such as a restore.
func (t *tray) finishChanges() {
	select {
	case <-t.started:
		if t.window != nil {
			t.window.Close()
		}
	default:
	}
}

// about agrees with FyneApp.toml.
func about(version string) fyne.AppMetadata {
	return fyne.AppMetadata{ID: autostart.AppID, Name: "Beam", Version: version, Icon: look.AppIcon.PNG(), Release: true,
		Migrations: map[string]bool{"fyneDo": true}}
}

func (t *tray) deps() window.Deps {
	return window.Deps{StateDir: t.stateDir, Version: t.Version, Broker: t.broker}
}

// exists reports whether the system has made the window.
func exists(w fyne.Window) (made bool) {
	if native, ok := w.(driver.NativeWindow); ok {
		native.RunNative(func(handle any) {
			made = !slices.Contains([]any{driver.X11WindowContext{}, driver.WaylandWindowContext{}, driver.WindowsWindowContext{}, driver.MacWindowContext{}}, handle)
		})
	}
	return made
}

func (t *tray) runWithoutFyne(why error) {
	fmt.Fprintln(t.Err, "beam-tray: cannot use this display:", why)
	t.panel = nil
	close(t.started)
	t.tellOnce("display", "Beam has no icon on this desktop", "Your agents are guarded all the same. “beam approvals” in a terminal shows what is waiting.")
	if err := native.Serve(t.ctx, t.broker); err != nil {
		fmt.Fprintln(t.Err, "beam-tray: agents will ask in their own prompts, as", err)
	}
	<-t.over
}

// onUI runs f on the UI thread, unless the app is ending.
func (t *tray) onUI(f func()) {
	fyne.Do(func() {
		if t.ctx.Err() == nil {
			f()
		}
	})
}

// change edits the status, and shows it. A menu that is set again closes, so that is done only if it differs.
func (t *tray) change(edit func(*status)) {
	edit(&t.status)
	if menu, identity := newMenu(t.status, t); identity != t.menu {
		t.menu = identity
		t.panel.SetSystemTrayMenu(menu)
	}
	if icon, _ := t.status.summary(); icon != t.icon {
		t.icon = icon
		t.panel.SetSystemTrayIcon(icon.PNG())
	}
}

// comeForward answers a second start, which on a desktop with no tray is the way to reach the app.
func (t *tray) comeForward() {
	go func() {
		if <-t.started; t.panel == nil {
			return
		}
		page := window.Activity
		if window.NeedsSetup(t.deps()) {
			page = window.Setup
		}
		t.onUI(func() { t.openWindow(page) })
		if pending := t.broker.Pending(); len(pending) > 0 {
			t.openRequest(pending[0].ID)
		}
	}()
}
