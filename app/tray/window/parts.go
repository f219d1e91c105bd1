package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/plain"
)

const (
	margin = look.GapMargin
	// pageWidth is the widest that a page of cards gets.
	pageWidth = 960
)

// cardPage is a page that scrolls as a whole.
type cardPage struct {
	*scroller
	heading fyne.CanvasObject
}

func (w *Window) newCardPage(title, about string) cardPage {
	p := cardPage{w.newScroller(pageWidth), heading(title, look.NewText(about, look.Muted))}
	p.fill()
	return p
}

func (p cardPage) content() fyne.CanvasObject { return p.root }
func (p cardPage) scrolling() *scroller       { return p.scroller }

func (p cardPage) fill(objects ...fyne.CanvasObject) {
	p.set(look.Inset(margin, margin, look.Column(look.GapWide, append([]fyne.CanvasObject{p.heading}, objects...)...)))
}

func heading(title string, about *look.Text) fyne.CanvasObject {
	return look.Column(2, look.NewText(title, look.Title), about)
}

func gap(height float32) fyne.CanvasObject { return look.Inset(0, height/2) }

// sized holds an object at a width, however wide it would like to be.
func sized(width float32, object fyne.CanvasObject) fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSize(width, look.HeightFor(object, width)), object)
}

func centred(object fyne.CanvasObject) fyne.CanvasObject {
	return look.Row(0, look.Grow(), object, look.Grow())
}

// centredText wraps text at a width, and centres each line.
func centredText(text string, style look.Style, width float32) fyne.CanvasObject {
	lines := look.Column(0)
	for _, line := range look.NewText(text, style).Lines(width) {
		lines.Add(centred(look.NewLine(line, style)))
	}
	return lines
}

// tile is a small square of colour with something in its middle.
func tile(side float32, tone look.Tone, inside fyne.CanvasObject) fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSquareSize(side),
		look.Inset(0, 0, look.NewPanel(tone.Wash(), "", side/4), centred(inside)))
}

func icon(resource fyne.Resource, tone look.Tone, side float32) fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSquareSize(side), widget.NewIcon(theme.NewColoredResource(resource, tone.Ink())))
}

// emptyState says why a page has nothing on it, and what would put something there.
func emptyState(picture fyne.Resource, tone look.Tone, title, text string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	column := look.Column(look.Gap, look.Grow(), centred(tile(56, tone, icon(picture, tone, 28))), gap(0),
		centredText(title, look.Heading, 400), centredText(text, look.Muted, 400), gap(0))
	for _, action := range actions {
		column.Add(centred(action))
	}
	column.Objects = append(column.Objects, look.Grow(), gap(48))
	return look.Grow(column)
}

func failedState(title string, err error) fyne.CanvasObject {
	return emptyState(theme.WarningIcon(), look.Bad, title, wording.Sentence(err.Error()))
}

// group is a card of rows, with a hairline between each two.
func group(rows ...fyne.CanvasObject) fyne.CanvasObject {
	column := look.Column(0)
	for i, row := range rows {
		if i > 0 {
			column.Objects = append(column.Objects, hairline())
		}
		column.Objects = append(column.Objects, look.Inset(look.GapWide, 12, row))
	}
	return look.Inset(0, 0, look.NewPanel(look.ColorSurface, look.ColorBorder, 10), column)
}

func hairline() fyne.CanvasObject {
	return look.Inset(0, 0, look.NewPanel(look.ColorBorder, "", 0), gap(1))
}

func section(title string, objects ...fyne.CanvasObject) fyne.CanvasObject {
	return look.Column(look.Gap, append([]fyne.CanvasObject{gap(0), look.NewText(title, look.Strong)}, objects...)...)
}

// well shows a command whole.
func well(text string) fyne.CanvasObject {
	return look.Inset(0, 0, look.NewPanel(look.ColorSunken, "", 8), look.Inset(12, 10, look.NewText(text, look.Code)))
}

// fact is a label and its value.
type fact struct{ label, value string }

// facts sets labels beside their values, and leaves out those that have none.
func facts(all ...fact) fyne.CanvasObject {
	value := look.Caption
	value.Color = theme.ColorNameForeground
	column := look.Column(6)
	for _, f := range all {
		if f.value != "" {
			column.Add(look.TopRow(look.Gap, sized(72, look.NewLine(f.label, look.Caption)), look.Grow(look.NewText(plain.Line(f.value), value))))
		}
	}
	return column
}
