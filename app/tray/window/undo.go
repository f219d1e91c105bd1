package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/core/undo/restore"
)

// mostNamed is how many files a list names before it counts the rest.
const mostNamed = 100

type undoView struct {
	w      *Window
	folder undo.Folder
	root   *fyne.Container
	about  *look.Text
	list   *browser
	reread func()

	calls      []undo.Call
	justOpened bool
	// held is what was saved for the chosen call, once that has been read.
	held holding
}

type holding struct {
	id string
	// ran is there because what is known of the files changes once the call has run.
	ran   time.Time
	lines []undo.Line
	err   error
}

const aboutUndo = "Before a call destroys what git cannot restore, Beam saves a copy."

func newUndoView(w *Window) *undoView {
	v := &undoView{w: w, folder: undo.In(w.deps.StateDir), about: look.NewText(aboutUndo, look.Muted)}
	v.list = w.newBrowser(v.detail)
	v.root = look.Inset(margin, margin, look.Column(look.GapWide, heading("Undo", v.about), v.list.root))
	return v
}

func (v *undoView) content() fyne.CanvasObject { return v.root }
func (v *undoView) scrolling() *scroller       { return v.list.body }
func (v *undoView) escape()                    { v.list.closeDetail() }

type savedCalls struct {
	calls  []undo.Call
	limits undo.Limits
	err    error
}

func (v *undoView) open(visit context.Context) {
	v.justOpened = true
	v.reread = watch(visit, v.w, func() (read savedCalls) {
		read.limits = v.w.settings().Undo()
		read.calls, read.err = v.folder.List()
		return read
	}, v.draw)
}

func (v *undoView) draw(read savedCalls) {
	v.calls = read.calls
	kept := wording.Count(int(read.limits.Keep.Hours()/24), "day")
	v.about.Text, v.about.Style = aboutUndo, look.Muted
	switch {
	case read.err != nil:
		v.list.showInstead(failedState("The saved copies cannot be read", read.err))
	case len(read.calls) == 0 && !read.limits.Enabled:
		v.list.showInstead(emptyState(theme.HistoryIcon(), look.Warn, "Undo is off", "What an agent deletes or overwrites is gone for good.",
			v.w.button("Open Settings", func() { v.w.turnTo(Settings) })))
	case len(read.calls) == 0:
		v.list.showInstead(emptyState(theme.HistoryIcon(), look.Accent, "Nothing to undo",
			"When an agent deletes, overwrites or discards your work, you can bring it back from here for "+kept+"."))
	default:
		var used int64
		for _, call := range read.calls {
			used += call.Bytes
		}
		v.about.Text = fmt.Sprintf("What agents deleted, overwrote or discarded. Kept for %s; %s of %s is in use.", kept, amount.Size(used), amount.Size(read.limits.MaxBytes))
		if !read.limits.Enabled {
			v.about.Text, v.about.Style = "Undo is off in Settings, so nothing new is being saved.", look.Body.In(look.Warn)
		}
		v.list.show(len(read.calls), func(i int) line { return savedLine(read.calls[i]) })
		if v.list.redrawDetail(); v.justOpened {
			v.list.choose(0) // The latest is nearly always the one that is wanted.
		}
	}
	v.justOpened = false
	v.root.Refresh()
}

func stateOf(call undo.Call) (string, look.Tone) {
	switch {
	case !call.Undone.IsZero():
		return "Restored", look.Good
	case call.Ran.IsZero():
		return wording.Capital(call.State()), look.Neutral
	case call.NotCovered != "":
		return "Partly saved", look.Warn
	}
	return "Saved", look.Accent
}

func savedLine(call undo.Call) line {
	l := line{id: call.ID, text: call.Subject, time: clock(call.Time),
		caption: dotted(call.Summary(), wording.ProjectName(cmp.Or(call.Worktree, call.Project)), wording.AgentTitle(call.Agent))}
	l.badge, l.tone = stateOf(call)
	return l
}

func (v *undoView) askToRestore(call undo.Call) {
	var session []string
	visit := v.w.visit
	v.w.act(func(context.Context) error {
		if call.Session != "" {
			session, _ = restore.Session(v.folder, call) // Without it, the one call is still offered.
		}
		return nil
	}, func(error) {
		if visit.Err() != nil {
			return
		}
		q := question{title: "Restore " + call.Summary() + "?", verb: "Restore", more: []fyne.CanvasObject{well(call.Subject)},
			text: "What this call destroyed in " + plain.Line(wording.ShortPath(call.Worktree)) + " comes back. " +
				"Beam deletes nothing, and first saves whatever it writes over."}
		var whole *toggle
		whole = v.w.toggle(func(on bool) { whole.set(on) })
		if len(session) > 1 && slices.Contains(session, call.ID) {
			q.more = append(q.more, look.Row(12, look.Grow(look.NewText(fmt.Sprintf("Undo all %d calls of this agent session", len(session)), look.Body)), whole))
		}
		v.w.confirm(q, func() {
			if !whole.on {
				session = []string{call.ID}
			}
			v.restore(session)
		})
	})
}

func (v *undoView) restore(ids []string) {
	var outcome restore.Outcome
	v.w.tell(look.Neutral, "Restoring…")
	v.w.act(func(ctx context.Context) (err error) {
		outcome, err = restore.Calls(ctx, v.folder, ids...)
		return err
	}, func(err error) {
		if v.reread(); err != nil {
			v.w.report(err, "")
			return
		}
		v.w.dismiss()
		done := v.w.mainButton("Done", v.w.closeSheet)
		v.w.openSheet(describeOutcome(outcome), done)
		v.w.focus(done)
	})
}

func describeOutcome(o restore.Outcome) question {
	q := question{title: strings.TrimSuffix(o.Summary(), "."), text: "In " + plain.Line(wording.ShortPath(o.Calls[0].Worktree)) + "."}
	if o.Replaced != "" {
		q.text += " What this wrote over is saved, at the top of the list."
	}
	add := func(texts []string, draw func(string) fyne.CanvasObject) {
		if len(texts) > 0 {
			q.more = append(q.more, named(texts, draw))
		}
	}
	add(o.Failed, func(text string) fyne.CanvasObject { return look.Notice(look.Bad, plain.Line(text)) })
	add(o.Notes, func(text string) fyne.CanvasObject { return look.Notice(look.Warn, plain.Line(text)) })
	add(o.Git, func(text string) fyne.CanvasObject { return look.NewText(plain.Line(text), look.Body) })
	add(o.Restored, func(path string) fyne.CanvasObject {
		return look.TopRow(look.Gap, icon(theme.ConfirmIcon(), look.Good, 16), look.Grow(look.NewText(plain.Line(o.Calls[0].Name(path)), look.Code)))
	})
	return q
}

func (v *undoView) purge(call undo.Call) {
	v.w.loosen(question{title: "Delete this saved copy?", verb: "Delete for good", forGood: true,
		text: "It holds " + call.Summary() + ". This call cannot be undone afterwards."},
		"delete a copy that was saved for undo", func(context.Context) error { return v.folder.Purge(call.ID) }, func(err error) {
			v.w.report(err, "Deleted the saved copy.")
			v.reread()
		})
}
