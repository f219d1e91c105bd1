package follow

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

const (
	stateVersion = 1
	maxStateSize = 64 << 20
	// A backlog is also saved after so many bytes, as long as saving takes no more than one part in saveShare of the time.
	saveEvery = 1 << 20
	saveShare = 30
)

// state is what is saved.
type state struct {
	Version int `json:"version"`
	// Known are the patterns that have been followed before. A file that is new to one of them is read from its start.
	Known []string `json:"patterns"`
	// Began is how far back the rotated copies of such a file are read too.
	Began   time.Time `json:"began"`
	Sources []*source `json:"sources"`
}

func (s *state) damaged() bool {
	return s.Version < 1 || slices.ContainsFunc(s.Sources, func(s *source) bool {
		return s == nil || slices.ContainsFunc(s.Marks, func(m *mark) bool { return m == nil || m.Offset < 0 })
	})
}

func (f *follower) load() error {
	if f.StateFile == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(f.StateFile), 0o700); err != nil {
		return fmt.Errorf("make the folder for log positions: %w", err)
	}
	data, err := files.ReadLimited(f.StateFile, maxStateSize)
	if files.Missing(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read log positions: %w", err)
	}
	var saved state
	err = json.Unmarshal(data, &saved)
	switch {
	case saved.Version > stateVersion:
		return fmt.Errorf("%w, or delete the file to start at the end of each log", versioned.Check(f.StateFile, saved.Version, stateVersion))
	case err != nil || saved.damaged():
		f.Notice(f.StateFile, "is damaged, so each log is read from its end")
	default:
		f.state = saved
	}
	return nil
}

// save writes the positions, once what came of the lines before them is safe.
func (f *follower) save() error {
	if err := f.BeforeSave(); err != nil || f.StateFile == "" {
		return err
	}
	f.Version = stateVersion
	data, err := json.Marshal(&f.state, jsontext.AllowInvalidUTF8(true))
	if err != nil || bytes.Equal(data, f.saved) {
		return err
	}
	if err := files.Replace(f.StateFile, data, 0o600); err != nil {
		return err
	}
	f.saved = data
	return nil
}

// between is called wherever reading can pause. A save that fails is reported once, and reading goes on.
func (f *follower) between() error {
	if age := time.Since(f.savedAt); age >= f.pace.save || f.pending >= saveEvery && age >= saveShare*f.saveTook {
		f.savedAt, f.pending = time.Now(), 0
		err := f.save()
		f.saveTook = time.Since(f.savedAt)
		if err != nil && !f.unsaved {
			f.Notice(f.StateFile, fmt.Sprintf("positions are not being saved, so a restart will read some lines again: %v", err))
		}
		f.unsaved = err != nil
	}
	return f.ctx.Err()
}
