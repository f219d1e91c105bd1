package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

// The controls here are Fyne's, made fit for the keyboard: each shows that it has the focus, scrolls into view, and lets
// the window's keys through.

type button struct {
	look.Button
	w *Window
	// of names what the button acts on, so that the focus can find it again when a page is drawn anew.
	of string
}

func (w *Window) button(label string, tapped func()) *button {
	b := &button{w: w}
	b.Text, b.OnTapped = label, tapped
	b.ExtendBaseWidget(b)
	return b
}

func (w *Window) mainButton(label string, tapped func()) *button {
	b := w.button(label, tapped)
	b.Importance = widget.HighImportance
	return b
}

func (w *Window) quietButton(label string, tapped func()) *button {
	b := w.button(label, tapped)
	b.Importance = widget.LowImportance
	return b
}

func (b *button) on(what string) *button {
	b.of = what
	return b
}

func (b *button) FocusGained() { b.Button.FocusGained(); b.w.reveal(b) }

func (b *button) TypedKey(event *fyne.KeyEvent) {
	if !b.w.typedKey(event) && (look.IsEnter(event) || event.Name == fyne.KeySpace) {
		b.Tapped(nil)
	}
}

type field struct {
	widget.Entry
	w *Window
	// down is what the down arrow does, if anything.
	down func()
}

func (w *Window) field(placeholder string) *field {
	f := &field{w: w}
	f.PlaceHolder, f.Wrapping, f.Scroll = placeholder, fyne.TextWrap(fyne.TextTruncateClip), fyne.ScrollHorizontalOnly
	f.ExtendBaseWidget(f)
	return f
}

func (f *field) FocusGained() { f.Entry.FocusGained(); f.w.reveal(f) }

func (f *field) TypedKey(event *fyne.KeyEvent) {
	switch {
	case f.w.typedKey(event):
	case event.Name == fyne.KeyDown && f.down != nil:
		f.down()
	default:
		f.Entry.TypedKey(event)
	}
}

func (f *field) TypedShortcut(typed fyne.Shortcut) {
	if !f.w.typedShortcut(typed) {
		f.Entry.TypedShortcut(typed)
	}
}
