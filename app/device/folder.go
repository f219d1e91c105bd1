package device

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// folder is a state folder, in which the files below lie beside those of the workspace layer.
type folder string

const (
	connectionFile = "connection.json"
	bundleFile     = "bundle.json"
	queueFile      = "queue.json"
	contactFile    = "contact.json"

	fileVersion = 1
	maxFile     = 8 << 20
)

func (f folder) dir() string {
	return filepath.Dir(mdm.Folders{State: string(f)}.Path(mdm.Workspace, mdm.PolicyFile))
}

func (f folder) path(name string) string { return filepath.Join(f.dir(), name) }

type stored struct {
	Version int            `json:"v"`
	Value   jsontext.Value `json:"value"`
}

// read leaves into as it is if there is no such file.
func (f folder) read(name string, into any) error {
	data, err := files.ReadLimited(f.path(name), maxFile)
	if files.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	var file stored
	switch err = json.Unmarshal(data, &file); {
	case file.Version > fileVersion:
		return versioned.Check(f.path(name), file.Version, fileVersion)
	case err != nil || json.Unmarshal(file.Value, into) != nil:
		return fmt.Errorf("%s is damaged; delete it and run `beam connect`", f.path(name))
	}
	return nil
}

func (f folder) write(name string, value any) error {
	if err := f.read(name, new(jsontext.Value)); versioned.IsNewer(err) {
		return err
	}
	inner, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	data, err := json.Marshal(stored{fileVersion, inner})
	if err != nil {
		return err
	}
	return files.Replace(f.path(name), data, 0o600)
}

// locked runs work while no other process changes the files. It is never held across a request.
func (f folder) locked(ctx context.Context, work func() error) error {
	lock, err := f.lock(ctx, "lock")
	if err != nil {
		return err
	}
	return errors.Join(work(), lock.Close())
}

func (f folder) lock(ctx context.Context, name string) (io.Closer, error) {
	if err := os.MkdirAll(f.dir(), 0o700); err != nil {
		return nil, err
	}
	return files.Lock(ctx, f.path(name))
}
