package look

import (
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/core/plain"
)

// Style is the size, weight and colour of a Text.
type Style struct {
	Size  fyne.ThemeSizeName
	Font  fyne.TextStyle
	Color fyne.ThemeColorName
}

// The styles of text, largest first.
var (
	Title   = Style{theme.SizeNameHeadingText, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	Heading = Style{theme.SizeNameSubHeadingText, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	Strong  = Style{theme.SizeNameText, fyne.TextStyle{Bold: true}, theme.ColorNameForeground}
	Body    = Style{theme.SizeNameText, fyne.TextStyle{}, theme.ColorNameForeground}
	Muted   = Style{theme.SizeNameText, fyne.TextStyle{}, ColorMuted}
	Code    = Style{SizeCode, fyne.TextStyle{Monospace: true}, theme.ColorNameForeground}
	Label   = Style{theme.SizeNameCaptionText, fyne.TextStyle{Bold: true}, ColorMuted}
	Caption = Style{theme.SizeNameCaptionText, fyne.TextStyle{}, ColorMuted}
)

// In returns the style in the ink of a tone.
func (s Style) In(tone Tone) Style {
	s.Color = tone.Ink()
	return s
}

// Measure returns the size of one line in this style.
func (s Style) Measure(line string) fyne.Size {
	return fyne.MeasureText(line, theme.Size(s.Size), s.Font)
}

// Text is a label that is safe for what others wrote. It has no markup and no padding, shows hidden characters as
// escapes, and wraps, even inside a word that is wider than it. Call Refresh after changing a field.
type Text struct {
	widget.BaseWidget
	Text  string
	Style Style
	// OneLine keeps to one line, and ends it in "…" if there is more.
	OneLine bool
}

// NewText returns text that wraps, and starts a new line at each line feed.
func NewText(text string, style Style) *Text {
	t := &Text{Text: text, Style: style}
	t.ExtendBaseWidget(t)
	return t
}

// NewLine returns text that keeps to one line, for a row of a list.
func NewLine(text string, style Style) *Text {
	t := NewText(text, style)
	t.OneLine = true
	return t
}

// SetText changes the text.
func (t *Text) SetText(text string) {
	if text != t.Text {
		t.Text = text
		t.Refresh()
	}
}

// Lines returns what is drawn at a width.
func (t *Text) Lines(width float32) []string {
	if t.OneLine {
		// No screen holds more of one line, and measuring takes time.
		line := plain.Shorten(plain.Line(t.Text), 1024)
		if t.Style.Measure(line).Width > width {
			line = line[:t.fitting(line, width-t.Style.Measure("…").Width)] + "…"
		}
		return []string{line}
	}
	var lines []string
	for paragraph := range strings.SplitSeq(t.Text, "\n") {
		lines = t.wrap(lines, plain.Line(paragraph), width)
	}
	return lines
}

func (t *Text) wrap(lines []string, paragraph string, width float32) []string {
	for {
		end := t.fitting(paragraph, width)
		if end == len(paragraph) {
			return append(lines, paragraph)
		}
		if space := strings.LastIndexByte(paragraph[:end+1], ' '); space > 0 {
			end = space + 1
		}
		lines, paragraph = append(lines, paragraph[:end]), paragraph[end:]
		if paragraph == "" {
			return lines
		}
	}
}

// fitting returns the length of the start of text that fits a width: at least one character. It adds up characters, since
// Fyne remembers the width of each, where measuring every candidate for a line would shape it anew.
func (t *Text) fitting(text string, width float32) int {
	for i, r := range text {
		if width -= t.Style.Measure(string(r)).Width; width < 0 && i > 0 {
			return i
		}
	}
	return len(text)
}

func (t *Text) lineHeight() float32 { return ceil(t.Style.Measure("M").Height) }

func (t *Text) heightFor(width float32) float32 {
	if t.OneLine || width <= 0 {
		return t.lineHeight()
	}
	return t.lineHeight() * float32(len(t.Lines(width)))
}

// unwrappedWidth is the least width at which nothing is wrapped or left out.
func (t *Text) unwrappedWidth() float32 {
	var widest float32
	for _, line := range t.Lines(math.MaxFloat32) {
		var sum float32
		for _, r := range line {
			sum += t.Style.Measure(string(r)).Width
		}
		widest = max(widest, sum, t.Style.Measure(line).Width)
	}
	return ceil(widest) + 1
}

func ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// CreateRenderer implements fyne.Widget.
func (t *Text) CreateRenderer() fyne.WidgetRenderer { return &textRenderer{text: t} }

type textRenderer struct {
	text  *Text
	lines []fyne.CanvasObject
}

func (r *textRenderer) Layout(size fyne.Size) {
	t := r.text
	r.lines = nil
	if size.Width <= 0 {
		return
	}
	for i, line := range t.Lines(size.Width) {
		drawn := &canvas.Text{Text: line, Color: theme.Color(t.Style.Color), TextSize: theme.Size(t.Style.Size), TextStyle: t.Style.Font}
		drawn.Move(fyne.NewPos(0, float32(i)*t.lineHeight()))
		drawn.Resize(fyne.NewSize(size.Width, t.lineHeight()))
		r.lines = append(r.lines, drawn)
	}
}

// MinSize asks for the height that the present width needs. Column and Row know it beforehand.
func (r *textRenderer) MinSize() fyne.Size {
	return fyne.NewSize(2*r.text.lineHeight(), r.text.lineHeight()*float32(max(1, len(r.lines))))
}

func (r *textRenderer) Refresh() {
	r.Layout(r.text.Size())
	canvas.Refresh(r.text)
}

func (r *textRenderer) Objects() []fyne.CanvasObject { return r.lines }
func (r *textRenderer) Destroy()                     {}
