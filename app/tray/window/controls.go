package window

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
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

type picker struct {
	widget.Select
	w       *Window
	focused bool
}

// picker returns a menu at its first option. picked is called only for what the person picks.
func (w *Window) picker(options []string, picked func(index int)) *picker {
	p := &picker{w: w}
	p.Options, p.Selected = options, options[0]
	// A Select is as wide as its placeholder.
	p.PlaceHolder = slices.MaxFunc(options, func(a, b string) int { return int(look.Body.Measure(a).Width - look.Body.Measure(b).Width) })
	p.OnChanged = func(string) { picked(p.SelectedIndex()) }
	p.ExtendBaseWidget(p)
	return p
}

func (p *picker) set(index int) {
	p.Selected = p.Options[index]
	p.Refresh()
}

func (p *picker) CreateRenderer() fyne.WidgetRenderer {
	return look.WithRing(outlined{p.Select.CreateRenderer(), look.NewPanel("", theme.ColorNameInputBorder, theme.InputRadiusSize())},
		theme.InputRadiusSize(), &p.focused)
}

func (p *picker) FocusGained() { p.focused = true; p.Refresh(); p.w.reveal(p) }
func (p *picker) FocusLost()   { p.focused = false; p.Refresh() }

// TypedKey leaves out Fyne's left and right arrows, which would change a setting with each press.
func (p *picker) TypedKey(event *fyne.KeyEvent) {
	if !p.w.typedKey(event) && (look.IsEnter(event) || slices.Contains([]fyne.KeyName{fyne.KeySpace, fyne.KeyUp, fyne.KeyDown}, event.Name)) {
		p.Select.TypedKey(&fyne.KeyEvent{Name: fyne.KeySpace})
	}
}

// outlined gives a Select the border that a text field has.
type outlined struct {
	fyne.WidgetRenderer
	border *look.Panel
}

func (r outlined) Layout(size fyne.Size) { r.WidgetRenderer.Layout(size); r.border.Resize(size) }
func (r outlined) Refresh()              { r.WidgetRenderer.Refresh(); r.border.Refresh() }

func (r outlined) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.border)
}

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

func (t *toggle) FocusGained()   { t.focused = true; t.Refresh(); t.w.reveal(t) }
func (t *toggle) FocusLost()     { t.focused = false; t.Refresh() }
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

func (r *toggleRenderer) MinSize() fyne.Size           { return fyne.NewSize(toggleWidth, toggleHeight) }
func (r *toggleRenderer) Objects() []fyne.CanvasObject { return []fyne.CanvasObject{r.track, r.knob} }
func (r *toggleRenderer) Destroy()                     {}
