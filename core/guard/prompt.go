package guard

import (
	"slices"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
)

// PromptRule is the rule id under which a prompt is stopped. A setting switches it, not the policy.
const PromptRule = "secret.prompt"

// CheckPrompt records a prompt, and stops one that holds a live-looking key.
func (g *Gate) CheckPrompt(event action.Event) (policy.Decision, error) {
	v := g.visit(event.Action)
	defer v.close()
	g.ledger.Approvals().MarkBack(v.action.Agent, v.action.Session)
	var d policy.Decision
	if v.StopPromptKeys && event.Heeded {
		found := v.Policy.FindSecrets(event.Prompt)
		if i := slices.IndexFunc(found, func(m secrets.Match) bool { return m.Certain }); i >= 0 {
			d = policy.Decision{Verdict: policy.Deny, Rule: PromptRule, Receipt: "The prompt holds a live-looking key (" + found[i].Rule + ")."}
			if v.Policy.Mode == policy.Observe {
				d.Verdict, d.Would = policy.Log, d.Verdict
			}
		}
	}
	e := v.entry(journal.Prompt)
	e.Model, e.Bytes = v.recordable(event.Model, maxName), int64(len(event.Prompt))
	e.Verdict, e.Would, e.Rule, e.Receipt = string(d.Verdict), string(d.Would), d.Rule, d.Receipt
	if v.StorePrompts {
		e.Subject = v.recordable(event.Prompt, maxSubject)
	}
	return d, v.keep(nil, e)
}
