package look

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// ringed draws a ring around a widget while it has the focus.
type ringed struct {
	fyne.WidgetRenderer
	ring    *canvas.Rectangle
	focused *bool
}

// WithRing adds the ring, which stands outside the widget, to what draws one whose corners have a radius.
func WithRing(inner fyne.WidgetRenderer, radius float32, focused *bool) fyne.WidgetRenderer {
	r := &ringed{inner, &canvas.Rectangle{FillColor: color.Transparent, StrokeWidth: 2, CornerRadius: radius + ringGap}, focused}
	r.Refresh()
	return r
}

const ringGap = 3

func (r *ringed) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.ring.Move(fyne.NewSquareOffsetPos(-ringGap))
	r.ring.Resize(size.AddWidthHeight(2*ringGap, 2*ringGap))
}

func (r *ringed) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.ring)
}

func (r *ringed) Refresh() {
	r.ring.StrokeColor, r.ring.Hidden = theme.Color(Accent.Ink()), !*r.focused
	r.ring.Refresh()
	r.WidgetRenderer.Refresh()
}

// IsEnter reports whether a key is either of the Enter keys.
func IsEnter(event *fyne.KeyEvent) bool {
	return event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter
}

// Button is a button that shows the focus by a ring. What embeds it says which keys press it.
type Button struct {
	widget.Button
	focused bool
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	return WithRing(b.Button.CreateRenderer(), theme.InputRadiusSize(), &b.focused)
}

// MinSize gives a label more room at its sides than Fyne does.
func (b *Button) MinSize() fyne.Size {
	if b.Text == "" {
		return b.Button.MinSize()
	}
	return b.Button.MinSize().AddWidthHeight(Gap, 0)
}

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() { b.focused = true; b.Refresh() }

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() { b.focused = false; b.Refresh() }
