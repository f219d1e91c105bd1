// Package install registers Beam's hook with agents. The hook itself does not link it.
//
// An agent's settings are someone else's file. Beam's entries are added or repaired and every other byte stays;
// the file is replaced atomically; one that the agent itself could not read is left alone, with an error.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/files"
)

// Host is what the agents are looked for in.
type Host struct {
	Home     string
	Getenv   func(name string) string
	LookPath func(program string) (string, error)
}

// Agent is how the hook is registered with one agent.
type Agent interface {
	// Name is the agent's name on the hook's command line, and Title the one that people know.
	Name() string
	Title() string
	// Find returns the settings file that holds the agent's hooks, and whether the agent is installed.
	Find(host Host) (path string, installed bool)
	// Register returns the settings with the command registered. Empty settings stand for a missing file.
	Register(settings []byte, command string) (Edit, error)
	// Payload is what the agent sends before it runs a shell command.
	Payload(session, dir, command string) ([]byte, error)
	// ReadReply reads the hook's answer to a Payload as the agent would.
	ReadReply(reply []byte) (verdict policy.Verdict, reason string, err error)
}

// Agents lists the agents that Beam can guard.
func Agents() []Agent { return []Agent{Claude{}} }

// Edit is a settings file with the hook in it.
type Edit struct {
	Settings []byte
	// Added and Repaired name the events whose entry was missing, or was not as it should be.
	Added, Repaired []string
	// Warnings tell of other settings that keep the hook from running.
	Warnings []string
}

// Changes reports whether the file has to be written.
func (e Edit) Changes() bool { return len(e.Added)+len(e.Repaired) > 0 }

const maxSettings = 8 << 20

// Plan works out what registering the command in the settings file at path would change. It writes nothing.
func Plan(agent Agent, path, command string) (Edit, error) {
	settings, err := readSettings(path)
	if err != nil {
		return Edit{}, err
	}
	edit, err := agent.Register(settings, command)
	if err != nil {
		return Edit{}, fmt.Errorf("%s was left as it is: %w. Correct that and run setup again", path, err)
	}
	return edit, nil
}

// Apply registers the command. It plans afresh, because the agent may have saved its settings since a Plan was shown.
func Apply(agent Agent, path, command string) (Edit, error) {
	edit, err := Plan(agent, path, command)
	if err != nil || !edit.Changes() {
		return edit, err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		err = files.Replace(path, edit.Settings, 0o600)
	}
	if err != nil {
		return Edit{}, fmt.Errorf("%s was left as it is: %w. Make its folder writable and run setup again", path, err)
	}
	saved, err := readSettings(path)
	if err == nil && !bytes.Equal(saved, edit.Settings) {
		err = fmt.Errorf("another program changed %s at the same moment; run setup again", path)
	}
	return edit, err
}

func readSettings(path string) ([]byte, error) {
	settings, err := files.ReadLimited(path, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the settings: %w. They must be a file of up to %d MB that you can read", err, maxSettings>>20)
	}
	return settings, nil
}
