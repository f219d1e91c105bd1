package tray

import (
	"errors"
	"slices"
	"time"

	"github.com/beamguard/beam/app/tray/dialog"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/tray/window"
	"github.com/beamguard/beam/platform/desktop"
)

func (t *tray) askToPause() {
	pauses := func(label string, d time.Duration) dialog.Option {
		return dialog.Option{Label: label, Do: func() error { return t.broker.Pause(t.ctx, d, 0) }}
	}
	t.ask(dialog.Question{Icon: look.PausedIcon, Title: "Pause Beam's questions?",
		Text:    "Calls that Beam would ask about will go ahead. What it denies outright stays denied, and undo keeps saving copies.",
		Options: []dialog.Option{pauses("4 hours", 4*time.Hour), pauses("1 hour", time.Hour), pauses("15 minutes", 15*time.Minute)}})
}

func (t *tray) askToResume() {
	t.ask(dialog.Question{Icon: look.ProtectedIcon, Title: "Resume Beam's questions?", Text: "Beam will ask again before an agent does something risky.",
		Options: []dialog.Option{{Label: "Resume", Do: t.broker.Resume}}})
}

func (t *tray) askToQuit() {
	t.ask(dialog.Question{Icon: look.AppIcon, Title: "Quit the tray app?",
		Text:    "Your agents stay guarded. Questions will go to the agent's own prompt, or wait for “beam approvals” in a terminal.",
		Options: []dialog.Option{{Label: "Quit", Do: func() error { t.quit(errQuit); return nil }}}})
}

// ask puts a question in whichever dialog is in use.
func (t *tray) ask(q dialog.Question) {
	go func() {
		switch t.chooseAsker() {
		case ownDialog:
			t.onUI(func() { t.confirm().Ask(q) })
		case systemDialog:
			t.askSystem(q)
		case noDialog:
			t.tell("Beam cannot show a dialog here", "Run “beam help” in a terminal to see the commands that do the same.")
		}
	}()
}

func (t *tray) askSystem(q dialog.Question) {
	if !t.confirming.TryLock() {
		return
	}
	defer t.confirming.Unlock()
	d := desktop.Dialog{Title: "Beam: " + q.Title, Text: q.Text, Refuse: "Cancel"}
	for _, option := range q.Options {
		d.Agree = append(d.Agree, option.Label)
	}
	pressed, err := desktop.Ask(t.ctx, d)
	if i := slices.Index(d.Agree, pressed); i >= 0 {
		err = errors.Join(err, q.Options[i].Do())
	}
	if err != nil && t.ctx.Err() == nil {
		t.tell("Nothing was changed", err.Error())
	}
}

func (t *tray) openWindow(page window.Page) {
	if t.canDraw {
		t.window.Show(page)
		return
	}
	command := map[window.Page]string{window.Setup: "setup", window.Activity: "log", window.Agents: "doctor",
		window.Undo: "undo list", window.Grants: "grants list", window.Settings: "config show"}[page]
	t.tell("Beam's window needs OpenGL", "This desktop has none. Run “beam "+command+"” in a terminal instead.")
}
