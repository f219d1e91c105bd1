package guard

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

const (
	maxSubject = 4 << 10
	maxName    = 512
	maxEffects = 48
)

// entry begins the journal's record of the event.
func (v *visit) entry(kind journal.Kind) journal.Entry {
	a := v.action
	return journal.Entry{Kind: kind, Time: time.Now(), Agent: a.Agent, Hook: a.Hook, Session: a.Session, Call: a.CallID,
		Project: v.Policy.Redact(v.project), Tool: v.recordable(a.Tool, maxName), Server: v.recordable(a.Server, maxName), Method: v.recordable(a.Method, maxName)}
}

func (v *visit) decisionEntry(d policy.Decision) journal.Entry {
	e := v.entry(journal.Decision)
	e.Dir, e.Subject = v.recordable(v.action.Dir, maxName), v.recordable(subject(v.action), maxSubject)
	e.Workdir = v.recordable(v.action.Workdir, maxName)
	e.Verdict, e.Would, e.Rule, e.Receipt = string(d.Verdict), string(d.Would), d.Rule, d.Receipt
	e.Outcome, e.Request, e.Note = string(d.Outcome), d.Request, d.Note
	// Effects with traits are the ones that rules speak of, so they come first.
	for _, telling := range []bool{true, false} {
		for _, effect := range d.Effects {
			if len(e.Effects) < maxEffects && effect.Traits != 0 == telling {
				e.Effects = append(e.Effects, journal.Effect{Kind: string(effect.Kind), Target: effect.Target,
					Program: v.recordable(effect.Program, maxName), System: string(effect.System), Traits: uint32(effect.Traits)})
			}
		}
	}
	return e
}

// subject is what a call is about. What a tool writes into a file is not part of it.
func subject(a action.Action) string {
	if a.Input != nil {
		input, _ := json.Marshal(a.Input, json.Deterministic(true))
		return string(input)
	}
	var paths []string
	for _, change := range a.Changes {
		paths = append(paths, change.Path)
	}
	return cmp.Or(a.Command, a.Path, strings.Join(slices.Concat(a.URLs, a.Paths, paths), " "), a.Query.Pattern)
}

// callID is what ties a call's result to its proposal. Where the agent gives no id, the call itself stands in.
func (v *visit) callID() string {
	if v.action.CallID != "" {
		return v.action.CallID
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(string(v.action.Kind) + v.action.Method + subject(v.action)))
	return strconv.FormatUint(hash.Sum64(), 16)
}
