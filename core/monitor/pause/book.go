package pause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

const (
	bookVersion = 1
	maxBook     = 16 << 20
	lockWait    = 5 * time.Second
	// Operators share the file with the monitor through its folder's group.
	sharedMode = 0o660
)

// book is the list's file.
type book struct {
	Version int `json:"version"`
	// An automatic pause stays for a day after it ends, so that a repeat lasts longer.
	Pauses       []Pause   `json:"pauses"`
	Lifted       []lift    `json:"lifted,omitempty"`
	StoppedUntil time.Time `json:"stopped_until,omitzero"`
	StoppedDry   bool      `json:"stopped_in_dry_run,omitzero"`
}

type lift struct {
	Target string    `json:"target"`
	At     time.Time `json:"at"`
}

func (b *book) put(p Pause) {
	b.Pauses = append(slices.DeleteFunc(b.Pauses, func(old Pause) bool {
		return old.Target == p.Target && old.Scope == p.Scope && old.Manual == p.Manual
	}), p)
}

func (l List) content() ([]byte, error) {
	switch {
	case l.Held == nil:
		return files.ReadLimited(l.Path, maxBook)
	case len(*l.Held) == 0:
		return nil, fs.ErrNotExist
	}
	return *l.Held, nil
}

// read needs no lock, because the file is only ever replaced whole.
func (l List) read(now time.Time) (*book, error) {
	data, err := l.content()
	if files.Missing(err) {
		return &book{Version: bookVersion}, nil
	}
	var b book
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	if err = cmp.Or(versioned.Check("it", b.Version, bookVersion), err); err == nil && b.Version != bookVersion {
		err = errors.New("it has no version")
	}
	for _, p := range b.Pauses {
		_, bad := parseTarget(p.Target)
		err = cmp.Or(err, bad, p.Scope.check())
	}
	if err != nil && data != nil && !versioned.IsNewer(err) {
		err = fmt.Errorf("%w; move that file aside, which ends its pauses", err)
	}
	if err != nil {
		return nil, fmt.Errorf("read the pauses in %s: %w", l.Path, err)
	}
	// What begins a day from now is from before the clock was set back, and would last that much too long.
	b.Pauses = slices.DeleteFunc(b.Pauses, func(p Pause) bool {
		return p.Manual && !p.Until.After(now) || now.Sub(p.Until) >= day || p.Since.Sub(now) >= day
	})
	b.Lifted = slices.DeleteFunc(b.Lifted, func(l lift) bool { return now.Sub(l.At).Abs() >= day })
	if b.StoppedUntil.Sub(now) >= day {
		b.StoppedUntil = time.Time{}
	}
	return &b, nil
}

// change runs edit under the lock, and saves the book if edit says that it changed.
func (l List) change(ctx context.Context, now time.Time, edit func(*book) (bool, error)) error {
	if l.Held != nil {
		return l.edit(now, edit)
	}
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o700); err != nil {
		return fmt.Errorf("make the folder for pauses: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock, err := files.Lock(ctx, l.Path+".lock")
	if err != nil {
		return fmt.Errorf("lock the pauses in %s: %w", l.Path, err)
	}
	defer lock.Close()
	_ = os.Chmod(l.Path+".lock", sharedMode) // Only whoever made the lock can, and only they need to.
	return l.edit(now, edit)
}

func (l List) edit(now time.Time, edit func(*book) (bool, error)) error {
	b, err := l.read(now)
	if err != nil {
		return err
	}
	if changed, err := edit(b); err != nil || !changed {
		return err
	}
	data, err := json.Marshal(b)
	if err == nil && l.Held != nil {
		*l.Held = data
	} else if err == nil {
		err = replaceShared(l.Path, data)
	}
	if err != nil {
		return fmt.Errorf("save the pauses in %s: %w", l.Path, err)
	}
	return nil
}

// replaceShared lets a member of the file's group replace it, though they cannot give the new file the old one's owner.
func replaceShared(path string, data []byte) error {
	err := files.Replace(path, data, sharedMode)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	next := path + ".next"
	_ = os.Remove(next) // Only a crash leaves one.
	if err := files.Replace(next, data, sharedMode); err != nil {
		return err
	}
	return os.Rename(next, path)
}
