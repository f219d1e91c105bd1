package guard

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/session"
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
	// LastEvent says when records were last added to a session.
	LastEvent(key string) time.Time
	// Trail returns the traces of files, which all sessions share, and ChangeTrail rewrites them.
	Trail() []byte
	ChangeTrail(change session.Change) error
	// Fired notes that an agent's hook has run just now.
	Fired(agent string)
	// Tidy drops the sessions that are long over, and the approvals that have expired.
	Tidy()
}

// folderLedger keeps files in the state folder that it names.
type folderLedger string

const (
	firstRecord = 8 << 10
	// maxSession is far more than folding leaves.
	maxSession = 16 << 20
	lockWait   = 5 * time.Second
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

func (l folderLedger) LastEvent(key string) time.Time {
	stat, _ := files.Lstat(l.path(key))
	return time.Unix(0, stat.Modified)
}

// Remember takes no lock while a session is far too short to be folded.
func (l folderLedger) Remember(key string, records []byte) error {
	if l == "" {
		return nil
	}
	path := l.path(key)
	stat, _ := files.Lstat(path)
	if stat.Size < session.FoldAfter/2 {
		_, err := l.add(path, records)
		return err
	}
	lock, lockErr := l.lock()
	if lockErr == nil {
		defer lock.Close()
	}
	due, err := l.add(path, records)
	if due && lockErr == nil {
		if data, err := files.ReadLimited(path, maxSession); err == nil {
			_ = files.ReplaceUnsynced(path, session.Fold(data), 0o600) // The next call tries again.
		}
	}
	return err
}

// add appends records, and reports whether the session is due to be folded.
func (l folderLedger) add(path string, records []byte) (due bool, err error) {
	const flags = os.O_RDWR | os.O_APPEND | os.O_CREATE
	file, info, err := files.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(l.sessions(), 0o700) == nil {
		file, info, err = files.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return false, err
	}
	if info.Size() > session.FoldAfter {
		head := make([]byte, session.HeadSize)
		n, _ := file.ReadAt(head, 0)
		due = session.Due(head[:n], info.Size())
	}
	_, err = file.Write(records)
	return due, errors.Join(err, file.Close())
}

// lock is held to rewrite a file of the sessions' folder. Readers need none, as the new file is renamed into place.
func (l folderLedger) lock() (io.Closer, error) {
	path := filepath.Join(string(l), "sessions.lock")
	if lock, err := files.TryLock(path); !errors.Is(err, files.ErrLocked) {
		return lock, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	return files.Lock(ctx, path)
}

func (l folderLedger) trail() string { return filepath.Join(l.sessions(), "trail") }

func (l folderLedger) Trail() []byte {
	if l == "" {
		return nil
	}
	data, _ := files.ReadStart(l.trail(), maxSession)
	return data
}

func (l folderLedger) ChangeTrail(change session.Change) error {
	if l == "" {
		return nil
	}
	if err := os.MkdirAll(l.sessions(), 0o700); err != nil {
		return err
	}
	lock, err := l.lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	data := l.Trail()
	if err := session.NewerTrail(l.trail(), data); err != nil {
		return fmt.Errorf("%w, or delete the file", err)
	}
	return files.ReplaceUnsynced(l.trail(), change(data), 0o600)
}

func (l folderLedger) Tidy() {
	if l == "" {
		return
	}
	l.Approvals().Tidy()
	files.RemoveAbandoned(l.sessions())
	files.RemoveOlder(l.sessions(), session.Life)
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
