package window

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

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

func (p *picker) FocusLost() { p.focused = false; p.Refresh() }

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

func (r outlined) Refresh() { r.WidgetRenderer.Refresh(); r.border.Refresh() }

func (r outlined) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.border)
}
