package guard

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
)

const (
	maxSubject = 4 << 10
	maxName    = 512
	maxEffects = 20
)

// entry makes the journal's record of a decision. What a tool writes into a file is not part of it.
func entry(a action.Action, project string, d policy.Decision) journal.Entry {
	subject := cmp.Or(a.Command, a.URL, a.Path, a.Query.Pattern)
	if a.Input != nil {
		input, _ := json.Marshal(a.Input, json.Deterministic(true))
		subject = string(input)
	}
	e := journal.Entry{Time: time.Now(), Agent: a.Agent, Session: plain.Shorten(a.Session, maxName), Call: plain.Shorten(a.CallID, maxName),
		Project: project, Dir: recordable(a.Dir, maxName), Tool: recordable(a.Tool, maxName), Subject: recordable(subject, maxSubject),
		Verdict: string(d.Verdict), Rule: d.Rule, Receipt: d.Receipt}
	// Effects with traits are the ones that rules speak of, so they come first.
	for _, telling := range []bool{true, false} {
		for _, effect := range d.Effects {
			if len(e.Effects) < maxEffects && effect.Traits != 0 == telling {
				e.Effects = append(e.Effects, journal.Effect{Kind: string(effect.Kind), Target: effect.Target,
					Program: recordable(effect.Program, maxName), System: string(effect.System), Traits: uint16(effect.Traits)})
			}
		}
	}
	return e
}

// recordable redacts before it cuts, with room to spare, as a secret that is cut short would no longer be recognised.
func recordable(text string, limit int) string {
	return plain.Shorten(secrets.Redact(plain.Shorten(text, 16*limit)), limit)
}
