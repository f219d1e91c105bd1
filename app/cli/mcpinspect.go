package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
)

// inspectWithin leaves time for a server that is downloaded as it starts.
const inspectWithin = 90 * time.Second

func newMCPInspect(a *app) *cobra.Command {
	var choice mcpChoice
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect [NAME...]",
		Short: "Start MCP servers, list their tools and pin them",
		Long: `Start each server as its agent would, list its tools, pin their definitions, and stop it.
A project's or a plugin's server is someone else's command, so it is started only if you name it.
Exits 2 if a definition is poisoned or has changed.`,
		Example: `  beam mcp inspect
  beam mcp inspect github --json`,
		Annotations: agentMayRun(false),
		RunE: func(cmd *cobra.Command, args []string) error {
			choice.names = args
			return a.runMCPInspect(cmd.Context(), choice, asJSON)
		},
	}
	choice.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func (a *app) runMCPInspect(ctx context.Context, choice mcpChoice, asJSON bool) error {
	m, entries, _, err := a.chosenServers(choice)
	if err != nil {
		return err
	}
	var failed error
	for _, e := range entries {
		if len(choice.names) == 0 && (e.Scope != install.UserScope || e.Disabled) {
			continue
		}
		done := a.sayIfSlow("Waiting for " + mcpTitle(e.MCPServer) + "…")
		said := lastWords{detector: settings.ForUser(m.StateDir).Detector()}
		proxy, err := a.newProxy(proxyOptions{agent: e.Agent, name: e.Name, timeout: inspectWithin, Launch: e.Launch(m.Host)}, &said)
		if err == nil {
			err = proxy.Inspect(ctx)
		}
		if done(); err != nil {
			a.note("%s: %s", mcpTitle(e.MCPServer), said.detector.Redact(err.Error()))
			if last := said.String(); last != "" {
				a.note("It said: %s", last)
			}
			failed = errors.New("not every server could be asked for its tools")
		}
	}
	if failed != nil {
		a.Out = a.Err // A list with gaps is not data.
	}
	if err := cmp.Or(a.runMCPList(ctx, choice, asJSON), failed); err != nil {
		return err
	}
	if holds, _ := heldDefinitions(m.StateDir, choice); len(holds) > 0 {
		return errRefused
	}
	return nil
}

// lastWords keeps the end of what a server writes on its standard error.
type lastWords struct {
	detector secrets.Detector
	mu       sync.Mutex
	text     []byte
}

func (w *lastWords) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text[max(0, len(w.text)-16<<10):], data...)
	return len(data), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(w.detector.Redact(string(w.text))), "\n")
	return plain.Shorten(strings.Join(lines[max(0, len(lines)-5):], " "), 500)
}
