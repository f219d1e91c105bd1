package keys

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/keychain"
	"github.com/beamguard/beam/platform/versioned"
)

const (
	// The guard takes a file of this name for a secret in any folder, so agents are kept from it wherever Dir is.
	fileName = places.KeysFile
	version  = 1
	maxFile  = 16 << 20
)

type document struct {
	Version int              `json:"v"`
	Keys    map[string]entry `json:"keys"`
}

type entry struct {
	Place Place     `json:"place"`
	Set   time.Time `json:"set"`
	// Value is empty for a key that is in the keychain.
	Value string `json:"value,omitempty"`
	// Item is the key's ItemName, so that a link to this file gives another folder no value.
	Item string `json:"item,omitempty"`
}

func (s Store) path() string { return filepath.Join(s.Dir, fileName) }

func (s Store) lockPath() string { return filepath.Join(s.Dir, "keys.lock") }

func (s Store) read() (map[string]entry, error) {
	data, err := files.ReadLimited(s.path(), maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]entry{}, nil
	} else if err != nil {
		return nil, err
	}
	var stored document
	// The decoder's own error could quote a value.
	err = json.Unmarshal(data, &stored)
	switch {
	case stored.Version > version:
		return nil, versioned.Check(s.path(), stored.Version, version)
	case err != nil || stored.Version != version || stored.Keys == nil:
		return nil, fmt.Errorf("%s is damaged; move it aside and store the keys again", s.path())
	}
	return stored.Keys, nil
}

// update holds the lock over change's calls to the keychain too, so that the list and the keychain agree.
func (s Store) update(ctx context.Context, change func(map[string]entry) error) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, 2*keychain.Patience)
	defer cancel()
	lock, err := files.Lock(waiting, s.lockPath())
	if err != nil {
		return err
	}
	defer lock.Close()
	entries, err := s.read()
	if err != nil {
		return err
	}
	if err = change(entries); err != nil {
		return err
	}
	data, err := json.Marshal(document{version, entries}, json.Deterministic(true))
	if err != nil {
		return err
	}
	// Replacing keeps a file's mode, which a copy or a restore may have widened.
	if err = os.Chmod(s.path(), 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return files.Replace(s.path(), append(data, '\n'), 0o600)
}
