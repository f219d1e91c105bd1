// Package trial judges recorded calls again, to show what a draft of a policy would change.
package trial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// Result is what a draft would change.
type Result struct {
	Layer   policy.Layer `json:"layer"`
	Calls   int          `json:"calls"`
	Changed int          `json:"changed"`
	Groups  []*Change    `json:"groups"`

	replay policy.Replay
}

// Change is the calls that would go from one verdict to another by the same rule.
type Change struct {
	From  policy.Verdict `json:"from"`
	To    policy.Verdict `json:"to"`
	Rule  string         `json:"rule"`
	Count int            `json:"count"`
	Calls []*Call        `json:"calls"`

	bySubject map[string]*Call
}

// Call is the calls that were alike.
type Call struct {
	Subject string `json:"subject"`
	Count   int    `json:"count"`
	// Entry is the id of the last one that was added.
	Entry string `json:"entry"`
}

// Add judges a call under today's policy and under the draft. Its recorded verdict is of no use here, as the policy may
// have changed since. home is the home folder of whoever made it.
func (r *Result) Add(entry journal.Entry, home string, today, draft *policy.Policy) {
	call := policy.Call{Agent: entry.Agent, Project: entry.Project, Home: home, Server: entry.Server, Tool: cmp.Or(entry.Method, entry.Tool), Now: time.Now()}
	before, after := r.rejudge(today, call, entry.Effects), r.rejudge(draft, call, entry.Effects)
	if r.Calls++; before.Verdict == after.Verdict {
		return
	}
	rule := cmp.Or(after.Rule, before.Rule)
	at := slices.IndexFunc(r.Groups, func(g *Change) bool { return g.From == before.Verdict && g.To == after.Verdict && g.Rule == rule })
	if at < 0 {
		at, r.Groups = len(r.Groups), append(r.Groups, &Change{From: before.Verdict, To: after.Verdict, Rule: rule, bySubject: map[string]*Call{}})
	}
	group, subject := r.Groups[at], strings.TrimSpace(entry.Tool+": "+entry.Subject)
	alike := group.bySubject[subject]
	if alike == nil {
		alike = &Call{Subject: subject}
		group.bySubject[subject], group.Calls = alike, append(group.Calls, alike)
	}
	alike.Entry = entry.ID
	r.Changed, group.Count, alike.Count = r.Changed+1, group.Count+1, alike.Count+1
}

// rejudge gives the verdict that a call would get if it were enforced.
func (r *Result) rejudge(p *policy.Policy, call policy.Call, recorded []journal.Effect) policy.Decision {
	list := make([]effects.Effect, len(recorded))
	for i, e := range recorded {
		list[i] = effects.Effect{Kind: effects.Kind(e.Kind), Target: e.Target, Program: e.Program, System: effects.System(e.System), Traits: effects.Traits(e.Traits)}
		if list[i].Kind == effects.Change && p.IsProduction(e.Target) {
			list[i].Traits = list[i].Traits&^effects.Throwaway | effects.Production
		}
	}
	decision := r.replay.Decide(p, call, list)
	decision.Verdict = cmp.Or(decision.Would, decision.Verdict)
	return decision
}

// Sort puts the strictest outcomes first, and then what happens most.
func (r *Result) Sort() {
	slices.SortStableFunc(r.Groups, func(a, b *Change) int { return cmp.Or(b.To.Compare(a.To), b.Count-a.Count) })
	for _, group := range r.Groups {
		slices.SortStableFunc(group.Calls, func(a, b *Call) int { return b.Count - a.Count })
	}
}
