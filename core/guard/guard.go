// Package guard is the gate: every action goes through it to a decision and a record. It decides alone, with no
// service or network. A ledger that fails costs the record and the session's memory, never the decision.
package guard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/tools"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/session"
)

// Config is what the settings say about one project.
type Config struct {
	Policy *policy.Policy
	// StorePrompts keeps the redacted text of prompts in the journal.
	StorePrompts bool
	// MaskOutput masks secrets in the output of tools.
	MaskOutput bool
	// StopPromptKeys stops a prompt that holds a live-looking key.
	StopPromptKeys bool
}

// Gate judges actions for one user.
type Gate struct {
	// Configure gives the settings for a project. When it is nil they are the defaults.
	Configure func(project string) Config

	stateDir string
	env      []string
	ledger   Ledger
}

// New returns the gate whose state is in stateDir, for an agent with the given environment.
func New(stateDir string, env []string) *Gate {
	return &Gate{stateDir: stateDir, env: env, ledger: folderLedger(stateDir)}
}

// Explain judges an action as the first of a session that begins in its folder. It records nothing.
func (g *Gate) Explain(a action.Action) policy.Decision {
	a.Session = ""
	v := g.visit(a)
	defer v.close()
	decision, _ := v.judge()
	return decision
}

// Check judges an action and records the decision. The decision holds even when there is an error.
func (g *Gate) Check(a action.Action) (policy.Decision, error) {
	v := g.visit(a)
	defer v.close()
	decision, plan := v.judge()
	switch {
	case decision.Mask:
		plan.Output = session.AllMasked
	case decision.Verdict == policy.Ask && !a.CannotAsk && slices.ContainsFunc(decision.Effects, reveals):
		plan.Output = session.Approved // The call runs only if the person says so.
	}
	return decision, v.keep(session.Proposed(v.callID(), time.Now(), plan), v.decisionEntry(decision))
}

func reveals(effect effects.Effect) bool { return effect.Kind == effects.Reveal }

// Refuse records, and returns, the decision on a call that could not be analysed.
func (g *Gate) Refuse(a action.Action, why string) (policy.Decision, error) {
	v := g.visit(a)
	defer v.close()
	decision := v.decide([]effects.Effect{{Kind: effects.Unchecked, Text: "Not checked: " + why}})
	return decision, v.keep(nil, v.decisionEntry(decision))
}

func (v *visit) judge() (decision policy.Decision, plan session.Plan) {
	defer func() {
		if cause := recover(); cause != nil {
			decision = v.redacted(policy.Refuse(fmt.Sprintf("Beam failed on this call (%v)", cause)))
		}
	}()
	found, plan := tools.Effects(v.scene, v.action)
	return v.decide(found), plan
}

func (v *visit) decide(found []effects.Effect) policy.Decision {
	a := v.action
	call := policy.Call{Agent: a.Agent, Project: v.project, Home: cmp.Or(v.scene.Places.Homes...),
		Server: a.Server, Tool: cmp.Or(a.Method, a.Tool), Now: time.Now()}
	return v.redacted(v.Policy.Decide(call, found))
}

// redacted takes out of a decision any secret that the action spelt out.
func (v *visit) redacted(d policy.Decision) policy.Decision {
	d.Receipt = v.Policy.Redact(d.Receipt)
	for i, effect := range d.Effects {
		d.Effects[i].Target, d.Effects[i].Text = v.Policy.Redact(effect.Target), v.Policy.Redact(effect.Text)
	}
	return d
}
