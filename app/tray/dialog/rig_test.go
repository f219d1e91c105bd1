package dialog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/approval"
)

// handLoop is a UI thread on which time passes, and slow work ends, only when a test says so.
type handLoop struct {
	time   time.Time
	timers []timer
	work   []func()
}

type timer struct {
	due time.Time
	f   func()
}

func (l *handLoop) now() time.Time { return l.time }

func (l *handLoop) after(d time.Duration, f func()) {
	l.timers = append(l.timers, timer{l.time.Add(d), f})
}

func (l *handLoop) aside(work func() error, done func(error)) {
	l.work = append(l.work, func() { done(work()) })
}

func (l *handLoop) pass(d time.Duration) {
	for end := l.time.Add(d); ; {
		slices.SortStableFunc(l.timers, func(a, b timer) int { return a.due.Compare(b.due) })
		if len(l.timers) == 0 || l.timers[0].due.After(end) {
			l.time = end
			return
		}
		next := l.timers[0]
		l.time, l.timers = next.due, l.timers[1:]
		next.f()
	}
}

func (l *handLoop) finishWork() {
	for len(l.work) > 0 {
		next := l.work[0]
		l.work = l.work[1:]
		next()
	}
}

// keyboard sends keys as Fyne's desktop driver does.
type keyboard struct{ canvas fyne.Canvas }

func (k keyboard) press(names ...fyne.KeyName) {
	for _, name := range names {
		switch focused := k.canvas.Focused(); {
		case name == fyne.KeyTab:
			k.canvas.FocusNext()
		case focused != nil:
			focused.TypedKey(&fyne.KeyEvent{Name: name})
		default:
			k.canvas.OnTypedKey()(&fyne.KeyEvent{Name: name})
		}
		if name == fyne.KeySpace {
			k.write(" ")
		}
	}
}

func (k keyboard) write(text string) {
	for _, r := range text {
		if focused := k.canvas.Focused(); focused != nil {
			focused.TypedRune(r)
		} else {
			k.canvas.OnTypedRune()(r)
		}
	}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// rig is the approval window, and a record of the answers that it gave.
type rig struct {
	*Approvals
	keyboard
	clock *handLoop
	t     failer
	// given holds each answer as "id choice", with the note or code after it. refusal is what the next one meets.
	given   []string
	refusal error
}

func newApp(t *testing.T) fyne.App {
	app := test.NewTempApp(t)
	app.Settings().SetTheme(look.Theme())
	return app
}

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func newRig(t failer, app fyne.App, pending ...approval.Pending) *rig {
	r := &rig{t: t, clock: &handLoop{time: noon}}
	r.Approvals = NewApprovals(app, func(ctx context.Context, id string, reply approval.Reply) error {
		if err := errors.Join(ctx.Err(), r.refusal); err != nil {
			return err
		}
		r.given = append(r.given, strings.TrimSpace(fmt.Sprint(id, " ", reply.Choice, " ", reply.Note, reply.Code)))
		return nil
	})
	r.loop, r.keyboard = r.clock, keyboard{r.window.Canvas()}
	r.Update(pending)
	return r
}

func armed(t *testing.T, pending ...approval.Pending) *rig {
	r := newRig(t, newApp(t), pending...)
	r.clock.pass(armDelay)
	return r
}

func (r *rig) wantGiven(want ...string) {
	r.t.Helper()
	if r.clock.finishWork(); !slices.Equal(r.given, want) {
		r.t.Fatalf("gave %q, want %q", r.given, want)
	}
}

// words returns the text that is drawn in a window.
func words(window fyne.Window) string {
	var all strings.Builder
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		var inside []fyne.CanvasObject
		if !object.Visible() {
			return
		}
		switch o := object.(type) {
		case *canvas.Text:
			all.WriteString(o.Text)
		case *fyne.Container:
			inside = o.Objects
		case fyne.Widget:
			inside = test.WidgetRenderer(o).Objects()
		}
		for _, each := range inside {
			walk(each)
		}
	}
	walk(window.Content())
	return all.String()
}

func (r *rig) wantShown(want bool, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if shown := words(r.window); strings.Contains(shown, part) != want {
			r.t.Fatalf("%q is shown: %v, want %v\n%s", part, !want, want, shown)
		}
	}
}

func request(id string, edits ...func(*approval.Pending)) approval.Pending {
	p := approval.Pending{Live: true, Request: approval.Request{ID: id, Call: id, Agent: "claude", Project: "/work/shop", Dir: "/work/shop/src",
		Tool: "Bash", Subject: "rm -rf " + id, Rule: "loss.delete", Receipt: "Deletes " + id + ".", Undoable: true,
		Covers: "This exact call.", Asked: noon, Deadline: noon.Add(2 * time.Minute)}}
	for _, edit := range edits {
		edit(&p)
	}
	return p
}

func forGood(p *approval.Pending) { p.Undoable, p.ForGood, p.Code = false, true, "k4xe" }

func left(p *approval.Pending) { p.Live = false }
