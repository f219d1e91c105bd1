package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/deploy"
	"github.com/beamguard/beam/core/agents/install"
)

// withSystemDoctor adds `beam doctor --system`, the compliance check, which device management runs as an administrator.
func (a *app) withSystemDoctor(cmd *cobra.Command) *cobra.Command {
	addSystemFlag(cmd, "check the managed settings, the system hooks and every user's agents", func(cmd *cobra.Command) error {
		asJSON, err := cmd.Flags().GetBool("json")
		if err != nil {
			return err
		}
		checks := checkSystem(cmd.Context())
		a.checkUpdatesOf(true, &checks)
		return a.reportCheckups(checks, asJSON)
	})
	return cmd
}

func checkSystem(ctx context.Context) (checks checkups) {
	hook, err := deploy.Hook()
	if err == nil {
		err = hook.CheckVersion()
	}
	if err == nil {
		err = deploy.Try(ctx, hook)
	}
	checks.add("hook", hook.Path+" answers, and only an administrator can change it", err, "install Beam's package again")

	s := managedSettings()
	if !s.Managed {
		checks.fail("managed", "this machine has no managed settings", "deliver settings.json, a profile or the registry's values")
	}
	checks.addSettings(s)
	required := s.AutoSetup()
	for _, site := range install.SystemSites(deploy.Host()) {
		if hook.Path != "" && (required || hadSystemHook(site)) {
			checks.addSystemHook(site, hook)
		}
	}
	for _, unreached := range deploy.EachUser(func(user string, host install.Host, sites []install.Site) {
		for _, site := range sites {
			checks.addUser(user, site.Status(host), required)
		}
	}) {
		checks.fail("users", unreached.User+": not checked: "+unreached.Err.Error(), "have them run `beam doctor`")
	}
	return checks
}

func (c *checkups) addSystemHook(site install.Site, hook install.Hook) {
	const fix = "run `beam setup --system`"
	switch edit, err := site.Plan(deploy.Host(), hook); {
	case err != nil:
		c.fail(site.Agent.Name, err.Error(), "correct the file, then "+fix)
	case edit.Changes():
		c.fail(site.Agent.Name, "the system hook in "+site.File+" is missing or out of date", fix)
	default:
		c.pass(site.Agent.Name, "the system hook is in "+site.File)
	}
}

func (c *checkups) addUser(user string, status install.Status, required bool) {
	for _, problem := range status.Problems {
		c.fail(status.Agent, user+": "+problem.Cause, problem.Fix)
	}
	switch {
	case status.State == install.Installed:
		c.pass(status.Agent, user+": guarded; last fired: "+lastFired(status))
	case status.State == install.NotInstalled && required:
		c.fail(status.Agent, user+": not guarded", "have them log in, or run `beam setup`")
	}
}

func describeScope(status install.Status) string {
	if status.System {
		return "registered for every user"
	}
	return "registered"
}
