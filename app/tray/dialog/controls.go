package dialog

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

// button is a button of a sheet. Space presses it, and Enter does only if it is harmless.
type button struct {
	look.Button
	sheet *sheet
	// harmless is true when pressing it lets nothing happen.
	harmless bool
	// framed is the button with room for the ring that shows the focus.
	framed *fyne.Container
}

// ringWidth is the room around a control for its focus ring.
const ringWidth = 3

func (s *sheet) newButton(label string, pressed func()) *button {
	b := &button{sheet: s}
	b.Text = label
	b.OnTapped = func() {
		if s.armed {
			pressed()
		}
	}
	b.ExtendBaseWidget(b)
	b.framed = look.Inset(ringWidth, ringWidth, b)
	return b
}

// MinSize keeps a short answer from being a small target.
func (b *button) MinSize() fyne.Size {
	size := b.Button.MinSize()
	if b.Text != "" {
		size.Width = max(size.Width, 84)
	}
	return size
}

func (b *button) TypedKey(event *fyne.KeyEvent) {
	if !b.sheet.takes(event) && (event.Name == fyne.KeySpace || b.harmless && look.IsEnter(event)) {
		b.Tapped(nil)
	}
}

// TypedRune takes text that has nowhere to go as a sign that the person means to type in another window.
func (b *button) TypedRune(r rune) {
	if r != ' ' || !b.sheet.armed {
		b.sheet.disarm()
	}
}

// field is a line of a sheet to type in.
type field struct {
	widget.Entry
	sheet *sheet
}

func (s *sheet) newField(placeholder string) *field {
	f := &field{sheet: s}
	f.PlaceHolder = placeholder
	f.Wrapping, f.Scroll = fyne.TextWrap(fyne.TextTruncateClip), fyne.ScrollHorizontalOnly
	f.ExtendBaseWidget(f)
	return f
}

func (f *field) TypedKey(event *fyne.KeyEvent) {
	if !f.sheet.takes(event) {
		f.Entry.TypedKey(event)
	}
}

func (f *field) TypedRune(r rune) {
	if f.sheet.armed {
		f.Entry.TypedRune(r)
	} else {
		f.sheet.disarm()
	}
}

func showIf(visible bool, objects ...fyne.CanvasObject) {
	for _, object := range objects {
		if visible {
			object.Show()
		} else {
			object.Hide()
		}
	}
}

// footer sets a sheet's controls on a band along its bottom.
func footer(rows ...fyne.CanvasObject) *fyne.Container {
	return look.Column(0, widget.NewSeparator(),
		look.Inset(0, 0, look.NewPanel(look.ColorSurface, "", 0), look.Inset(look.GapMargin-ringWidth, 13, look.Column(10, rows...))))
}

// aligned lines an object up with the buttons of a footer, which stand inside their rings.
func aligned(object fyne.CanvasObject) *fyne.Container { return look.Inset(ringWidth, 0, object) }
