// Package install registers Beam's hook with agents, reports whether it can run there, and takes it out again.
// The hook itself does not link it.
//
// An agent's settings are someone else's file. Beam's entries are added, repaired or removed and every other byte
// stays; the file is replaced atomically; one that the agent itself could not read is left alone, with an error.
// An agent's record of what the person trusts is read and never written.
package install

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed"
)

// Host is what the agents are looked for in.
type Host struct {
	Home string
	// Dir is the current folder, whose project may hold settings too.
	Dir string
	// StateDir is Beam's folder, as the running command sees it.
	StateDir string
	Windows  bool
	// Roots holds the agents' admin scopes. Without it they are left out.
	Roots    managed.Roots
	Getenv   func(name string) string
	LookPath func(program string) (string, error)
}

// NewHost returns this machine, as this process sees it.
func NewHost(home, dir, stateDir string) Host {
	return Host{Home: home, Dir: dir, StateDir: stateDir, Windows: runtime.GOOS == "windows", Roots: managed.SystemRoots(),
		Getenv: os.Getenv, LookPath: exec.LookPath}
}

// folder returns the folder that a variable names, or else the one under home.
func (h Host) folder(variable string, underHome ...string) string {
	if dir := h.Getenv(variable); dir != "" {
		return h.absolute(dir)
	}
	return filepath.Join(h.Home, filepath.Join(underHome...))
}

func (h Host) absolute(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		return filepath.Join(h.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(h.Dir, path)
}

// Agent is what Beam knows of one agent. Each has a file of its own.
type Agent struct {
	// Name is the agent's name on a command line, and Title the one that people know.
	Name, Title string
	// The agent is there if its folder is, or one of these programs on PATH, or one of these files under home.
	programs, traces []string
	// variable is set in the shells that the agent starts.
	variable string
	// place returns the agent's own folder, and the settings file that holds Beam's entries, if it needs any.
	place func(Host) (dir, file string)

	// editor is the format of the settings file. A versioned file must say "version": 1.
	editor    editor
	versioned bool
	// entries lists what Beam needs in the settings, and find what it has there.
	entries func(r registration, settings object) []entry
	find    func(agent string, settings object) []found
	// plugin returns the files that are all Beam's, by their paths in the agent's folder.
	plugin func(argv []string) map[string][]byte
	// usesPowerShell is true if that is what starts the agent's hooks on Windows. namesEvent is true if the hook
	// must be told the event, because the payload does not say.
	usesPowerShell, namesEvent bool
	// trustsByPlace is true if the agent forgets its trust in a hook that moves up in its list.
	trustsByPlace bool
	// admin is nil if Beam cannot register for all users.
	admin *adminScope

	// sample is what the hook is sent before the agent runs a shell command, and refusal the key of the reason
	// in a reply that stops it.
	sample  func(dir string) object
	refusal string
	// survey looks at trust, off switches and MCP servers.
	survey func(*survey)
}

// Agents lists the agents that Beam can guard.
func Agents() []*Agent {
	return []*Agent{&claude, &codex, &gemini, &copilot, &cursor, &hermes, &openCode, &openClaw}
}

// Named returns the agent with this name on a command line, in any letter case.
func Named(name string) (*Agent, error) {
	var names []string
	for _, agent := range Agents() {
		if strings.EqualFold(agent.Name, name) {
			return agent, nil
		}
		names = append(names, agent.Name)
	}
	if strings.EqualFold(name, jev.Name) {
		return nil, fmt.Errorf("%s have no common hook, so Beam only lists them", jev.Title)
	}
	return nil, fmt.Errorf("there is no agent %q; name one of %s", name, strings.Join(names, ", "))
}

// Caller returns the agent that started this process, as far as the environment tells.
func Caller(host Host) (*Agent, bool) {
	for _, agent := range Agents() {
		if host.Getenv(agent.variable) != "" {
			return agent, true
		}
	}
	return nil, false
}

// Site is one set of an agent's settings. An agent with profiles has several.
type Site struct {
	Agent     *Agent
	Dir, File string
	// System is true for the agent's admin scope.
	System bool
}

// Site returns the settings that the agent would use on this host.
func (a *Agent) Site(host Host) Site {
	dir, file := a.place(host)
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return Site{Agent: a, Dir: dir, File: file}
}

// Sites returns each agent's Site, and any other in which the hook was registered with one of these state folders.
func Sites(host Host, stateDirs ...string) []Site {
	var sites []Site
	for _, agent := range Agents() {
		sites = append(sites, agent.Site(host))
		for _, stateDir := range stateDirs {
			for _, site := range recordedSites(agent, stateDir) {
				if !slices.Contains(sites, site) {
					sites = append(sites, site)
				}
			}
		}
	}
	return sites
}

// Found reports whether the agent is on this machine.
func (s Site) Found(host Host) bool {
	return files.Exists(s.Dir) ||
		slices.ContainsFunc(s.Agent.traces, func(trace string) bool { return files.Exists(filepath.Join(host.Home, trace)) }) ||
		slices.ContainsFunc(s.Agent.programs, func(program string) bool {
			_, err := host.LookPath(program)
			return err == nil
		})
}

// Path is the file to name when speaking of the site.
func (s Site) Path() string { return cmp.Or(s.Files()...) }

// Files lists the site's settings file and those of its plugin.
func (s Site) Files() []string {
	plugin := slices.Sorted(maps.Keys(s.pluginFiles(nil)))
	if s.File == "" {
		return plugin
	}
	return append([]string{s.File}, plugin...)
}

// StateDirs returns the state folders that the registered hooks name, each once.
func StateDirs(host Host) []string {
	var dirs []string
	for _, agent := range Agents() {
		hook, ok := agent.Site(host).SystemHook(host)
		if !ok {
			hook, ok = agent.Site(host).Registered(host)
		}
		if ok && !slices.Contains(dirs, hook.StateDir) {
			dirs = append(dirs, hook.StateDir)
		}
	}
	return dirs
}
