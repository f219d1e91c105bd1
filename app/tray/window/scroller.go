package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/beamguard/beam/app/tray/look"
)

// scroller scrolls content whose height depends on its width.
type scroller struct {
	w      *Window
	root   *fyne.Container
	scroll *container.Scroll
	body   *fyne.Container
	// widest bounds the content, so that lines stay readable in a wide window.
	widest float32
	// height is that of the content, kept because Fyne asks for it in every frame.
	height float32
}

func (w *Window) newScroller(widest float32) *scroller {
	s := &scroller{w: w, widest: widest}
	s.body = container.New(scrolled{s})
	s.scroll = container.NewVScroll(s.body)
	s.root = container.New(viewport{s}, s.scroll)
	return s
}

// set replaces the content. If a button in it had the focus, that goes to its successor.
func (s *scroller) set(content fyne.CanvasObject) {
	focused, _ := s.w.window.Canvas().Focused().(*button)
	_, wasHere := locate(s.body, func(o fyne.CanvasObject) bool { return o == focused })
	s.body.Objects = []fyne.CanvasObject{content}
	s.fit()
	if !wasHere {
		return
	}
	var next fyne.Focusable = s.w.sidebar.nav
	locate(content, func(o fyne.CanvasObject) bool {
		b, ok := o.(*button)
		if ok && b.of == focused.of && !b.Disabled() && (next == s.w.sidebar.nav || b.Text == focused.Text) {
			next = b
		}
		return false
	})
	s.w.focus(next)
}

// fit lays the content out again, after something in it has changed size.
func (s *scroller) fit() { s.root.Refresh() }

func (s *scroller) heightAt(width float32) float32 {
	if len(s.body.Objects) == 0 || width <= 0 {
		return 0
	}
	return look.HeightFor(s.body.Objects[0], min(width, s.widest))
}

func (s *scroller) scrollBy(distance float32) {
	s.scroll.ScrollToOffset(fyne.NewPos(0, max(0, min(s.scroll.Offset.Y+distance, s.height-s.scroll.Size().Height))))
}

func (s *scroller) reveal(control fyne.CanvasObject) {
	const room = 3 * margin
	y, ok := locate(s.scroll.Content, func(o fyne.CanvasObject) bool { return o == control })
	switch below := y + control.Size().Height + room - s.scroll.Size().Height; {
	case !ok:
	case y < room:
		s.scrollBy(y - room)
	case below > 0:
		s.scrollBy(below)
	}
}

// locate returns how far down the first wanted object is, from the top of the root's parent.
func locate(root fyne.CanvasObject, wanted func(fyne.CanvasObject) bool) (y float32, ok bool) {
	if wanted(root) {
		return root.Position().Y, true
	}
	if holder, ok := root.(*fyne.Container); ok {
		for _, object := range holder.Objects {
			if y, ok := locate(object, wanted); ok {
				return root.Position().Y + y, true
			}
		}
	}
	return 0, false
}

type viewport struct{ *scroller }

func (l viewport) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (l viewport) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	l.height = l.heightAt(size.Width)
	l.scroll.Resize(size)
	l.body.Resize(fyne.NewSize(size.Width, max(size.Height, l.height)))
	l.scrollBy(0)
}

type scrolled struct{ *scroller }

func (l scrolled) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, l.height) }

func (l scrolled) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	width := min(size.Width, l.widest)
	for _, object := range objects {
		object.Move(fyne.NewPos(float32(int(size.Width-width)/2), 0))
		object.Resize(fyne.NewSize(width, size.Height))
	}
}
