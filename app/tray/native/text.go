package native

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/desktop"
)

// dialogFor puts the agent's own text last and says how long it is. So it can neither pass for Beam's words above it,
// nor hide its end below the edge of the box.
func dialogFor(p approval.Pending, problem string) desktop.Dialog {
	d := desktop.Dialog{Title: "Beam: " + wording.AgentTitle(p.Agent) + " asks for approval", Refuse: deny, Aside: denyNoting, Agree: []string{once}}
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
	paragraph("", wording.Receipt(p))
	paragraph("", wording.Omitted(p))
	paragraph("", wording.Undo(p))
	if p.ForGood {
		paragraph("", "Allowing it takes a code typed back.")
	}
	paragraph("Safer: ", p.Safer)
	text.WriteString("\n")
	paragraph("Agent: ", wording.AgentTitle(p.Agent))
	paragraph("Project: ", p.Project)
	if p.Dir != p.Project {
		paragraph("Folder: ", p.Dir)
	}
	for _, rule := range wording.Rules(p) {
		paragraph("Rule: ", rule)
	}
	paragraph("Help: ", p.Help)
	paragraph("", wording.Covers(p))
	paragraph("", timeOf(p))
	text.WriteString("\n")
	paragraph("", headingOf(p))
	for line := range strings.SplitSeq(p.Subject, "\n") {
		text.WriteString("> " + plain.Exact(line) + "\n")
	}
	d.Text = strings.TrimSuffix(text.String(), "\n")
	return d
}

// timeOf gives the hour, since the system's dialog cannot count down.
func timeOf(p approval.Pending) string {
	if !p.Live {
		return wording.NotRun
	}
	left := max(0, time.Until(p.Deadline).Seconds())
	return fmt.Sprintf("With no answer it is denied at %s, in %.0f seconds.", p.Deadline.Local().Format(time.TimeOnly), left)
}

func headingOf(p approval.Pending) string {
	size := fmt.Sprintf("%d characters", utf8.RuneCountInString(p.Subject))
	if lines := strings.Count(p.Subject, "\n") + 1; lines > 1 {
		size = fmt.Sprintf("%d lines", lines)
	}
	return fmt.Sprintf("The %s (%s):", strings.TrimSpace(p.Tool+" call"), size)
}
