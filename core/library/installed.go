package library

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/skills"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

const installedVersion = 1

// Installed is a share in one place on this machine.
type Installed struct {
	Format    int    `json:"v"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	Kind      Kind   `json:"kind"`
	Number    int64  `json:"version"`
	// Pinned is true if this very version was asked for.
	Pinned bool         `json:"pinned"`
	Place  skills.Place `json:"place"`
}

func installedDir(stateDir string) string { return filepath.Join(stateDir, "shares") }

// Each place has a file of its own, so that two commands at once lose nothing.
func (i Installed) path(stateDir string) string {
	return filepath.Join(installedDir(stateDir), fmt.Sprintf("%x.json", sha256.Sum256([]byte(files.RealPath(i.Place.Path())))))
}

// Save records it, in place of whatever was installed there before.
func (i Installed) Save(stateDir string) error {
	i.Format = installedVersion
	data, err := json.Marshal(i)
	if err == nil {
		err = os.MkdirAll(installedDir(stateDir), 0o700)
	}
	if err != nil {
		return err
	}
	return files.Replace(i.path(stateDir), data, 0o600)
}

// InstalledFrom returns what was installed from a workspace, and has not been deleted since.
func InstalledFrom(stateDir, workspace string) (all []Installed, err error) {
	names, err := fs.Glob(os.DirFS(installedDir(stateDir)), "*.json")
	for _, name := range names {
		path := filepath.Join(installedDir(stateDir), name)
		var i Installed
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &i)
		}
		if newer := versioned.Check(path, i.Format, installedVersion); newer != nil {
			return nil, newer
		}
		if err == nil && i.Format != installedVersion {
			err = errors.New("it has no version")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w; delete it, and install that share again", path, err)
		}
		if _, err := os.Lstat(i.Place.Path()); i.Workspace == workspace && !errors.Is(err, fs.ErrNotExist) {
			all = append(all, i)
		}
	}
	return all, err
}
