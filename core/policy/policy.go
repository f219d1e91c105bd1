// Package policy turns effects into a decision. It trusts the effects it is given and looks at nothing else.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/plain"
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

func (v Verdict) strictness() int { return slices.Index(Verdicts, v) }

// Decision is the outcome for one action.
type Decision struct {
	Verdict Verdict
	// Would is the verdict that observe mode held back, or "".
	Would Verdict
	// Rule is the id of the deciding rule, or "" when none applied.
	Rule string
	// Receipt is the one description of the decision that everyone is shown.
	Receipt string
	Safer   string
	Effects []effects.Effect
}

// receiptSentences is how many effects a receipt spells out.
const receiptSentences = 3

// Decide gives the strictest verdict among the effects. The receipt tells of every effect that stops the call,
// the strictest first, so that approving one cannot slip another past the person.
func Decide(list []effects.Effect) Decision {
	decision := Decision{Verdict: Allow, Effects: list}
	sentences := make([][]string, len(Verdicts))
	for _, effect := range list {
		rule, ok := ruleFor(effect)
		if !ok {
			continue
		}
		level := rule.Verdict.strictness()
		sentences[level] = append(sentences[level], effect.Text+".")
		if level > decision.Verdict.strictness() {
			decision.Verdict, decision.Rule, decision.Safer = rule.Verdict, rule.ID, rule.Safer
			if effect.Safer != "" {
				decision.Safer = effect.Safer
			}
		}
	}
	told := sentences[decision.Verdict.strictness()]
	if decision.Verdict == Deny {
		told = append(told, sentences[Ask.strictness()]...)
	}
	decision.Receipt = receipt(told)
	return decision
}

// Refuse is the decision for a call that could not be analysed at all.
func Refuse(why string) Decision {
	return Decide([]effects.Effect{{Kind: effects.Unchecked, Text: "Not checked: " + why}})
}

// Reason is what the agent is told when its call is stopped.
func (d Decision) Reason() string {
	text := "Beam (" + d.Rule + "): " + d.Receipt
	if d.Safer != "" {
		text += " Safer: " + d.Safer + "."
	}
	if d.Verdict == Ask {
		return text + " This needs the person's approval. If it is refused, do not work around it with another command or tool."
	}
	return text + " This is refused. Do not work around it with another command or tool; tell the person."
}

func ruleFor(effect effects.Effect) (Rule, bool) {
	for i := range Builtin {
		if Builtin[i].matches(effect) {
			return Builtin[i], true
		}
	}
	return Rule{}, false
}

func receipt(sentences []string) string {
	sentences = slices.Compact(sentences)
	if more := len(sentences) - receiptSentences; more > 1 {
		sentences = append(sentences[:receiptSentences], fmt.Sprintf("And %d more.", more))
	}
	return plain.Line(strings.Join(sentences, " "))
}
