// Package native asks for approvals in the system's own dialog, for desktops where Beam's cannot be drawn or read
// aloud. Whatever fails here, nothing is allowed.
package native

import (
	"context"
	"strings"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/platform/desktop"
)

// The labels of the buttons.
const (
	deny       = "Deny"
	denyNoting = "Deny with a note"
	once       = "Allow once"
	forSession = "Allow for session"
	forProject = "Always in project"
)

var allowing = map[string]approval.Choice{once: approval.Once, forSession: approval.ForSession, forProject: approval.ForProject}

// Ask puts one request to the person. With an error there is no answer. The dialog closes when ctx ends.
func Ask(ctx context.Context, p approval.Pending) (approval.Reply, error) { return ask(ctx, p, "") }

// ask also says why the last answer was not taken, if there was one.
func ask(ctx context.Context, p approval.Pending, problem string) (approval.Reply, error) {
	refusal := approval.Reply{Answer: approval.Answer{Choice: approval.Deny}}
	pressed, err := desktop.Ask(ctx, dialogFor(p, problem))
	choice, allows := allowing[pressed]
	switch {
	case err == nil && pressed == denyNoting:
		refusal.Note, _, err = desktop.AskText(ctx, "Beam: a note for "+wording.AgentTitle(p.Agent), "The call is denied. What should the agent do instead?")
		return refusal, err
	case err != nil || !allows:
		return refusal, err
	}
	reply := approval.Reply{Answer: approval.Answer{Choice: choice}}
	for title := "Beam: type the code"; p.ForGood && !strings.EqualFold(reply.Code, p.Code); title = "Beam: that is not the code" {
		typed, ok, err := desktop.AskText(ctx, title, wording.Undo(p)+" To allow it, type "+p.Code)
		if !ok {
			return refusal, err
		}
		reply.Code = strings.TrimSpace(typed)
	}
	return reply, nil
}
