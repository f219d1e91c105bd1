package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/desktop"
)

func newApprove(a *app) *cobra.Command {
	var session, always bool
	cmd := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Allow a call that waits for your approval",
		Long: `Show a call that waits for your approval, and ask whether to allow it. Nothing is run: if the agent is no longer waiting,
the same call passes once when it tries again.

The start of the id is enough, and none is needed when only one request waits. This works only in your own terminal.`,
		Example:           "  beam approve 3f9c\n  beam approve 3f9c --always",
		Annotations:       agentMayRun(false),
		Args:              takesAtMost(1, "one id"),
		ValidArgsFunction: a.completeRequest,
		RunE: func(cmd *cobra.Command, args []string) error {
			choice := approval.Once
			if session {
				choice = approval.ForSession
			} else if always {
				choice = approval.ForProject
			}
			return a.runApprove(cmd.Context(), args, choice)
		},
	}
	cmd.Flags().BoolVar(&session, "session", false, "allow this kind of call for the agent's session")
	cmd.Flags().BoolVar(&always, "always", false, "always allow this kind of call in this project")
	exclusive(cmd, "session", "always")
	return cmd
}

// connectAsPerson returns a client of the service, once that has found a person at this terminal.
func (a *app) connectAsPerson(ctx context.Context) (*client.Client, error) {
	const nothingRan = "Nothing was allowed, and nothing ran"
	if !a.Interactive {
		return nil, errors.New("only a person at a terminal can answer, and piped input is no answer. " + nothingRan)
	}
	c, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.CheckPerson(); err != nil {
		return nil, fmt.Errorf("%w. %s", err, nothingRan)
	}
	return c, nil
}

// allowPassword lets the system ask for a password at this terminal, if the settings need one, until stop is called.
func (a *app) allowPassword(ctx context.Context, project string) (stop func()) {
	if stateDir, _ := a.stateDir(); !settings.ForBroker(stateDir)(project).Authenticate {
		return func() {}
	}
	return desktop.PromptInTerminal(ctx)
}

func (a *app) runApprove(ctx context.Context, args []string, choice approval.Choice) error {
	c, err := a.connectAsPerson(ctx)
	if err != nil {
		return err
	}
	pending, err := c.Pending()
	if err != nil {
		return err
	}
	p, err := findRequest(pending, args)
	if err != nil {
		return err
	}
	if choice != approval.Once && p.Covers == "" {
		return a.refuse(fmt.Errorf("%w; leave the flag out to allow it once", approval.ErrNoLasting))
	}
	a.showRequest(p, choice)

	reach := map[approval.Choice]string{approval.Once: "once", approval.ForSession: "for this session", approval.ForProject: "always in this project"}[choice]
	reply := approval.Reply{Answer: approval.Answer{Choice: choice}}
	var agreed bool
	if p.ForGood {
		reply.Code = a.askLine("Type " + p.Code + " to allow it " + reach + ": ")
		agreed = reply.Code == p.Code
	} else {
		agreed = isYes(a.askLine("Allow it " + reach + "? [y/N] "))
	}
	if !agreed {
		a.note("Not allowed. It goes on waiting; `beam deny %s` takes it off the list.", p.ID)
		return errRefused
	}
	defer a.allowPassword(ctx, p.Project)()
	if err := c.Answer(ctx, p.ID, reply); err != nil {
		return err
	}
	if p.Live {
		a.note("Allowed %s.", reach)
	} else {
		a.note("Allowed %s. Tell the agent to make the same call again.", reach)
	}
	return nil
}

// showRequest says all that the dialog would.
func (a *app) showRequest(p approval.Pending, choice approval.Choice) {
	a.field(a.Err, "Agent", normal, wording.AgentTitle(p.Agent)+", with "+p.Tool+"; "+standing(p))
	a.field(a.Err, "Project", normal, p.Project)
	if p.Dir != p.Project {
		a.field(a.Err, "Folder", normal, p.Dir)
	}
	label := "Call"
	for line := range strings.Lines(p.Subject) {
		a.field(a.Err, label, bold, plain.Exact(strings.TrimSuffix(line, "\n"))+" ")
		label = ""
	}
	a.field(a.Err, "", red, wording.Omitted(p))
	for _, rule := range wording.Rules(p) {
		a.field(a.Err, "Rule", normal, rule)
	}
	a.field(a.Err, "Receipt", yellow, p.Receipt)
	undoLook := green
	if p.ForGood {
		undoLook = red
	}
	a.field(a.Err, "Undo", undoLook, wording.Undo(p))
	a.field(a.Err, "Help", normal, p.Help)
	if choice != approval.Once {
		a.field(a.Err, "Covers", normal, p.Covers)
	}
	fmt.Fprintln(a.Err)
}

func newDeny(a *app) *cobra.Command {
	var note string
	var all bool
	cmd := &cobra.Command{
		Use:               "deny [ID]",
		Short:             "Refuse a call that waits for your approval",
		Example:           "  beam deny 3f9c --note 'use the staging database'\n  beam deny --all",
		Annotations:       agentMayRun(false),
		Args:              takesAtMost(1, "one id"),
		ValidArgsFunction: a.completeRequest,
		RunE: func(cmd *cobra.Command, args []string) error {
			if all && len(args) > 0 {
				return usageError(cmd, errors.New("give an id or --all, not both"))
			}
			return a.runDeny(cmd.Context(), args, all, note)
		},
	}
	cmd.Flags().StringVarP(&note, "note", "m", "", "tell the agent in `TEXT` why, or what to do instead")
	cmd.Flags().BoolVar(&all, "all", false, "refuse every request that waits")
	return cmd
}

func (a *app) runDeny(ctx context.Context, args []string, all bool, note string) error {
	pending, err := a.pending()
	if err != nil {
		return err
	}
	if !all {
		p, err := findRequest(pending, args)
		if err != nil {
			return err
		}
		pending = []approval.Pending{p}
	}
	if len(pending) == 0 {
		a.note("Nothing waits for you.")
		return nil
	}
	c, err := a.connect(ctx)
	if err != nil {
		return err
	}
	for _, p := range pending {
		if err := c.Answer(ctx, p.ID, approval.Reply{Answer: approval.Answer{Choice: approval.Deny, Note: note}}); err != nil {
			return fmt.Errorf("%s: %w", p.ID, err)
		}
		a.note("Denied %s.", p.ID)
	}
	return nil
}
