// Package policy turns effects into a decision, by the built-in rules and the policy file of each layer.
//
// The effects are trusted. The organisation's files are trusted; the user's may relax built-in rules if the organisation
// lets it; a project's is a stranger's, which can only add stops and whose cost is bounded. Nothing here fails: what is
// wrong with a file is kept as a Problem, and where a rule may have been lost every decision says so.
package policy

import (
	"slices"

	"github.com/beamguard/beam/core/effects"
)

// Verdict is policy's answer.
type Verdict string

// The verdicts. To the agent, Allow and Log look the same: its own checks go on.
const (
	Allow Verdict = "allow"
	Log   Verdict = "log"
	// Redact lets the call run, and has its output masked even where masking is otherwise off.
	Redact Verdict = "redact"
	Ask    Verdict = "ask"
	Deny   Verdict = "deny"
)

// Verdicts lists the verdicts from the mildest to the strictest.
var Verdicts = []Verdict{Allow, Log, Redact, Ask, Deny}

// Stops reports whether the call is held back.
func (v Verdict) Stops() bool { return v == Ask || v == Deny }

// Compare is above zero when v is stricter than other, and below zero when it is milder.
func (v Verdict) Compare(other Verdict) int {
	return slices.Index(Verdicts, v) - slices.Index(Verdicts, other)
}

// Decision is the outcome for one action.
type Decision struct {
	Verdict Verdict
	// Would is the stricter verdict that observe mode held back, or "".
	Would Verdict
	// Mask is true when a rule said Redact, even if another was stricter: a call that is approved is still masked.
	Mask bool
	// Rule is the id of the deciding rule, or "" when none applied. From is the layer that it is in.
	Rule string
	From Layer
	// Receipt is the one description of the decision that everyone is shown.
	Receipt string
	Safer   string
	// Help is the organisation's own message and link.
	Help string
	// Call and Effects are what was judged.
	Call    Call
	Effects []effects.Effect
	// Causes are the places in Effects of those that the receipt tells of.
	Causes []int
	// Stops lists each rule that holds the call back.
	Stops []Stop

	// Outcome is what became of an ask. Request is the id under which it waits, and Note what the person said to the agent.
	Outcome       Outcome
	Request, Note string
}

// Stop is a rule that holds a call back.
type Stop struct {
	Rule string
	From Layer
}

// HeldBack reports whether the call is not to run without more ado.
func (d Decision) HeldBack() bool { return d.Verdict.Stops() && !d.Outcome.Passes() }

// OnlyBuiltIn reports whether no file's rule is among those that stop the call.
func (d Decision) OnlyBuiltIn() bool {
	return !slices.ContainsFunc(d.Stops, func(s Stop) bool { return s.From != Default })
}

// EditsPolicy reports whether the call is stopped for changing the rules themselves.
func (d Decision) EditsPolicy() bool {
	return slices.ContainsFunc(d.Stops, func(s Stop) bool { return s.Rule == EditRule })
}

// ByOrganisation reports whether one of the organisation's rules stops the call.
func (d Decision) ByOrganisation() bool {
	return slices.ContainsFunc(d.Stops, func(s Stop) bool { return s.From.isOrganisation() })
}

// Refuse is the decision for a call that could not be analysed at all.
func Refuse(why string) Decision {
	return Builtins().Decide(Call{}, []effects.Effect{{Kind: effects.Unchecked, Text: "Not checked: " + why}})
}
