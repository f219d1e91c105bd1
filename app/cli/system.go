package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/deploy"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/account/admin"
)

// addSystemFlag gives a command the flag --system, with which it is for an administrator and runs this instead.
func addSystemFlag(cmd *cobra.Command, usage string, run func(cmd *cobra.Command) error) {
	system, forUser := cmd.Flags().Bool("system", false, usage), cmd.RunE
	cmd.Example += "\n  sudo beam " + cmd.Name() + " --system"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dryRun, _ := cmd.Flags().GetBool("dry-run")
		switch {
		case !*system && cmd.Flags().Changed("if-managed"):
			return usageError(cmd, errors.New("--if-managed goes with --system"))
		case !*system:
			return forUser(cmd, args)
		case cmd.Flags().Changed("home"), cmd.Flags().Changed("purge"):
			return usageError(cmd, errors.New("--system leaves each user's state folder to them, so it goes with neither --home nor --purge"))
		case !dryRun && !admin.Is():
			return fmt.Errorf("`beam %s --system` is for an administrator; run it with sudo, or on Windows from an elevated prompt", cmd.Name())
		}
		return run(cmd)
	}
}

// withSystemSetup adds `beam setup --system`.
func (a *app) withSystemSetup(cmd *cobra.Command) *cobra.Command {
	ifManaged := cmd.Flags().Bool("if-managed", false, "with --system, register only on a machine with managed settings; elsewhere only repair")
	addSystemFlag(cmd, "register in the agents' admin scopes, for every user, with no question", func(cmd *cobra.Command) error {
		dryRun, dryErr := cmd.Flags().GetBool("dry-run")
		names, err := cmd.Flags().GetStringSlice("agent")
		if err := errors.Join(dryErr, err); err != nil {
			return err
		}
		sites, err := systemSites(names)
		if err != nil {
			return err
		}
		if s := managedSettings(); *ifManaged && (!s.Managed || !s.AutoSetup()) {
			if sites = slices.DeleteFunc(sites, func(site install.Site) bool { return !hadSystemHook(site) }); len(sites) == 0 {
				a.note("No managed settings ask for system hooks, so none was registered. Each user can run `beam setup`.")
				return nil
			}
		}
		return a.runSystemSetup(cmd.Context(), sites, dryRun)
	})
	return cmd
}

// managedSettings reads the managed layer alone.
func managedSettings() settings.Settings { return settings.Load(mdm.Input{}) }

func hadSystemHook(site install.Site) bool {
	_, registered := site.Registered(deploy.Host())
	return registered || site.WasRegistered(deploy.Host())
}

// systemSites returns the admin scopes of the agents that are named, or else all.
func systemSites(names []string) (sites []install.Site, _ error) {
	named, err := agentsNamed(names)
	if len(names) == 0 {
		return install.SystemSites(deploy.Host()), nil
	}
	for _, agent := range named {
		site, ok := agent.SystemSite(deploy.Host())
		if !ok {
			return nil, fmt.Errorf("%s has no admin scope that Beam can use; with managed settings, each user's service guards it", agent.Title)
		}
		sites = append(sites, site)
	}
	return sites, err
}

func (a *app) runSystemSetup(ctx context.Context, sites []install.Site, dryRun bool) error {
	hook, err := deploy.Hook()
	if err != nil {
		return err
	}
	if dryRun {
		return a.reportSystem(deploy.Plan(hook, sites), "to be registered", "This was a dry run: nothing was changed.")
	}
	if err := deploy.Try(ctx, hook); err != nil {
		return fmt.Errorf("%w. Install Beam again, then run setup", err)
	}
	return a.reportSystem(deploy.Register(hook, sites), "registered", "The system hooks apply to every user's new sessions; `beam doctor --system` checks them.")
}

// withSystemUninstall adds `beam uninstall --system`.
func (a *app) withSystemUninstall(cmd *cobra.Command) *cobra.Command {
	addSystemFlag(cmd, "take the hook out for every user, with no question, and delete no program", func(cmd *cobra.Command) error {
		outcomes := slices.DeleteFunc(deploy.Withdraw(cmd.Context()), func(o deploy.Outcome) bool { return !o.Removed && o.Note == "" && o.Err == nil })
		return a.reportSystem(outcomes, "", "Beam's programs can now be deleted. Agents that are running still call the hook until they are restarted.")
	})
	return cmd
}

// reportSystem fails only for an admin scope, so that no user's broken file can hold a package back.
func (a *app) reportSystem(outcomes []deploy.Outcome, changed, closing string) error {
	var page bytes.Buffer
	var failures []string
	for _, o := range outcomes {
		look, what := green, o.Note
		switch {
		case o.Err != nil && o.User == "":
			failures = append(failures, o.Err.Error())
			continue
		case o.Err != nil:
			a.note("Warning, for %s: %v", o.User, o.Err)
			continue
		case o.Removed:
			what = "taken out"
		case o.Edit.Changes() && o.User != "":
			what = "replaced by the system hook"
		case o.Edit.Changes():
			what = changed
		case o.Note != "":
			look, o.Note = yellow, ""
		case o.User != "":
			continue
		default:
			what = "already set up"
		}
		if o.Note != "" {
			what += "; " + o.Note
		}
		a.field(&page, o.Site.Agent.Name, look, o.Site.Path()+": "+what)
	}
	if len(failures) > 0 {
		fmt.Fprint(a.Err, &page)
		return errors.New(strings.Join(failures, "; "))
	}
	fmt.Fprintln(&page, a.hang(0, normal, closing))
	_, err := page.WriteTo(a.Out)
	return err
}
