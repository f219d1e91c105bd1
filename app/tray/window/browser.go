package window

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

// line is what a list shows of one thing.
type line struct {
	id, badge, text, caption, time string
	tone                           look.Tone
}

// browser is a list of any length, with the chosen thing in full beside it.
type browser struct {
	widget.List
	w *Window
	// detail draws the thing at an index. reachedEnd, if set, is called when the last line comes into view.
	detail     func(index int) (body fyne.CanvasObject, actions []fyne.CanvasObject)
	reachedEnd func()

	root   *fyne.Container
	split  *fyne.Container
	card   *look.Panel
	pane   *fyne.Container
	body   *scroller
	footer *fyne.Container

	length int
	lineAt func(index int) line
	// chosen is the id of the thing on show, which stays there when lines come and go around it.
	chosen string
}

func (w *Window) newBrowser(detail func(int) (fyne.CanvasObject, []fyne.CanvasObject)) *browser {
	b := &browser{w: w, detail: detail, root: look.Grow(), card: look.NewPanel(look.ColorSurface, look.ColorBorder, 10),
		body: w.newScroller(pageWidth), footer: look.Row(look.Gap)}
	b.HideSeparators = true
	b.Length = func() int { return b.length }
	b.CreateItem = func() fyne.CanvasObject { return newRow() }
	b.UpdateItem = func(index int, object fyne.CanvasObject) {
		if r, ok := object.(*row); ok && index < b.length {
			l := b.lineAt(index)
			r.show(l, l.id == b.chosen)
		}
		if index == b.length-1 && b.reachedEnd != nil {
			b.reachedEnd()
		}
	}
	// Fyne's own selection is a position, which would slip as lines arrive.
	b.OnSelected = func(index int) {
		b.UnselectAll()
		w.focus(b)
		b.choose(index)
	}
	b.ExtendBaseWidget(b)
	b.pane = look.Inset(0, 0, look.NewPanel(look.ColorSurface, look.ColorBorder, 10),
		look.Inset(1, 1, look.Column(0, look.Grow(b.body.root), hairline(), look.Inset(12, 10, b.footer))))
	b.pane.Hide()
	b.split = container.New(split{}, look.Inset(0, 0, b.card, look.Inset(6, 6, b)), b.pane)
	return b
}

// showInstead puts a message in the list's place.
func (b *browser) showInstead(message fyne.CanvasObject) {
	b.length, b.chosen = 0, ""
	b.pane.Hide()
	b.put(message)
}

func (b *browser) put(object fyne.CanvasObject) {
	if !slices.Contains(b.root.Objects, object) {
		b.root.Objects = []fyne.CanvasObject{object}
		b.root.Refresh()
	}
}

// show replaces the lines. If the list has been scrolled, what is in view stays in view.
func (b *browser) show(length int, lineAt func(int) line) {
	offset, pitch, top := float32(0), rowHeight+theme.Padding(), ""
	if b.length > 0 {
		offset = b.GetScrollOffset()
		top = b.lineAt(min(int(offset/pitch), b.length-1)).id
	}
	b.length, b.lineAt = length, lineAt
	if b.chosen != "" && b.indexOf(b.chosen) < 0 {
		b.closeDetail()
	}
	b.put(b.split)
	b.Refresh()
	if at := b.indexOf(top); offset > 0 && at >= 0 {
		b.ScrollToOffset(offset + float32(at-int(offset/pitch))*pitch)
	}
}

func (b *browser) indexOf(id string) int {
	for i := 0; i < b.length && id != ""; i++ {
		if b.lineAt(i).id == id {
			return i
		}
	}
	return -1
}

func (b *browser) choose(index int) {
	b.chosen = b.lineAt(index).id
	b.drawDetail(index)
	b.body.scroll.ScrollToTop()
	b.ScrollTo(index)
}

func (b *browser) drawDetail(index int) {
	body, actions := b.detail(index)
	focused := slices.IndexFunc(b.footer.Objects, b.w.hasFocus)
	b.footer.Objects = slices.Concat(actions, []fyne.CanvasObject{look.Grow(), b.w.quietButton("Close", b.closeDetail)})
	b.body.set(look.Inset(look.GapWide, look.GapWide, body))
	b.pane.Show()
	b.split.Refresh()
	if focused >= 0 {
		// Every thing of a list has the same buttons.
		if successor, ok := b.footer.Objects[focused].(*button); ok {
			b.w.focus(successor)
		}
	}
}

// redrawDetail is for when the chosen thing has changed.
func (b *browser) redrawDetail() {
	if index := b.indexOf(b.chosen); index >= 0 {
		b.drawDetail(index)
	}
}

func (b *browser) closeDetail() {
	if slices.ContainsFunc(b.footer.Objects, b.w.hasFocus) {
		b.w.focus(b)
	}
	b.chosen = ""
	b.pane.Hide()
	b.split.Refresh()
}

func (b *browser) FocusGained() { b.card.Border = look.Accent.Ink(); b.card.Refresh() }
func (b *browser) FocusLost()   { b.card.Border = look.ColorBorder; b.card.Refresh() }

func (b *browser) TypedKey(event *fyne.KeyEvent) {
	at, page := b.indexOf(b.chosen), int(b.Size().Height/rowHeight)-1
	to, moves := map[fyne.KeyName]int{
		fyne.KeyDown: at + 1, fyne.KeyUp: at - 1, fyne.KeyPageDown: at + page, fyne.KeyPageUp: at - page,
		fyne.KeyHome: 0, fyne.KeyEnd: b.length, fyne.KeySpace: at, fyne.KeyReturn: at, fyne.KeyEnter: at,
	}[event.Name]
	if moves && b.length > 0 {
		b.choose(max(0, min(to, b.length-1)))
	} else {
		b.w.typedKey(event)
	}
}

// split gives the detail, when it is open, its share of the width.
type split struct{}

func (split) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (split) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	list, pane := objects[0], objects[1]
	if pane.Visible() {
		width := max(320, float32(int(size.Width*0.44)))
		pane.Move(fyne.NewPos(size.Width-width, 0))
		pane.Resize(fyne.NewSize(width, size.Height))
		size.Width -= width + 12
	}
	list.Resize(size)
}

const rowHeight = 50

type row struct {
	widget.BaseWidget
	back                *look.Panel
	badge               *look.Badge
	text, caption, time *look.Text
}

func newRow() *row {
	r := &row{back: look.NewPanel("", "", theme.SelectionRadiusSize()), badge: look.NewBadge("", look.Neutral),
		text: look.NewLine("", look.Code), caption: look.NewLine("", look.Caption), time: look.NewLine("", look.Caption)}
	r.ExtendBaseWidget(r)
	return r
}

func (r *row) show(l line, chosen bool) {
	r.text.Text, r.caption.Text, r.time.Text, r.back.Fill = l.text, l.caption, l.time, ""
	if chosen {
		r.back.Fill = theme.ColorNameSelection
	}
	r.badge.Hidden = l.badge == ""
	r.badge.Set(l.badge, l.tone)
	r.Refresh()
}

func (r *row) MinSize() fyne.Size { return fyne.NewSize(0, rowHeight) }

func (r *row) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(look.Inset(0, 0, r.back, look.Inset(10, 0, look.Row(12,
		look.Grow(look.Column(2, look.Row(look.Gap, look.Grow(r.text), r.badge), look.Row(look.Gap, look.Grow(r.caption), r.time)))))))
}
