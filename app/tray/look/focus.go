package look

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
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
