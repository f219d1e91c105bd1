// Package journal is the private file to which the hook appends each decision.
package journal

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/files"
)

// Append adds an entry to the journal in the state folder.
func Append(stateDir string, entry Entry) error {
	entry.Version, entry.ID = Version, rand.Text()
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return err
	}
	file, _, err := files.OpenFile(filepath.Join(stateDir, "journal.jsonl"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
