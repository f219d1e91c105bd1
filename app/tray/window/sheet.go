package window

import (
	"cmp"
	"crypto/rand"
	"image/color"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

// question is what a sheet asks.
type question struct {
	title, text string
	// more is shown under the text.
	more []fyne.CanvasObject
	// verb is on the button that says yes, and refusal on the other if that is not Cancel.
	verb, refusal string
	danger        bool
	// forGood has the person type a code back, as what they agree to cannot be undone.
	forGood bool
	// unbidden is true for a question that appears by itself. A click that was meant for something else must not answer it.
	unbidden bool
	// declined, if set, is called when the answer is no.
	declined func()
}

// sheet is a question that lies over the page, and takes all input until it is closed.
type sheet struct {
	root     *fyne.Container
	body     *scroller
	card     fyne.CanvasObject
	buttons  fyne.CanvasObject
	declined func()
}

// confirm asks a question. The focus starts on Cancel, so that a stray Enter agrees to nothing.
func (w *Window) confirm(q question, agreed func()) {
	cancel, yes := w.button(cmp.Or(q.refusal, "Cancel"), w.cancelSheet), w.mainButton(q.verb, func() {
		w.closeSheet()
		agreed()
	})
	if q.danger {
		yes.Importance = widget.DangerImportance
	}
	var first fyne.Focusable = cancel
	if q.forGood {
		code, typed := strings.ToLower(rand.Text()[:4]), w.field("")
		typed.OnChanged = func(text string) { look.SetEnabled(yes, strings.EqualFold(strings.TrimSpace(text), code)) }
		yes.Disable()
		first, q.more = typed, append(q.more, look.Row(6, look.NewLine("Type", look.Body), look.NewLine(code, look.Code.In(look.Accent)),
			look.NewLine("to go ahead", look.Body), look.Grow(), sized(120, typed)))
	}
	if q.unbidden {
		yes.Disable()
		time.AfterFunc(armAfter, func() { w.post(w.life, yes.Enable) })
	}
	w.openSheet(q, cancel, yes)
	w.focus(first)
}

func (w *Window) openSheet(q question, buttons ...fyne.CanvasObject) {
	w.cancelSheet()
	s := &sheet{body: w.newScroller(sheetWidth), declined: q.declined}
	content := look.Column(12, look.NewText(q.title, look.Heading), look.NewText(q.text, look.Muted))
	content.Objects = append(content.Objects, q.more...)
	s.body.set(look.Inset(margin, 20, content))
	s.buttons = look.Column(0, look.Inset(margin, 0, look.Row(12, append([]fyne.CanvasObject{look.Grow()}, buttons...)...)), gap(20))
	s.card = look.Inset(0, 0, look.NewPanel(theme.ColorNameOverlayBackground, look.ColorBorder, 12), look.Column(0, look.Grow(s.body.root), s.buttons))
	s.root = container.New(s, canvas.NewRectangle(color.NRGBA{R: 8, G: 9, B: 16, A: 130}), s.card)
	s.root.Resize(w.window.Canvas().Size())
	w.sheet = s
	w.window.Canvas().Overlays().Add(s.root)
}

func (w *Window) cancelSheet() {
	s := w.sheet
	if w.closeSheet(); s != nil && s.declined != nil {
		s.declined()
	}
}

func (w *Window) closeSheet() {
	if w.sheet != nil {
		w.window.Canvas().Overlays().Remove(w.sheet.root)
		w.sheet = nil
	}
}

const (
	sheetWidth = 480
	armAfter   = 500 * time.Millisecond
)

func (s *sheet) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (s *sheet) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].Resize(size)
	height := min(s.body.heightAt(sheetWidth)+s.buttons.MinSize().Height, size.Height-2*margin)
	s.card.Move(fyne.NewPos(float32(int(size.Width-sheetWidth)/2), float32(int(size.Height-height)*2/5)))
	s.card.Resize(fyne.NewSize(sheetWidth, height))
}
