package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/mdm"
)

var completeAgents = cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp)

func newAgent(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "List the agents, or add or remove Beam's hook for some",
		Example: `  beam agent list
  beam agent install codex`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print the agents' state as JSON")
	someAgents := func(cmd *cobra.Command, names []string) error {
		if len(names) == 0 {
			return usageError(cmd, errors.New("name one or more of "+strings.Join(agents.Names(), ", ")))
		}
		return nil
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "Show each agent, and whether Beam's hook can run there",
		Long: `Show each agent, and whether Beam's hook can run there.

Installed is not active: an agent may wait for your trust, or have hooks switched off in your
files or in those of the project that you are in.`,
		Example:     "  beam agent list --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(*cobra.Command, []string) error { return a.runAgentList(asJSON) },
	}, &cobra.Command{
		Use:               "install AGENT...",
		Short:             "Register or repair Beam's hook for these agents",
		Example:           "  beam agent install codex gemini",
		Annotations:       agentMayRun(false),
		Args:              someAgents,
		ValidArgsFunction: completeAgents,
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.runSetup(cmd.Context(), setupOptions{yes: true, json: asJSON, agents: names})
		},
	}, &cobra.Command{
		Use:               "remove AGENT...",
		Short:             "Take Beam's hook out of these agents, once you agree on a terminal",
		Example:           "  beam agent remove cursor",
		Annotations:       agentMayRun(false),
		Args:              someAgents,
		ValidArgsFunction: completeAgents,
		RunE:              func(_ *cobra.Command, names []string) error { return a.runAgentRemove(names, asJSON) },
	})
	return cmd
}

func printStatuses(out io.Writer, statuses []install.Status) error {
	return printJSON(out, map[string][]install.Status{"agents": statuses})
}

func (a *app) runAgentList(asJSON bool) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	statuses := append(m.Statuses(m.Sites()), install.JevStatus(m.Host))
	if asJSON {
		return printStatuses(a.Out, statuses)
	}
	var page bytes.Buffer
	for _, status := range statuses {
		look := yellow
		switch status.State {
		case install.Installed:
			look = green
		case install.NotFound, install.ListedOnly:
			look = faint
		}
		state := string(status.State)
		if status.System {
			state += " (system hook, for every user)"
		}
		fmt.Fprintln(&page, a.paint(bold, fmt.Sprintf("%-*s", labelWidth-1, status.Agent)), a.paint(look, state))
		a.field(&page, "  Settings", normal, status.File)
		if status.Hook != "" {
			a.field(&page, "  Fired", normal, lastFired(status))
		}
		a.describeStatus(&page, status)
	}
	_, err = page.WriteTo(a.Out)
	return err
}

func lastFired(status install.Status) string {
	if status.LastFired.IsZero() {
		return "never"
	}
	return status.LastFired.Format(time.DateTime)
}

func (a *app) describeStatus(out io.Writer, status install.Status) {
	var servers []string
	for _, server := range status.Servers {
		servers = append(servers, server.Name+" ("+server.Transport+")")
	}
	a.field(out, "  MCP", normal, strings.Join(servers, ", "))
	a.field(out, "  Trust", normal, status.Trust)
	for _, problem := range status.Problems {
		a.field(out, "  Problem", yellow, problem.Cause)
		a.field(out, "  Fix", normal, problem.Fix)
	}
	for _, file := range status.NotChecked {
		a.field(out, "  Unchecked", yellow, file)
	}
}

func (a *app) runAgentRemove(names []string, asJSON bool) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	named, err := agentsNamed(names)
	if err != nil {
		return err
	}
	sites := slices.DeleteFunc(m.Sites(), func(s install.Site) bool { return !slices.Contains(named, s.Agent) })
	var titles []string
	for _, agent := range named {
		titles = append(titles, agent.Title)
	}
	if err := a.refuseIfKept(m, sites, true); err != nil {
		return err
	}
	if err := a.consent(m, "Beam will no longer guard "+strings.Join(titles, ", ")+".", false); err != nil {
		return err
	}
	if err := a.removeHooks(m, sites); err != nil || !asJSON {
		return err
	}
	return printStatuses(a.Out, m.Statuses(sites))
}

// removeHooks goes on after a site that fails, and says what it did.
func (a *app) removeHooks(m setup.Machine, sites []install.Site) error {
	var failures []string
	count := 0
	for _, site := range sites {
		voidsTrust := site.RemovalVoidsTrust()
		if removed, err := site.Remove(m.Host, m.StateDir); err != nil {
			failures = append(failures, err.Error())
		} else if removed {
			a.note("Took the hook out of %s (%s).", site.Agent.Title, site.Path())
			if count++; voidsTrust {
				a.note("Your hooks that came after it have moved up, so %s skips them until you approve them again in /hooks.", site.Agent.Title)
			}
		}
	}
	if len(failures) > 0 {
		return errors.New(strings.Join(failures, "; "))
	}
	if count == 0 {
		a.note("There was no hook to take out.")
	}
	return nil
}

// refuseIfKept refuses to take out hooks that would go on running, or come straight back.
func (a *app) refuseIfKept(m setup.Machine, sites []install.Site, serviceStays bool) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	switch kept := m.Keeps(s, sites...); {
	case kept.SystemHook != nil:
		a.note("An administrator has registered the hook with %s for every user. They can take it out with `beam uninstall --system`.", kept.SystemHook.Title)
	case kept.LockedBy != nil:
		a.note("Your organisation keeps every agent guarded: %s is locked by %s.", mdm.AutoSetup, kept.LockedBy)
	case kept.ByService && serviceStays:
		a.note("The service would put the hook back. First run `beam config set %s off`.", mdm.AutoSetup)
	default:
		return nil
	}
	return a.nothingChanged()
}
