package dialog

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/approval"
)

// Title is the title of the window in which requests are answered.
const Title = "Beam: approval needed"

// Approvals is the one window in which requests queue. It opens by itself for those that an agent waits on, and closes
// when they are gone. A request that an agent waits on is never displaced by another.
type Approvals struct {
	*sheet
	view
	give func(ctx context.Context, id string, reply approval.Reply) error

	pending []approval.Pending
	// browsing is true when the person opened the window, so that requests which were left earlier queue in it too.
	browsing bool
	shown    approval.Pending
	// giveUp is set while an answer is being given, which takes as long as the system's authentication does.
	giveUp  context.CancelFunc
	ticking bool
}

// NewApprovals returns the window, hidden. give takes the person's answer, and is called off the UI thread.
func NewApprovals(app fyne.App, give func(ctx context.Context, id string, reply approval.Reply) error) *Approvals {
	a := &Approvals{sheet: newSheet(app, Title), give: give}
	a.onArm, a.onEscape = a.enable, func() { a.answer(approval.Deny) }
	a.build()
	a.window.SetCloseIntercept(a.closed)
	return a
}

// Update takes the requests that have no answer, those that an agent waits on first.
func (a *Approvals) Update(pending []approval.Pending) {
	arrived := agentWaits(pending) && !agentWaits(a.pending)
	a.pending = pending
	queue := a.queue()
	if len(queue) == 0 {
		a.close()
		return
	}
	// A window that was opened for older requests may be buried. It comes forward, but keeps what the person is typing.
	buried, i := arrived && a.visible, max(0, indexOf(queue, a.shown.ID))
	if buried && a.note.Text+a.code.Text == "" {
		i = 0
	}
	a.present(queue[i])
	if buried {
		a.raise()
	}
}

func agentWaits(pending []approval.Pending) bool { return len(pending) > 0 && pending[0].Live }

// Open shows a request that the person has picked, or else the first.
func (a *Approvals) Open(id string) {
	if len(a.pending) == 0 {
		return
	}
	a.browsing = true
	a.present(a.pending[max(0, indexOf(a.pending, id))])
	a.raise()
}

func (a *Approvals) queue() []approval.Pending {
	return slices.DeleteFunc(slices.Clone(a.pending), func(p approval.Pending) bool { return !p.Live && !a.browsing })
}

func indexOf(all []approval.Pending, id string) int {
	return slices.IndexFunc(all, func(p approval.Pending) bool { return p.ID == id })
}

func (a *Approvals) step(by int) {
	queue := a.queue()
	a.present(queue[(indexOf(queue, a.shown.ID)+by+len(queue))%len(queue)])
}

func (a *Approvals) present(p approval.Pending) {
	same := a.visible && sameQuestion(p, a.shown)
	a.shown = p
	queue := a.queue()
	a.setPlace(indexOf(queue, p.ID), len(queue))
	a.setTime(p, a.now())
	if !same {
		a.abandon()
		a.setArmed(false)
		a.setRequest(p)
		a.enable()
		var focus fyne.Focusable = a.command
		if p.ForGood {
			focus = a.code
		}
		a.show(a.size(), focus)
	}
	a.tick()
}

// sameQuestion reports whether an answer to one request would mean the same for the other.
func sameQuestion(p, q approval.Pending) bool {
	return p.ID == q.ID && p.Call == q.Call && p.Live == q.Live && p.Receipt == q.Receipt && p.Covers == q.Covers && p.Asked.Equal(q.Asked)
}

func (a *Approvals) tick() {
	if a.ticking || !a.visible || !a.shown.Live {
		return
	}
	a.ticking = true
	a.after(max(0, a.shown.Deadline.Sub(a.now()))%time.Second+20*time.Millisecond, func() {
		a.ticking = false
		a.setTime(a.shown, a.now())
		a.tick()
	})
}

// closed is the title bar's button. An agent is not left to wait for a window that is gone.
func (a *Approvals) closed() {
	if a.shown.Live {
		a.answer(approval.Deny)
		return
	}
	a.browsing = false
	a.Update(a.pending)
}

func (a *Approvals) close() {
	a.abandon()
	a.browsing, a.shown = false, approval.Pending{}
	a.hide()
}

func (a *Approvals) abandon() {
	if a.giveUp != nil {
		a.giveUp()
		a.giveUp = nil
	}
}

func (a *Approvals) enable() {
	look.SetEnabled(a.deny, a.armed)
	mayAllow := a.armed && a.giveUp == nil && (!a.shown.ForGood || strings.EqualFold(strings.TrimSpace(a.code.Text), a.shown.Code))
	for _, b := range []*button{a.once, a.session, a.project} {
		look.SetEnabled(b, mayAllow)
	}
}

// answer gives the person's answer to the request on show. A refusal overtakes an approval that is still being checked.
func (a *Approvals) answer(choice approval.Choice) {
	a.abandon()
	ctx, cancel := context.WithCancel(context.Background())
	a.giveUp = cancel
	a.enable()
	id, reply := a.shown.ID, approval.Reply{Answer: approval.Answer{Choice: choice}, Code: a.code.Text}
	if choice == approval.Deny {
		reply.Note = a.note.Text
	}
	a.aside(func() error { return a.give(ctx, id, reply) }, func(err error) {
		if ctx.Err() != nil {
			return // The window has moved on.
		}
		a.abandon()
		if err == nil || errors.Is(err, approval.ErrGone) {
			a.Update(slices.DeleteFunc(slices.Clone(a.pending), func(p approval.Pending) bool { return sameQuestion(p, a.shown) }))
			return
		}
		setProblem(a.problem, err)
		a.window.Resize(a.size())
		a.enable()
	})
}
