// Package world is the machine as an action would leave it. The readers of shell, programs and code tell it each step
// that they find, and it turns those into effects with resolved targets. It reads the real disk and never writes it:
// what the action would make, move or delete is kept in an overlay, so that later steps see it.
//
// The work is bounded by a count of steps. Past it, the action gets an Unchecked effect.
package world

import (
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/platform/spelling"
)

const (
	// MaxSteps bounds the commands, statements and file operations followed for one action.
	MaxSteps = 200_000
	// MaxDepth bounds how many scripts, wrappers and substitutions may be inside one another.
	MaxDepth = 64
	// MaxText bounds a command line, a script and any one value.
	MaxText = 2 << 20

	// bytesPerStep is how much text costs as much as one step.
	bytesPerStep = 256
)

// Scene is what is known before the action is looked at.
type Scene struct {
	Places *places.Map
	// Env is the agent's environment, as NAME=value.
	Env []string
	// Unhooked is true when the agent can type into a running program with no hook firing.
	Unhooked bool
	// Production reports whether names that the built-in words do not cover say production. It may be nil.
	Production func(names string) bool
	// FindSecrets is the secret detector, with any custom detectors.
	FindSecrets func(text string) []secrets.Match
	// Loaded, if it is not nil, is given each script or other file on whose content the effects rest.
	Loaded func(content []byte)
	// Wanted, if it is not nil, is given each package that the action would fetch by name.
	Wanted func(wanted.Package)
	// Sieve, if it is not nil, gives the sieve of the policy's paths for a kind of effect.
	Sieve func(effects.Kind) effects.Sieve
	// RoutineRoom is how many bytes undo saves for a call that asks nobody. Zero means that it is not known.
	RoutineRoom int64
	// Subject is the action's command line.
	Subject  string
	Memory   *session.Memory
	Assessor *loss.Assessor
	// Trail says which files earlier calls made from secrets and downloads. It may be nil.
	Trail *session.Trail
	// Live returns the memory of a session that the Trail names, or nil if it is no longer at work.
	Live func(key string) *session.Memory
}

// World collects the effects of one action.
type World struct {
	Scene

	effects []effects.Effect
	noted   map[effects.Effect]bool
	plan    session.Plan
	steps   int

	origins []origin
	overlay
	keeping
	gitState

	fillings []filling
	// lastRun is the latest program to start, whose output a redirect takes.
	lastRun string
	// scripts holds the text of the scripts that were read.
	scripts []string
	// opaque is set once a program has run that may have made files unknown to the overlay.
	opaque bool
	// sealed is set by Seal.
	sealed bool
	// facts is what earlier steps did to other systems, such as making a database or switching branch.
	facts map[string]string
}

// Process is a program that the action would run.
type Process struct {
	*World
	// Program is its name, for receipts.
	Program string
	// Dir is its working folder. It may hold marks.
	Dir  string
	Vars *Vars
	// Machine is where it runs, or nil for this one.
	Machine *Machine
	depth   int
}

// Start returns the first process of a new world, working in dir.
func Start(scene Scene, dir string) *Process {
	w := &World{Scene: scene, noted: map[effects.Effect]bool{}, origins: []origin{{}}, facts: map[string]string{}}
	w.overlay = overlay{nodes: map[string]*node{}, branches: map[string][]string{}, realDirs: map[string]string{}}
	w.copies = map[string][]string{}
	p := &Process{World: w, Vars: &Vars{inherits: true}}
	p.Dir = p.Resolve(dir)
	return p
}

// Child returns a process that p starts, which gets p's exported variables. It is false when the nesting is too deep.
func (p *Process) Child(program string) (*Process, bool) {
	child, ok := p.nested()
	child.Program, child.Vars = program, p.Vars.exported()
	return child, ok
}

// Fork returns a copy of p with all its variables, as a subshell is.
func (p *Process) Fork() (*Process, bool) {
	child, ok := p.nested()
	child.Vars = p.Vars.Clone()
	return child, ok
}

func (p *Process) nested() (*Process, bool) {
	child := *p
	p.SpendOnVars()
	if child.depth++; child.depth > MaxDepth {
		p.GiveUp("commands are nested too deeply")
	}
	return &child, p.Step()
}

// Finish returns the action's effects, and what the session should remember if it runs.
func (p *Process) Finish() ([]effects.Effect, session.Plan) {
	p.finishKeeping()
	p.finishTraces()
	return p.effects, p.plan
}

// Step spends one step, and reports whether the analysis may go on.
func (w *World) Step() bool { return w.Spend(0) }

// Spend is Step for work on size bytes of text.
func (w *World) Spend(size int) bool {
	if w.steps += 1 + size/bytesPerStep; w.steps > MaxSteps {
		w.GiveUp("there are too many steps to follow")
	}
	return w.steps <= MaxSteps
}

// GiveUp ends the analysis.
func (w *World) GiveUp(why string) {
	const gaveUp = 2 * MaxSteps
	if w.steps < gaveUp {
		w.steps = gaveUp
		w.Unchecked(why)
	}
}

// Unchecked notes that a part of the action could not be followed.
func (w *World) Unchecked(why string) {
	w.note(effects.Effect{Kind: effects.Unchecked, Text: "Not checked: " + why})
}

// Opaque notes that a program ran whose doings are not known.
func (w *World) Opaque() { w.opaque = true }

// Remember keeps a fact for the later steps of the action.
func (w *World) Remember(key, value string) { w.facts[key] = value }

// Recall returns a fact, or "".
func (w *World) Recall(key string) string { return w.facts[key] }

// Note adds an effect of the process.
func (p *Process) Note(effect effects.Effect) {
	if effect.Program = p.Program; effect.Kind == effects.Run {
		p.lastRun = p.Program
	}
	p.note(effect)
}

func (w *World) note(effect effects.Effect) {
	effect.Target, effect.Text = w.inShort(effect.Target), w.inShort(effect.Text)
	effect.Program = w.Show(effect.Program)
	if !w.noted[effect] {
		w.noted[effect] = true
		w.effects = append(w.effects, effect)
	}
}

// inShort returns text for people, cut to a bound. It is cut between words, as half a secret would not be recognised.
func (w *World) inShort(text string) string {
	const longest = 1000
	if len(text) > longest {
		text = text[:strings.LastIndexAny(text[:longest], " /")+1] + "…"
	}
	return w.Show(text)
}

// Home returns the user's home folder, or "" when there is none.
func (w *World) Home() string {
	if len(w.Places.Homes) == 0 {
		return ""
	}
	return w.Places.Homes[0]
}

// Name returns a path as a person would write it: from the project, or else from home.
func (w *World) Name(path string) string {
	if roots := w.Places.Roots; len(roots) > 0 && path != roots[0] && places.Within(path, roots[0]) {
		return spelling.Shown(path[len(roots[0])+1:])
	}
	if home := w.Home(); places.Within(path, home) && filepath.Dir(home) != home {
		return "~" + spelling.Shown(path[len(home):])
	}
	return spelling.Shown(path)
}

// folderName is Name, with a slash after a folder.
func (p *Process) folderName(path string) string {
	name := p.Name(path)
	if p.kindOf(path) == folder && !strings.HasSuffix(name, "/") {
		name += "/"
	}
	return name
}
