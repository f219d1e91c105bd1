package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/gateway"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/studio"
	"github.com/beamguard/beam/core/mcp/inventory"
	"github.com/beamguard/beam/platform/desktop"
)

func newStudio(a *app) *cobra.Command {
	var noOpen, asJSON bool
	cmd := &cobra.Command{
		Use:   "studio",
		Short: "Open a dashboard of this machine's activity in your browser",
		Long: `Open a dashboard of this machine's activity in your browser: calls, violations, sessions, tokens,
MCP servers and the monitor's findings. It needs no account, and changes nothing.

The link works once, within two minutes. Only a person at a terminal gets one.`,
		Example:     "  beam studio\n  beam studio --no-open",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runStudio(cmd.Context(), !noOpen, asJSON) },
	}
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{
		Use: "serve", Short: "Serve the pages, as the service has it do", Example: "  beam studio serve", Hidden: true,
		Annotations: agentMayRun(false), Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveStudio(cmd.Context()) },
	})
	return cmd
}

func (a *app) runStudio(ctx context.Context, open, asJSON bool) error {
	m, err := a.machine()
	if err == nil {
		err = a.checkPerson(m)
	}
	if err != nil {
		return err
	}
	running, err := service.Connect(ctx, m.StateDir, a.versionName())
	if err != nil {
		return err
	}
	link, err := running.StudioLink(ctx)
	if err != nil {
		return err
	}
	if err := a.printLink(link, asJSON); err != nil {
		return err
	}
	if open && desktop.HasDisplay(ctx) && desktop.Open(link) == nil {
		a.note("Opened Studio in your browser.")
	} else {
		a.note("Open this link in a browser on this machine. It works once, within two minutes.")
	}
	return nil
}

func (a *app) serveStudio(ctx context.Context) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	// Whoever starts this gets links, and the service is what tells a person from an agent.
	if running, err := service.Inspect(m.StateDir); err != nil || running.PID != os.Getppid() {
		return errors.New("only the service starts this; run `beam studio`")
	}
	return studio.Serve(ctx, studio.Options{StateDir: m.StateDir, Version: a.versionName(),
		Inventory: func(ctx context.Context) *inventory.Inventory { return gateway.Inventory(ctx, m.Host) }}, a.In, a.Out)
}
