package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
)

type setupOptions struct {
	yes, dryRun, json bool
	agents            []string
	// service is false for a command that deals with agents alone.
	service bool
}

func newSetup(a *app) *cobra.Command {
	opts := setupOptions{service: true}
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Register Beam's hook with the agents on this machine",
		Long: `Register Beam's hook with the agents on this machine, and show it stopping a sample call.
Then start the tray, or where there is none a headless service, now and at each login.

Everything else in an agent's settings stays as it is. Running setup again changes nothing,
unless Beam's entries need repair.`,
		Example: `  beam setup
  beam setup --dry-run
  beam setup --yes --agent claude,codex`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runSetup(cmd.Context(), opts) },
	}
	cmd.Flags().BoolVarP(&opts.yes, "yes", "y", false, "do not ask before changing an agent's settings")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().StringSliceVar(&opts.agents, "agent", nil, "set up only each `AGENT`, whether or not it is found")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents) // It fails only for a flag that does not exist.
	return cmd
}

func (a *app) runSetup(ctx context.Context, opts setupOptions) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	hook, err := m.OwnHook()
	if err != nil {
		return err
	}
	named, err := agentsNamed(opts.agents)
	if err != nil {
		return err
	}
	steps := m.Plan(hook, named)
	var page bytes.Buffer
	if opts.dryRun {
		a.describeSetup(&page, m, hook, steps, false)
		if err := a.describeServicePlan(&page, m.StateDir); err != nil {
			return err
		}
		fmt.Fprintln(&page, "This was a dry run: nothing was changed.")
		return a.finishSetup(&page, steps)
	}
	if !opts.yes && slices.ContainsFunc(steps, func(s setup.Step) bool { return s.Edit.Changes() }) {
		if steps, err = a.pickAgents(m, hook, steps); err != nil {
			return err
		}
	}
	answer, err := m.Apply(ctx, hook, steps)
	if err != nil {
		return err
	}
	if opts.json {
		var sites []install.Site
		for _, s := range steps {
			sites = append(sites, s.Site)
		}
		if err := printStatuses(&page, m.Statuses(sites)); err != nil {
			return err
		}
	} else {
		a.describeSetup(&page, m, hook, steps, true)
		if opts.service {
			if err := a.setUpService(ctx, &page, m.StateDir); err != nil {
				return err
			}
		}
		a.describeMCP(&page, m)
		a.describeSample(&page, answer, len(steps) > 0)
		a.describeLeftToDo(&page, m, steps)
	}
	return a.finishSetup(&page, steps)
}

// finishSetup prints the page, which is not data if any step failed.
func (a *app) finishSetup(page *bytes.Buffer, steps []setup.Step) error {
	var failures []string
	for _, s := range steps {
		if s.Err != nil {
			failures = append(failures, s.Err.Error())
		}
	}
	if len(failures) > 0 {
		fmt.Fprint(a.Err, page)
		return errors.New(strings.Join(failures, "; "))
	}
	_, err := page.WriteTo(a.Out)
	return err
}

func (a *app) pickAgents(m setup.Machine, hook install.Hook, steps []setup.Step) ([]setup.Step, error) {
	if !a.Interactive {
		return nil, errors.New("there is no terminal to ask on, so nothing was changed; " +
			"see the change with `beam setup --dry-run`, and make it with `beam setup --yes`")
	}
	a.describeSetup(a.Err, m, hook, steps, false)
	if err := a.describeServicePlan(a.Err, m.StateDir); err != nil {
		return nil, err
	}
	question := "Go ahead? [y/N] "
	if len(steps) > 1 {
		question = "Go ahead? [y/N, or the numbers of the agents to guard] "
	}
	reply := a.askLine(question)
	if isYes(reply) {
		return steps, nil
	}
	picked := strings.FieldsFunc(reply, func(r rune) bool { return r == ' ' || r == ',' })
	var chosen []setup.Step
	for i, s := range steps {
		count := len(picked)
		if picked = slices.DeleteFunc(picked, func(word string) bool { return word == strconv.Itoa(i+1) || word == s.Site.Agent.Name }); len(picked) < count {
			chosen = append(chosen, s)
		}
	}
	if len(chosen) > 0 && len(picked) > 0 {
		a.note("%q is not on the list.", picked[0])
	}
	if len(chosen) == 0 || len(picked) > 0 {
		return nil, a.nothingChanged()
	}
	return chosen, nil
}

// describeSetup tells what setup would do or, once done, what it did.
func (a *app) describeSetup(out io.Writer, m setup.Machine, hook install.Hook, steps []setup.Step, done bool) {
	added, repaired, copied := "  To add", "  To repair", "  To copy"
	if done {
		added, repaired, copied = "  Added", "  Repaired", "  Copied"
	}
	for i, s := range steps {
		status := s.Site.Status(m.Host)
		title := status.Title
		if !done && len(steps) > 1 {
			title = fmt.Sprintf("%d. %s", i+1, title)
		}
		fmt.Fprintln(out, a.paint(bold, title))
		a.field(out, "  Settings", normal, s.Site.Path())
		if s.Err != nil {
			a.field(out, "  Skipped", red, s.Err.Error())
			fmt.Fprintln(out)
			continue
		}
		a.field(out, "  Hook", normal, s.Site.Command(m.Host, hook))
		a.field(out, added, green, strings.Join(s.Edit.Added, ", "))
		a.field(out, repaired, green, strings.Join(s.Edit.Repaired, ", "))
		if !s.Edit.Changes() {
			a.field(out, "  Status", green, "already set up; nothing to change")
		} else if !done {
			status.Problems, status.Trust = nil, "" // They are about to change.
		}
		a.describeStatus(out, status)
		fmt.Fprintln(out)
	}
	if jev := install.JevStatus(m.Host); jev.State == install.ListedOnly {
		fmt.Fprintln(out, a.hang(0, normal, jev.Title+" are here too. They have no common hook, so they are not guarded.")+"\n")
	}
	if len(steps) == 0 {
		fmt.Fprintln(out, a.hang(0, yellow, "No agent was found, so none is guarded yet. "+
			"Install one of those in `beam agent list`, then run `beam setup` again.")+"\n")
	}
	if hook.CopyOf != "" {
		fmt.Fprintln(out, a.paint(bold, "The hook is in a build or temporary folder, so agents get a copy"))
		a.field(out, copied, normal, hook.CopyOf+" to "+hook.Path)
		a.field(out, "  Note", normal, "run setup again after each build, or install Beam with `make setup`")
		fmt.Fprintln(out)
	}
}

func (a *app) describeSample(out io.Writer, answer install.Answer, registered bool) {
	fmt.Fprintln(out, a.paint(bold, "A sample call, sent through the hook"))
	a.field(out, "  Command", normal, install.SampleCommand)
	if answer.Refusal == "" {
		a.field(out, "  Verdict", yellow, samplePasses)
	} else {
		a.field(out, "  Verdict", red, "stopped")
	}
	a.field(out, "  Receipt", normal, answer.Refusal)
	a.field(out, "  Warning", yellow, answer.Complaint)
	fmt.Fprintln(out)
	if registered {
		fmt.Fprint(out, "The hook applies to new sessions; `beam doctor` checks it. ")
	}
	fmt.Fprintln(out, "See every decision with `beam log`.")
}

// describeLeftToDo ends the page with what still keeps an agent from being guarded, as the top has scrolled away by then.
func (a *app) describeLeftToDo(out io.Writer, m setup.Machine, steps []setup.Step) {
	var rows bytes.Buffer
	for _, s := range steps {
		if s.Err != nil {
			continue
		}
		for _, problem := range s.Site.Status(m.Host).Problems {
			a.field(&rows, "  "+s.Site.Agent.Name, normal, problem.Fix)
		}
	}
	if rows.Len() > 0 {
		fmt.Fprintf(out, "\n%s\n%s", a.paint(yellow, "Left for you to do, before these agents are guarded"), &rows)
	}
}

const samplePasses = "not stopped, as the policy only observes or has switched the rule off; see `beam policy show`"
