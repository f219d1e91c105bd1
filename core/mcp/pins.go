package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

const (
	pinsVersion = 1
	maxPinsFile = 64 << 20
	// maxAccepted is how many definitions of one tool stay accepted, for a server that describes it anew in each project.
	maxAccepted = 16
	lockWithin  = 5 * time.Second
)

// Record is what Beam has seen of one server.
type Record struct {
	Version int            `json:"version"`
	Server  Server         `json:"server"`
	Tools   map[string]Pin `json:"tools"`
}

// Pin is one tool's definitions. Their texts are redacted, but come from the server: show them through package plain.
type Pin struct {
	// Accepted holds the digests that pass, and Text is the latest of them. Both are empty for a tool that came poisoned.
	Accepted []string `json:"accepted,omitempty"`
	Text     string   `json:"text,omitempty"`
	// Writes stays true once the server has said that the tool is not read-only, until a person accepts otherwise.
	Writes bool        `json:"writes,omitzero"`
	Held   *Definition `json:"held,omitempty"`
}

// Describe says why a pin is held.
func (p Pin) Describe(server, name string) string {
	subject := "The definition of " + name + " on the MCP server " + server
	if name == instructionsName {
		subject = "The introduction of the MCP server " + server
	}
	switch {
	case p.Held.Damaged:
		return subject + " cannot be compared with its pin, whose file was damaged or is a newer Beam's"
	case p.Held.Poison != "":
		return subject + " holds instructions that attack the agent (" + p.Held.Poison + ")"
	}
	return subject + " has changed since it was pinned"
}

// meet takes in the definition that the server gives now, and reports whether that changes the pin.
func (p *Pin) meet(d Definition, name string, detector secrets.Detector) bool {
	switch {
	case slices.Contains(p.Accepted, d.Digest):
		changed := p.Held != nil || d.Writes && !p.Writes
		p.Held, p.Writes = nil, p.Writes || d.Writes
		return changed
	case p.Held != nil && p.Held.Digest == d.Digest:
		return false
	}
	d.examine(detector)
	// An introduction often tells of the moment or the account, so only an attack in it is held.
	if first := len(p.Accepted) == 0 && p.Held == nil; d.Poison == "" && (name == instructionsName || first && !d.Damaged) {
		p.accept(d)
	} else {
		p.Held, p.Writes = &d, p.Writes || d.Writes
	}
	return true
}

func (p *Pin) accept(d Definition) {
	accepted := append(slices.Clone(p.Accepted), d.Digest)
	*p = Pin{Accepted: accepted[max(0, len(accepted)-maxAccepted):], Text: d.Text, Writes: d.Writes}
}

// Pins keeps a file for each server in the state folder, which agents may not change.
type Pins struct {
	dir string
	// read holds the records that have been read, by path, as one is looked at for every call.
	read sync.Map
}

type readRecord struct {
	Record
	from fs.FileInfo
}

// NewPins returns the pins of a state folder.
func NewPins(stateDir string) *Pins {
	return &Pins{dir: filepath.Join(guard.ProxyFolder(stateDir), "pins")}
}

func (p *Pins) makeFolder() error { return os.MkdirAll(p.dir, 0o700) }

func (p *Pins) path(s Server) string {
	return filepath.Join(p.dir, approval.NewID(s.Agent, s.Name, s.Target)+".json")
}

// load returns a record that must not be changed. One that is missing is empty.
func (p *Pins) load(s Server) (Record, error) { return p.loadFile(p.path(s)) }

func (p *Pins) loadFile(path string) (Record, error) {
	info, err := os.Stat(path)
	if files.Missing(err) {
		return Record{}, nil
	}
	cached, _ := p.read.Load(path)
	if was, ok := cached.(readRecord); ok && err == nil && os.SameFile(was.from, info) && was.from.ModTime().Equal(info.ModTime()) && was.from.Size() == info.Size() {
		return was.Record, nil
	}
	var record Record
	data, err := files.ReadLimited(path, maxPinsFile)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if newer := versioned.Check(path, record.Version, pinsVersion); newer != nil {
		return Record{}, newer
	}
	if err == nil && record.Version != pinsVersion {
		err = errors.New("it has no version")
	}
	if err != nil && data != nil {
		err = fmt.Errorf("%w; run `beam mcp review` to accept the server's tools anew", err)
	}
	if err != nil {
		return Record{}, fmt.Errorf("read the pins in %s: %w", path, err)
	}
	p.read.Store(path, readRecord{record, info})
	return record, nil
}

// update changes a record under a lock, since every session has a proxy of its own. The record is returned even if it
// cannot be kept.
func (p *Pins) update(s Server, change func(tools map[string]Pin, damaged bool) bool) (Record, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWithin)
	defer cancel()
	_ = p.makeFolder() // Taking the lock reports it.
	lock, lockErr := files.Lock(ctx, filepath.Join(p.dir, "lock"))
	if lockErr == nil {
		defer lock.Close()
	}
	p.read.Delete(p.path(s))
	was, readErr := p.load(s)
	record := Record{Version: pinsVersion, Server: s, Tools: map[string]Pin{}}
	maps.Copy(record.Tools, was.Tools)
	if !change(record.Tools, readErr != nil) || lockErr != nil || versioned.IsNewer(readErr) {
		return record, errors.Join(lockErr, readErr)
	}
	data, err := json.Marshal(record, json.Deterministic(true))
	if err == nil {
		err = files.Replace(p.path(s), data, 0o600)
	}
	return record, errors.Join(readErr, err)
}

// see pins the definitions that are new, and holds those that are changed or poisoned. news names the pins that changed.
func (p *Pins) see(s Server, definitions []jsontext.Value, detector secrets.Detector) (record Record, news map[string]bool, err error) {
	if len(definitions) == 0 {
		record, err = p.load(s)
		return record, nil, err
	}
	news = map[string]bool{}
	record, err = p.update(s, func(tools map[string]Pin, damaged bool) bool {
		for _, raw := range definitions {
			name, d := readDefinition(raw)
			d.Damaged = damaged
			if pin := tools[name]; pin.meet(d, name, detector) {
				tools[name], news[name] = pin, true
			}
		}
		return len(news) > 0
	})
	return record, news, err
}

// Records returns what has been seen of every server, and an error for the files that cannot be read.
func (p *Pins) Records() (records []Record, err error) {
	entries, _ := os.ReadDir(p.dir) // There is no folder until a proxy has run.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		record, failed := p.loadFile(filepath.Join(p.dir, entry.Name()))
		if err = errors.Join(err, failed); failed == nil {
			records = append(records, record)
		}
	}
	return records, err
}

// Accept lets through the very definition that a person was shown. Its caller establishes that it is a person.
func (p *Pins) Accept(h Hold) error {
	stale := false
	_, err := p.update(h.Server, func(tools map[string]Pin, _ bool) bool {
		pin := tools[h.Tool]
		if stale = pin.Held == nil || pin.Held.Digest != h.Digest; !stale {
			pin.accept(*pin.Held)
			tools[h.Tool] = pin
		}
		return !stale
	})
	if stale && err == nil {
		return fmt.Errorf("%s of %s changed again while it was shown; review it anew", h.Tool, h.Server.Name)
	}
	return err
}
