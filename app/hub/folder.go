package hub

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// Folder is Beam's state folder, as the keeper of the browser's files.
type Folder string

func (f Folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

// Extension is the folder that the person loads into Chrome.
func (f Folder) Extension() string { return f.path("extension") }

func (f Folder) own() string { return f.path("browser") }

// Token is what a client shows the hub.
func (f Folder) Token() (string, error) { return f.secret(f.path("token")) }

// pairingKey is apart from the token, so that a client cannot pose as the hub and pass the gate by. Its name has the
// guard treat it as a secret.
func (f Folder) pairingKey() (string, error) { return f.secret(f.path("browser", "pairing.key")) }

// secret reads a file of random text, which it makes the first time.
func (f Folder) secret(path string) (string, error) {
	const shortest = 26
	read := func() string {
		data, _ := files.ReadLimited(path, 1<<10) // One that cannot be read is replaced, or that fails with the cause.
		return strings.TrimSpace(string(data))
	}
	if text := read(); len(text) >= shortest {
		return text, nil
	}
	if err := os.MkdirAll(f.own(), 0o700); err != nil {
		return "", err
	}
	lock, err := files.Lock(context.Background(), f.path("browser", "lock"))
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if text := read(); len(text) >= shortest {
		return text, nil
	}
	text := rand.Text() + rand.Text()
	_ = os.Remove(path) // Replace would keep the mode of what is there.
	return text, files.Replace(path, []byte(text+"\n"), 0o600)
}

// Wish is how a client wants the hub. What it leaves out stays as it is.
type Wish struct {
	Port        int    `json:"port,omitzero"`
	ExtensionID string `json:"extensionId,omitzero"`
}

// memory is what the hub knows across restarts of the service.
type memory struct {
	Version int `json:"v"`
	// Open is true from the first use until `beam server --stop`.
	Open bool `json:"open"`
	Wish Wish `json:"wish,omitzero"`
	// Paired is true once an extension has connected.
	Paired bool `json:"paired,omitzero"`
}

const memoryVersion = 1

func (f Folder) memoryPath() string { return f.path("browser", "hub.json") }

// recall gives nothing but the version of a file that it cannot use.
func (f Folder) recall() (m memory, found bool) {
	data, err := files.ReadLimited(f.memoryPath(), 4<<10)
	if err != nil || json.Unmarshal(data, &m) != nil || m.Version != memoryVersion {
		return memory{Version: m.Version}, false
	}
	return m, true
}

func (f Folder) remember(m memory) error {
	was, _ := f.recall()
	if err := versioned.Check(f.memoryPath(), was.Version, memoryVersion); err != nil {
		return err
	}
	m.Version = memoryVersion
	data, err := json.Marshal(m)
	if err = errors.Join(err, os.MkdirAll(f.own(), 0o700)); err != nil {
		return err
	}
	return files.Replace(f.memoryPath(), data, 0o600)
}

// Used reports whether the browser has been set up or used with this folder.
func (f Folder) Used() bool {
	_, err := os.Stat(f.own())
	return !errors.Is(err, fs.ErrNotExist)
}

// Remove takes the native host out of the browsers, and deletes all but the adapters, which are the person's.
func (f Folder) Remove() error {
	if !f.Used() {
		return nil
	}
	if err := f.unregister(); err != nil {
		return fmt.Errorf("take Beam out of the browsers: %w", err)
	}
	err := os.RemoveAll(f.own())
	if _, missing := os.Stat(filepath.Join(f.Extension(), "manifest.json")); missing == nil {
		err = errors.Join(err, os.RemoveAll(f.Extension()))
	}
	_ = os.Remove(f.path("token")) // There may be none.
	return err
}

// KeepClosed has the next service leave the hub closed.
func (f Folder) KeepClosed() error {
	remembered, found := f.recall()
	if !found {
		return nil
	}
	return f.remember(memory{Paired: remembered.Paired})
}
