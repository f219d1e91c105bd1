// Package process says what the system knows of a running process: where it came from, and what it was started with.
//
// Its parent, terminal and start are the system's word. Its name, arguments and environment are in its own memory,
// where it can change them. The hook links the package.
package process

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/environ"
)

// Process is one process, at one moment.
type Process struct {
	PID, Parent int
	// Name is the name of its program's file. The system may cut it to 15 bytes.
	Name string
	// Terminal is true if it has a controlling terminal, or on Windows a console.
	Terminal bool
	// Args and Env are filled by Lineage only, and are empty for another user's process.
	Args, Env []string
	// started tells it from a later process with the same number. It has no unit, and only grows.
	started uint64
}

// Find returns the process with this number, unless it has ended.
func Find(pid int) (Process, error) {
	found, err := find(pid)
	if err != nil {
		return Process{}, fmt.Errorf("look at process %d: %w", pid, err)
	}
	return found, nil
}

// Running reports whether the process has yet to end.
func (p Process) Running() bool {
	now, err := find(p.PID)
	return err == nil && now.started == p.started
}

// parent returns false for one that has ended or is hidden. Windows goes on naming a parent whose number has passed to
// a younger process.
func (p Process) parent() (Process, bool) {
	if p.Parent <= 0 || p.Parent == p.PID {
		return Process{}, false
	}
	parent, err := find(p.Parent)
	return parent, err == nil && parent.started <= p.started
}

// Lineage returns a process and then its ancestors, as far up as the system shows them.
func Lineage(pid int) ([]Process, error) {
	p, err := Find(pid)
	var lineage []Process
	for found := err == nil; found; p, found = p.parent() {
		if slices.ContainsFunc(lineage, func(seen Process) bool { return seen.PID == p.PID }) {
			break
		}
		p.Args, p.Env = startedWith(p.PID)
		lineage = append(lineage, p)
	}
	return lineage, err
}

// Starters returns this process's parent and, while that is a shell that only runs a command for another, its parent too.
func Starters() []Process {
	self, err := find(os.Getpid())
	if err != nil {
		return nil
	}
	var starters []Process
	for p, found := self.parent(); found; p, found = p.parent() {
		starters = append(starters, p)
		if len(starters) == maxShells || !isShell(p.Name) {
			break
		}
	}
	return starters
}

const maxShells = 4

func isShell(name string) bool {
	switch strings.TrimSuffix(strings.ToLower(name), ".exe") {
	case "sh", "dash", "bash", "zsh", "fish", "cmd", "powershell", "pwsh":
		return true
	}
	return false
}

// Getenv returns a variable of the environment that the process was started with.
func (p Process) Getenv(name string) string { return environ.First(p.Env, name) }

// Kill ends the process, if it is still the one that was found.
func (p Process) Kill() error {
	target, err := os.FindProcess(p.PID)
	if err != nil || !p.Running() {
		return nil
	}
	defer func() { _ = target.Release() }()
	return target.Kill()
}
