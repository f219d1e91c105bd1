package guard

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/tools"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/undo"
)

// hearing is one look at a proposed call: its decision, and what undo would keep of it.
type hearing struct {
	*visit
	decision policy.Decision
	plan     session.Plan
	// loaded holds the scripts and other files on which the decision rests.
	loaded [][]byte

	rescue *rescue
	cover  undo.Coverage
	// problem is what failed without changing the decision.
	problem error
}

func (v *visit) hear() (h *hearing) {
	h = &hearing{visit: v, rescue: &rescue{}}
	defer func() {
		if cause := recover(); cause != nil {
			h.decision = v.redacted(policy.Refuse(fmt.Sprintf("Beam failed on this call (%v)", cause)))
		}
	}()
	v.scene.Loaded = func(content []byte) { h.loaded = append(h.loaded, content) }
	var found []effects.Effect
	found, h.plan = tools.Effects(v.scene, v.action)
	if h.decision = v.decide(found); h.decision.Verdict != policy.Deny {
		h.rescue = v.planRescue(h.decision, h.plan)
		h.cover = h.rescue.coverage()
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
	return d
}

// record writes the decision to the journal, and what the call would do to the session.
func (h *hearing) record() error {
	d := h.told()
	// A call that is left to the agent's prompt runs only if the person says so.
	agreed := d.Verdict == policy.Ask && (d.Outcome == "" || d.Outcome == policy.Approved || d.Outcome == policy.Granted)
	switch {
	case d.Mask:
		h.plan.Output = session.AllMasked
	case agreed && slices.ContainsFunc(d.Effects, func(e effects.Effect) bool { return e.Kind == effects.Reveal }):
		h.plan.Output = session.Approved
	}
	return h.keep(session.Proposed(h.callID(), time.Now(), h.plan), h.decisionEntry(d))
}
