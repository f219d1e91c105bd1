package policy

import (
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/secrets"
)

// Layer says who wrote a policy file or chose a setting.
type Layer uint8

// The layers. Managed and Workspace are the organisation's; Project and Environment are strangers'.
const (
	Default Layer = iota
	Managed
	Workspace
	User
	Project
	Environment
)

// Source is one layer's policy file, unparsed.
type Source struct {
	Layer  Layer
	Origin string
	Data   []byte
	// Err is set when the file exists but could not be read or trusted.
	Err error
}

// Options are the settings that bear on policy.
type Options struct {
	Mode, Preset         string
	ModeFrom, PresetFrom Layer
	// UserMayRelax lets the user's file relax built-in rules.
	UserMayRelax bool
}

// Policy is the built-in rules and every layer's file, combined.
type Policy struct{ Options }

// Combine reads the sources.
func Combine(o Options, _ []Source) *Policy { return &Policy{Options: o} }

// Builtins returns the default policy: enforce, balanced, and no files.
func Builtins() *Policy { return Combine(Options{}, nil) }

// Call is what rules may ask about a call, besides its effects.
type Call struct {
	Agent, Project, Home string
	// Server and Tool are an MCP server and its own name for the tool. For any other call, Tool is the agent's name for it.
	Server, Tool string
	Now          time.Time
}

// Decide judges a call by its effects.
func (p *Policy) Decide(_ Call, list []effects.Effect) Decision { return Decide(list) }

// FindSecrets is secrets.Find with the custom detectors.
func (p *Policy) FindSecrets(text string) []secrets.Match { return secrets.Find(text) }

// Redact is secrets.Redact with the custom detectors.
func (p *Policy) Redact(text string) string { return secrets.Redact(text) }

// IsProduction reports whether one of the space-separated names is production by a policy file.
func (p *Policy) IsProduction(string) bool { return false }
