// Package journal is the private record to which the hook appends each decision and event, and from which the store is filled.
//
// It is a folder of segments, each holding one JSON entry a line. A writer takes no lock and does not wait for the
// disk: one append is one write, which the system keeps whole among other writers. Segments are never renamed or
// rewritten, so a reader can go on from an offset. They are deleted by age and size, by whichever writer starts a
// new one. What is read back is not trusted to be whole: a line that is not is skipped and counted.
package journal

import (
	"errors"
	"fmt"
	"time"

	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/account"
)

// Append adds an entry to the journal in the state folder, making the folder if need be. A zero Time means now.
// Texts and effects past the limits of an entry are cut.
func Append(stateDir string, entry Entry) error {
	if err := standard.append(stateDir, entry, time.Now()); err != nil {
		return fmt.Errorf("write the journal: %w", err)
	}
	return nil
}

func (l limits) append(stateDir string, entry Entry, now time.Time) error {
	file, fresh, err := l.openSegment(Dir(stateDir), now)
	if err != nil {
		return err
	}
	if entry.Time.IsZero() {
		entry.Time = now
	}
	entry.Version, entry.ID, entry.User = Version, newID(entry.Time), account.ID()
	// Callers redact what a call said. These are names, which are easily taken for harmless.
	for _, name := range []*string{&entry.Session, &entry.Project, &entry.Dir, &entry.Model, &entry.Tool, &entry.Server, &entry.Method} {
		*name = secrets.Redact(*name)
	}
	// An entry with no device is better than no entry.
	device, deviceErr := deviceID(stateDir)
	entry.Device = device

	// The first newline ends whatever a killed writer or a full disk left unfinished.
	line := append(make([]byte, 0, 1024), '\n')
	_, err = file.Write(append(entry.appendJSON(line), '\n'))
	err = errors.Join(err, file.Close(), deviceErr)
	if fresh {
		err = errors.Join(err, l.prune(Dir(stateDir), now))
	}
	return err
}
