package dialog

import (
	"errors"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/beamguard/beam/core/approval"
)

func TestRequestsQueueBehindTheOneOnShow(t *testing.T) {
	r := armed(t, request("b"))
	r.press(fyne.KeyTab)
	r.write("half a")
	r.Update([]approval.Pending{request("a"), request("b"), request("c"), request("old", left)})
	r.wantShown(true, "rm -rf b", "Request 2 of 3", "half a")
	test.Tap(r.next)
	r.wantShown(true, "rm -rf c", "Request 3 of 3")
	r.wantShown(false, "half a")
	if r.Update([]approval.Pending{request("c", left), request("old", left)}); r.visible {
		t.Error("the window stays with no agent waiting")
	}
	r.wantGiven()
}

func TestRequestsThatWereLeftOpenOnlyByHand(t *testing.T) {
	r := armed(t, request("a", left), request("b", left))
	if r.visible {
		t.Fatal("the window opened by itself")
	}
	r.clock.pass(3 * time.Hour)
	r.Open("b")
	r.wantShown(true, "rm -rf b", "while you were away", "3 hours ago", "next try", "Request 2 of 2")
	if r.closed(); r.visible {
		t.Error("the window does not close")
	}
	r.wantGiven()
}

func TestAnAgentThatWaitsComesBeforeOlderRequests(t *testing.T) {
	for typed, want := range map[string]string{"": "rm -rf new", "half a note": "rm -rf old"} {
		r := armed(t, request("old", left))
		r.Open("old")
		r.clock.pass(armDelay)
		r.press(fyne.KeyTab)
		r.write(typed)
		r.Update([]approval.Pending{request("new"), request("old", left)})
		r.wantShown(true, want, typed)
		test.Tap(r.once)
		r.wantGiven()
	}
}

func TestClosingTheWindowLeavesNoAgentWaiting(t *testing.T) {
	r := armed(t, request("a"))
	r.closed()
	r.wantGiven("a deny")
}

func TestAnAnswerThatIsNotTakenSaysWhy(t *testing.T) {
	r := armed(t, request("a"))
	r.refusal = errors.New("the system did not confirm that it is you")
	test.Tap(r.session)
	r.wantGiven()
	r.wantShown(true, "The system did not confirm that it is you.")
	r.refusal = nil
	test.Tap(r.once)
	r.wantGiven("a once")
}

func TestARefusalOvertakesAnApprovalThatIsBeingChecked(t *testing.T) {
	r := armed(t, request("a"))
	test.Tap(r.project)
	r.press(fyne.KeyEscape)
	r.wantGiven("a deny")
}
