package window

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/chat"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/assistant"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/desktop"
)

// assistantView is a chat. A reply goes on while another page is on show, since a tool may turn to one, and ends when the
// window is closed.
type assistantView struct {
	w            *Window
	root         fyne.CanvasObject
	place, stage *fyne.Container
	output       *transcript
	input        *field
	send, fresh  *button

	timers  *assistant.Timers
	heading destinationOfData
	// conversation is nil until the first message, and is the sending goroutine's while stop is set.
	conversation *assistant.Conversation
	stop         context.CancelFunc
	// era counts the conversations, so that what still arrives from an ended one is dropped.
	era int
	// step is the row of the tool that is running.
	step *look.Text
	// failures are those of this reply that are on show, which its notices repeat.
	failures []string
}

// destinationOfData is what the settings say of where a conversation goes.
type destinationOfData struct {
	assistant.Place
	// off says why there is no assistant, if there is none.
	off string
	// settings tells any two configurations of the assistant apart.
	settings string
}

func newAssistantView(w *Window) *assistantView {
	v := &assistantView{w: w, place: look.Column(0), stage: look.Grow(), output: w.newTranscript(10), input: w.field("Ask a question, or say what to do")}
	v.timers = assistant.NewTimers(func(label string) {
		if desktop.Notify(w.life, "Your timer has ended", plain.Line(label)) != nil {
			v.output.later(func() { v.output.add(look.Notice(look.Accent, "Your timer has ended: "+plain.Line(label))) })
		}
	})
	v.input.OnSubmitted = func(string) { v.submit() }
	v.send, v.fresh = w.mainButton("Send", v.sendOrStop), w.button("New chat", v.startAnew)
	top := look.Row(look.GapWide, look.Grow(heading("Assistant", look.NewText("Ask about what happened, or have it act for you.", look.Muted))), v.fresh)
	v.root = conversationPage(look.Column(12, top, v.place), v.stage, look.Row(look.Gap, look.Grow(v.input), sized(80, v.send)))
	return v
}

func (v *assistantView) content() fyne.CanvasObject { return v.root }
func (v *assistantView) scrolling() *scroller       { return v.output.scroller }

func (v *assistantView) open(visit context.Context) {
	v.w.focus(v.input)
	watch(visit, v.w, func() destinationOfData { return destinationOf(v.w.settings()) }, v.follow)
}

func destinationOf(config settings.Settings) (d destinationOfData) {
	var err error
	if d.Place, err = chat.Place(config); err != nil {
		d.off = wording.Sentence(err.Error())
	}
	for _, e := range config.Entries {
		if strings.HasPrefix(e.Key, "assistant.") {
			d.settings += string(e.Whole()) + "\x00"
		}
	}
	return d
}

// follow ends a conversation whose settings have changed, so that what the page says of its data is always true.
func (v *assistantView) follow(now destinationOfData) {
	if now != v.heading && (v.conversation != nil || v.stop != nil) {
		v.forget()
		v.output.add(look.Notice(look.Neutral, "The assistant's settings are different now. The model has none of what is above."))
	}
	v.heading = now
	v.draw()
}

func (v *assistantView) draw() {
	v.place.Objects, v.place.Hidden = nil, v.heading.off != ""
	if v.heading.Local {
		v.place.Add(look.Notice(look.Good, v.heading.String()))
	} else {
		v.place.Add(look.Notice(look.Warn, v.heading.String()))
	}
	var middle fyne.CanvasObject = v.output.root
	if v.heading.off != "" {
		middle = look.Column(0, emptyState(look.ChatIcon(), look.Neutral, "No model is in use", v.heading.off,
			v.w.button("Open its settings", func() { v.w.showSettings("assistant") })))
	} else if len(v.output.parts.Objects) == 0 {
		middle = look.Column(0, emptyState(look.ChatIcon(), look.Accent, "Ask Beam",
			"Try “Why was my deploy stopped?” or “Make a note of today's stops.” Each of its actions goes through Beam's gate, as an agent's does."))
	}
	v.stage.Objects = []fyne.CanvasObject{middle}
	if v.send.SetText("Send"); v.stop != nil {
		v.send.SetText("Stop")
	}
	look.SetEnabled(v.send, v.heading.off == "")
	look.SetEnabled(v.fresh, len(v.output.parts.Objects) > 0)
	v.root.Refresh()
}

func (v *assistantView) sendOrStop() {
	if v.w.focus(v.input); v.stop != nil {
		v.stop()
	} else {
		v.submit()
	}
}

func (v *assistantView) escape() {
	if v.stop != nil {
		v.stop()
	}
}

// forget ends the conversation, and any reply that is on its way.
func (v *assistantView) forget() {
	v.escape()
	v.end(v.conversation)
	v.conversation, v.stop, v.step = nil, nil, nil
	v.era++
}

func (v *assistantView) end(conversation *assistant.Conversation) {
	if conversation != nil {
		v.w.running.Go(func() { _ = conversation.Close() }) // It holds nothing that could be lost.
	}
}

func (v *assistantView) startAnew() {
	v.forget()
	v.output.clear()
	v.draw()
	v.w.focus(v.input)
}

func (v *assistantView) submit() {
	text := strings.TrimSpace(v.input.Text)
	if text == "" || v.stop != nil || v.heading.off != "" || v.w.visit == nil {
		return
	}
	ctx, stop := context.WithCancel(v.w.life)
	conversation, era, shown := v.conversation, v.era, v.heading
	v.conversation, v.stop, v.failures = nil, stop, nil
	v.input.SetText("")
	v.output.add(look.Column(0, gap(look.GapTight), look.Inset(0, 0, look.NewPanel(look.Accent.Wash(), "", 8),
		look.Inset(12, look.Gap, look.NewText(plain.Shorten(text, mostPartBytes), look.Body)))))
	v.draw()
	v.output.toFoot()
	v.w.running.Go(func() {
		defer stop()
		var reply assistant.Reply
		var err error
		config := v.w.settings()
		if destinationOf(config) != shown {
			err = errors.New("the assistant's settings are different now, so your message was held back; send it again")
		} else if conversation == nil {
			home, _ := os.UserHomeDir() // Without one, the program's own folder serves.
			conversation, err = chat.Open(v.w.life, chat.Options{StateDir: v.w.deps.StateDir, Settings: config, Dir: home, Face: v.face(era)})
		}
		if err == nil {
			reply, err = conversation.Send(ctx, text)
		}
		stopped := ctx.Err() != nil
		v.output.later(func() {
			if era == v.era {
				v.conversation = conversation
				v.finish(reply, stopped, err)
			} else {
				v.end(conversation)
			}
		})
	})
}

func (v *assistantView) finish(reply assistant.Reply, stopped bool, err error) {
	for _, notice := range reply.Notices {
		if !slices.Contains(v.failures, notice) {
			v.output.add(look.Notice(look.Neutral, plain.Line(notice)))
		}
	}
	if reply.Text != "" {
		// What is copied is what was shown, so that pasting it brings no hidden characters.
		v.output.add(look.Row(0, v.w.button("Copy", func() { v.w.app.Clipboard().SetContent(plain.EachLine(reply.Text, plain.Line)) }), look.Grow()))
	}
	if stopped {
		v.output.add(look.NewText("Stopped.", look.Caption))
	} else if err != nil {
		v.output.add(look.Notice(look.Bad, wording.Sentence(err.Error())))
	}
	v.stop, v.step, v.output.growing = nil, nil, nil
	v.draw()
}
