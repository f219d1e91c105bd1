package dialog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/approval"
)

// handLoop is a UI thread on which time passes, and slow work ends, only when a test says so.
type handLoop struct {
	time   time.Time
	timers []timer
	work   []func()
}

type timer struct {
	due time.Time
	f   func()
}

func (l *handLoop) now() time.Time { return l.time }
func (l *handLoop) after(d time.Duration, f func()) {
	l.timers = append(l.timers, timer{l.time.Add(d), f})
}
func (l *handLoop) aside(work func() error, done func(error)) {
	l.work = append(l.work, func() { done(work()) })
}

func (l *handLoop) pass(d time.Duration) {
	for end := l.time.Add(d); ; {
		slices.SortStableFunc(l.timers, func(a, b timer) int { return a.due.Compare(b.due) })
		if len(l.timers) == 0 || l.timers[0].due.After(end) {
			l.time = end
			return
		}
		next := l.timers[0]
		l.time, l.timers = next.due, l.timers[1:]
		next.f()
	}
}

func (l *handLoop) finishWork() {
	for len(l.work) > 0 {
		next := l.work[0]
		l.work = l.work[1:]
		next()
	}
}

// keyboard sends keys as Fyne's desktop driver does.
type keyboard struct{ canvas fyne.Canvas }

func (k keyboard) press(names ...fyne.KeyName) {
	for _, name := range names {
		switch focused := k.canvas.Focused(); {
		case name == fyne.KeyTab:
			k.canvas.FocusNext()
		case focused != nil:
			focused.TypedKey(&fyne.KeyEvent{Name: name})
		default:
			k.canvas.OnTypedKey()(&fyne.KeyEvent{Name: name})
		}
		if name == fyne.KeySpace {
			k.write(" ")
		}
	}
}

func (k keyboard) write(text string) {
	for _, r := range text {
		if focused := k.canvas.Focused(); focused != nil {
			focused.TypedRune(r)
		} else {
			k.canvas.OnTypedRune()(r)
		}
	}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// rig is the approval window, and a record of the answers that it gave.
type rig struct {
	*Approvals
	keyboard
	clock *handLoop
	t     failer
	// given holds each answer as "id choice", with the note or code after it. refusal is what the next one meets.
	given   []string
	refusal error
}

func newApp(t *testing.T) fyne.App {
	app := test.NewTempApp(t)
	app.Settings().SetTheme(look.Theme())
	return app
}

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func newRig(t failer, app fyne.App, pending ...approval.Pending) *rig {
	r := &rig{t: t, clock: &handLoop{time: noon}}
	r.Approvals = NewApprovals(app, func(ctx context.Context, id string, reply approval.Reply) error {
		if err := errors.Join(ctx.Err(), r.refusal); err != nil {
			return err
		}
		r.given = append(r.given, strings.TrimSpace(fmt.Sprint(id, " ", reply.Choice, " ", reply.Note, reply.Code)))
		return nil
	})
	r.loop, r.keyboard = r.clock, keyboard{r.window.Canvas()}
	r.Update(pending)
	return r
}

func armed(t *testing.T, pending ...approval.Pending) *rig {
	r := newRig(t, newApp(t), pending...)
	r.clock.pass(armDelay)
	return r
}

func (r *rig) wantGiven(want ...string) {
	r.t.Helper()
	if r.clock.finishWork(); !slices.Equal(r.given, want) {
		r.t.Fatalf("gave %q, want %q", r.given, want)
	}
}

// words returns the text that is drawn in a window.
func words(window fyne.Window) string {
	var all strings.Builder
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		var inside []fyne.CanvasObject
		if !object.Visible() {
			return
		}
		switch o := object.(type) {
		case *canvas.Text:
			all.WriteString(o.Text)
		case *fyne.Container:
			inside = o.Objects
		case fyne.Widget:
			inside = test.WidgetRenderer(o).Objects()
		}
		for _, each := range inside {
			walk(each)
		}
	}
	walk(window.Content())
	return all.String()
}

func (r *rig) wantShown(want bool, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if shown := words(r.window); strings.Contains(shown, part) != want {
			r.t.Fatalf("%q is shown: %v, want %v\n%s", part, !want, want, shown)
		}
	}
}

func request(id string, edits ...func(*approval.Pending)) approval.Pending {
	p := approval.Pending{Live: true, Request: approval.Request{ID: id, Call: id, Agent: "claude", Project: "/work/shop", Dir: "/work/shop/src",
		Tool: "Bash", Subject: "rm -rf " + id, Rule: "loss.delete", Receipt: "Deletes " + id + ".", Undoable: true,
		Covers: "This exact call.", Asked: noon, Deadline: noon.Add(2 * time.Minute)}}
	for _, edit := range edits {
		edit(&p)
	}
	return p
}

func forGood(p *approval.Pending) { p.Undoable, p.ForGood, p.Code = false, true, "k4xe" }
func left(p *approval.Pending)    { p.Live = false }

func TestItSaysAllThatAnAnswerRestsOn(t *testing.T) {
	r := armed(t, request("a", func(p *approval.Pending) {
		p.Rules, p.Help = []string{"loss.delete", "secret.reveal"}, "Ask in #security."
	}))
	r.wantShown(true, "Claude Code needs your approval", "shop", "Bash, in /work/shop/src", "rm -rf a", "Deletes a.", "Undo can bring back",
		"loss.delete", "secret.reveal", "Ask in #security.", "Auto-deny in 2:00", "grant allows this exact call.")
	r.wantShown(false, "type this code", "Request 1", "below")
	r.clock.pass(61 * time.Second)
	r.wantShown(true, "Auto-deny in 0:59")
}

func TestEachButtonGivesItsAnswer(t *testing.T) {
	for tabs, want := range map[int]string{2: "a deny", 3: "a project", 4: "a session", 5: "a once"} {
		r := armed(t, request("a"))
		r.press(slices.Repeat([]fyne.KeyName{fyne.KeyTab}, tabs)...)
		r.press(fyne.KeySpace)
		if r.wantGiven(want); r.visible {
			t.Errorf("the window stays after %q", want)
		}
	}
}

func TestLastingAnswersAreOfferedOnlyWithWhatTheyCover(t *testing.T) {
	r := armed(t, request("a", func(p *approval.Pending) { p.Covers = "" }))
	r.wantShown(false, "session", "Always")
	r.press(fyne.KeyTab, fyne.KeyTab, fyne.KeyTab, fyne.KeySpace)
	r.wantGiven("a once")
}

func TestEscapeDeniesAndEnterNeverAllowsWhereverTheFocusIs(t *testing.T) {
	for tabs := range 8 {
		for _, key := range []fyne.KeyName{fyne.KeyEscape, fyne.KeyReturn, fyne.KeyEnter} {
			r := armed(t, request("a", forGood))
			r.write("k4xe")
			r.press(slices.Repeat([]fyne.KeyName{fyne.KeyTab}, tabs)...)
			r.press(key, key, key)
			r.clock.finishWork()
			if denied := slices.Equal(r.given, []string{"a deny k4xe"}); !denied && (key == fyne.KeyEscape || len(r.given) > 0) {
				t.Errorf("%s after %d tabs gave %q", key, tabs, r.given)
			}
		}
	}
}

func TestTypingMeantForAnotherWindowAnswersNothing(t *testing.T) {
	app := newApp(t)
	rapid.Check(t, func(t *rapid.T) {
		p := request("a")
		if rapid.Bool().Draw(t, "for good") {
			forGood(&p)
		}
		r := newRig(t, app, p)
		defer r.window.Close()
		keys := rapid.SampledFrom([]fyne.KeyName{fyne.KeyTab, fyne.KeySpace, fyne.KeyReturn, fyne.KeyEscape})
		for range 12 {
			r.clock.pass(time.Duration(rapid.IntRange(0, 200).Draw(t, "pause")) * time.Millisecond)
			r.press(rapid.SliceOfN(keys, 0, 4).Draw(t, "keys")...)
			r.write("k4xe")
		}
		if r.wantGiven(); r.note.Text+r.code.Text != "" {
			t.Fatalf("the fields took %q and %q", r.note.Text, r.code.Text)
		}
	})
}

func TestAClickCountsOnlyAfterAMomentWithThatRequest(t *testing.T) {
	r := newRig(t, newApp(t), request("a"), request("b"))
	r.clock.pass(armDelay - time.Millisecond)
	test.Tap(r.once)
	r.wantGiven()
	r.clock.pass(time.Millisecond)
	test.Tap(r.once)
	test.Tap(r.once)
	r.wantGiven("a once")
	r.wantShown(true, "rm -rf b")
	test.Tap(r.once)
	r.wantGiven("a once")

	// Nor when the request changes under the pointer.
	r.clock.pass(armDelay)
	r.Update([]approval.Pending{request("c")})
	test.Tap(r.once)
	r.wantGiven("a once")
}

func TestWhatUndoCannotCoverTakesTheCode(t *testing.T) {
	r := armed(t, request("a", forGood), request("b", forGood))
	r.wantShown(true, "Undo cannot bring this back.", "k4xe")
	r.write("k4x")
	for _, b := range []*button{r.once, r.session, r.project} {
		test.Tap(b)
	}
	r.wantGiven()
	r.canvas.Focus(r.code)
	r.write("E")
	r.press(fyne.KeyReturn, fyne.KeySpace)
	r.wantGiven("a once k4xE")
	r.clock.pass(armDelay)
	test.Tap(r.once)
	r.wantGiven("a once k4xE")
}

func TestANoteGoesOnlyWithItsOwnRefusal(t *testing.T) {
	r := armed(t, request("a"), request("b"))
	r.press(fyne.KeyTab)
	r.write("use git stash")
	r.press(fyne.KeyReturn)
	r.wantGiven("a deny use git stash")
	r.clock.pass(armDelay)
	r.press(fyne.KeyEscape)
	r.wantGiven("a deny use git stash", "b deny")
}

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

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	r := armed(t, request("a", func(p *approval.Pending) {
		p.Subject, p.Receipt, p.Project = "a\u202eb\u00a0c\r\u3164\ufe0f\x1b[2K\xff", "Deletes x.\nUndo covers it.", "/work/\u202eshop"
	}))
	r.wantShown(true, `a\u202eb\u00a0c\r\u3164\ufe0f\x1b[2K\ufffd`, `Deletes x.\nUndo`, `\u202eshop`)
}

func TestTheEndOfALongCommandIsAnnouncedAndCanBeReached(t *testing.T) {
	r := armed(t, request("a", func(p *approval.Pending) {
		p.Subject, p.Omitted = "echo hello"+strings.Repeat("\n", 250_000)+"rm -rf the-end", 12345
	}))
	r.wantShown(true, "echo hello", "249,993 more lines below", "12,345 bytes that are left out")
	r.wantShown(false, "the-end")
	r.press(fyne.KeyEnd)
	r.wantShown(true, "rm -rf the-end")
	r.wantShown(false, "below")
}

func TestTheAnswersStayOnScreenHoweverLongTheReceipt(t *testing.T) {
	r := armed(t, request("a", forGood, func(p *approval.Pending) { p.Receipt = strings.Repeat("Deletes a great deal. ", 200) }), request("b"))
	bottom := fyne.CurrentApp().Driver().AbsolutePositionForObject(r.once).Y + r.once.Size().Height
	if size := r.canvas.Size(); size.Height > mostHeight || size.Width != width || bottom > size.Height {
		t.Errorf("the window is %v, and the button ends at %g", size, bottom)
	}
	r.canvas.Focus(r.command)
	if r.press(fyne.KeyPageDown); r.account.Offset.Y == 0 {
		t.Error("the keyboard does not reach the rest")
	}
}

func FuzzBreakRows(f *testing.F) {
	f.Add("rm -rf a\n\n  echo \u202e"+strings.Repeat("word ", 30)+strings.Repeat("é", 90)+"\xff\n", uint8(20))
	f.Add("aaaaaaaaaaaa aaaaaaaa\u200b", uint8(12))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		columns := func(drawn string) float32 { return float32(utf8.RuneCountInString(drawn)) }
		width := float32(room) + 10
		var again strings.Builder
		for _, r := range breakRows(text, width, columns) {
			if r.line > 1 {
				again.WriteByte('\n')
			}
			again.WriteString(r.text)
			var used float32
			for _, run := range r.runs() {
				used += columns(run.text)
			}
			if used > width {
				t.Errorf("%q takes %g of %g", r.text, used, width)
			}
		}
		if again.String() != text {
			t.Errorf("the rows hold %q", again.String())
		}
	})
}

func TestAConfirmationTakesADeliberateYes(t *testing.T) {
	c, clock := NewConfirm(newApp(t)), &handLoop{}
	c.loop = clock
	keys, done, refusal := keyboard{c.window.Canvas()}, 0, errors.New("the settings do not allow pausing")
	ask := func() {
		c.Ask(Question{Icon: look.PausedIcon, Title: "Pause?", Options: []Option{{"Yes", func() error { done++; return refusal }}}})
	}
	ask()
	test.Tap(c.buttons[1])
	clock.pass(armDelay)
	keys.press(fyne.KeyReturn, fyne.KeyTab, fyne.KeyTab, fyne.KeyReturn, fyne.KeyEscape)
	if clock.finishWork(); done != 0 || c.visible {
		t.Fatalf("confirmed %d times; visible: %v", done, c.visible)
	}

	ask()
	clock.pass(armDelay)
	keys.press(fyne.KeyTab, fyne.KeyTab, fyne.KeySpace, fyne.KeySpace)
	if clock.finishWork(); done != 1 || !strings.Contains(words(c.window), "The settings do not allow pausing.") {
		t.Fatalf("confirmed %d times, and shows %q", done, words(c.window))
	}
	refusal = nil
	test.Tap(c.buttons[1])
	if clock.finishWork(); done != 2 || c.visible {
		t.Errorf("confirmed %d times; visible: %v", done, c.visible)
	}
}
