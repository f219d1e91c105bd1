// Package setup puts Beam's hook into the agents on this machine, for the command line and the window alike.
// It asks nobody: its callers get the person's consent.
package setup

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/guard"
)

// Machine is where the agents are, and the state folder that their hooks are given.
type Machine struct {
	Host     install.Host
	StateDir string
}

// ThisMachine returns the current user's machine. dir is the folder whose project's files count too; "" is for none.
func ThisMachine(stateDir, dir string) (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, fmt.Errorf("find the agents' settings: %w; set it to your home folder", err)
	}
	if dir == "" {
		dir = home
	}
	return Machine{install.NewHost(home, dir, stateDir), stateDir}, nil
}

// Sites lists every set of settings that has the hook or could have it.
func (m Machine) Sites() []install.Site { return install.Sites(m.Host, m.StateDir) }

// OwnHook returns the hook that came with the running program.
func (m Machine) OwnHook() (install.Hook, error) {
	executable, err := os.Executable()
	if err != nil {
		return install.Hook{}, fmt.Errorf("find beam's own file: %w", err)
	}
	return install.FindHook(m.Host, executable, os.Args[0], m.StateDir)
}

// SendSample is an error if the hook does not work, or lets the sample pass when the policy would stop it.
func (m Machine) SendSample(ctx context.Context, site install.Site, hook install.Hook) (install.Answer, error) {
	answer, err := site.SendSample(ctx, m.Host, hook)
	if err != nil || answer.Refusal != "" {
		return answer, err
	}
	gate := guard.New(hook.StateDir, os.Environ())
	gate.Configure = settings.ForGate(hook.StateDir, os.Environ())
	sample := action.Action{Agent: site.Agent.Name, Kind: action.Shell, Command: install.SampleCommand, Dir: m.Host.Home}
	if gate.Explain(sample).Verdict.Stops() {
		err = fmt.Errorf("the hook `%s` did not stop `%s`", site.Command(m.Host, hook), install.SampleCommand)
	}
	return answer, err
}

// Step is what setup would do, or did, at one site.
type Step struct {
	Site install.Site
	Edit install.Edit
	Err  error
}

// Plan takes the agents that are named, or else all that are found.
func (m Machine) Plan(hook install.Hook, named []*install.Agent) (steps []Step) {
	for _, agent := range install.Agents() {
		if s := (Step{Site: agent.Site(m.Host)}); slices.Contains(named, agent) || len(named) == 0 && s.Site.Found(m.Host) {
			s.Edit, s.Err = s.Site.Plan(m.Host, hook)
			steps = append(steps, s)
		}
	}
	return steps
}

// Apply carries out the steps, notes each one's outcome in it, and returns what the hook made of the first sample.
// It sends each sample before it registers, because an agent refuses every tool while its hook is broken. One agent's
// trouble does not keep the others unguarded.
func (m Machine) Apply(ctx context.Context, hook install.Hook, steps []Step) (shown install.Answer, err error) {
	if err := hook.Place(); err != nil {
		return shown, err
	}
	if len(steps) == 0 {
		return m.SendSample(ctx, install.Agents()[0].Site(m.Host), hook)
	}
	for i := range slices.Backward(steps) {
		s := &steps[i]
		if shown, err = m.SendSample(ctx, s.Site, hook); err != nil {
			return shown, fmt.Errorf("%w. Install Beam again, then run setup", err)
		}
		if s.Err == nil {
			s.Edit, s.Err = s.Site.Install(m.Host, hook)
		}
	}
	return shown, nil
}

// GuardsAny reports whether any agent has the hook, or the service gives it to each without asking.
func (m Machine) GuardsAny() bool {
	return settings.ForUser(m.StateDir).AutoSetup() ||
		slices.ContainsFunc(m.Sites(), func(site install.Site) bool { return site.Guarded(m.Host) })
}
