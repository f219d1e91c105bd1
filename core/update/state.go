package update

import (
	"cmp"
	"fmt"
	"time"

	"aead.dev/minisign"
	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/programs"
	"github.com/beamguard/beam/platform/versioned"
)

// Change is an update or a rollback.
type Change struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Notes string `json:"notes,omitempty"`
}

// state is kept beside the programs, so that whoever cannot change those cannot change it.
type state struct {
	Version int `json:"version"`
	// Sequences has the highest that each key was seen to sign. To stop trusting a stolen key undoes what it claimed.
	Sequences map[string]int64 `json:"sequences"`
	// Last is written before the swap. It took place if its To is installed.
	Last       Change `json:"last,omitzero"`
	RolledBack string `json:"rolledBack,omitempty"`
	// Failure is why the last update failed, if it did.
	Failure string `json:"failure,omitempty"`
}

func loadState(folder programs.Folder) (state, error) {
	s := state{Version: formatVersion}
	data, err := files.ReadLimited(folder.StateFile(), maxManifestSize)
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	err = cmp.Or(versioned.Check("it", s.Version, formatVersion), err)
	if err != nil && !files.Missing(err) {
		return s, fmt.Errorf("read %s: %w. Delete it to start afresh", folder.StateFile(), err)
	}
	if s.Sequences == nil {
		s.Sequences = map[string]int64{}
	}
	return s, nil
}

func (s state) save(folder programs.Folder) error {
	data, err := json.Marshal(s, json.Deterministic(true))
	if err != nil {
		return err
	}
	return files.Replace(folder.StateFile(), data, 0o644)
}

// admit notes a manifest's sequence, unless it is stale.
func (s state) admit(m Manifest, signer minisign.PublicKey, trusted []minisign.PublicKey, now time.Time) error {
	for _, key := range trusted {
		if seen := s.Sequences[key.String()]; m.Sequence < seen {
			return fmt.Errorf("the manifest is older than one that was seen before (sequence %d, after %d); the server or a cache is out of date", m.Sequence, seen)
		}
	}
	if !now.Before(m.Expires) {
		return fmt.Errorf("the manifest expired on %s. Check this machine's clock, or ask the feed's owner to renew it", m.Expires.UTC().Format("2006-01-02 15:04 MST"))
	}
	s.Sequences[signer.String()] = m.Sequence
	return nil
}

// LastChange returns the change that brought the installed version, if one did.
func LastChange(folder programs.Folder, installed string) (Change, bool) {
	s, err := loadState(folder)
	version, versionErr := ParseVersion(installed)
	return s.Last, err == nil && versionErr == nil && s.Last.To == version.String()
}

// LastFailure returns why the last update of a folder failed, or "".
func LastFailure(folder programs.Folder) string {
	s, err := loadState(folder)
	if err != nil {
		return err.Error()
	}
	return s.Failure
}
