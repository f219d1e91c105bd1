package dialog

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/approval"
)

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
