// Package dialog holds the small windows in which a person answers: an agent's request, or a confirmation.
//
// A dialog opens over whatever the person is doing and takes the keyboard, so it trusts no input that may have been meant
// for another window. Use it only on the UI thread.
package dialog

import (
	"time"

	"fyne.io/fyne/v2"
)

// armDelay is how long a question is on show, with nobody typing, before it takes an answer.
const armDelay = 700 * time.Millisecond

// loop is the UI thread's dealings with time and with slow work. Tests have one that they turn by hand.
type loop interface {
	now() time.Time
	// after calls f on the UI thread once d has passed.
	after(d time.Duration, f func())
	// aside calls work off the UI thread, then done on it.
	aside(work func() error, done func(error))
}

type fyneLoop struct{}

func (fyneLoop) now() time.Time                  { return time.Now() }
func (fyneLoop) after(d time.Duration, f func()) { time.AfterFunc(d, func() { fyne.Do(f) }) }
func (fyneLoop) aside(work func() error, done func(error)) {
	go func() {
		err := work()
		fyne.Do(func() { done(err) })
	}()
}

// sheet is a dialog's window, and the rules for its input. It is made once and hidden between questions, since making a
// window takes far longer than showing one.
type sheet struct {
	loop
	window  fyne.Window
	visible bool

	// armed is whether input counts. waits numbers the waits for that, so that only the latest arms.
	armed bool
	waits int
	// onArm is told of each change to armed, and onEscape of the Escape key.
	onArm, onEscape func()
}

func newSheet(app fyne.App, title string) *sheet {
	s := &sheet{loop: fyneLoop{}, window: app.NewWindow(title)}
	s.window.SetPadded(false)
	s.window.Canvas().SetOnTypedKey(func(event *fyne.KeyEvent) { s.takes(event) })
	s.window.Canvas().SetOnTypedRune(func(rune) { s.disarm() })
	return s
}

// disarm ignores input until armDelay has passed.
func (s *sheet) disarm() {
	s.waits++
	wait := s.waits
	s.setArmed(false)
	s.after(armDelay, func() {
		if wait == s.waits && s.visible {
			s.setArmed(true)
		}
	})
}

func (s *sheet) setArmed(armed bool) {
	if armed != s.armed {
		s.armed = armed
		s.onArm()
	}
}

// takes reports whether a key is the sheet's affair, and not that of the control which has the focus.
func (s *sheet) takes(event *fyne.KeyEvent) bool {
	if !s.armed {
		return true
	}
	if event.Name == fyne.KeyEscape {
		s.onEscape()
		return true
	}
	return false
}

// show brings the window up at a size, with the focus on a control that answers nothing.
func (s *sheet) show(size fyne.Size, focus fyne.Focusable) {
	s.window.Resize(size)
	s.window.Canvas().Focus(focus)
	if !s.visible {
		s.visible = true
		s.window.CenterOnScreen()
		s.window.Show()
	}
	// The wait starts only now, because showing may have taken longer than it.
	s.disarm()
}

// raise takes the keyboard for a window that is on show already.
func (s *sheet) raise() {
	s.window.RequestFocus()
	s.disarm()
}

func (s *sheet) hide() {
	if s.visible {
		s.visible = false
		s.setArmed(false)
		s.window.Hide()
	}
}
