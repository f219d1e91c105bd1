package install

import (
	"time"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/platform/files"
)

// State is how far a site has the hook.
type State string

// The states. An installed hook is active only if it is also trusted and not switched off.
const (
	NotFound     State = "not found"
	ListedOnly   State = "listed only"
	NotInstalled State = "not installed"
	Unreadable   State = "unreadable"
	NeedsRepair  State = "needs repair"
	SwitchedOff  State = "switched off"
	NotTrusted   State = "not trusted"
	Installed    State = "installed"
)

// Problem is something that keeps a hook from running, and what to do about it.
type Problem struct {
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

// Server is an MCP server that an agent is set to use. Its command, address and environment may hold keys, so they
// are not read into it.
type Server struct {
	Name      string `json:"name"`
	Transport string `json:"transport"`
	File      string `json:"file"`
}

// Status is what the files say of one site.
type Status struct {
	Agent string `json:"agent"`
	Title string `json:"title"`
	State State  `json:"state"`
	File  string `json:"file,omitempty"`
	// System is true if the hook is a system hook. File is then the administrator's.
	System bool `json:"system,omitzero"`
	// Hook and StateDir are those that the site's files name.
	Hook      string    `json:"hook,omitempty"`
	StateDir  string    `json:"state_dir,omitempty"`
	LastFired time.Time `json:"last_fired,omitzero"`
	// Trust is set for an agent that runs hooks only with the person's trust.
	Trust    string    `json:"trust,omitempty"`
	Problems []Problem `json:"problems"`
	Servers  []Server  `json:"mcp_servers"`
	// NotChecked tells of the files that could not be searched for off switches, trust and servers.
	NotChecked []string `json:"not_checked"`
}

// Status reads the site's files, and those of the project around host.Dir. It starts nothing and writes nothing.
func (s Site) Status(host Host) Status {
	v := &survey{host: host, status: Status{Agent: s.Agent.Name, Title: s.Agent.Title, State: NotFound}, read: map[string]object{}}
	if !s.Found(host) {
		return v.status
	}
	hook, registered := s.Registered(host)
	v.registration = registration{s, hook, host.Windows}
	v.status.State, v.status.File = NotInstalled, s.Path()
	if !v.surveySystem() {
		v.surveyOwn(registered)
	}
	s.Agent.survey(v)
	return v.status
}

// surveyOwn fills in the status from the site's own entries.
func (v *survey) surveyOwn(registered bool) {
	switch edit, err := v.Plan(v.host, v.hook); {
	case err != nil:
		v.status.State = Unreadable
		v.status.Problems = append(v.status.Problems, Problem{err.Error(), "correct the file, then " + v.repair()})
		v.read[v.File] = nil // Once is enough to say so.
	case registered:
		v.markInstalled()
		if !files.Exists(v.hook.Path) {
			v.problem(NeedsRepair, "the hook "+v.hook.Path+" is missing", v.repair())
		}
		if edit.Changes() {
			v.problem(NeedsRepair, edit.faults(), v.repair())
		}
	case v.WasRegistered(v.host):
		v.status.State = NeedsRepair
		v.status.Problems = append(v.status.Problems, Problem{"the hook was registered in " + v.Path() + ", but something has taken it out",
			v.repair() + ", or `beam agent remove " + v.Agent.Name + "` if you meant that"})
	}
}

func (v *survey) markInstalled() {
	v.status.State, v.status.Hook, v.status.StateDir = Installed, v.hook.Path, v.hook.StateDir
	v.status.LastFired, _ = guard.LastFired(v.hook.StateDir, v.Agent.Name)
}

func (s Site) repair() string { return "run `beam agent install " + s.Agent.Name + "`" }
