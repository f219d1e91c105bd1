package window

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/undo"
)

func (v *undoView) detail(index int) (fyne.CanvasObject, []fyne.CanvasObject) {
	call := v.calls[index]
	body := look.Column(12, look.Row(look.Gap, look.NewBadge(stateOf(call)), look.Grow(), look.NewLine(fullTime(call.Time), look.Caption)), well(call.Subject))
	switch {
	case call.ByUndo:
		body.Add(look.NewText("This is what a restore wrote over.", look.Body))
	case call.Ran.IsZero() && call.Undone.IsZero():
		body.Add(look.NewText("The agent never said that this call ran, so it may have been refused.", look.Body))
	}
	if call.NotCovered != "" {
		body.Add(look.Notice(look.Warn, wording.Sentence("not saved: "+call.NotCovered)))
	}
	body.Add(facts(fact{"Agent", wording.AgentTitle(call.Agent)}, fact{"Folder", wording.ShortPath(call.Worktree)}, fact{"Size", amount.Size(call.Bytes)}, fact{"ID", call.ID}))
	body.Add(hairline())
	body.Add(look.NewText("Holds "+call.Summary(), look.Strong))
	switch {
	case v.held.id != call.ID || !v.held.ran.Equal(call.Ran):
		v.readHolding(call)
	case v.held.err != nil:
		body.Add(look.Notice(look.Bad, wording.Sentence(v.held.err.Error())))
	default:
		body.Add(named(v.held.lines, heldThing))
	}
	return body, []fyne.CanvasObject{v.w.mainButton("Restore…", func() { v.askToRestore(call) }), v.w.button("Delete…", func() { v.purge(call) })}
}

func heldThing(l undo.Line) fyne.CanvasObject {
	about := dotted(wording.Capital(l.Kind), l.Detail)
	if l.Kind == "file" {
		_, about, _ = strings.Cut(l.Detail, " ") // Its mode comes first, which is noise here.
	}
	return look.Column(0, look.NewText(plain.Line(wording.ShortPath(l.Name)), look.Code), look.NewText(plain.Line(about), look.Caption))
}

// named draws the first of some things, and counts the rest.
func named[T any](things []T, draw func(T) fyne.CanvasObject) fyne.CanvasObject {
	column := look.Column(6)
	for _, thing := range things[:min(len(things), mostNamed)] {
		column.Objects = append(column.Objects, draw(thing))
	}
	if rest := len(things) - mostNamed; rest > 0 {
		column.Objects = append(column.Objects, look.NewText("and "+wording.Count(rest, "other"), look.Muted))
	}
	return column
}

func (v *undoView) readHolding(call undo.Call) {
	var lines []undo.Line
	v.w.act(func(context.Context) error {
		record, err := v.folder.OpenCall(call)
		if err != nil {
			return err
		}
		defer record.Close()
		lines = record.Lines()
		return nil
	}, func(err error) {
		if v.list.chosen == call.ID {
			v.held = holding{call.ID, call.Ran, lines, err}
			v.list.redrawDetail()
		}
	})
}
