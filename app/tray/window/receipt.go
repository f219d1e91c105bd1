package window

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
)

// fate is wording.Fate in the window's tones.
func fate(e *journal.Entry) (string, look.Tone) {
	word, tone := wording.Fate(e)
	return word, look.Tone(tone)
}

func entryLine(e *journal.Entry) line {
	l := line{id: e.ID, text: wording.Subject(e), caption: dotted(wording.AgentTitle(e.Agent), wording.ProjectName(e.Project), e.Tool), time: clock(e.Time)}
	// Most calls are simply allowed. Without a badge of their own, the others stand out.
	if policy.Verdict(e.Verdict) != policy.Allow || e.Would != "" {
		l.badge, l.tone = fate(e)
	}
	return l
}

// receipt shows all that the log holds of a call.
func (w *Window) receipt(e journal.Entry) (fyne.CanvasObject, []fyne.CanvasObject) {
	body := look.Column(12, look.Row(look.Gap, look.NewBadge(fate(&e)), look.Grow(), look.NewLine(fullTime(e.Time), look.Caption)), well(wording.Subject(&e)))
	told := cmp.Or(e.Receipt, "No rule had anything against this call.")
	body.Add(look.NewText(plain.Line(told), look.Body))
	if outcome := policy.Outcome(e.Outcome).Sentence(); outcome != "" {
		body.Add(look.NewText(outcome, look.Strong))
	}
	if e.Would != "" {
		body.Add(look.Notice(look.Warn, "Beam only observed. It would have answered “"+plain.Line(e.Would)+"”."))
	}
	var about, folder string
	if i := slices.IndexFunc(policy.Builtin, func(rule policy.Rule) bool { return rule.ID == e.Rule }); i >= 0 {
		about = policy.Builtin[i].About
	}
	if folder = cmp.Or(e.Workdir, e.Dir); folder == e.Project {
		folder = ""
	}
	body.Add(hairline())
	body.Add(facts(fact{"Your note", e.Note}, fact{"Rule", e.Rule}, fact{"", about}, fact{"Agent", wording.AgentTitle(e.Agent)}, fact{"Tool", e.Tool},
		fact{"MCP server", e.Server}, fact{"Project", wording.ShortPath(e.Project)}, fact{"Folder", wording.ShortPath(folder)}, fact{"Session", e.Session},
		fact{"Request", e.Request}))
	if len(e.Effects) > 0 {
		var effects []fact
		for _, effect := range e.Effects {
			effects = append(effects, fact{wording.Capital(effect.Kind), cmp.Or(wording.ShortPath(effect.Target), effect.Program, effect.System, "not known")})
		}
		body.Add(hairline())
		body.Add(facts(effects...))
	}
	// What is copied is what was shown, so that pasting it into a terminal brings no hidden characters.
	copyCall := w.button("Copy", func() {
		lines := strings.Split(wording.Subject(&e), "\n")
		for i := range lines {
			lines[i] = plain.Line(lines[i])
		}
		w.app.Clipboard().SetContent(strings.Join(lines, "\n"))
	})
	return body, []fyne.CanvasObject{copyCall}
}
