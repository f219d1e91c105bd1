package window

import (
	"context"
	"os"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/console"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
)

// consoleView carries lines to and from the console's engine. It has no sentences of its own about what they did.
type consoleView struct {
	w      *Window
	root   fyne.CanvasObject
	output *transcript
	input  *promptField

	// session and announced belong to whichever work has its turn.
	session   *console.Session
	announced bool
	lastTurn  chan struct{}

	// stop ends the line that is running, and is nil if none is.
	stop    context.CancelFunc
	waiting bool
	history *console.History
	// age is the line of the history that is on show, or -1 for the draft.
	age   int
	draft string
}

const consoleHint = "Type a command, such as today or help"

func newConsoleView(w *Window) *consoleView {
	v := &consoleView{w: w, output: w.newTranscript(look.GapTight), input: w.promptField(consoleHint), history: &console.History{}, age: -1}
	v.input.Icon, v.input.OnSubmitted = look.ConsoleIcon(), v.submit
	v.input.up, v.input.down, v.input.tab = func() { v.recall(1) }, func() { v.recall(-1) }, v.complete
	v.root = conversationPage(heading("Console", look.NewText("What your agents did, and your own tasks and notes.", look.Muted)), v.output.root, v.input)
	return v
}

func (v *consoleView) content() fyne.CanvasObject { return v.root }
func (v *consoleView) scrolling() *scroller       { return v.output.scroller }

func (v *consoleView) open(context.Context) {
	v.w.focus(v.input)
	v.queue(v.w.life, func(*console.Session) {}, func() {})
}

// leave ends the session, and with it any proposal, once the line that is running has finished.
func (v *consoleView) leave() {
	v.waiting = false
	v.inTurn(func() {
		if v.session != nil {
			v.session.Withdraw()
			_ = v.session.Close() // Each change is on the disk already.
			v.session = nil
		}
	})
}

// inTurn does work off the UI thread, after all that was given before.
func (v *consoleView) inTurn(work func()) {
	before, done := v.lastTurn, make(chan struct{})
	v.lastTurn = done
	v.w.running.Go(func() {
		defer close(done)
		if before != nil {
			<-before
		}
		work()
	})
}

// queue has work done with the session, which is opened if need be, and then calls done on the UI thread.
func (v *consoleView) queue(ctx context.Context, work func(*console.Session), done func()) {
	v.inTurn(func() {
		defer v.output.later(done)
		if v.session == nil {
			var err error
			if v.session, err = console.Open(ctx, v.options()); err != nil {
				v.output.later(func() { v.draw(console.Line{Kind: console.Error, Text: wording.Sentence(err.Error())}) })
				return
			}
		}
		work(v.session)
		history, waiting := v.session.History(), v.session.Waiting()
		v.output.later(func() { v.history, v.waiting = history, waiting })
	})
}

func (v *consoleView) options() console.Options {
	home, _ := os.UserHomeDir() // Without one, the program's own folder serves.
	isBanner := true
	return console.Options{StateDir: v.w.deps.StateDir, Dir: home,
		Settings:     func() (settings.Settings, error) { return v.w.settings(), nil },
		Pending:      func() ([]approval.Pending, error) { return v.w.deps.Broker.Pending(), nil },
		Person:       func() error { return nil },
		Authenticate: func(ctx context.Context, reason string) error { return v.w.authenticate(ctx, reason, 0) },
		Show: func(line console.Line) {
			if !isBanner || !v.announced {
				v.output.later(func() { v.draw(line) })
			}
			isBanner, v.announced = false, true
		}}
}

// submit takes no line while one runs, so none can answer a proposal that has not been shown.
func (v *consoleView) submit(line string) {
	if v.stop != nil || v.w.visit == nil || strings.TrimSpace(line) == "" {
		return
	}
	ctx, stop := context.WithCancel(v.w.life)
	v.stop, v.age = stop, -1
	v.input.SetText("")
	v.input.SetPlaceHolder("Working… Esc stops it")
	v.output.add(look.Column(0, gap(look.Gap), look.NewText("beam> "+plain.Shorten(line, mostPartBytes), look.Code.In(look.Accent))))
	v.output.toFoot()
	var ended bool
	v.queue(ctx, func(session *console.Session) {
		session.History().Add(line)
		session.Do(ctx, line)
		ended = session.Ended()
	}, func() {
		stop()
		v.input.SetPlaceHolder(consoleHint)
		if v.stop = nil; ended {
			v.w.turnTo(Activity)
		}
	})
}

func (v *consoleView) escape() {
	switch {
	case v.stop != nil:
		v.stop()
	case v.waiting:
		v.submit("n")
	default:
		v.input.SetText("")
	}
}

func (v *consoleView) recall(step int) {
	if v.age < 0 {
		v.draft = v.input.Text
	}
	if v.age = max(-1, min(v.age+step, v.history.Len()-1)); v.age < 0 {
		v.input.replace(v.draft)
	} else {
		v.input.replace(v.history.At(v.age))
	}
}

func (v *consoleView) complete() {
	line := v.input.Text
	longer, choices := line, []string(nil)
	v.queue(v.w.life, func(session *console.Session) { longer, choices = session.Complete(v.w.life, line) }, func() {
		if v.input.Text != line {
			return
		}
		if v.input.replace(longer); longer == line && len(choices) > 0 {
			v.draw(console.Line{Kind: console.Aside, Text: strings.Join(choices, "   ")})
		}
	})
}

func (v *consoleView) draw(line console.Line) {
	text := plain.Shorten(plain.Line(line.Text), mostPartBytes)
	switch line.Kind {
	case console.Stream:
		v.output.extend(line.Text, look.Code)
	case console.Verbatim:
		v.output.add(well(withoutTabs(strings.TrimSuffix(line.Text, "\n"))))
	case console.Heading:
		v.output.add(look.Column(0, gap(look.GapTight), look.NewText(text, look.Strong)))
	case console.Row:
		v.output.add(consoleRow(line))
	case console.Aside:
		v.output.add(look.NewText(text, look.Caption))
	case console.Proposal:
		v.output.add(look.NewText(text, look.Strong.In(look.Warn)))
	case console.Receipt:
		v.output.add(look.NewText(text, look.Body.In(look.Good)))
	case console.Error:
		v.output.add(look.NewText(text, look.Body.In(look.Bad)))
	default:
		v.output.add(look.NewText(text, look.Body))
	}
}

func consoleRow(line console.Line) fyne.CanvasObject {
	row := look.TopRow(look.Gap)
	if line.ID != "" {
		row.Add(sized(76, look.Inset(0, 1, look.NewLine(line.ID, look.Code.In(look.Neutral)))))
	}
	words := look.Column(0, look.NewText(plain.Line(line.Text), look.Body))
	if about := dotted(strings.Join(strings.Fields(line.When()), " "), strings.ReplaceAll(line.Detail, " · ", "  ·  ")); about != "" {
		words.Add(look.NewText(plain.Line(about), look.Caption))
	}
	row.Add(look.Grow(words))
	if line.State != "" {
		row.Add(look.NewBadge(line.State, look.Tone(line.Tone)))
	}
	return row
}

// promptField is a field with a shell's keys. Tab still moves the focus while it is empty.
type promptField struct {
	field
	up, tab func()
}

func (w *Window) promptField(placeholder string) *promptField {
	f := &promptField{}
	f.w, f.PlaceHolder, f.Wrapping, f.Scroll = w, placeholder, fyne.TextWrap(fyne.TextTruncateClip), fyne.ScrollHorizontalOnly
	f.ExtendBaseWidget(f)
	return f
}

func (f *promptField) AcceptsTab() bool { return f.Text != "" }

func (f *promptField) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyUp:
		f.up()
	case fyne.KeyTab:
		f.tab()
	default:
		f.field.TypedKey(event)
	}
}

func (f *promptField) replace(text string) {
	f.SetText(text)
	f.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
}
