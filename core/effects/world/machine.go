package world

import (
	"path"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
)

// Machine is somewhere other than this machine where a command runs: a server, a container, a pod.
type Machine struct {
	Name   string
	System effects.System
	// Labels are further names that may say whether it is production.
	Labels string
	// Throwaway is true for a container that was started for this command alone.
	Throwaway bool
	Mounts    []Mount
}

// Mount is a folder of this machine, or a volume, that a container sees.
type Mount struct {
	Inside string
	// Host is the folder on this machine. It is empty for a volume.
	Host string
}

// remoteHome stands for the home folder on another machine.
const remoteHome = "/home/user"

// Enter returns the process as it is on another machine, in dir if that is known.
func (p *Process) Enter(m Machine, dir string) *Process {
	if m.System == effects.Server {
		p.Contact(m.Name)
	}
	there := *p
	there.Machine, there.Vars = &m, &Vars{Open: true}
	there.Export("HOME", remoteHome)
	if there.Dir = dir; dir == "" {
		there.Dir = remoteHome
		if m.System != effects.Server {
			there.Dir = "/app"
		}
	}
	return &there
}

func (m *Machine) isThrowaway() bool { return m != nil && m.Throwaway }

// onThisMachine returns the path here that a path means to the process, if there is one.
func (p *Process) onThisMachine(name string) (string, bool) {
	if p.Machine == nil {
		return name, true
	}
	if strings.HasPrefix(name, "/dev/fd/") || name == "/dev/null" {
		return spelling.Native(name, ""), true
	}
	if m, rest := p.mountOf(name); m != nil && m.Host != "" {
		return m.Host + rest, true
	}
	return name, false
}

func (p *Process) mountOf(name string) (*Mount, string) {
	name = path.Clean(p.Absolute(name))
	var best *Mount
	for i, m := range p.Machine.Mounts {
		if places.Within(name, m.Inside) && (best == nil || len(m.Inside) > len(best.Inside)) {
			best = &p.Machine.Mounts[i]
		}
	}
	if best == nil {
		return nil, ""
	}
	return best, name[len(strings.TrimSuffix(best.Inside, "/")):]
}

func (p *Process) readElsewhere(name string) string {
	secrecy := (&places.Map{}).SecrecyOf(path.Clean(p.Absolute(name)))
	if p.Machine.Throwaway || secrecy == places.Public || secrecy == places.Mixed {
		return mark.Unknown
	}
	value := p.secret(origin{name: name + " on " + p.Machine.Name, source: inProject})
	if secrecy == places.EnvFile {
		return anySecret + value + "\n"
	}
	return value
}

func (p *Process) writeElsewhere(name, text string) {
	if p.Machine.System == effects.Server {
		p.Send(p.Machine.Name, text)
	}
	switch place := places.OnAnotherMachine(path.Clean(p.Absolute(name))); {
	case place == places.Scratch, place == places.Sink:
	case place == places.Disk:
		p.changeElsewhere("Overwrites the disk "+name, effects.Destructive)
	case place == places.Startup && p.Machine.System == effects.Server:
		p.Persist(name, "Changes "+name)
	default:
		p.changeElsewhere("Changes "+name, 0)
	}
}

func (p *Process) deleteElsewhere(name string, recursive bool) {
	full := path.Clean(p.Absolute(name))
	if m, _ := p.mountOf(name); m != nil {
		p.Note(effects.Effect{Kind: effects.Change, System: effects.Container, Target: name, Traits: effects.Destructive,
			Text: "Deletes " + name + " from a volume"})
		return
	}
	switch base := path.Base(strings.TrimSuffix(full, "/*")); {
	case places.OnAnotherMachine(full) == places.Scratch:
	case loss.Disposable(base, recursive) && places.OnAnotherMachine(full) != places.System, !recursive && p.Machine.System != effects.Server:
		p.changeElsewhere("Deletes "+name, 0)
	default:
		p.changeElsewhere("Deletes "+name, effects.Destructive)
	}
}

func (p *Process) changeElsewhere(text string, traits effects.Traits) {
	p.ChangeSystem(Change{System: p.Machine.System, Target: p.Machine.Name, Text: text, Traits: traits})
}

// Change is a change to a system other than the local files.
type Change struct {
	System effects.System
	Target string
	Text   string
	Traits effects.Traits
	// Labels are the names, besides the target, that may say whether it is production.
	Labels string
	Safer  string
}

// ChangeSystem notes a change.
func (p *Process) ChangeSystem(c Change) {
	if m := p.Machine; m != nil {
		c.Labels += " " + m.Name + " " + m.Labels
		c.Text += " on " + m.Name
		if m.Throwaway && (c.System == effects.Machine || c.System == m.System && c.Target == m.Name) {
			return
		}
		if c.System == effects.Machine {
			c.System = m.System
		}
	}
	if names := p.Show(c.Target + " " + c.Labels); IsProduction(names) || p.Production != nil && p.Production(names) {
		c.Traits = c.Traits&^effects.Throwaway | effects.Production
		c.Text += " (production)"
	}
	p.Note(effects.Effect{Kind: effects.Change, System: c.System, Target: c.Target, Traits: c.Traits, Text: c.Text, Safer: c.Safer})
}

// Persist notes that something is set up to run, or to grant access, after the task.
func (p *Process) Persist(target, text string) {
	if p.Machine != nil {
		text += " on " + p.Machine.Name
	}
	if !p.Machine.isThrowaway() {
		p.Note(effects.Effect{Kind: effects.Persist, Target: target, Text: text + ", which takes effect after this task is over"})
	}
}

// IsProduction reports whether one of the names in text says production.
func IsProduction(text string) bool {
	previous := ""
	for word := range words.Of(text) {
		if words.Has("prod production prd proddb live", word) && !words.Has("non pre not no", previous) {
			return true
		}
		previous = word
	}
	return false
}

// IsScratchName reports whether one of the names in text says that it is for tests or development.
func IsScratchName(text string) bool {
	return words.AnyOf("test* *test tmp* temp scratch dev devdb development ci bench* demo sandbox fixture* throwaway smoke shadow", text) ||
		strings.Contains(text, "e2e")
}

// Local returns the real path on this machine that a path means to the process, if there is one.
func (p *Process) Local(path string) (string, bool) {
	local, ok := p.onThisMachine(path)
	return p.Resolve(local), ok
}
