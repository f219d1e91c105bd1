package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/agents/install"
)

type setupOptions struct {
	yes, dryRun bool
}

func newSetup(a *app) *cobra.Command {
	var opts setupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Register Beam's hook with the agents on this machine",
		Long: `Register Beam's hook with the agents on this machine, and show it stopping a sample call.

Everything else in an agent's settings stays as it is. Running setup again changes nothing,
unless Beam's entry needs repair.`,
		Example: `  beam setup
  beam setup --dry-run
  beam setup --yes`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runSetup(cmd.Context(), opts) },
	}
	cmd.Flags().BoolVarP(&opts.yes, "yes", "y", false, "do not ask before changing an agent's settings")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show what would change, and change nothing")
	return cmd
}

// registration is the hook's place in one installed agent's settings.
type registration struct {
	agent         install.Agent
	path, command string
	edit          install.Edit
}

func (a *app) runSetup(ctx context.Context, opts setupOptions) error {
	host, hook, err := a.findHook()
	if err != nil {
		return err
	}
	found, err := planSetup(host, hook)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if opts.dryRun {
		a.describeSetup(&page, hook, found, false)
		fmt.Fprintln(&page, "This was a dry run: nothing was changed.")
		_, err = page.WriteTo(a.Out)
		return err
	}
	if !opts.yes && slices.ContainsFunc(found, func(r registration) bool { return r.edit.Changes() }) {
		if err := a.confirmSetup(hook, found); err != nil {
			return err
		}
	}

	// The sample goes first, because an agent refuses every tool while a registered hook is broken.
	if err := hook.Place(); err != nil {
		return err
	}
	sampled := install.Agents()[0]
	if len(found) > 0 {
		sampled = found[0].agent
	}
	command, err := hook.Command(sampled)
	if err != nil {
		return err
	}
	answer, err := install.SendSample(ctx, sampled, command, host.Home)
	if err != nil {
		return err
	}
	for i, r := range found {
		if found[i].edit, err = install.Apply(r.agent, r.path, r.command); err != nil {
			return err
		}
	}
	a.describeSetup(&page, hook, found, true)
	a.describeSample(&page, answer, found)
	_, err = page.WriteTo(a.Out)
	return err
}

func (a *app) findHook() (install.Host, install.Hook, error) {
	host := install.Host{Getenv: os.Getenv, LookPath: exec.LookPath}
	var err error
	if host.Home, err = os.UserHomeDir(); err != nil {
		return host, install.Hook{}, fmt.Errorf("find the agents' settings: %w; set it to your home folder", err)
	}
	stateDir, err := a.stateDir()
	if err != nil {
		return host, install.Hook{}, err
	}
	executable, err := os.Executable()
	if err != nil {
		return host, install.Hook{}, fmt.Errorf("find beam's own file: %w", err)
	}
	hook, err := install.FindHook(host, executable, os.Args[0], stateDir)
	return host, hook, err
}

func planSetup(host install.Host, hook install.Hook) ([]registration, error) {
	var found []registration
	for _, agent := range install.Agents() {
		path, installed := agent.Find(host)
		if !installed {
			continue
		}
		command, err := hook.Command(agent)
		if err != nil {
			return nil, err
		}
		edit, err := install.Plan(agent, path, command)
		if err != nil {
			return nil, err
		}
		found = append(found, registration{agent, path, command, edit})
	}
	return found, nil
}

func (a *app) confirmSetup(hook install.Hook, found []registration) error {
	if !a.Interactive {
		return errors.New("there is no terminal to ask on, so nothing was changed; " +
			"see the change with `beam setup --dry-run`, and make it with `beam setup --yes`")
	}
	a.describeSetup(a.Err, hook, found, false)
	fmt.Fprint(a.Err, "Go ahead? [y/N] ")
	reply, _ := bufio.NewReader(a.In).ReadString('\n') // No answer is a refusal.
	fmt.Fprintln(a.Err)
	if reply = strings.ToLower(strings.TrimSpace(reply)); reply != "y" && reply != "yes" {
		a.note("Nothing was changed.")
		return errRefused
	}
	return nil
}

// describeSetup tells what setup would do or, once done, what it did.
func (a *app) describeSetup(out io.Writer, hook install.Hook, found []registration, done bool) {
	added, repaired, copied := "  To add", "  To repair", "  To copy"
	if done {
		added, repaired, copied = "  Added", "  Repaired", "  Copied"
	}
	for _, r := range found {
		fmt.Fprintln(out, a.paint(bold, r.agent.Title()))
		a.field(out, "  Settings", normal, r.path)
		a.field(out, "  Hook", normal, r.command)
		a.field(out, added, green, strings.Join(r.edit.Added, ", "))
		a.field(out, repaired, green, strings.Join(r.edit.Repaired, ", "))
		if !r.edit.Changes() {
			a.field(out, "  Status", green, "already set up; nothing to change")
		}
		for _, warning := range r.edit.Warnings {
			a.field(out, "  Warning", yellow, warning)
		}
		fmt.Fprintln(out)
	}
	if len(found) == 0 {
		var titles []string
		for _, agent := range install.Agents() {
			titles = append(titles, agent.Title())
		}
		fmt.Fprintln(out, a.hang(0, yellow, "No agent was found, so none is guarded yet. Install "+
			strings.Join(titles, " or ")+", then run `beam setup` again.")+"\n")
	}
	if hook.CopyOf != "" {
		fmt.Fprintln(out, a.paint(bold, "The hook is in a build or temporary folder, so agents get a copy"))
		a.field(out, copied, normal, hook.CopyOf+" to "+hook.Path)
		a.field(out, "  Note", normal, "run setup again after each build, or install Beam with `make setup`")
		fmt.Fprintln(out)
	}
}

func (a *app) describeSample(out io.Writer, answer install.Answer, found []registration) {
	fmt.Fprintln(out, a.paint(bold, "A sample call, sent through the hook"))
	a.field(out, "  Command", normal, install.SampleCommand)
	a.field(out, "  Verdict", verdictStyle(answer.Verdict), meaning(answer.Verdict))
	a.field(out, "  Receipt", normal, answer.Reason)
	a.field(out, "  Warning", yellow, answer.Complaint)
	fmt.Fprintln(out)
	for _, r := range found {
		if len(r.edit.Warnings) == 0 {
			fmt.Fprintf(out, "The hook applies to new %s sessions. ", r.agent.Title())
		}
	}
	fmt.Fprintln(out, "See every decision with `beam log`.")
}
