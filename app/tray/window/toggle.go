package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

// toggle is an on and off switch. It does not move by itself: flipped decides, and calls set.
type toggle struct {
	widget.DisableableWidget
	w           *Window
	on, focused bool
	flipped     func(on bool)
}

func (w *Window) toggle(flipped func(on bool)) *toggle {
	t := &toggle{w: w, flipped: flipped}
	t.ExtendBaseWidget(t)
	return t
}

func (t *toggle) set(on bool) { t.on = on; t.Refresh() }

func (t *toggle) Tapped(*fyne.PointEvent) {
	if !t.Disabled() {
		t.flipped(!t.on)
	}
}

func (t *toggle) Cursor() desktop.Cursor {
	if t.Disabled() {
		return desktop.DefaultCursor
	}
	return desktop.PointerCursor
}

func (t *toggle) FocusGained() { t.focused = true; t.Refresh(); t.w.reveal(t) }

func (t *toggle) FocusLost() { t.focused = false; t.Refresh() }

func (t *toggle) TypedRune(rune) {}

func (t *toggle) TypedKey(event *fyne.KeyEvent) {
	if !t.w.typedKey(event) && (look.IsEnter(event) || event.Name == fyne.KeySpace) {
		t.Tapped(nil)
	}
}

const toggleWidth, toggleHeight, knobInset = 40, 22, 3

func (t *toggle) CreateRenderer() fyne.WidgetRenderer {
	return look.WithRing(&toggleRenderer{t, &canvas.Rectangle{CornerRadius: toggleHeight / 2}, &canvas.Circle{}}, toggleHeight/2, &t.focused)
}

type toggleRenderer struct {
	toggle *toggle
	track  *canvas.Rectangle
	knob   *canvas.Circle
}

func (r *toggleRenderer) Layout(fyne.Size) {
	at := fyne.NewSquareOffsetPos(knobInset)
	if r.toggle.on {
		at.X += toggleWidth - toggleHeight
	}
	r.track.Resize(r.MinSize())
	r.knob.Resize(fyne.NewSquareSize(toggleHeight - 2*knobInset))
	r.knob.Move(at)
}

func (r *toggleRenderer) Refresh() {
	track, knob := theme.ColorNameDisabled, theme.ColorNameForegroundOnPrimary
	switch {
	case r.toggle.Disabled():
		track, knob = theme.ColorNameButton, theme.ColorNameDisabled
	case r.toggle.on:
		track = theme.ColorNamePrimary
	}
	r.track.FillColor, r.knob.FillColor = theme.Color(track), theme.Color(knob)
	r.Layout(r.MinSize())
	r.track.Refresh()
	r.knob.Refresh()
}

func (r *toggleRenderer) MinSize() fyne.Size { return fyne.NewSize(toggleWidth, toggleHeight) }

func (r *toggleRenderer) Objects() []fyne.CanvasObject { return []fyne.CanvasObject{r.track, r.knob} }

func (r *toggleRenderer) Destroy() {}
