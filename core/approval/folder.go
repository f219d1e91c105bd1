package approval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// Folder is Beam's state folder, as the keeper of approvals. Each thing is a file of its own, so that processes need no lock.
type Folder string

// shelf is the place for one sort of thing.
type shelf string

const (
	requests shelf = "requests"
	grants   shelf = "grants"
	marks    shelf = "marks"
)

// maxFile holds a request whose every byte is escaped.
const maxFile = 8 * MaxSubject

const hexDigits = "0123456789abcdef"

// stored is how a value lies on disk.
type stored[T any] struct {
	Version int `json:"v"`
	// Expires is zero for what lasts until it is removed.
	Expires time.Time `json:"expires,omitzero"`
	// Written goes with Expires.
	Written time.Time `json:"written,omitzero"`
	Value   T         `json:"value"`
}

// clockSlack is how far the clock may be set back without ending what was given for a time.
const clockSlack = 5 * time.Minute

func (s stored[T]) expired() bool {
	return !s.Expires.IsZero() && (time.Now().After(s.Expires) || time.Until(s.Written) > clockSlack)
}

func (f Folder) dir(s shelf) string { return filepath.Join(string(f), "approvals", string(s)) }

// path returns "" for a name that is no id, as one that was typed or sent may hold anything.
func (f Folder) path(s shelf, id string) string {
	if f == "" || len(id) != idLength || strings.Trim(id, hexDigits) != "" {
		return ""
	}
	return filepath.Join(f.dir(s), id+".json")
}

func put[T any](f Folder, s shelf, id string, value T, expires time.Time) error {
	path := f.path(s, id)
	if path == "" {
		return fmt.Errorf("there is no place in the state folder for %q", id)
	}
	file := stored[T]{Version: Version, Expires: expires, Value: value}
	if !expires.IsZero() {
		file.Written = time.Now()
	}
	data, err := json.Marshal(file, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if _, newer := read[jsontext.Value](path); versioned.IsNewer(newer) {
		return newer
	}
	if err := os.MkdirAll(f.dir(s), 0o700); err != nil {
		return err
	}
	files.RemoveAbandoned(f.dir(s))
	return files.ReplaceUnsynced(path, data, 0o600)
}

func read[T any](path string) (file stored[T], err error) {
	data, err := files.ReadLimited(path, maxFile)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	return file, cmp.Or(versioned.Check(path, file.Version, Version), err)
}

// get reports false for what is missing, damaged, expired or from a newer Beam, so none of those allows anything.
func get[T any](f Folder, s shelf, id string) (value T, ok bool) {
	file, err := read[T](f.path(s, id))
	if err != nil || file.Version != Version {
		return value, false
	}
	if file.expired() {
		f.remove(s, id)
		return value, false
	}
	return file.Value, true
}

func list[T any](f Folder, s shelf) (values []T) {
	for _, id := range f.ids(s) {
		if value, ok := get[T](f, s, id); ok {
			values = append(values, value)
		}
	}
	return values
}

func (f Folder) ids(s shelf) (ids []string) {
	entries, _ := os.ReadDir(f.dir(s))
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && f.path(s, id) != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// remove reports whether this call took the file away. Of several at once, one does.
func (f Folder) remove(s shelf, id string) bool { return os.Remove(f.path(s, id)) == nil }

// discard is remove for a person, who must hear if the file stays.
func (f Folder) discard(s shelf, id string) error {
	if err := os.Remove(f.path(s, id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Newer returns an error if a grant or a request is passed over because a newer Beam wrote it.
func (f Folder) Newer() error {
	for _, s := range []shelf{requests, grants} {
		for _, id := range f.ids(s) {
			if _, err := read[jsontext.Value](f.path(s, id)); versioned.IsNewer(err) {
				return err
			}
		}
	}
	return nil
}

// Tidy removes what has expired.
func (f Folder) Tidy() {
	for _, s := range []shelf{requests, grants, marks} {
		list[jsontext.Value](f, s)
	}
}
