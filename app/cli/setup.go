package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/guard"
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
	cmd.Flags().StringSliceVar(&opts.agents, "agent", nil, "set up only these agents, whether or not they are found (`NAMES`)")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents) // It fails only for a flag that does not exist.
	return cmd
}

// machine is what the commands that deal with agents work on.
type machine struct {
	host     install.Host
	stateDir string
}

func (a *app) machine() (m machine, err error) {
	m.host = install.NewHost("", "", "")
	if m.host.Home, err = os.UserHomeDir(); err != nil {
		return m, fmt.Errorf("find the agents' settings: %w; set it to your home folder", err)
	}
	if m.host.Dir, err = os.Getwd(); err != nil {
		return m, fmt.Errorf("find the current folder: %w", err)
	}
	m.stateDir, err = a.stateDir()
	m.host.StateDir = m.stateDir
	return m, err
}

// ownHook returns the hook that came with this beam.
func (m machine) ownHook() (install.Hook, error) {
	executable, err := os.Executable()
	if err != nil {
		return install.Hook{}, fmt.Errorf("find beam's own file: %w", err)
	}
	return install.FindHook(m.host, executable, os.Args[0], m.stateDir)
}

// sendSample is an error if the hook does not work, or lets the sample pass when the policy would stop it.
func (m machine) sendSample(ctx context.Context, site install.Site, hook install.Hook) (install.Answer, error) {
	answer, err := site.SendSample(ctx, m.host, hook)
	if err != nil || answer.Refusal != "" {
		return answer, err
	}
	gate := guard.New(hook.StateDir, os.Environ())
	gate.Configure = settings.ForGate(hook.StateDir, os.Environ())
	sample := action.Action{Agent: site.Agent.Name, Kind: action.Shell, Command: install.SampleCommand, Dir: m.host.Home}
	if gate.Explain(sample).Verdict.Stops() {
		err = fmt.Errorf("the hook `%s` did not stop `%s`", site.Command(m.host, hook), install.SampleCommand)
	}
	return answer, err
}

// step is what setup would do, or did, at one site.
type step struct {
	site install.Site
	edit install.Edit
	err  error
}

func (a *app) runSetup(ctx context.Context, opts setupOptions) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	hook, err := m.ownHook()
	if err != nil {
		return err
	}
	steps, err := m.planSetup(hook, opts.agents)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if opts.dryRun {
		a.describeSetup(&page, m, hook, steps, false)
		if err := a.describeServicePlan(&page, m.stateDir); err != nil {
			return err
		}
		fmt.Fprintln(&page, "This was a dry run: nothing was changed.")
		return a.finishSetup(&page, steps)
	}
	if !opts.yes && slices.ContainsFunc(steps, func(s step) bool { return s.edit.Changes() }) {
		if steps, err = a.pickAgents(m, hook, steps); err != nil {
			return err
		}
	}
	answer, err := m.applySetup(ctx, hook, steps)
	if err != nil {
		return err
	}
	if opts.json {
		var sites []install.Site
		for _, s := range steps {
			sites = append(sites, s.site)
		}
		if err := printStatuses(&page, m.statuses(sites)); err != nil {
			return err
		}
	} else {
		a.describeSetup(&page, m, hook, steps, true)
		if opts.service {
			if err := a.setUpService(ctx, &page, m.stateDir); err != nil {
				return err
			}
		}
		a.describeSample(&page, answer, len(steps) > 0)
	}
	return a.finishSetup(&page, steps)
}

// planSetup takes the agents that are named, or else all that are found.
func (m machine) planSetup(hook install.Hook, names []string) ([]step, error) {
	named, err := agentsNamed(names)
	var steps []step
	for _, agent := range install.Agents() {
		if s := (step{site: agent.Site(m.host)}); slices.Contains(named, agent) || len(names) == 0 && s.site.Found(m.host) {
			s.edit, s.err = s.site.Plan(m.host, hook)
			steps = append(steps, s)
		}
	}
	return steps, err
}

// applySetup sends each sample before it registers, because an agent refuses every tool while its hook is broken.
// One agent's trouble does not keep the others unguarded.
func (m machine) applySetup(ctx context.Context, hook install.Hook, steps []step) (shown install.Answer, err error) {
	if err := hook.Place(); err != nil {
		return shown, err
	}
	if len(steps) == 0 {
		return m.sendSample(ctx, install.Agents()[0].Site(m.host), hook)
	}
	for i := range slices.Backward(steps) {
		s := &steps[i]
		if shown, err = m.sendSample(ctx, s.site, hook); err != nil {
			return shown, fmt.Errorf("%w. Install Beam again, then run setup", err)
		}
		if s.err == nil {
			s.edit, s.err = s.site.Install(m.host, hook)
		}
	}
	return shown, nil
}

// finishSetup prints the page, which is not data if any step failed.
func (a *app) finishSetup(page *bytes.Buffer, steps []step) error {
	var failures []string
	for _, s := range steps {
		if s.err != nil {
			failures = append(failures, s.err.Error())
		}
	}
	if len(failures) > 0 {
		fmt.Fprint(a.Err, page)
		return errors.New(strings.Join(failures, "; "))
	}
	_, err := page.WriteTo(a.Out)
	return err
}

func (a *app) pickAgents(m machine, hook install.Hook, steps []step) ([]step, error) {
	if !a.Interactive {
		return nil, errors.New("there is no terminal to ask on, so nothing was changed; " +
			"see the change with `beam setup --dry-run`, and make it with `beam setup --yes`")
	}
	a.describeSetup(a.Err, m, hook, steps, false)
	if err := a.describeServicePlan(a.Err, m.stateDir); err != nil {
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
	var chosen []step
	for i, s := range steps {
		count := len(picked)
		if picked = slices.DeleteFunc(picked, func(word string) bool { return word == strconv.Itoa(i+1) || word == s.site.Agent.Name }); len(picked) < count {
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
func (a *app) describeSetup(out io.Writer, m machine, hook install.Hook, steps []step, done bool) {
	added, repaired, copied := "  To add", "  To repair", "  To copy"
	if done {
		added, repaired, copied = "  Added", "  Repaired", "  Copied"
	}
	for i, s := range steps {
		status := s.site.Status(m.host)
		title := status.Title
		if !done && len(steps) > 1 {
			title = fmt.Sprintf("%d. %s", i+1, title)
		}
		fmt.Fprintln(out, a.paint(bold, title))
		a.field(out, "  Settings", normal, s.site.Path())
		if s.err != nil {
			a.field(out, "  Skipped", red, s.err.Error())
			fmt.Fprintln(out)
			continue
		}
		a.field(out, "  Hook", normal, s.site.Command(m.host, hook))
		a.field(out, added, green, strings.Join(s.edit.Added, ", "))
		a.field(out, repaired, green, strings.Join(s.edit.Repaired, ", "))
		if !s.edit.Changes() {
			a.field(out, "  Status", green, "already set up; nothing to change")
		} else if !done {
			status.Problems, status.Trust = nil, "" // They are about to change.
		}
		a.describeStatus(out, status)
		fmt.Fprintln(out)
	}
	if jev := install.JevStatus(m.host); jev.State == install.ListedOnly {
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

const samplePasses = "not stopped, as the policy only observes or has switched the rule off; see `beam policy show`"
