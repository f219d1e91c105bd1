package dialog

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
)

const confirmWidth = 460

// Question asks a person to confirm a step of Beam's own.
type Question struct {
	Icon        *look.Icon
	Title, Text string
	Options     []Option
}

// Option is one way to say yes. The last is the usual one.
type Option struct {
	Label string
	// Do is called off the UI thread. If it fails, the dialog stays and says why.
	Do func() error
}

// Confirm is the window that puts a Question. As in an approval, Escape cancels and Enter confirms nothing.
type Confirm struct {
	*sheet
	buttons []*button
	problem *fyne.Container
	busy    bool
}

// NewConfirm returns the window, hidden.
func NewConfirm(app fyne.App) *Confirm {
	c := &Confirm{sheet: newSheet(app, "Beam")}
	c.onArm, c.onEscape = c.enable, c.hide
	c.window.SetCloseIntercept(c.hide)
	return c
}

// Ask shows a question in place of any other.
func (c *Confirm) Ask(q Question) {
	if c.busy {
		return
	}
	cancel := c.newButton("Cancel", c.hide)
	cancel.harmless = true
	c.buttons, c.problem = []*button{cancel}, look.Column(0)
	c.problem.Hide()
	answers := look.Row(2, cancel.framed, look.Grow())
	for _, option := range q.Options {
		b := c.newButton(option.Label, func() { c.confirm(option) })
		c.buttons = append(c.buttons, b)
		answers.Add(b.framed)
	}
	c.buttons[len(q.Options)].Importance = widget.HighImportance
	c.armed = false
	c.enable()
	words := look.Column(look.GapTight, look.NewText(q.Title, look.Heading), look.NewText(q.Text, look.Muted))
	c.window.SetTitle("Beam: " + q.Title)
	c.window.SetContent(look.Column(0,
		look.Grow(look.Inset(look.GapMargin, 20, look.TopRow(14, look.Picture(q.Icon.SVG, 40), look.Grow(words)))),
		footer(c.problem, answers)))
	c.show(c.size(), nil)
	c.raise()
}

func (c *Confirm) size() fyne.Size {
	return fyne.NewSize(confirmWidth, look.HeightFor(c.window.Content(), confirmWidth))
}

func (c *Confirm) enable() {
	for _, b := range c.buttons {
		look.SetEnabled(b, c.armed && !c.busy)
	}
}

func (c *Confirm) confirm(option Option) {
	c.busy = true
	c.enable()
	c.aside(option.Do, func(err error) {
		c.busy = false
		c.enable()
		if err == nil {
			c.hide()
			return
		}
		setProblem(c.problem, err)
		c.window.Resize(c.size())
	})
}
