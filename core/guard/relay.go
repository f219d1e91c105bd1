package guard

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/session"
)

// ProxyHook is the Hook of an action that the MCP proxy brings.
const ProxyHook = "mcp proxy"

// ProxyFolder is where the MCP proxy keeps its files. It exists once a proxy has run.
func ProxyFolder(stateDir string) string { return filepath.Join(stateDir, "mcp") }

// PlainName is the name of an MCP server or tool without what agents respell: letter case, and all but letters and digits.
func PlainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// relayKey joins the two names, since not every agent shows where one ends.
func relayKey(a action.Action) string {
	input := ""
	if len(a.Input) > 0 {
		input = subject(a)
	}
	return approval.Fingerprint(a.Agent, PlainName(a.Server+a.Method), input)
}

// relay tells the proxy of an MCP call that the hook lets go on, so that it is neither asked about nor logged twice.
func (h *hearing) relay() {
	a, folder := h.action, h.ledger.Approvals()
	if a.Kind != action.MCP || a.Hook == ProxyHook {
		return
	}
	d := h.told()
	if toOwnPrompt := d.Verdict == policy.Ask && d.Outcome == ""; d.HeldBack() && !toOwnPrompt {
		return
	}
	if _, err := os.Stat(ProxyFolder(string(folder))); err != nil {
		return
	}
	relay := approval.Relay{Session: a.Session, Call: h.callID(), Dir: a.Dir}
	for _, stop := range h.decision.Stops {
		relay.Rules = append(relay.Rules, stop.Rule)
	}
	_ = folder.LeaveRelay(relayKey(a), relay) // At worst the person is asked twice.
}

// CheckProxied is Check for the MCP proxy. A call that a hook has seen is in the agent's session, as the returned action
// says, and is checked again only if the proxy's better knowledge of it gives a new reason to stop it.
func (g *Gate) CheckProxied(a action.Action) (action.Action, policy.Decision, error) {
	a.Hook, a.CannotAsk = ProxyHook, true
	if relay, ok := g.ledger.Approvals().TakeRelay(relayKey(a)); ok {
		a.Session, a.CallID, a.Dir = cmp.Or(relay.Session, a.Session), relay.Call, cmp.Or(relay.Dir, a.Dir)
		v := g.visit(a)
		d := v.hear().decision
		v.close()
		isNew := func(stop policy.Stop) bool { return !slices.Contains(relay.Rules, stop.Rule) }
		if d.Verdict != policy.Deny && !d.Mask && !slices.ContainsFunc(d.Stops, isNew) {
			return a, policy.Decision{Verdict: policy.Allow}, nil
		}
	}
	d, err := g.Check(a)
	return a, d, err
}

// CheckServer judges an MCP server before it is started. Only a refusal of all its tools stops it, and is recorded.
func (g *Gate) CheckServer(a action.Action) (policy.Decision, error) {
	a.Hook = ProxyHook
	v := g.visit(a)
	defer v.close()
	d := v.decide(nil)
	if d.Verdict != policy.Deny || slices.ContainsFunc(v.Policy.Files, sparesTools) {
		return policy.Decision{Verdict: policy.Allow}, nil
	}
	d.Receipt = strings.Replace(d.Receipt, "Calls a tool on", "Starts", 1)
	return d, v.keep(nil, v.decisionEntry(d))
}

// sparesTools reports whether a file lets some tools off a rule, so that only a call shows whether the rule applies.
func sparesTools(f *policy.File) bool {
	namesTool := func(match policy.Match) bool {
		return slices.ContainsFunc(match, func(c policy.Condition) bool { return c.Key == "tool" })
	}
	return slices.ContainsFunc(f.Rules, func(r policy.CustomRule) bool { return r.Verdict == policy.Deny && namesTool(r.Unless) }) ||
		slices.ContainsFunc(f.Exceptions, func(e policy.Exception) bool { return namesTool(e.Match) })
}

// CheckDefinition judges a changed or poisoned definition of an MCP tool, which what describes.
func (g *Gate) CheckDefinition(a action.Action, what string, record bool) (policy.Decision, error) {
	a.Hook = ProxyHook
	v := g.visit(a)
	defer v.close()
	d := v.decide([]effects.Effect{{Kind: effects.Define, Target: a.Server + "/" + a.Method, Text: what}})
	// A rule about calls of the tool is applied when it is called.
	if !slices.Contains(d.Causes, 0) && d.Verdict.Stops() {
		return policy.Decision{Verdict: policy.Allow}, nil
	}
	if d.Verdict == policy.Ask {
		d.Outcome = policy.Refused
	}
	if !record {
		return d, nil
	}
	return d, v.keep(nil, v.decisionEntry(d))
}

// Detector returns the detector of secrets that applies to a call.
func (g *Gate) Detector(a action.Action) secrets.Detector {
	v := g.visit(a)
	defer v.close()
	return v.Policy.Detector()
}

// FindMasks returns, for each text of a proxied call's result, the secrets that the agent is not to see. The proxy masks them
// where they lie in its message, and then has the call recorded.
func (g *Gate) FindMasks(a action.Action, texts []string) [][]secrets.Match {
	v := g.visit(a)
	defer v.close()
	hides, masks := v.masking(), make([][]secrets.Match, len(texts))
	for i, text := range texts {
		masks[i] = slices.DeleteFunc(v.Policy.FindSecrets(text), func(m secrets.Match) bool { return !hides(text[m.Start:m.End], m.Certain) })
	}
	return masks
}

// FinishProxied records that a proxied call has run, with the size of its result and the count of secrets masked in it.
func (g *Gate) FinishProxied(a action.Action, size, masked int64, failed bool) error {
	v := g.visit(a)
	defer v.close()
	v.markRan()
	e := v.entry(journal.Result)
	e.Subject, e.Outcome, e.Bytes, e.Masked = v.recordable(subject(a), maxName), journal.Ran, size, masked
	if failed {
		e.Outcome = journal.Failed
	}
	records, err := v.settle(failed, masked > 0)
	return errors.Join(err, v.keep(append(records, session.Finished(v.callID(), time.Now(), 0, nil)...), e))
}
