package mdm

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed"
)

// Input says where the layers are. The managed one is not among them: nothing moves it.
type Input struct {
	Folders
	// Env and Flags hold NAME=VALUE and KEY=VALUE.
	Env, Flags []string
	// Hook is true for the hook, whose environment a repository can set, and which has no use for monitor.json.
	Hook bool
}

// Config is what all the layers say.
type Config struct {
	table Table
	input Input
	// Entries are in the order of the table.
	Entries []Entry
	// Policies are the policies that exist, lowest layer first.
	Policies []Policy
	Problems []Problem
	// Managed is true if an administrator has given this machine settings or a policy.
	Managed bool
}

// Policy is one layer's policy, unparsed.
type Policy struct {
	Source
	Data []byte
	// Err is why it could not be read or trusted.
	Err error
}

// Problem is something wrong in a source.
type Problem struct {
	Source
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Origin + ": " + p.Message
	}
	return fmt.Sprintf("%s: line %d: %s", p.Origin, p.Line, p.Message)
}

// Find returns the entry for a key that a person gave, in any letter case.
func (c *Config) Find(key string) (*Entry, error) {
	if i := c.table.index(key); i >= 0 {
		return &c.Entries[i], nil
	}
	return nil, c.table.unknown(key)
}

// machine is what the administrator has put on this machine.
type machine struct {
	dir    string
	dirErr error
	read   func(name string, limit int64) ([]byte, error)
	stores []managed.Store
}

func thisMachine() machine {
	folder := managed.SystemFolder()
	return machine{folder.Path, folder.Err, folder.Read, managed.Stores()}
}

// Load reads every layer.
func (t Table) Load(in Input) *Config {
	c := t.load(in, thisMachine(), Project)
	c.input = in
	return c
}

// Again reads the same layers as they are now.
func (c *Config) Again() *Config { return c.table.Load(c.input) }

// load reads the files of the layers up to top, then the environment and the flags.
func (t Table) load(in Input, m machine, top Layer) *Config {
	l := t.newLoader(in.Hook)
	for layer := Managed; layer <= top; layer++ {
		for file := SettingsFile; file <= PolicyFile; file++ {
			if file == MonitorFile && in.Hook {
				continue
			}
			limit := int64(maxSettingsSize)
			if file == PolicyFile {
				limit = maxPolicySize
			}
			if layer == Managed {
				data, err := m.read(file.Name(), limit)
				l.Managed = l.Managed || err == nil
				if m.dirErr != nil && file == SettingsFile { // Whether or not it is still there.
					err = m.dirErr
				}
				l.addFile(Source{layer, filepath.Join(m.dir, file.Name())}, file, data, err)
			} else if path := in.Path(layer, file); path != "" {
				data, err := files.ReadLimited(path, limit)
				l.addFile(Source{layer, path}, file, data, err)
			}
		}
		if layer == Managed {
			for _, store := range m.stores {
				l.Managed = true
				l.addStore(store)
			}
		}
		if Organisation.Has(layer) {
			l.restrain(layer)
		}
	}
	l.addEnvironment(in.Env)
	for _, flag := range in.Flags {
		at := place{Source: Source{Flags, "--set"}}
		if key, text, ok := strings.Cut(flag, "="); ok {
			l.set(at, member{name: strings.TrimSpace(key), text: text})
		} else {
			l.report(at, fmt.Errorf("%.60q is not KEY=VALUE", flag))
		}
	}
	return l.conceal()
}

// Check returns the problems that a file would have as a layer's. Its name says which of the layer's files it is.
func (t Table) Check(layer Layer, path string) ([]Problem, error) {
	l, err := t.readAlone(layer, path)
	if err != nil {
		return nil, err
	}
	return l.Problems, nil
}

// readAlone applies one file to the defaults.
func (t Table) readAlone(layer Layer, path string) (*Config, error) {
	data, err := files.ReadLimited(path, maxSettingsSize)
	if files.Missing(err) {
		return nil, err
	}
	file := SettingsFile
	if strings.HasSuffix(strings.ToLower(path), MonitorFile.Name()) {
		file = MonitorFile
	}
	l := t.newLoader(false)
	l.addFile(Source{layer, path}, file, data, err)
	return l.Config, nil
}
