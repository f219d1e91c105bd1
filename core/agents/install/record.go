package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// record is what Remove cannot tell from a site's files: how they were before Install. It holds none of the person's
// settings, which may have keys among them. Without it the hook is still removed, but an empty file may stay.
type record struct {
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	File    string `json:"file"`
	// Made lists the files and folders that did not exist.
	Made []string `json:"made"`
	// Empties is for the document of the same name.
	Empties      map[string]string `json:"empties"`
	AddedVersion bool              `json:"added_version"`
	AddedPin     bool              `json:"added_pin,omitzero"`
}

const recordVersion = 1

func recordsDir(stateDir string) string { return filepath.Join(stateDir, "installed") }

// recordPath is beside the settings for an admin scope, which belongs to no user's state folder.
func (s Site) recordPath(stateDir string) string {
	if s.System {
		return filepath.Join(s.Dir, ".beam-record")
	}
	return filepath.Join(recordsDir(stateDir), fmt.Sprintf("%s-%.6x.json", s.Agent.Name, sha256.Sum256([]byte(s.Path()))))
}

func (s Site) newRecord() *record {
	return &record{Version: recordVersion, Dir: s.Dir, File: s.File, Empties: map[string]string{}}
}

func readRecord(path string) (*record, bool) {
	was := new(record)
	text, err := readText(path)
	return was, err == nil && json.Unmarshal([]byte(text), was) == nil && was.Version == recordVersion && was.Empties != nil
}

// loadRecord starts anew from one that is missing or damaged.
func (s Site) loadRecord(stateDir string) (*record, error) {
	was, ok := readRecord(s.recordPath(stateDir))
	if !ok {
		return s.newRecord(), versioned.Check(s.recordPath(stateDir), was.Version, recordVersion)
	}
	return was, nil
}

func (s Site) saveRecord(stateDir string, was *record) error {
	text, err := json.Marshal(was, json.Deterministic(true))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(s.recordPath(stateDir)), 0o700)
	}
	if err == nil {
		err = files.Replace(s.recordPath(stateDir), text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("note how to restore %s: %w", s.Path(), files.Advised(err))
	}
	return nil
}

// dropRecord may fail: a record that stays only makes Beam look at the site again.
func (s Site) dropRecord(stateDir string) {
	_ = os.Remove(s.recordPath(stateDir))
	if !s.System {
		_ = os.Remove(recordsDir(stateDir))
	}
}

// WasRegistered reports whether Install has been here since the last Remove, whatever the site's files say now.
func (s Site) WasRegistered(host Host) bool { return files.Exists(s.recordPath(host.StateDir)) }

func recordedSites(agent *Agent, stateDir string) []Site {
	var sites []Site
	entries, _ := os.ReadDir(recordsDir(stateDir))
	for _, entry := range entries {
		path := filepath.Join(recordsDir(stateDir), entry.Name())
		was, ok := readRecord(path)
		if site := (Site{Agent: agent, Dir: was.Dir, File: was.File}); ok && site.recordPath(stateDir) == path {
			sites = append(sites, site)
		}
	}
	return sites
}
