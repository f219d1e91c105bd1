// Package mdm holds the table of settings, reads their layers, and works out which value applies.
//
// A higher layer overrides a lower one, unless the organisation has locked the setting. A project and the hook's
// environment come from a repository, so they may only tighten. Policy files are found here but not parsed.
//
// Loading never fails. What cannot be read or trusted is a Problem, and counts as asking for the safe value of whatever
// it might have set. If it is the organisation's it might also have held a lock, so the layers above may only tighten.
//
// The hook loads every layer on every call. Nothing here is cached, built at start or decoded by reflection.
package mdm

import "path/filepath"

// Layer is who set a value. The layers are in order, lowest first.
type Layer uint8

// The layers.
const (
	Default Layer = iota
	Managed
	Workspace
	User
	Project
	Environment
	Flags
)

func (l Layer) String() string {
	return [...]string{"default", "managed", "workspace", "user", "project", "environment", "flags"}[l]
}

// MarshalText writes a layer by its name.
func (l Layer) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// Layers is a set of layers.
type Layers uint8

// The usual sets of layers.
const (
	// Administrator is for what must not be in a file that the user can write, as the workspace's are.
	Administrator Layers = 1 << Managed
	// Organisation holds the layers that may lock a setting.
	Organisation Layers = 1<<Managed | 1<<Workspace
	// Personal leaves out the layers that a repository can write.
	Personal Layers = Organisation | 1<<User | 1<<Flags
	Anyone   Layers = Personal | 1<<Project | 1<<Environment
)

// Has reports whether the layer is in the set.
func (set Layers) Has(l Layer) bool { return set&(1<<l) != 0 }

// Source is a place that values come from.
type Source struct {
	Layer Layer `json:"layer"`
	// Origin is a path, a registry key, a variable or a flag.
	Origin string `json:"origin,omitempty"`
}

func (s Source) String() string {
	if s.Origin == "" {
		return s.Layer.String()
	}
	return s.Layer.String() + " (" + s.Origin + ")"
}

// File is one of the files that each layer may have.
type File uint8

// The files.
const (
	SettingsFile File = iota
	MonitorFile
	PolicyFile
)

// Name returns the file's name in every layer but a project.
func (f File) Name() string { return [...]string{"settings.json", "monitor.json", "policy.json"}[f] }

// prefix is the start of a key that the file leaves out: monitor.json has "llm" for monitor.llm.
func (f File) prefix() string {
	if f == MonitorFile {
		return "monitor."
	}
	return ""
}

// Folders says where the layers that are plain files live. The layers of an empty one are left out.
type Folders struct {
	State, Project string
	// Monitor, if set, is read in place of the project's beam.monitor.json.
	Monitor string
}

// Path returns where a workspace, user or project layer has a file, or "" if it has no folder.
func (f Folders) Path(layer Layer, file File) string {
	switch {
	case layer == Workspace && f.State != "":
		return filepath.Join(f.State, "workspace", file.Name())
	case layer == User && f.State != "":
		return filepath.Join(f.State, file.Name())
	case layer == Project && file == MonitorFile && f.Monitor != "":
		return f.Monitor
	case layer == Project && f.Project != "":
		return filepath.Join(f.Project, "beam."+file.Name())
	}
	return ""
}
