package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
)

func newApprovals(a *app) *cobra.Command {
	var follow, asJSON bool
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "List the calls that wait for your approval",
		Long: `List the calls that wait for your approval: those that an agent is waiting on now, and those that were refused in the
last day because nobody could be asked.`,
		Example:     "  beam approvals\n  beam approvals --follow --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if follow {
				return a.watchApprovals(cmd.Context(), asJSON)
			}
			return a.listApprovals(asJSON)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing requests as they come")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one request a line, as JSON")
	return cmd
}

func (a *app) listApprovals(asJSON bool) error {
	pending, err := a.pending()
	if err != nil {
		return err
	}
	for _, p := range pending {
		if err := a.printPending(p, asJSON); err != nil {
			return err
		}
	}
	if len(pending) == 0 {
		a.note("Nothing waits for you.")
	} else if !asJSON {
		a.note("Answer with `beam approve ID` or `beam deny ID`.")
	}
	return nil
}

// pending starts no service: with none, no agent is waiting, and the rest is on disk.
func (a *app) pending() (pending []approval.Pending, err error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	c, err := client.Dial(stateDir)
	if err == nil {
		return c.Pending()
	}
	if !errors.Is(err, client.ErrNotRunning) {
		return nil, err
	}
	for _, r := range approval.Folder(stateDir).Waiting() {
		pending = append(pending, approval.Pending{Request: r})
	}
	return pending, nil
}

func (a *app) watchApprovals(ctx context.Context, asJSON bool) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	a.note("Watching for requests. Ctrl-C stops.")
	var listed []approval.Pending
	show := func(pending []approval.Pending) {
		for _, p := range pending {
			if !slices.ContainsFunc(listed, func(old approval.Pending) bool { return old.ID == p.ID }) {
				if err := a.printPending(p, asJSON); err != nil {
					stop(err)
				}
			}
		}
		listed = pending
	}
	// The service is another after the tray starts or quits.
	for ctx.Err() == nil {
		c, err := a.connect(ctx)
		if err == nil {
			err = c.Watch(ctx, show)
		}
		if err != nil && !errors.Is(err, client.ErrNotRunning) {
			stop(err)
		}
	}
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (a *app) printPending(p approval.Pending, asJSON bool) error {
	if p.Code = ""; asJSON {
		return printJSON(a.Out, p)
	}
	if a.Width == 0 {
		return printColumns(a.Out, p.ID, p.Asked.Local().Format(time.DateTime), p.Agent, p.Project, p.Subject, p.Rule, p.Receipt)
	}
	margin := len(p.ID) + 2
	_, err := fmt.Fprintf(a.Out, "%s  %s\n%*s%s\n%*s%s\n\n",
		a.paint(yellow, p.ID), a.paint(bold, a.oneLine(p.Subject, margin)),
		margin, "", a.hang(margin, normal, p.Receipt),
		margin, "", a.hang(margin, faint, agents.Title(p.Agent)+" in "+p.Project+"; "+standing(p)))
	return err
}

// standing says who waits on a request, and for how long yet.
func standing(p approval.Pending) string {
	if p.Live {
		return "the agent waits " + span(time.Until(p.Deadline)) + " more"
	}
	return "refused " + span(time.Since(p.Asked)) + " ago"
}

func findRequest(pending []approval.Pending, args []string) (approval.Pending, error) {
	return byID(pending, func(p approval.Pending) string { return p.ID }, cmp.Or(args...), "waiting request", "beam approvals")
}

func (a *app) completeRequest(*cobra.Command, []string, string) (words []string, _ cobra.ShellCompDirective) {
	pending, _ := a.pending()
	for _, p := range pending {
		words = append(words, cobra.CompletionWithDesc(p.ID, plain.Shorten(plain.Line(p.Subject), 60)))
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
