// Package wiring makes the gate as every caller should have it. The hook links it.
package wiring

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/core/packages/wanted"
)

// Gate returns the gate for an agent with the given environment. It reads the settings for each call, and reaches the
// person, package lookups and judges through the service. Making it costs nothing.
func Gate(stateDir string, env []string) *guard.Gate {
	return GateContext(context.Background(), stateDir, env)
}

// GateContext is Gate for a call that may be cancelled, which ends whatever the gate is waiting for.
func GateContext(ctx context.Context, stateDir string, env []string) *guard.Gate {
	g := guard.New(stateDir, env)
	g.Configure = settings.ForGate(stateDir, env)
	// Whoever started the agent over SSH is not at this machine's desktop.
	if !slices.ContainsFunc(env, isSSH) {
		g.Ask = func(r approval.Request) approval.Answer { return client.Ask(ctx, stateDir, r) }
	}
	g.LookUp = func(packages []wanted.Package) ([]wanted.Facts, error) { return client.LookUp(ctx, stateDir, packages) }
	g.Judge = func(r opinion.Request, timeout time.Duration) ([]opinion.Opinion, error) {
		return client.Judge(ctx, stateDir, r, timeout)
	}
	return g
}

func isSSH(variable string) bool {
	value, ok := strings.CutPrefix(variable, "SSH_CONNECTION=")
	return ok && value != ""
}
