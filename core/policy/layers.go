package policy

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/mounts"
)

// Layer says who wrote a policy file or chose a setting.
type Layer uint8

// The layers.
const (
	Default Layer = iota
	Managed
	Workspace
	User
	Project
	Environment
)

func (l Layer) String() string {
	return [...]string{"built-in", "managed", "workspace", "user", "project", "environment"}[l]
}

// MarshalText gives the layer's name.
func (l Layer) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func (l Layer) isOrganisation() bool { return l == Managed || l == Workspace }

func (l Layer) isStranger() bool { return l >= Project }

// Source is one layer's policy file, unparsed.
type Source struct {
	Layer  Layer
	Origin string
	Data   []byte
	// Err is set when the file exists but could not be read or trusted.
	Err error
}

// The modes.
const (
	Enforce = "enforce"
	Observe = "observe"
)

// Options are the settings that bear on policy.
type Options struct {
	Mode       string `json:"mode"`
	ModeFrom   Layer  `json:"modeFrom"`
	Preset     string `json:"preset"`
	PresetFrom Layer  `json:"presetFrom"`
	// UserMayRelax lets the user's file, mode and preset relax built-in rules.
	UserMayRelax bool `json:"userMayRelax"`
	// RelaxFrom is who chose UserMayRelax.
	RelaxFrom Layer `json:"-"`
}

// mayRelax binds the workspace along with the user, who can change its files, unless the workspace itself made the rule.
func (o Options) mayRelax(l Layer) bool {
	return l <= Managed || l <= User && o.UserMayRelax || l == Workspace && o.RelaxFrom == Workspace
}

// Policy is the built-in rules and every layer's file, combined. It is safe for concurrent use.
type Policy struct {
	// Options are those in force. A mode or preset that its layer may not choose has become the default.
	Options
	// Files are in the order of their layers.
	Files []*File `json:"files"`

	detector secrets.Detector
	mounts   func() ([]mounts.Mount, error)
}

// Builtins returns the default policy: enforce, balanced, and no files.
func Builtins() *Policy { return Combine(Options{}, nil) }

// Combine reads the sources. It never fails: what is wrong with one is in its File's Problems.
func Combine(o Options, sources []Source) *Policy {
	if o.Mode != Enforce && (o.Mode != Observe || !o.mayRelax(o.ModeFrom)) {
		o.Mode, o.ModeFrom = Enforce, Default
	}
	if loosens := o.Preset == Relaxed || o.Preset == Container; o.Preset != Strict && o.Preset != Balanced && (!loosens || !o.mayRelax(o.PresetFrom)) {
		o.Preset, o.PresetFrom = Balanced, Default
	}
	p := &Policy{Options: o, mounts: sync.OnceValues(mounts.List)}
	for _, source := range sources {
		p.Files = append(p.Files, parse(source, o.mayRelax(source.Layer)))
	}
	slices.SortStableFunc(p.Files, func(a, b *File) int { return cmp.Compare(a.Layer, b.Layer) })
	for _, f := range p.Files {
		for _, d := range f.Detectors {
			p.detector = append(p.detector, d.custom)
		}
	}
	return p
}

// With returns the policy that has draft in place of its layer's files.
func (p *Policy) With(draft Source) *Policy {
	sources := []Source{draft}
	for _, f := range p.Files {
		if f.Layer != draft.Layer {
			sources = append(sources, f.source)
		}
	}
	return Combine(p.Options, sources)
}

// Detector returns the custom detectors, which also find what the built-in rules do.
func (p *Policy) Detector() secrets.Detector { return p.detector }

// FindSecrets is secrets.Find with the custom detectors.
func (p *Policy) FindSecrets(text string) []secrets.Match { return p.detector.Find(text) }

// Redact is secrets.Redact with the custom detectors.
func (p *Policy) Redact(text string) string { return p.detector.Redact(text) }

const nameSeparators = ` /\:@=,()`

// IsProduction reports whether a file counts one of the space-separated names, or a part of a path, as production.
func (p *Policy) IsProduction(names string) bool {
	for _, f := range p.Files {
		if len(f.Production) > 0 {
			for name := range strings.FieldsFuncSeq(strings.ToLower(names), func(r rune) bool { return strings.ContainsRune(nameSeparators, r) }) {
				if slices.ContainsFunc(f.Production, func(pattern string) bool { return words.Like(pattern, name) }) {
					return true
				}
			}
		}
		// What is production is no throwaway, so a lower layer's names could take a change out of such a rule's reach.
		if slices.ContainsFunc(f.Rules, func(r CustomRule) bool {
			return r.Match.names("change.throwaway") && !r.Match.names("change") && r.Verdict != Allow
		}) {
			break
		}
	}
	return false
}
