// Package guard is the gate: every action goes through it to a decision and a record.
package guard

import (
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// Gate judges actions for one user.
type Gate struct{ stateDir string }

// New returns the gate whose state is in stateDir, for an agent with the given environment.
func New(stateDir string, _ []string) *Gate { return &Gate{stateDir} }

// Explain judges an action and records nothing.
func (g *Gate) Explain(a action.Action) policy.Decision {
	file, err := syntax.NewParser().Parse(strings.NewReader(a.Command), "")
	if err != nil {
		return policy.Refuse(err.Error())
	}
	var found []effects.Effect
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "rm" {
			for _, arg := range call.Args[1:] {
				if arg.Lit() == "/" || arg.Lit() == "~" {
					found = append(found, effects.Effect{Kind: effects.Delete, Traits: effects.Wipes, Target: arg.Lit(), Text: "Deletes " + arg.Lit()})
				}
			}
		}
	}
	return policy.Decide(found)
}

// Check judges an action and records the decision. The decision holds even when the record fails.
func (g *Gate) Check(a action.Action) (policy.Decision, error) {
	d := g.Explain(a)
	return d, journal.Append(g.stateDir, journal.Entry{Time: time.Now(), Agent: a.Agent, Session: a.Session, Tool: a.Tool,
		Subject: a.Command, Verdict: string(d.Verdict), Rule: d.Rule, Receipt: d.Receipt})
}
