package window

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// fate says in a word what became of a call.
func fate(e *journal.Entry) (string, look.Tone) {
	switch verdict, outcome := policy.Verdict(e.Verdict), policy.Outcome(e.Outcome); {
	case e.Would != "":
		return "Observed", look.Warn
	case verdict == policy.Deny:
		return "Blocked", look.Bad
	case verdict == policy.Redact:
		return "Redacted", look.Accent
	case verdict == policy.Log:
		return "Logged", look.Neutral
	case verdict == policy.Allow:
		return "Allowed", look.Neutral
	case verdict != policy.Ask:
		return "Unknown", look.Neutral
	case outcome == "":
		return "Asked", look.Warn
	case outcome.Passes():
		return wording.Capital(e.Outcome), look.Good
	}
	return wording.Capital(e.Outcome), look.Bad
}

func subject(e *journal.Entry) string {
	if e.Kind == journal.Prompt {
		return cmp.Or(e.Subject, "(a prompt, not stored)")
	}
	return cmp.Or(e.Subject, e.Tool)
}

func entryLine(e *journal.Entry) line {
	l := line{id: e.ID, text: subject(e), caption: dotted(wording.AgentTitle(e.Agent), projectName(e.Project), e.Tool), time: clock(e.Time)}
	// Most calls are simply allowed. Without a badge of their own, the others stand out.
	if policy.Verdict(e.Verdict) != policy.Allow || e.Would != "" {
		l.badge, l.tone = fate(e)
	}
	return l
}

// receipt shows all that the log holds of a call.
func (w *Window) receipt(e journal.Entry) (fyne.CanvasObject, []fyne.CanvasObject) {
	body := look.Column(12, look.Row(look.Gap, look.NewBadge(fate(&e)), look.Grow(), look.NewLine(fullTime(e.Time), look.Caption)), well(subject(&e)))
	told := cmp.Or(e.Receipt, "No rule had anything against this call.")
	body.Add(look.NewText(oneLine(told), look.Body))
	if outcome := policy.Outcome(e.Outcome).Sentence(); outcome != "" {
		body.Add(look.NewText(outcome, look.Strong))
	}
	if e.Would != "" {
		body.Add(look.Notice(look.Warn, "Beam only observed. It would have answered “"+oneLine(e.Would)+"”."))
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
		lines := strings.Split(subject(&e), "\n")
		for i := range lines {
			lines[i] = oneLine(lines[i])
		}
		w.app.Clipboard().SetContent(strings.Join(lines, "\n"))
	})
	return body, []fyne.CanvasObject{copyCall}
}
