package dialog

import (
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
)

const (
	width = 600
	// mostHeight fits a laptop's screen. Past it the account of the call scrolls, and the answers stay in sight.
	mostHeight = 660
	// hurry is the time left at which the clock changes colour.
	hurry = 15 * time.Second
)

// view is what the approval window is made of.
type view struct {
	who, where *look.Text
	clock      *look.Badge

	pager          *fyne.Container
	place          *look.Text
	previous, next *button

	account      *container.Scroll
	receipt      *look.Text
	source, more *look.Text
	command      *command
	facts        *fyne.Container

	problem, codeRow, coversRow  *fyne.Container
	codeToType, covers           *look.Text
	code, note                   *field
	deny, project, session, once *button
}

func (a *Approvals) build() {
	a.who, a.where, a.clock = look.NewLine("", look.Heading), look.NewLine("", look.Muted), look.NewBadge("", look.Neutral)
	head := look.Row(12, look.Picture(look.AppIcon.SVG, 40), look.Grow(look.Column(0, a.who, a.where)), a.clock)

	a.receipt, a.source, a.more = look.NewText("", look.Body), look.NewLine("", look.Caption), look.NewLine("", look.Caption.In(look.Warn))
	a.receipt.Style.Size = look.SizeLead
	a.command, a.facts = a.newCommand(), look.Column(10)
	call := look.Column(6, look.Row(look.Gap, look.Grow(a.source), a.more), a.command)
	a.account = container.NewVScroll(look.Inset(look.GapMargin, 0, look.Column(14, a.receipt, call, a.facts, look.Column(0))))
	a.command.beyond = a.account
	a.command.onMove = func() {
		a.more.SetText(rowsBelow(a.command.unseen()))
		call.Objects[0].Refresh()
	}

	a.window.SetContent(look.Column(0, look.Inset(look.GapMargin, 18, head), look.Grow(a.account), a.buildAnswers(), a.buildPager()))
}

func (a *Approvals) buildAnswers() fyne.CanvasObject {
	answers := func(label string, choice approval.Choice) *button {
		return a.newButton(label, func() { a.answer(choice) })
	}
	a.deny, a.once = answers("Deny", approval.Deny), answers("Allow once", approval.Once)
	a.session, a.project = answers("Allow for session", approval.ForSession), answers("Always in project", approval.ForProject)
	a.deny.harmless = true

	a.note = a.newField("Denying? Tell the agent what to do instead (optional)")
	a.note.OnSubmitted = func(string) { a.answer(approval.Deny) }

	a.code, a.codeToType = a.newField(""), look.NewLine("", look.Code.In(look.Bad))
	a.code.TextStyle.Monospace, a.codeToType.Style.Size = true, theme.SizeNameSubHeadingText
	a.code.OnChanged = func(string) { a.enable() }
	a.code.OnSubmitted = func(string) {
		if !a.once.Disabled() {
			a.window.Canvas().Focus(a.once)
		}
	}
	chip := look.Inset(0, 0, look.NewPanel(look.Bad.Wash(), "", 6), look.Inset(look.Gap, 4, look.Row(0, a.codeToType)))
	a.codeRow = aligned(look.Row(look.Gap, look.NewLine("To allow it, type this code", look.Strong), chip,
		container.NewGridWrap(fyne.NewSize(104, a.code.MinSize().Height), a.code)))

	a.covers, a.problem = look.NewText("", look.Caption), look.Column(0)
	a.coversRow = aligned(a.covers)
	return footer(a.problem, a.codeRow, aligned(a.note),
		look.Row(2, a.deny.framed, look.Grow(look.NewLine(" Esc", look.Caption)), a.project.framed, a.session.framed, a.once.framed), a.coversRow)
}

func (a *Approvals) buildPager() fyne.CanvasObject {
	turns := func(icon fyne.Resource, by int) *button {
		b := a.newButton("", func() { a.step(by) })
		b.Icon, b.Importance, b.harmless = icon, widget.LowImportance, true
		return b
	}
	a.place, a.previous, a.next = look.NewLine("", look.Caption), turns(theme.NavigateBackIcon(), -1), turns(theme.NavigateNextIcon(), 1)
	a.pager = look.Column(0, widget.NewSeparator(), look.Inset(0, 0, look.NewPanel(look.ColorSunken, "", 0),
		look.Inset(look.GapMargin-ringWidth, 0, look.Row(0, look.Grow(aligned(a.place)), a.previous.framed, a.next.framed))))
	return a.pager
}

func (a *Approvals) setRequest(p approval.Pending) {
	a.who.SetText(wording.Headline(p))
	a.where.SetText(whereabouts(p))
	a.receipt.SetText(wording.Receipt(p))
	a.source.SetText(source(p))
	a.command.set(p.Subject, width-2*look.GapMargin)
	a.facts.Objects = facts(p)

	a.note.SetText("")
	a.code.SetText("")
	a.codeToType.SetText(p.Code)
	a.covers.SetText(wording.Covers(p))
	a.once.Importance = widget.HighImportance
	if p.ForGood {
		a.once.Importance = widget.DangerImportance
	}
	for _, b := range []*button{a.deny, a.once, a.session, a.project} {
		b.MouseOut() // Fyne does not see the pointer leave a window that has been hidden.
	}
	a.problem.Hide()
	showIf(p.ForGood, a.codeRow)
	showIf(p.Covers != "", a.coversRow, a.session.framed, a.project.framed)
	a.command.yield(a.fullHeight() - mostHeight) // It scrolls anyway, and what undo covers should stay in sight.
	a.account.ScrollToTop()
	a.window.Content().Refresh()
}

func facts(p approval.Pending) (rows []fyne.CanvasObject) {
	if p.Omitted > 0 {
		rows = append(rows, look.Notice(look.Warn, wording.Omitted(p)))
	}
	switch {
	case p.ForGood:
		rows = append(rows, look.Notice(look.Bad, wording.Undo(p)))
	case p.Undoable:
		rows = append(rows, look.Notice(look.Good, wording.Undo(p)))
	}
	if !p.Live {
		rows = append(rows, look.Notice(look.Neutral, wording.NotRun))
	}
	details := look.Column(look.GapTight)
	add := func(name, text string) {
		label := container.NewGridWrap(fyne.NewSize(34, look.Label.Measure(name).Height), look.NewLine(name, look.Label))
		details.Add(look.TopRow(look.Gap, label, look.Grow(look.NewText(text, look.Caption))))
	}
	add("Rule", strings.Join(wording.Rules(p), "\n"))
	if p.Help != "" {
		add("Help", plain.Line(p.Help))
	}
	return append(rows, details)
}

// setPlace says where the request stands in the queue. The window grows downwards for that, so no button moves.
func (a *Approvals) setPlace(index, count int) {
	a.place.SetText(fmt.Sprintf("Request %d of %d", index+1, count))
	if several := count > 1; several != a.pager.Visible() {
		showIf(several, a.pager)
		if a.visible {
			change := a.pager.MinSize().Height
			if !several {
				change = -change
			}
			a.window.Resize(a.window.Canvas().Size().AddWidthHeight(0, change))
			a.window.Content().Refresh()
		}
	}
}

func (a *Approvals) setTime(p approval.Pending, now time.Time) {
	tone := look.Neutral
	if p.Live && p.Deadline.Sub(now) <= hurry {
		tone = look.Warn
	}
	a.clock.Set(timeWords(p, now), tone)
}

// size is that of a window which shows all of the request, if the screen is likely to have room.
func (a *Approvals) size() fyne.Size {
	return fyne.NewSize(width, min(a.fullHeight(), mostHeight))
}

func (a *Approvals) fullHeight() float32 {
	return look.HeightFor(a.window.Content(), width) - a.account.MinSize().Height + look.HeightFor(a.account.Content, width)
}

func setProblem(place *fyne.Container, err error) {
	place.Objects = []fyne.CanvasObject{aligned(look.Notice(look.Bad, wording.Sentence(err.Error())))}
	place.Show()
	place.Refresh()
}
