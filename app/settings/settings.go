// Package settings turns the layers that package mdm reads into what the gate and the commands work with.
// It reads them anew each time, so a change applies to the next call.
package settings

import (
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/mdm"
)

// Settings is what every layer says, for one project.
type Settings struct{ *mdm.Config }

// Load reads the layers. It never fails: what is wrong with them is in Problems.
func Load(in mdm.Input) Settings { return Settings{mdm.Settings.Load(in).Hide(secrets.Hide)} }

// ForUser reads the settings as the service has them: with no project, variable or flag.
func ForUser(stateDir string) Settings { return Load(mdm.Input{Folders: mdm.Folders{State: stateDir}}) }

// ForGate returns a gate's Configure function. It reads the settings as the hook must: env may only tighten them, and
// cannot move stateDir.
func ForGate(stateDir string, env []string) func(project string) guard.Config {
	return func(project string) guard.Config {
		return Load(mdm.Input{Folders: mdm.Folders{State: stateDir, Project: project}, Env: env, Hook: true}).Gate()
	}
}

// Gate returns the configuration of a gate.
func (s Settings) Gate() guard.Config {
	return guard.Config{
		Policy:         policy.Combine(s.PolicyOptions(), s.PolicySources()),
		StorePrompts:   s.Value(mdm.CapturePromptText).Bool(),
		MaskOutput:     s.Value(mdm.MaskOutput).Bool(),
		StopPromptKeys: s.Value(mdm.StopPrompts).Bool(),
		Approvals:      s.Approvals(),
		Undo:           s.Undo(),
		LookUpInstalls: s.Value(mdm.InstallLookups).Bool(),
		NewPackageAge:  time.Duration(s.Value(mdm.NewPackageDays).Int()) * 24 * time.Hour,
		Judges:         s.judges(),
	}
}

// ForBroker returns the function by which a broker reads the rules of a project.
func ForBroker(stateDir string) func(project string) approval.Rules {
	return func(project string) approval.Rules {
		s := Load(mdm.Input{Folders: mdm.Folders{State: stateDir, Project: project}})
		rules := s.Approvals()
		rules.Detector = s.Detector()
		return rules
	}
}

// Approvals returns the settings that bear on approvals. A grant or a pause relaxes built-in rules, so an organisation
// that forbids that forbids them.
func (s Settings) Approvals() approval.Rules {
	mayRelax := s.Value(mdm.UserMayRelax).Bool()
	return approval.Rules{
		Timeout:      time.Duration(s.Value(mdm.ApprovalTimeout).Int()) * time.Second,
		Lasting:      mayRelax && s.Value(mdm.LastingGrants).Bool(),
		Pause:        mayRelax && s.Value(mdm.AllowPause).Bool(),
		Authenticate: s.Value(mdm.OSAuthentication).Bool(),
	}
}

// Detector returns the detector of secrets, with those that the policies add.
func (s Settings) Detector() secrets.Detector {
	return policy.Combine(s.PolicyOptions(), s.PolicySources()).Detector()
}

// Undo returns the limits of what is saved.
func (s Settings) Undo() undo.Limits {
	return undo.Limits{
		Enabled:  s.Value(mdm.UndoEnabled).Bool(),
		MaxBytes: int64(s.Value(mdm.UndoMegabytes).Int()) << 20,
		Keep:     time.Duration(s.Value(mdm.UndoDays).Int()) * 24 * time.Hour,
	}
}

// PolicyOptions returns the settings that bear on policy.
func (s Settings) PolicyOptions() policy.Options {
	mode, preset := s.Entry(mdm.PolicyMode), s.Entry(mdm.PolicyPreset)
	return policy.Options{
		Mode: string(mode.Value), ModeFrom: policyLayer(mode.From.Layer),
		Preset: string(preset.Value), PresetFrom: policyLayer(preset.From.Layer),
		UserMayRelax: s.Value(mdm.UserMayRelax).Bool(), RelaxFrom: policyLayer(s.Entry(mdm.UserMayRelax).From.Layer),
	}
}

// PolicySources returns the policies that exist, lowest layer first.
func (s Settings) PolicySources() []policy.Source {
	sources := make([]policy.Source, len(s.Policies))
	for i, p := range s.Policies {
		sources[i] = policy.Source{Layer: policyLayer(p.Layer), Origin: p.Origin, Data: p.Data, Err: p.Err}
	}
	return sources
}

// Value returns the value of one of the table's keys.
func (s Settings) Value(key string) mdm.Value { return s.Entry(key).Value }

// Whole is Value with the parts that are kept from view, such as the password in an address.
func (s Settings) Whole(key string) mdm.Value { return s.Entry(key).Whole() }

// Entry returns one of the table's keys with its value, where that came from and who has locked it.
func (s Settings) Entry(key string) *mdm.Entry {
	entry, _ := s.Find(key) // The keys are the table's own.
	return entry
}

// policyLayer takes a flag for the user's own word, as policy has no layer of flags.
func policyLayer(layer mdm.Layer) policy.Layer {
	return [...]policy.Layer{
		mdm.Default: policy.Default, mdm.Managed: policy.Managed, mdm.Workspace: policy.Workspace, mdm.User: policy.User,
		mdm.Project: policy.Project, mdm.Environment: policy.Environment, mdm.Flags: policy.User,
	}[layer]
}

// ProjectAt returns the project of a session that begins in dir, or "" if it has none. It asks the gate, so that a
// command reads the same project files as the hook.
func ProjectAt(stateDir string, env []string, dir string) (project string) {
	gate := guard.New(stateDir, env)
	gate.Configure = func(found string) guard.Config {
		project = found
		return guard.Config{Policy: policy.Builtins()}
	}
	gate.Explain(action.Action{Kind: action.Shell, Dir: dir})
	return project
}
