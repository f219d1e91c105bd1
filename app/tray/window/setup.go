package window

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/agents/install"
)

const setupWidth = 620

// setupView is the first run: the person picks among the agents that were found, and then sees the hook work.
type setupView struct {
	*scroller
	// skipped holds the agents that the person has switched off.
	skipped       map[*install.Agent]bool
	stopSearching context.CancelFunc
}

func newSetupView(w *Window) *setupView {
	return &setupView{scroller: w.newScroller(setupWidth), skipped: map[*install.Agent]bool{}}
}

func (v *setupView) content() fyne.CanvasObject { return v.root }
func (v *setupView) scrolling() *scroller       { return v.scroller }

// plan is what setup would do.
type plan struct {
	steps []setup.Step
	err   error
}

func (v *setupView) open(visit context.Context) {
	searching, stop := context.WithCancel(visit)
	v.stopSearching = stop
	v.welcome(centredText("Looking for agents…", look.Muted, setupWidth))
	watch(searching, v.w, func() plan {
		machine, hook, err := v.w.machineAndHook()
		if err != nil {
			return plan{err: err}
		}
		return plan{steps: machine.Plan(hook, nil)}
	}, v.offer)
}

func (v *setupView) draw(picture *look.Icon, title, text string, objects ...fyne.CanvasObject) {
	column := look.Column(look.GapWide, look.Grow(), centred(look.Picture(picture.SVG, 52)),
		look.Column(look.GapTight, centredText(title, look.Title, setupWidth), centredText(text, look.Muted, 520)), gap(0))
	column.Objects = append(append(column.Objects, objects...), look.Grow())
	v.set(look.Inset(margin, margin, column))
}

func (v *setupView) welcome(objects ...fyne.CanvasObject) {
	v.draw(look.AppIcon, "Welcome to Beam", "Beam checks each call that your agents make, and stops the ones that would lose work or secrets.", objects...)
}

func (v *setupView) later() *button { return v.w.quietButton("Not now", func() { v.w.turnTo(Agents) }) }

func (v *setupView) offer(p plan) {
	switch {
	case p.err != nil:
		v.welcome(look.Notice(look.Bad, wording.Sentence(p.err.Error())), centred(v.later()))
		return
	case len(p.steps) == 0:
		v.welcome(group(look.Column(2, look.NewText(noAgents, look.Strong), look.NewText(installAnAgent(), look.Muted))), centred(v.later()))
		return
	}
	picked := func() []setup.Step {
		return slices.DeleteFunc(slices.Clone(p.steps), func(s setup.Step) bool { return s.Err != nil || v.skipped[s.Site.Agent] })
	}
	start := v.w.mainButton("", func() { v.apply(picked()) })
	relabel := func() {
		start.SetText("Guard " + wording.Count(len(picked()), "agent"))
		look.SetEnabled(start, len(picked()) > 0)
		v.fit()
	}
	var rows []fyne.CanvasObject
	for _, step := range p.steps {
		rows = append(rows, v.choice(step, relabel))
	}
	v.welcome(group(rows...), look.Row(12,
		look.Grow(look.NewText("Beam adds its hook. The rest of each file stays.", look.Caption)), v.later(), start))
	relabel()
	v.w.focus(start)
}

func (v *setupView) choice(step setup.Step, changed func()) fyne.CanvasObject {
	agent := step.Site.Agent
	var guard *toggle
	guard = v.w.toggle(func(on bool) {
		v.skipped[agent] = !on
		guard.set(on)
		changed()
	})
	guard.set(step.Err == nil && !v.skipped[agent])
	row := look.Column(10, look.Row(12, sized(110, look.NewLine(agent.Title, look.Strong)),
		look.Grow(look.NewLine(wording.ShortPath(step.Site.Path()), look.Caption)), guard))
	if step.Err != nil {
		guard.Disable()
		row.Add(look.Notice(look.Bad, wording.Sentence(step.Err.Error())))
	}
	return row
}

func (v *setupView) apply(steps []setup.Step) {
	v.stopSearching()
	v.welcome(centredText("Adding the hook, and sending it a sample call…", look.Muted, setupWidth))
	var answer install.Answer
	var statuses []install.Status
	var loginErr error
	v.w.act(func(ctx context.Context) error {
		machine, hook, err := v.w.machineAndHook()
		if err != nil {
			return err
		}
		if answer, err = machine.Apply(ctx, hook, steps); err != nil {
			return err
		}
		for _, step := range steps {
			statuses = append(statuses, step.Site.Status(machine.Host))
		}
		loginErr = v.w.applyLogin(ctx)
		return nil
	}, func(err error) {
		if err != nil {
			v.fail(look.Notice(look.Bad, wording.Sentence(err.Error())))
			return
		}
		if v.conclude(steps, statuses, answer); loginErr != nil {
			v.w.report(loginErr, "")
		}
	})
}

func (v *setupView) fail(causes ...fyne.CanvasObject) {
	again := v.w.mainButton("Try again", func() { v.open(v.w.visit) })
	v.draw(look.AttentionIcon, "Setup did not finish", "Your agents work as they did before.",
		append(causes, centred(look.Row(12, v.later(), again)))...)
	v.w.focus(again)
}

func (v *setupView) conclude(steps []setup.Step, statuses []install.Status, answer install.Answer) {
	var hooked []string
	var left []fyne.CanvasObject
	for i, step := range steps {
		if step.Err != nil {
			left = append(left, look.Notice(look.Bad, wording.Sentence(statuses[i].Title+" is not guarded: "+step.Err.Error())))
			continue
		}
		hooked = append(hooked, statuses[i].Title)
		left = append(left, problems(look.Warn, statuses[i])...)
	}
	if len(hooked) == 0 {
		v.fail(left...)
		return
	}
	picture, title := look.ProtectedIcon, "You are all set"
	if len(left) > 0 {
		picture, title = look.WaitingIcon, wording.Count(len(left), "step")+" left for you"
	}
	done := v.w.mainButton("Done", func() { v.w.turnTo(Agents) })
	v.draw(picture, title, "The hook is in "+english.WordSeries(hooked, "and")+". It applies to new sessions.",
		append(left, sample(answer), centred(sized(120, done)))...)
	v.w.focus(done)
	v.scroll.ScrollToTop()
}

func sample(answer install.Answer) fyne.CanvasObject {
	badge, told := look.NewBadge("Stopped", look.Good), answer.Refusal
	if told == "" {
		badge, told = look.NewBadge("Not stopped", look.Warn), samplePassed
	}
	card := look.Column(10, look.Row(look.Gap, look.Grow(look.NewText("A sample call, sent through the hook", look.Strong)), badge),
		well(install.SampleCommand), look.NewText(told, look.Muted))
	if answer.Complaint != "" {
		card.Add(look.Notice(look.Warn, wording.Sentence(answer.Complaint)))
	}
	return group(card)
}
