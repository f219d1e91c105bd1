package native

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/desktop"
)

func agentOf(p approval.Pending) string { return cmp.Or(plain.Line(agents.Title(p.Agent)), "An agent") }

// dialogFor puts the agent's own text last and says how long it is. So it can neither pass for Beam's words above it,
// nor hide its end below the edge of the box.
func dialogFor(p approval.Pending, problem string) desktop.Dialog {
	d := desktop.Dialog{Title: "Beam: " + agentOf(p) + " asks for approval", Refuse: deny, Aside: denyNoting, Agree: []string{once}}
	if p.Covers != "" {
		d.Agree = append(d.Agree, forSession, forProject)
	}
	var text strings.Builder
	paragraph := func(label, value string) {
		if value != "" {
			text.WriteString(label + plain.Line(value) + "\n")
		}
	}
	if problem != "" {
		paragraph("Your answer was not taken: ", problem)
		text.WriteString("\n")
	}
	paragraph("", p.Receipt)
	paragraph("", undoOf(p))
	paragraph("Safer: ", p.Safer)
	text.WriteString("\n")
	paragraph("Agent: ", agentOf(p))
	paragraph("Project: ", p.Project)
	if p.Dir != p.Project {
		paragraph("Folder: ", p.Dir)
	}
	paragraph("Rule: ", p.Rule)
	paragraph("Help: ", p.Help)
	paragraph("For the session or the project, this allows: ", p.Covers)
	paragraph("", timeOf(p))
	text.WriteString("\n")
	paragraph("", headingOf(p))
	for line := range strings.SplitSeq(p.Subject, "\n") {
		text.WriteString("> " + plain.Line(line) + "\n")
	}
	d.Text = strings.TrimSuffix(text.String(), "\n")
	return d
}

func undoOf(p approval.Pending) string {
	switch {
	case p.ForGood:
		return "Undo cannot bring this back. Allowing it takes a code typed back."
	case p.Undoable:
		return "Undo covers this. Beam saves a copy before it runs."
	}
	return ""
}

// timeOf gives the hour, since the system's dialog cannot count down.
func timeOf(p approval.Pending) string {
	if !p.Live {
		return "Nobody answered, so this did not run. If you allow it, the agent's next try will."
	}
	left := max(0, time.Until(p.Deadline).Seconds())
	return fmt.Sprintf("With no answer it is denied at %s, in %.0f seconds.", p.Deadline.Local().Format(time.TimeOnly), left)
}

func headingOf(p approval.Pending) string {
	size := fmt.Sprintf("%d characters", utf8.RuneCountInString(p.Subject))
	if lines := strings.Count(p.Subject, "\n") + 1; lines > 1 {
		size = fmt.Sprintf("%d lines", lines)
	}
	if p.Omitted > 0 {
		size += fmt.Sprintf("; %d MORE BYTES ARE NOT SHOWN", p.Omitted)
	}
	return fmt.Sprintf("The %s (%s):", strings.TrimSpace(p.Tool+" call"), size)
}
