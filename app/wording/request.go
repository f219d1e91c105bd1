package wording

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
)

// AgentTitle returns the name by which people know an agent.
func AgentTitle(name string) string {
	return cmp.Or(plain.Shorten(plain.Line(agents.Title(name)), 40), "An agent")
}

// Headline says who asks.
func Headline(p approval.Pending) string {
	if p.Live {
		return AgentTitle(p.Agent) + " needs your approval"
	}
	return AgentTitle(p.Agent) + " asked while you were away"
}

// Receipt says what the call would do. Backticks are for terminals, but in a file's name they have to stay.
func Receipt(p approval.Pending) string {
	return strings.ReplaceAll(plain.Line(p.Receipt), "`beam undo`", "“beam undo”")
}

// Undo says whether undo covers the call, or nothing if that destroys nothing. It speaks only of what is destroyed,
// since the same call may also do what nothing takes back, such as reveal a secret.
func Undo(p approval.Pending) string {
	switch {
	case p.ForGood:
		return "Undo cannot bring this back."
	case p.Undoable:
		return "Undo can bring back what this deletes or overwrites."
	}
	return ""
}

// NotRun is said of a request that no agent waits on any more.
const NotRun = "This did not run. Allowing it lets the agent's next try pass."

// Omitted warns of the part of the call that is not shown, if there is one.
func Omitted(p approval.Pending) string {
	if p.Omitted == 0 {
		return ""
	}
	return "This call is too long to show whole. Allowing it also allows the " + humanize.Comma(int64(p.Omitted)) + " bytes that are left out."
}

// Covers says what a lasting answer lets through, if one may be given.
func Covers(p approval.Pending) string {
	if p.Covers == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(p.Covers)
	return "A session or project grant allows " + plain.Line(string(unicode.ToLower(first))+p.Covers[size:])
}

// Rules has a line for each rule that stops the call, the deciding one first.
func Rules(p approval.Pending) (lines []string) {
	for _, id := range append([]string{p.Rule}, p.Rules...) {
		line := plain.Line(id)
		if i := slices.IndexFunc(policy.Builtin, func(r policy.Rule) bool { return r.ID == id }); i >= 0 {
			line += "  ·  " + policy.Builtin[i].About
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
