package dialog

import (
	"math"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

const (
	rowHeight = 20
	// The dialog makes room for between so many rows. The rest are scrolled to.
	leastRows, mostRows = 3, 8
	wellPad             = 10
	// pagePad is the part of the padding above and below that scrolls. With it one row fills the least scroller that Fyne has.
	pagePad = 6
)

// command shows the exact text of a call in a well. Only the rows in sight are drawn, so the longest opens at once.
type command struct {
	widget.BaseWidget
	sheet *sheet
	text  string
	// rows is text broken to fit width, beside a gutter for line numbers.
	rows          []row
	width, gutter float32
	// room is how many of them may be in sight.
	room int

	well   *look.Panel
	page   *fyne.Container
	scroll *container.Scroll
	// onMove is told when what is in sight has changed. beyond takes the scrolling that the well has no room for.
	onMove func()
	beyond *container.Scroll
}

func (s *sheet) newCommand() *command {
	c := &command{sheet: s, well: look.NewPanel(look.ColorSunken, look.ColorBorder, 8), onMove: func() {}}
	c.page = container.New(pageLayout{c})
	c.scroll = container.NewVScroll(c.page)
	c.scroll.OnScrolled = func(fyne.Position) { c.draw() }
	c.ExtendBaseWidget(c)
	return c
}

// set shows a text from its start, in a well that is to be width wide.
func (c *command) set(text string, width float32) {
	c.text, c.width, c.gutter, c.room = text, 0, 0, mostRows
	if lines := strings.Count(text, "\n") + 1; lines > 1 {
		c.gutter = measureCode(strconv.Itoa(lines)) + 12
	}
	c.fit(width)
	c.scroll.ScrollToTop()
	c.draw()
}

func measureCode(text string) float32 { return look.Code.Measure(text).Width }

func (c *command) fit(width float32) {
	if width != c.width && width > 0 {
		c.width, c.rows = width, breakRows(c.text, width-c.gutter-2*wellPad-look.Gap, measureCode)
		c.yield(0)
	}
}

// yield gives up rows to free a height, as far as it can.
func (c *command) yield(height float32) {
	if height > 0 {
		c.room = max(leastRows, min(len(c.rows), c.room)-int(math.Ceil(float64(height/rowHeight))))
	}
	c.scroll.SetMinSize(fyne.NewSize(0, float32(min(len(c.rows), c.room))*rowHeight+2*pagePad))
}

func (c *command) Resize(size fyne.Size) {
	if size != c.Size() {
		c.fit(size.Width)
		c.BaseWidget.Resize(size)
		c.draw()
	}
}

// unseen returns how many rows are wholly or partly below what is in sight.
func (c *command) unseen() int {
	height := max(c.scroll.Size().Height, c.scroll.MinSize().Height)
	return max(0, len(c.rows)-int((c.scroll.Offset.Y+height-pagePad)/rowHeight))
}

func (c *command) draw() {
	c.page.Objects = nil
	first := int((c.scroll.Offset.Y - pagePad) / rowHeight)
	for i := max(0, first); i < min(len(c.rows), len(c.rows)-c.unseen()+1); i++ {
		at := fyne.NewPos(wellPad+c.gutter, pagePad+float32(i)*rowHeight)
		if number := strconv.Itoa(c.rows[i].line); c.gutter > 0 && c.rows[i].line > 0 {
			c.write(number, theme.ColorNameDisabled, at.SubtractXY(measureCode(number)+12, 0))
		}
		for _, run := range c.rows[i].runs() {
			ink := theme.ColorNameForeground
			if run.escaped {
				// The mark sets an escape apart from the same letters typed out.
				mark := look.NewPanel(look.Warn.Wash(), "", 3)
				mark.Move(at.AddXY(0, 1))
				mark.Resize(fyne.NewSize(measureCode(run.text), rowHeight-2))
				c.page.Objects, ink = append(c.page.Objects, mark), look.Warn.Ink()
			}
			c.write(run.text, ink, at)
			at.X += measureCode(run.text)
		}
	}
	c.page.Refresh()
	c.onMove()
}

func (c *command) write(text string, ink fyne.ThemeColorName, at fyne.Position) {
	drawn := &canvas.Text{Text: text, Color: theme.Color(ink), TextSize: theme.Size(look.Code.Size), TextStyle: look.Code.Font}
	drawn.Move(at)
	drawn.Resize(fyne.NewSize(measureCode(text), rowHeight))
	c.page.Objects = append(c.page.Objects, drawn)
}

// pageLayout gives the page the height of all its rows, drawn or not.
type pageLayout struct{ *command }

func (pageLayout) Layout([]fyne.CanvasObject, fyne.Size) {}
func (l pageLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, float32(len(l.rows))*rowHeight+2*pagePad)
}

func (c *command) CreateRenderer() fyne.WidgetRenderer {
	return commandRenderer{widget.NewSimpleRenderer(look.Inset(0, 0, c.well, look.Inset(2, wellPad-pagePad, c.scroll))), c}
}

type commandRenderer struct {
	fyne.WidgetRenderer
	command *command
}

// Refresh draws anew, as the theme may have changed.
func (r commandRenderer) Refresh() {
	r.command.draw()
	r.WidgetRenderer.Refresh()
}

func (c *command) FocusGained() { c.outline(theme.ColorNameInputBorder) }
func (c *command) FocusLost()   { c.outline(look.ColorBorder) }

func (c *command) outline(color fyne.ThemeColorName) {
	c.well.Border = color
	c.well.Refresh()
}

// TypedRune takes text that has nowhere to go as a sign that the person means to type in another window.
func (c *command) TypedRune(rune) { c.sheet.disarm() }

func (c *command) TypedKey(event *fyne.KeyEvent) {
	if c.sheet.takes(event) {
		return
	}
	const all = 1 << 24
	page := float32(c.room-1) * rowHeight
	step := map[fyne.KeyName]float32{
		fyne.KeyUp: -rowHeight, fyne.KeyPageUp: -page, fyne.KeyHome: -all,
		fyne.KeyDown: rowHeight, fyne.KeyPageDown: page, fyne.KeyEnd: all,
	}[event.Name]
	if scrollBy(c.scroll, step) {
		c.draw()
	} else {
		scrollBy(c.beyond, step)
	}
}

// scrollBy reports whether there was room to move.
func scrollBy(scroll *container.Scroll, step float32) bool {
	from := scroll.Offset.Y
	to := max(0, min(from+step, scroll.Content.MinSize().Height-scroll.Size().Height))
	scroll.ScrollToOffset(fyne.NewPos(0, to))
	return to != from
}

// TypedShortcut lets the command be copied.
func (c *command) TypedShortcut(shortcut fyne.Shortcut) {
	if copying, ok := shortcut.(*fyne.ShortcutCopy); ok && c.sheet.armed {
		copying.Clipboard.SetContent(c.text)
	}
}
