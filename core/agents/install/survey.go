package install

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// survey is a Status in the making.
type survey struct {
	registration
	host   Host
	status Status
	read   map[string]object
	listed []MCPEntry
}

// problem notes one, if there is a hook for it to stop. The first names the state.
func (v *survey) problem(state State, cause, fix string) {
	if v.status.Hook == "" {
		return
	}
	if v.status.State == Installed {
		v.status.State = state
	}
	v.status.Problems = append(v.status.Problems, Problem{cause, fix})
}

// own returns the path of a file in the agent's folder.
func (v *survey) own(name string) string { return filepath.Join(v.Dir, name) }

// projectDirs lists the current folder and those above it, up to the top of its repository if it is in one.
func (v *survey) projectDirs() []string {
	var dirs []string
	for dir := v.host.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); files.Exists(filepath.Join(dir, ".git")) {
			return dirs
		}
	}
	return []string{v.host.Dir}
}

// withProject returns one of the person's files, and then the project's files of these names.
func (v *survey) withProject(own string, names ...string) []string {
	paths := []string{own}
	for _, dir := range v.projectDirs() {
		for _, name := range names {
			if path := filepath.Join(dir, name); path != own {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// settings returns what a file holds. It is empty if the file is missing or cannot be read.
func (v *survey) settings(path string) object {
	if data, ok := v.read[path]; ok {
		return data
	}
	var reader format = json5
	switch filepath.Ext(path) {
	case ".toml":
		reader = tomlFormat{}
	case ".yaml":
		reader = yamlFormat{}
	}
	text, err := readText(path)
	if err == nil {
		v.read[path], err = reader.decode(strings.TrimPrefix(text, bom))
	}
	if err != nil {
		v.read[path] = nil
		v.status.NotChecked = append(v.status.NotChecked, path+": "+err.Error())
	}
	return v.read[path]
}

// offSwitch notes each of the files in which a setting is the value that stops hooks, or is a list that holds it.
func (v *survey) offSwitch(paths []string, setting string, value any) {
	for _, path := range paths {
		switch have := get[any](v.settings(path), dotted(setting)); {
		case have == value:
			v.problem(SwitchedOff, fmt.Sprintf("%q is %v in %s, so the hook does not run", setting, value, path), "remove that setting")
		case slices.Contains(as[[]any](have), value):
			v.problem(SwitchedOff, fmt.Sprintf("%q in %s names Beam's hook, so it does not run", setting, path), "take it off that list")
		}
	}
}

func (v *survey) offVariable(name string) {
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(v.host.Getenv(name))) {
		v.problem(SwitchedOff, name+" is set in the environment, so the hook does not run", "unset it")
	}
}

// needsTrust notes the events whose hook the person has not approved yet, and the one step that approves them.
func (v *survey) needsTrust(untrusted []string, step string) {
	if v.status.Hook == "" {
		return
	}
	v.status.Trust = "approved"
	if len(untrusted) > 0 {
		v.status.Trust = "not approved"
		v.problem(NotTrusted, v.Agent.Title+" skips hooks that you have not approved: "+strings.Join(untrusted, ", "), step)
	}
}

// servers notes the MCP servers that the files list at the key.
func (v *survey) servers(at key, paths ...string) {
	for _, path := range paths {
		listed := get[object](v.settings(path), at)
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			if server, ok := listed[name].(object); ok {
				v.status.Servers = append(v.status.Servers, Server{name, transport(unproxied(server)), path})
				v.listed = append(v.listed, MCPEntry{file: path, at: at.with(name), value: server})
			}
		}
	}
}

func transport(server object) string {
	switch {
	case server["command"] != nil:
		return "stdio"
	case server["type"] == "sse" || server["transport"] == "sse":
		return "sse"
	case server["url"] != nil || server["httpUrl"] != nil:
		return "http"
	}
	return "unknown"
}
