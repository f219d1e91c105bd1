package guard

import (
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/files"
)

// Ledger is the one way in which the gate reaches what outlasts a call.
type Ledger interface {
	undoLedger
	// Approvals holds the person's grants, and the requests that wait for them.
	Approvals() approval.Folder
	// Record adds an entry to the journal.
	Record(entry journal.Entry) error
	// Session returns a session's records: all of them, or just enough to hold the first. It is empty for a new session.
	Session(key string, all bool) []byte
	// Remember adds records to a session.
	Remember(key string, records []byte) error
	// Fired notes that an agent's hook has run just now.
	Fired(agent string)
	// Tidy drops the sessions that are long over, and the approvals that have expired.
	Tidy()
}

// folderLedger keeps files in the state folder that it names.
type folderLedger string

const (
	firstRecord = 8 << 10
	// maxSession holds some 100,000 calls.
	maxSession = 16 << 20
	// sessionLife is how long after its last call a session can be resumed with its memory.
	sessionLife = 30 * 24 * time.Hour
)

func (l folderLedger) Record(entry journal.Entry) error {
	if l == "" {
		return errors.New("there is no state folder")
	}
	return journal.Append(string(l), entry)
}

func (l folderLedger) Approvals() approval.Folder { return approval.Folder(l) }

func (l folderLedger) sessions() string { return filepath.Join(string(l), "sessions") }

// path hashes the key, which comes from the agent and may hold anything.
func (l folderLedger) path(key string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key))
	return filepath.Join(l.sessions(), strconv.FormatUint(hash.Sum64(), 16))
}

func (l folderLedger) Session(key string, all bool) []byte {
	if l == "" {
		return nil
	}
	size := int64(firstRecord)
	if all {
		size = maxSession
	}
	data, _ := files.ReadStart(l.path(key), size)
	return data
}

func (l folderLedger) Remember(key string, records []byte) error {
	if l == "" {
		return nil
	}
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, _, err := files.OpenFile(l.path(key), flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(l.sessions(), 0o700) == nil {
		file, _, err = files.OpenFile(l.path(key), flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(records)
	return errors.Join(err, file.Close())
}

func (l folderLedger) Tidy() {
	if l == "" {
		return
	}
	l.Approvals().Tidy()
	entries, _ := os.ReadDir(l.sessions())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > sessionLife {
			_ = os.Remove(filepath.Join(l.sessions(), entry.Name())) // The next session tries again.
		}
	}
}

func (l folderLedger) fired(agent string) string { return filepath.Join(string(l), "fired", agent) }

// Fired keeps the time as that of an empty file, which costs one system call.
func (l folderLedger) Fired(agent string) {
	if l == "" || agent == "" {
		return
	}
	path, now := l.fired(agent), time.Now()
	if errors.Is(os.Chtimes(path, now, now), fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, nil, 0o600) // A folder that cannot be written is reported for the journal.
	}
}

// SampleSession is the session of the calls with which Beam tests its own hook. They do not count for LastFired.
const SampleSession = "beam-setup-sample"

// LastFired says when an agent's hook last ran, if it ever has.
func LastFired(stateDir, agent string) (time.Time, bool) {
	info, err := os.Stat(folderLedger(stateDir).fired(agent))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}
