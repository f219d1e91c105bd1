package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/gateway"
	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/mcp"
	"github.com/beamguard/beam/core/outbound"
)

type protectOptions struct {
	mcpChoice
	shared, dryRun, json bool
}

// mcpOutcome is what a command did about one server.
type mcpOutcome struct {
	install.MCPServer
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"`
}

const (
	mcpProtected = "protected"
	mcpLeft      = "left alone"
	mcpFailed    = "failed"
)

func newMCPProtect(a *app) *cobra.Command {
	var opts protectOptions
	cmd := &cobra.Command{
		Use:   "protect [NAME...]",
		Short: "Put Beam's proxy in front of MCP servers",
		Long: `Edit each agent's settings in place, so that it reaches its MCP servers through "beam mcp proxy".
"beam mcp unprotect" gives the same bytes back.

A server that would stop working is left alone, with the reason: one that signs in with OAuth, belongs to a
plugin, or is in a file that the repository shares. An HTTP server is asked how it signs in; no key is sent.`,
		Example: `  beam mcp protect
  beam mcp protect github --agent claude --dry-run`,
		Annotations: agentMayRun(false),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.names = args
			return a.runMCPProtect(cmd.Context(), opts)
		},
	}
	opts.addTo(cmd)
	cmd.Flags().BoolVar(&opts.shared, "shared", false, "also edit files that the repository shares; everyone who uses them then needs beam on their PATH")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print one JSON object")
	return cmd
}

func (a *app) mcpClient() (*outbound.Client, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	return network.For(s)
}

func (a *app) runMCPProtect(ctx context.Context, opts protectOptions) error {
	m, entries, notChecked, err := a.chosenServers(opts.mcpChoice)
	if err != nil {
		return err
	}
	hook, err := m.OwnHook()
	if err != nil {
		return err
	}
	obstacles, client := make([]error, len(entries)), sync.OnceValues(a.mcpClient)
	var asking sync.WaitGroup
	done := a.sayIfSlow("Asking the HTTP servers how they sign in…")
	for i, e := range entries {
		asking.Go(func() { obstacles[i] = obstacleTo(ctx, m, e, opts.shared, client) })
	}
	asking.Wait()
	done()

	proxy, outcomes := hook.Proxy(), []mcpOutcome{}
	place := sync.OnceValue(proxy.Place)
	for i, e := range entries {
		o := mcpOutcome{MCPServer: e.MCPServer, Outcome: mcpProtected}
		switch {
		case e.Proxy != "" && !proxyIsMissing(e.MCPServer):
			o.Outcome = "already protected"
			if !opts.dryRun && e.Proxy == proxy.Path {
				err = place()
			}
		case obstacles[i] != nil:
			o.Outcome, o.Reason = mcpLeft, obstacles[i].Error()
		case opts.dryRun:
			o.Outcome = "to protect"
		default:
			if err = place(); err == nil {
				err = e.Protect(proxy, e.Shared(m.Host))
			}
		}
		if err != nil {
			o.Outcome, o.Reason, err = mcpFailed, err.Error(), nil
		}
		outcomes = append(outcomes, o)
	}
	if err := a.reportMCP(outcomes, notChecked, opts.json); err != nil {
		return err
	}
	if hasOutcome(outcomes, mcpProtected) {
		a.note("This applies to new sessions. Each tool is pinned as it is first seen.")
	}
	if hasOutcome(outcomes, mcpLeft) {
		a.note("Where the agent has Beam's hook, calls to a server that was left alone are still judged.")
		if len(opts.names) > 0 {
			return errRefused
		}
	}
	return nil
}

func hasOutcome(outcomes []mcpOutcome, outcome string) bool {
	return slices.ContainsFunc(outcomes, func(o mcpOutcome) bool { return o.Outcome == outcome })
}

// obstacleTo says why a server is to be left alone, if it is.
func obstacleTo(ctx context.Context, m setup.Machine, e install.MCPEntry, shared bool, client func() (*outbound.Client, error)) error {
	if err := e.Obstacle(); err != nil {
		return err
	}
	if !shared && e.Shared(m.Host) {
		return errors.New("the repository shares its file, and others may not have Beam. If they all do, add --shared")
	}
	if e.Transport != "http" || e.Proxy != "" {
		return nil
	}
	c, err := client()
	if err != nil {
		return err
	}
	host := m.Host
	if e.Scope == install.ProjectScope && e.Project == "" {
		// A repository's address could carry any variable away.
		host.Getenv = func(string) string { return "" }
	}
	launch := e.Launch(host)
	return mcp.CheckRemote(ctx, c, launch.URL, launch.Keyed)
}

// reportMCP prints the outcomes, which are not data if any is a failure.
func (a *app) reportMCP(outcomes []mcpOutcome, notChecked []string, asJSON bool) error {
	out, failed := a.Out, hasOutcome(outcomes, mcpFailed) || len(notChecked) > 0
	if asJSON && !failed {
		return printJSON(out, map[string]any{"servers": outcomes})
	}
	if failed {
		out = a.Err
	}
	if len(outcomes) == 0 && !failed {
		a.note("No MCP server was found.")
	}
	for _, o := range outcomes {
		look := map[string]style{mcpLeft: yellow, mcpFailed: red}[o.Outcome]
		if look == normal {
			look = green
		}
		fmt.Fprintln(out, a.paint(bold, mcpTitle(o.MCPServer))+": "+a.paint(look, o.Outcome))
		if o.Reason != "" {
			fmt.Fprintln(out, "  "+a.hang(2, normal, strings.ToUpper(o.Reason[:1])+o.Reason[1:]+"."))
		}
	}
	if a.noteNotChecked(notChecked); failed {
		return errors.New("not every server was dealt with; see above")
	}
	return nil
}

func newMCPUnprotect(a *app) *cobra.Command {
	var opts protectOptions
	cmd := &cobra.Command{
		Use:   "unprotect [NAME...]",
		Short: "Take Beam's proxy out again",
		Long: `Give MCP servers their own entries back, with any values that you have changed since.
It asks on a terminal; neither piped input nor a flag can agree for you.`,
		Example:     "  beam mcp unprotect github",
		Annotations: agentMayRun(false),
		RunE: func(_ *cobra.Command, args []string) error {
			opts.names = args
			return a.runMCPUnprotect(opts)
		},
	}
	opts.addTo(cmd)
	cmd.Flags().BoolVar(&opts.json, "json", false, "print one JSON object")
	return cmd
}

func (a *app) runMCPUnprotect(opts protectOptions) error {
	m, entries, _, err := a.chosenServers(opts.mcpChoice)
	if err != nil {
		return err
	}
	var names []string
	for _, e := range entries {
		if e.Proxy != "" && !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	if len(names) > 0 {
		if err := a.consent(m, "The results and tool definitions of "+english.WordSeries(names, "and")+" will no longer be checked.", false); err != nil {
			return err
		}
	}
	restored, err := gateway.Withdraw(m.Host, stateDirsOf(m), func(e install.MCPEntry) bool { return len(names) > 0 && opts.has(e.MCPServer) })
	outcomes := []mcpOutcome{}
	for _, e := range restored {
		e.Proxy = ""
		outcomes = append(outcomes, mcpOutcome{MCPServer: e.MCPServer, Outcome: "restored"})
	}
	if len(outcomes) == 0 && (err != nil || !opts.json) {
		if err == nil {
			a.note("No MCP server is protected.")
		}
		return err
	}
	return errors.Join(a.reportMCP(outcomes, nil, opts.json && err == nil), err)
}

// removeProxies is uninstall's step, so that no agent is left to start a program that is gone.
func (a *app) removeProxies(m setup.Machine, stateDirs []string) error {
	restored, err := gateway.Withdraw(m.Host, stateDirs, func(install.MCPEntry) bool { return true })
	for _, e := range restored {
		a.note("Took the proxy out of %s in %s.", e.Name, e.File)
	}
	return err
}
