package window

import "context"

type undoView struct{ cardPage }

func newUndoView(w *Window) *undoView {
	return &undoView{w.newCardPage("Undo", "Before a call destroys what git cannot restore, Beam saves a copy.")}
}

func (v *undoView) open(context.Context) {}
