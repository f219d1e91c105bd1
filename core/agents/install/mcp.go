package install

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

// Scope is whose settings name an MCP server.
type Scope string

// The scopes.
const (
	UserScope    Scope = "user"
	ProjectScope Scope = "project"
	PluginScope  Scope = "plugin"
	ManagedScope Scope = "managed"
)

// MCPServer is what an agent's settings say of one server. It holds no secret.
type MCPServer struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	Scope Scope  `json:"scope"`
	File  string `json:"file"`
	// Project is the folder to which an entry in the person's own file is confined.
	Project string `json:"project,omitempty"`
	// Transport and Target are the server's own, even behind the proxy. Target is its command or address.
	Transport string `json:"transport"`
	Target    string `json:"target"`
	Disabled  bool   `json:"disabled,omitzero"`
	// Proxy is the program that stands in front of it, if one does.
	Proxy string `json:"proxy,omitempty"`
	// PlaintextKeys names the places in the entry that spell out a key, such as "env.GITHUB_TOKEN".
	PlaintextKeys []string `json:"plaintext_keys"`
}

// MCPEntry is a server's place in an agent's settings.
type MCPEntry struct {
	MCPServer
	agent *Agent
	file  string
	at    key
	value object
	// ruledBy is an administrator's file that knows servers by their commands and addresses, which the proxy would hide.
	ruledBy string
}

// MCPEntries finds the servers of every agent: the person's, those of the project around host.Dir and of any in which a server
// was protected, and those of plugins and administrators. It also tells of the files that could not be read.
func MCPEntries(host Host, stateDirs ...string) (entries []MCPEntry, notChecked []string) {
	wraps := readWraps(stateDirs)
	for _, site := range Sites(host, stateDirs...) {
		v := &survey{host: host, registration: registration{Site: site}, read: map[string]object{}}
		if site.Found(host) {
			site.Agent.survey(v)
			v.moreServers()
		}
		for _, w := range wraps {
			if w.Agent == site.Agent.Name {
				v.servers(w.key().parent(), w.File)
			}
		}
		ruledBy := v.serverRules()
		for _, e := range v.listed {
			isSame := func(other MCPEntry) bool {
				return other.agent == site.Agent && other.file == e.file && slices.Equal(other.at, e.at)
			}
			if e.agent, e.ruledBy = site.Agent, ruledBy; !slices.ContainsFunc(entries, isSame) {
				e.describe(v)
				entries = append(entries, e)
			}
		}
		notChecked = append(notChecked, v.status.NotChecked...)
	}
	return entries, slices.Compact(slices.Sorted(slices.Values(notChecked)))
}

func (e *MCPEntry) describe(v *survey) {
	own := unproxied(e.value)
	e.Agent, e.Name, e.File, e.Transport = e.agent.Name, as[string](e.at[len(e.at)-1]), e.file, transport(own)
	e.Disabled = own["enabled"] == false || own["disabled"] == true
	if isProxied(e.value) {
		e.Proxy = commandOf(e.value)[0]
	}
	switch {
	case e.Scope != "":
	case e.at[0] == "projects":
		e.Scope, e.Project = ProjectScope, as[string](e.at[1])
	case filepath.Dir(e.file) == v.Dir || e.file == v.File || filepath.Base(e.file) == ".claude.json":
		e.Scope = UserScope
	default:
		e.Scope = ProjectScope
	}

	if e.Target = redactAddress(addressOf(own)); e.Transport == "stdio" {
		e.Target = strings.Join(redactWords(commandOf(own)), " ")
	}
	if strings.Contains(e.Target, "[redacted:") {
		e.PlaintextKeys = append(e.PlaintextKeys, map[bool]string{true: "args", false: "url"}[e.Transport == "stdio"])
	}
	for _, holder := range []string{"env", "environment", "headers", "http_headers", "oauth", "auth"} {
		members := as[object](own[holder])
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if spellsKey(name, as[string](members[name])) {
				e.PlaintextKeys = append(e.PlaintextKeys, holder+"."+name)
			}
		}
	}
}

// Shared reports whether the entry's file is in a repository and not ignored there, so that others may get it.
func (e MCPEntry) Shared(host Host) bool {
	if e.Scope != ProjectScope || e.Project != "" {
		return false
	}
	path := files.RealPath(e.file)
	r := repo.Find(filepath.Dir(path), host.Home)
	if r == nil {
		return false
	}
	defer r.Close()
	return r.Tracked(path) || !r.Ignored(path, false)
}
