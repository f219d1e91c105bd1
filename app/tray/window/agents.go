package window

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/plain"
)

type agentsView struct {
	cardPage
	// busy holds the sites that are being changed or tested.
	busy map[install.Site]bool
}

func newAgentsView(w *Window) *agentsView {
	return &agentsView{w.newCardPage("Agents", "Beam guards an agent through a hook in its settings."), map[install.Site]bool{}}
}

// open has nothing to start: the window watches the agents' health for its sidebar.
func (v *agentsView) open(context.Context) { v.draw() }

func (v *agentsView) draw() {
	h := v.w.health
	if h == nil {
		return
	}
	if h.err != nil {
		v.fill(failedState("The agents cannot be found", h.err))
		return
	}
	var rows, page []fyne.CanvasObject
	var absent []string
	for _, agent := range h.agents {
		if agent.State == install.NotFound {
			absent = append(absent, agent.Title)
		} else {
			rows = append(rows, v.row(agent))
		}
	}
	if len(rows) == 0 {
		v.fill(emptyState(theme.ComputerIcon(), look.Accent, noAgents, installAnAgent()))
		return
	}
	if h.Observing {
		page = append(page, look.Notice(look.Warn, "Beam only observes: it records calls, and stops none. Change the mode in Settings."))
	}
	if h.kept != "" {
		page = append(page, look.Notice(look.Accent, h.kept))
	}
	if h.pausedUntil != "" {
		resume := v.w.button("Resume", func() {
			v.w.act(func(context.Context) error { return v.w.deps.Broker.Resume() }, v.finished("Beam asks again."))
		})
		page = append(page, look.Row(look.Gap, look.Grow(look.Notice(look.Warn,
			"Paused until "+h.pausedUntil+". Calls that Beam would ask about go ahead.")), resume))
	}
	page = append(page, group(rows...))
	if len(absent) > 0 {
		page = append(page, look.NewText("Not found on this machine: "+strings.Join(absent, ", ")+".", look.Caption))
	}
	v.fill(page...)
}

const noAgents = "No agent was found"

func installAnAgent() string {
	var titles []string
	for _, agent := range install.Agents() {
		titles = append(titles, agent.Title)
	}
	return "Install one, and it will appear here. Beam can guard " + english.WordSeries(titles, "and") + "."
}

func (v *agentsView) row(agent agentHealth) fyne.CanvasObject {
	state, tone, sign := wording.Capital(string(agent.State)), look.Warn, theme.WarningIcon()
	switch agent.State {
	case install.Installed:
		state, tone, sign = "Guarded", look.Good, theme.ConfirmIcon()
	case install.NotInstalled:
		state, tone, sign = "Not guarded", look.Neutral, theme.ContentRemoveIcon()
	case install.Unreadable, install.SwitchedOff:
		tone = look.Bad
	}
	var fired, servers string
	if agent.fired != "" {
		fired = "Last fired " + agent.fired
	} else if agent.Hook != "" {
		fired = "Has not fired yet"
	}
	if len(agent.Servers) > 0 {
		servers = wording.Count(len(agent.Servers), "MCP server")
	}
	managed := look.NewBadge("Managed", look.Accent)
	managed.Hidden = !agent.System
	top := look.Row(12, tile(38, tone, icon(sign, tone, 20)), look.Grow(look.Column(2,
		look.Row(look.Gap, look.NewLine(agent.Title, look.Strong), look.NewBadge(state, tone), managed),
		look.NewLine(dotted(fired, servers, wording.ShortPath(agent.File)), look.Caption))), v.actions(agent))
	column := look.Column(10, top)
	column.Objects = append(column.Objects, problems(tone, agent.Status)...)
	for _, file := range agent.NotChecked {
		column.Add(look.Notice(look.Warn, wording.Sentence("not checked for off switches: "+file)))
	}
	return column
}

// installCommand is the fix for which the window has a button.
const installCommand = "run `beam agent install"

// problems gives each one's cause, and under it what the person has to do by hand.
func problems(tone look.Tone, status install.Status) (notices []fyne.CanvasObject) {
	for i, problem := range status.Problems {
		if i == 0 && status.State == install.NotTrusted {
			problem.Cause, _, _ = strings.Cut(problem.Cause, ": ") // One step approves all of the events that follow.
		}
		text := wording.Sentence(problem.Cause)
		fix, _, _ := strings.Cut(problem.Fix, installCommand)
		if fix = strings.TrimSuffix(fix, ", then "); fix != "" {
			text += "\n" + wording.Sentence(fix)
		}
		notices = append(notices, look.Notice(tone, text))
	}
	return notices
}

func (v *agentsView) actions(agent agentHealth) fyne.CanvasObject {
	w, row := v.w, look.Row(look.Gap)
	add := func(b *button) { row.Add(b.on(agent.File)) }
	switch agent.State {
	case install.NotInstalled:
		add(w.mainButton("Guard", func() { v.install(agent) }))
	case install.NeedsRepair:
		// Only an administrator can mend a system hook.
		if slices.ContainsFunc(agent.Problems, func(p install.Problem) bool { return strings.Contains(p.Fix, installCommand) }) {
			add(w.mainButton("Repair", func() { v.install(agent) }))
		}
	case install.Installed:
		if !agent.System {
			add(w.button("Test", func() { v.test(agent) }))
		}
	}
	if w.health.kept == "" && !agent.System && (agent.Hook != "" || agent.State == install.NeedsRepair) {
		add(w.button("Remove…", func() { v.remove(agent) }))
	}
	return row
}

func (v *agentsView) finished(success string) func(error) {
	return func(err error) {
		v.w.report(err, success)
		v.w.checkHealth()
	}
}

// withHook runs work for one agent, unless the last is still running.
func (v *agentsView) withHook(agent agentHealth, work func(context.Context, setup.Machine, install.Hook) error, done func(error)) {
	if v.busy[agent.site] {
		return
	}
	v.busy[agent.site] = true
	v.w.act(func(ctx context.Context) error {
		machine, hook, err := v.w.machineAndHook()
		if err != nil {
			return err
		}
		return work(ctx, machine, hook)
	}, func(err error) {
		delete(v.busy, agent.site)
		done(err)
	})
}

func (w *Window) machineAndHook() (machine setup.Machine, hook install.Hook, err error) {
	if machine, err = w.machine(); err == nil {
		hook, err = w.ownHook(machine)
	}
	return machine, hook, err
}

func (v *agentsView) install(agent agentHealth) {
	v.withHook(agent, func(ctx context.Context, machine setup.Machine, hook install.Hook) error {
		steps := []setup.Step{{Site: agent.site}}
		_, err := machine.Apply(ctx, hook, steps)
		return cmp.Or(err, steps[0].Err)
	}, v.finished(agent.Title+" has the hook. It applies to new sessions."))
}

func (v *agentsView) test(agent agentHealth) {
	var answer install.Answer
	v.withHook(agent, func(ctx context.Context, machine setup.Machine, own install.Hook) (err error) {
		// The agent's settings name the program, so only one that is Beam's own is started.
		hook := install.Hook{Path: agent.Hook, StateDir: agent.StateDir}
		if err = own.Matches(hook); err == nil {
			answer, err = machine.SendSample(ctx, agent.site, hook)
		}
		return err
	}, func(err error) {
		switch {
		case err != nil:
			v.w.confirm(question{title: agent.Title + "'s hook failed the test", text: wording.Sentence(err.Error()), verb: "Repair"}, func() { v.install(agent) })
		case answer.Complaint != "":
			v.w.tell(look.Warn, wording.Sentence(answer.Complaint))
		case answer.Refusal == "":
			v.w.tell(look.Warn, samplePassed)
		default:
			v.w.tell(look.Good, agent.Title+"'s hook works: it stopped a sample call.")
		}
	})
}

const samplePassed = "The hook works, but let the sample call pass: your policy only observes, or has switched that rule off."

func (v *agentsView) remove(agent agentHealth) {
	q := question{title: "Stop guarding " + agent.Title + "?", verb: "Remove the hook",
		text: "Its calls will run unchecked, and nothing will be saved for undo. Everything else in " + plain.Line(wording.ShortPath(agent.File)) + " stays as it is."}
	if agent.voidsTrust {
		q.more = append(q.more, look.Notice(look.Warn, "Your own hooks will move up, so "+agent.Title+" will skip them until you approve them again in /hooks."))
	}
	v.w.loosen(q, "stop guarding "+agent.Title, func(context.Context) error {
		machine, err := v.w.machine()
		if err != nil {
			return err
		}
		if machine.Keeps(v.w.settings(), agent.site) != (setup.Kept{}) { // That may have come about while the question was open.
			return errors.New("nothing was changed, as this agent is now kept guarded")
		}
		_, err = agent.site.Remove(machine.Host, machine.StateDir)
		return err
	}, v.finished("Took the hook out of "+agent.Title+"."))
}
