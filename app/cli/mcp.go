package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/gateway"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/mcp"
	"github.com/beamguard/beam/core/mcp/inventory"
)

func newMCP(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "List agents' MCP servers, and put Beam in front of them",
		Long: `The hook judges an agent's calls to MCP servers. The proxy also masks secrets in their results, marks
injected instructions, and holds a tool whose definition is poisoned or has changed.`,
		Example: `  beam mcp list
  beam mcp protect
  beam mcp review`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(newMCPList(a), newMCPInspect(a), newMCPProtect(a), newMCPUnprotect(a), newMCPReview(a), newMCPProxy(a))
	return cmd
}

// mcpChoice is the servers that a command was given. With no names it is all of them.
type mcpChoice struct{ names, agents []string }

func (c *mcpChoice) addTo(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&c.agents, "agent", nil, "take only the servers of each `AGENT`")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents) // It fails only for a flag that does not exist.
}

func (c mcpChoice) has(s install.MCPServer) bool {
	among := func(list []string, name string) bool {
		return len(list) == 0 || slices.ContainsFunc(list, func(each string) bool { return strings.EqualFold(each, name) })
	}
	return among(c.names, s.Name) && among(c.agents, s.Agent)
}

// chosenServers fails for a name that no server has.
func (a *app) chosenServers(c mcpChoice) (m setup.Machine, entries []install.MCPEntry, notChecked []string, err error) {
	if _, err := agentsNamed(c.agents); err != nil {
		return m, nil, nil, err
	}
	if m, err = a.machine(); err != nil {
		return m, nil, nil, err
	}
	entries, notChecked = install.MCPEntries(m.Host, stateDirsOf(m)...)
	entries = slices.DeleteFunc(entries, func(e install.MCPEntry) bool { return !c.has(e.MCPServer) })
	for _, name := range c.names {
		if !slices.ContainsFunc(entries, func(e install.MCPEntry) bool { return strings.EqualFold(e.Name, name) }) {
			a.noteNotChecked(notChecked)
			return m, nil, nil, fmt.Errorf("there is no MCP server %q here; see `beam mcp list`", name)
		}
	}
	return m, entries, notChecked, nil
}

func (a *app) noteNotChecked(notChecked []string) {
	for _, problem := range notChecked {
		a.note("Not checked: %s", problem)
	}
}

func newMCPList(a *app) *cobra.Command {
	var choice mcpChoice
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [NAME...]",
		Short: "List every agent's MCP servers",
		Long: `List the MCP servers in each agent's own settings, this project's, its plugins' and an administrator's,
with the tools that Beam has seen, the last use, and any key that is written out. It starts no server.`,
		Example: `  beam mcp list
  beam mcp list --agent codex --json`,
		Annotations: agentMayRun(true),
		RunE: func(cmd *cobra.Command, args []string) error {
			choice.names = args
			return a.runMCPList(cmd.Context(), choice, asJSON)
		},
	}
	choice.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func (a *app) runMCPList(ctx context.Context, choice mcpChoice, asJSON bool) error {
	m, _, _, err := a.chosenServers(choice)
	if err != nil {
		return err
	}
	inv := gateway.Inventory(ctx, m.Host)
	inv.Servers = slices.DeleteFunc(inv.Servers, func(s inventory.Server) bool { return !choice.has(s.MCPServer) })
	if asJSON {
		return printJSON(a.Out, inv)
	}
	defer a.noteNotChecked(inv.NotChecked)
	if len(inv.Servers) == 0 {
		a.note("No MCP server was found.")
	}
	return a.printPage(func(page *bytes.Buffer) {
		for i, s := range inv.Servers {
			if i > 0 {
				fmt.Fprintln(page)
			}
			a.describeMCPServer(page, s)
		}
	})
}

func mcpTitle(s install.MCPServer) string {
	return fmt.Sprintf("%s (%s, %s)", s.Name, agents.Title(s.Agent), s.Scope)
}

func (a *app) describeMCPServer(out io.Writer, s inventory.Server) {
	fmt.Fprintln(out, a.paint(bold, mcpTitle(s.MCPServer)))
	a.field(out, "  Settings", normal, s.File)
	a.field(out, "  Project", normal, s.Project)
	a.field(out, "  Server", normal, strings.TrimSuffix(s.Transport+": "+s.Target, ": "))
	switch {
	case s.Disabled:
		a.field(out, "  Status", faint, "switched off in the agent")
	case proxyIsMissing(s.MCPServer):
		a.field(out, "  Status", red, "its proxy "+s.Proxy+" is missing; run `beam mcp protect` or `beam mcp unprotect`")
	case s.Proxy != "":
		a.field(out, "  Status", green, "protected")
	default:
		a.field(out, "  Status", yellow, "not protected")
	}
	if len(s.Tools) == 0 {
		a.field(out, "  Tools", faint, "none seen yet; `beam mcp inspect` asks the server")
	}
	a.field(out, "  Tools", normal, strings.Join(s.Tools, ", "))
	if len(s.Held) > 0 {
		a.field(out, "  Held", red, strings.Join(s.Held, ", ")+"; see `beam mcp review`")
	}
	if s.LastUsed.IsZero() {
		a.field(out, "  Last use", faint, "none in the log")
	} else {
		a.field(out, "  Last use", normal, s.LastUsed.Local().Format(time.DateTime))
	}
	if len(s.PlaintextKeys) > 0 {
		a.field(out, "  Keys", yellow, "in plain text, in "+english.WordSeries(s.PlaintextKeys, "and"))
	}
}

func proxyIsMissing(s install.MCPServer) bool {
	_, err := exec.LookPath(s.Proxy)
	return s.Proxy != "" && err != nil
}

// describeMCP is setup's word on the servers that the proxy could stand in front of.
func (a *app) describeMCP(out io.Writer, m setup.Machine) {
	entries, _ := install.MCPEntries(m.Host, m.StateDir)
	open := slices.DeleteFunc(entries, func(e install.MCPEntry) bool { return e.Proxy != "" || e.Disabled || e.Obstacle() != nil })
	if len(open) > 0 {
		fmt.Fprintln(out, a.hang(0, normal, "The hook judges calls to your "+english.Plural(len(open), "MCP server", "")+
			". `beam mcp protect` also screens results and pins tools; `beam mcp list` gives the details.")+"\n")
	}
}

// checkMCP is doctor's look at the servers that are protected.
func checkMCP(checks *checkups, m setup.Machine) {
	entries, _ := install.MCPEntries(m.Host, stateDirsOf(m)...)
	for _, e := range entries {
		if proxyIsMissing(e.MCPServer) {
			checks.fail("mcp", "the proxy "+e.Proxy+" of "+mcpTitle(e.MCPServer)+" is missing", "run `beam mcp protect "+e.Name+"`")
		}
	}
	records, err := mcp.NewPins(m.StateDir).Records()
	if err != nil {
		checks.fail("mcp", err.Error(), "start the agent, and then run `beam mcp review`")
	}
	for _, record := range records {
		for _, hold := range record.Holds() {
			checks.fail("mcp", strings.TrimSuffix(hold.Reason, "."), "run `beam mcp review`")
		}
	}
}
