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
}

// Refuse is the decision for a call that could not be analysed at all.
func Refuse(why string) Decision {
	return Builtins().Decide(Call{}, []effects.Effect{{Kind: effects.Unchecked, Text: "Not checked: " + why}})
}

// Reason is what the agent is told when its call is stopped.
func (d Decision) Reason() string {
	text := "Beam (" + d.Rule + "): " + d.Receipt
	if d.Safer != "" {
		text += " Safer: " + d.Safer + "."
	}
	if d.Verdict == Ask {
		text += " This needs the person's approval. If it is refused, do not work around it with another command or tool."
	} else {
		text += " This is refused. Do not work around it with another command or tool; tell the person."
	}
	if d.Help != "" {
		text += " From your organisation: " + d.Help
	}
	return text
}
