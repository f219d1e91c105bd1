package look

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Panel is a rectangle that follows the theme. An empty colour name draws nothing. Call Refresh after changing a field.
type Panel struct {
	widget.BaseWidget
	Fill, Border fyne.ThemeColorName
	Radius       float32
}

// NewPanel returns a panel, to be laid behind other objects with Inset.
func NewPanel(fill, border fyne.ThemeColorName, radius float32) *Panel {
	p := &Panel{Fill: fill, Border: border, Radius: radius}
	p.ExtendBaseWidget(p)
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Panel) CreateRenderer() fyne.WidgetRenderer {
	shape := &canvas.Rectangle{}
	r := &panelRenderer{widget.NewSimpleRenderer(shape), p, shape}
	r.Refresh()
	return r
}

type panelRenderer struct {
	fyne.WidgetRenderer
	panel *Panel
	shape *canvas.Rectangle
}

func (r *panelRenderer) Refresh() {
	r.shape.FillColor, r.shape.StrokeWidth, r.shape.CornerRadius = color.Transparent, 0, r.panel.Radius
	if r.panel.Fill != "" {
		r.shape.FillColor = theme.Color(r.panel.Fill)
	}
	if r.panel.Border != "" {
		r.shape.StrokeColor, r.shape.StrokeWidth = theme.Color(r.panel.Border), 1
	}
	r.shape.Refresh()
}

// Notice is a sentence on a wash of its tone, after that tone's sign.
func Notice(tone Tone, text string) *fyne.Container {
	sign := theme.InfoIcon()
	switch tone {
	case Good:
		sign = theme.ConfirmIcon()
	case Warn, Bad:
		sign = theme.WarningIcon()
	}
	icon := widget.NewIcon(theme.NewColoredResource(sign, tone.Ink()))
	return Inset(0, 0, NewPanel(tone.Wash(), "", 8), Inset(12, 9, TopRow(Gap, icon, Grow(NewText(text, Body.In(tone))))))
}

// Badge is a word or two in a coloured pill. It fills the width that it is given, so it belongs in a Row.
type Badge struct {
	widget.BaseWidget
	// Label holds the words. Change them with Set.
	Label *Text
	pill  *Panel
}

// NewBadge returns a badge.
func NewBadge(text string, tone Tone) *Badge {
	b := &Badge{Label: NewLine("", Label), pill: NewPanel("", "", 10)}
	b.ExtendBaseWidget(b)
	b.Set(text, tone)
	return b
}

// Set changes the badge's words and tone.
func (b *Badge) Set(text string, tone Tone) {
	b.Label.Text, b.Label.Style, b.pill.Fill = text, b.Label.Style.In(tone), tone.Wash()
	b.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (b *Badge) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(Inset(0, 0, b.pill, Inset(9, 2, Row(0, b.Label))))
}
