package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/tools"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/files"
)

// hearing is one look at a proposed call: its decision, and what undo would keep of it.
type hearing struct {
	*visit
	decision policy.Decision
	plan     session.Plan
	// loaded holds the scripts and other files on which the decision rests.
	loaded [][]byte
	wanted []wanted.Package
	// remarks end the receipt. They tell of checks that changed nothing.
	remarks []string
	// insists is true when only an answer given now, to this very call, lets it through.
	insists bool

	rescue *rescue
	cover  undo.Coverage
	// problem is what failed without changing the decision.
	problem error
}

// outside keeps what registries and judges have said of a call, so that they are not asked again at each hearing.
type outside struct {
	gate     *Gate
	asked    []wanted.Package
	facts    []wanted.Facts
	opinions map[opinion.Name]opinion.Opinion
}

// hear judges by what this machine knows.
func (v *visit) hear() *hearing { return v.hearWith(nil) }

// hearWith also takes outside opinions, and effects that an earlier hearing has found.
func (v *visit) hearWith(o *outside, earlier ...effects.Effect) (h *hearing) {
	h = &hearing{visit: v, rescue: &rescue{}}
	defer func() {
		if cause := recover(); cause != nil {
			h.decision = v.redacted(policy.Refuse(fmt.Sprintf("Beam failed on this call (%v)", cause)))
		}
	}()
	v.scene.Loaded = func(content []byte) { h.loaded = append(h.loaded, content) }
	v.scene.Wanted, v.scene.RoutineRoom = h.want, v.Undo.RoutineRoom()
	sieves := v.Policy.Sieves(v.call())
	v.scene.Sieve = sieves.For
	var found []effects.Effect
	found, h.plan = tools.Effects(v.scene, v.action)
	found = append(append(found, sieves.Unchecked()...), earlier...)
	if h.decision = h.decideWithInstalls(found, o); h.decision.Verdict != policy.Deny {
		h.rescue = v.planRescue(h.decision, h.plan)
		h.cover = h.rescue.coverage()
	}
	if h.askJudges(o); h.decision.Verdict == policy.Deny {
		h.cover = undo.Coverage{}
	}
	return h
}

// causes returns the effects for which the call is stopped.
func (h *hearing) causes() (list []effects.Effect) {
	for _, i := range h.decision.Causes {
		list = append(list, h.decision.Effects[i])
	}
	return list
}

// savedInstead reports whether the call may go ahead with no question because undo covers all that it is stopped for.
func (h *hearing) savedInstead() bool {
	d := h.decision
	return d.Verdict == policy.Ask && h.Policy.Preset == policy.Relaxed && h.cover.Destroys && h.cover.Whole && d.OnlyBuiltIn() &&
		!slices.ContainsFunc(d.Stops, func(s policy.Stop) bool { return !strings.HasPrefix(s.Rule, "loss.") || s.Rule == "loss.unresolved" })
}

// forGood reports whether the call is stopped for destroying something that undo cannot bring back.
func (h *hearing) forGood() bool {
	return h.cover.Destroys && !h.cover.Whole || slices.ContainsFunc(h.causes(), func(e effects.Effect) bool {
		return destroysElsewhere(e, h.plan.Takes) || (e.Is(effects.Loses) || e.Kind == effects.Delete && e.Is(effects.Unresolved)) && !h.cover.Destroys
	})
}

// save makes undo's copies. It reports false if they cover less than was promised.
func (h *hearing) save() (asPromised bool) {
	promised := h.cover
	if !promised.Destroys {
		return true
	}
	h.cover, h.problem = h.rescue.save()
	return h.cover.Whole || !promised.Whole
}

// told returns the decision as everyone is told it.
func (h *hearing) told() policy.Decision {
	d := h.decision
	if h.savedInstead() {
		d.Verdict, d.Stops = policy.Log, nil
	}
	if d.Receipt != "" && h.cover.Text != "" {
		d.Receipt += " " + h.Policy.Redact(h.cover.Text)
	}
	for _, remark := range h.remarks {
		d.Receipt = strings.TrimSpace(d.Receipt + " " + plain.Line(h.Policy.Redact(remark)))
	}
	return d
}

// errUntraced is for a secret's copy that could not be noted, and so could be sent later with no question.
var errUntraced = errors.New("it copies a secret, and Beam cannot keep track of the copy")

// record writes the decision to the journal, and what the call would do to the session. If it may, it stops at
// errUntraced instead.
func (h *hearing) record(mayStop bool) error {
	d := h.told()
	// A call that is left to the agent's prompt runs only if the person says so.
	agreed := d.Verdict == policy.Ask && (d.Outcome == "" || d.Outcome == policy.Approved || d.Outcome == policy.Granted)
	switch {
	case d.Mask:
		h.plan.Output = session.AllMasked
	case agreed && slices.ContainsFunc(d.Effects, func(e effects.Effect) bool { return e.Kind == effects.Reveal }):
		h.plan.Output = session.Approved
	}
	var err error
	if agreed || !d.Verdict.Stops() || d.Outcome.Passes() {
		h.planExposure()
		err = h.leaveTraces(d.Verdict == policy.Ask && d.Outcome == "")
	}
	if err != nil && mayStop && !d.Verdict.Stops() && slices.ContainsFunc(h.plan.Traces, func(t session.Trace) bool { return t.Kind == session.SecretCopy }) {
		return fmt.Errorf("%w (%s)", errUntraced, files.Advise(err.Error()))
	}
	h.relay()
	return errors.Join(err, h.keep(session.Proposed(h.callID(), time.Now(), h.plan), h.decisionEntry(d)))
}
