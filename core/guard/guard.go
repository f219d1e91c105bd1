// Package guard is the gate: every action goes through it to a decision and a record. It needs no service or
// network: package lookups and outside judges can only add to what it finds.
// A ledger that fails costs the record and the session's memory, and a copy of a secret is then asked about.
package guard

import (
	"cmp"
	"errors"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/undo"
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
	Approvals      approval.Rules
	Undo           undo.Limits
	// LookUpInstalls has the packages that a call names looked up. One younger than NewPackageAge is new.
	LookUpInstalls bool
	NewPackageAge  time.Duration
	Judges         []Judge
}

// DefaultConfig returns what holds where no setting speaks.
func DefaultConfig() Config {
	return Config{Policy: policy.Builtins(), MaskOutput: true, StopPromptKeys: true, Approvals: approval.DefaultRules(), Undo: undo.DefaultLimits(),
		LookUpInstalls: true, NewPackageAge: 7 * day}
}

// Gate judges actions for one user.
type Gate struct {
	// Configure gives the settings for a project. When it is nil they are the defaults.
	Configure func(project string) Config
	// Ask shows a request to the person and waits for the answer. When it is nil, nobody is there.
	Ask func(approval.Request) approval.Answer
	// Headless, if it is not nil, reports whether an agent that has a prompt of its own was started with nobody to answer it.
	Headless func(agent string) bool
	// LookUp returns the facts on each package, in a short time. When it is nil, only the names are checked.
	LookUp func([]wanted.Package) ([]wanted.Facts, error)
	// Judge returns the opinion of each judge, of which the slowest has the timeout. When it is nil, every judge fails.
	Judge func(r opinion.Request, timeout time.Duration) ([]opinion.Opinion, error)
	// Notice, if it is not nil, is told what each judge said.
	Notice func(sentence string)

	stateDir string
	env      []string
	ledger   Ledger
}

// New returns the gate whose state is in stateDir, for an agent with the given environment.
func New(stateDir string, env []string) *Gate {
	return &Gate{stateDir: stateDir, env: env, ledger: folderLedger(stateDir)}
}

// Explain judges an action as the first of a session that begins in its folder. It records and saves nothing,
// and consults neither a registry nor a judge.
func (g *Gate) Explain(a action.Action) policy.Decision {
	a.Session = ""
	v := g.visit(a)
	defer v.close()
	return v.hear().told()
}

// Check judges an action, puts it to the person if it needs that, saves what it would destroy, and records the decision.
// The decision holds even when there is an error.
func (g *Gate) Check(a action.Action) (policy.Decision, error) { return g.CheckOwn(a, Terms{}) }

// CheckOwn is Check for a call that Beam makes itself, on terms of its own.
func (g *Gate) CheckOwn(a action.Action, terms Terms) (policy.Decision, error) {
	c := consultation{gate: g, limit: time.Now().Add(cmp.Or(a.MaxWait, MaxWait))}
	o := &outside{gate: g}
	var untraced []effects.Effect
	// While the person thinks, the disk may change, so each answer is followed by a new look.
	for {
		v := g.visit(a)
		h := v.hearWith(o, untraced...)
		if h.impose(terms); c.settle(h) {
			err := h.record(untraced == nil)
			if !errors.Is(err, errUntraced) {
				defer v.close()
				return h.told(), errors.Join(h.problem, err)
			}
			untraced = []effects.Effect{{Kind: effects.Unchecked, Text: "Not checked: " + err.Error()}}
		}
		v.close()
	}
}

// Refuse records, and returns, the decision on a call that could not be analysed.
func (g *Gate) Refuse(a action.Action, why string) (policy.Decision, error) {
	v := g.visit(a)
	defer v.close()
	decision := v.decide([]effects.Effect{{Kind: effects.Unchecked, Text: "Not checked: " + why}})
	if decision.Verdict == policy.Ask && a.CannotAsk {
		decision.Outcome = policy.Refused // What the call is was not read, so there is nothing to approve.
	}
	return decision, v.keep(nil, v.decisionEntry(decision))
}

func (v *visit) decide(found []effects.Effect) policy.Decision {
	return v.redacted(v.Policy.Decide(v.call(), found))
}

func (v *visit) call() policy.Call {
	a := v.action
	return policy.Call{Agent: a.Agent, Project: v.project, Home: cmp.Or(v.scene.Places.Homes...),
		Server: a.Server, Tool: cmp.Or(a.Method, a.Tool), Now: time.Now()}
}
