// Package samples holds a frozen sample of each format that Beam stores, for tests. Beam itself wrote them, but for the files
// that only people write. They are never changed: a new version of a format adds a sample, and the old one must still open.
//
// Every key in them is made up.
package samples

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned"
)

// Files has the samples. In v1, the folder state is a person's ~/.beam.
//
//go:embed all:v1
var Files embed.FS

// Made is just after the samples were written.
var Made = time.Date(2027, 1, 5, 17, 59, 0, 0, time.UTC)

// Copy returns a private copy of v1, with what was compressed unpacked, and the state folder in it.
func Copy(t *testing.T) (dir, stateDir string) {
	t.Helper()
	dir = t.TempDir()
	must.Succeed(t, fs.WalkDir(Files, "v1", func(name string, entry fs.DirEntry, _ error) error {
		path, packed := strings.CutSuffix(filepath.Join(dir, name[len("v1"):]), ".gz")
		if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		data := must.Get(Files.ReadFile(name))
		if packed {
			data = must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(data)))))
		}
		return os.WriteFile(path, data, 0o600)
	}))
	return dir, filepath.Join(dir, "state")
}

// Then runs a test with the clock at Made, when nothing in the samples had expired.
func Then(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(Made))
		test(t)
	})
}

// Whole fails the test unless what was read holds all of a JSON sample, or of the member of it that the names lead to.
func Whole(t *testing.T, read any, sample []byte, names ...string) {
	t.Helper()
	var got, want any
	must.Succeed(t, json.Unmarshal(must.Get(json.Marshal(read)), &got), json.Unmarshal(sample, &want))
	for _, name := range names {
		members, _ := want.(map[string]any)
		want = members[name]
	}
	if want == nil || !holds(got, want) {
		t.Errorf("part of the sample was lost:\n got %v\nwant %v", got, want)
	}
}

// holds lets got have more members, which a later version may add.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for name := range want {
			if !holds(members[name], want[name]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		for i := range want {
			if len(items) != len(want) || !holds(items[i], want[i]) {
				return false
			}
		}
		return true
	}
	return reflect.DeepEqual(got, want)
}

// MakeNewer turns a copy of a sample into a later Beam's, and returns its content. The version is its first digit.
func MakeNewer(t *testing.T, path string) []byte {
	t.Helper()
	data := must.Get(os.ReadFile(path))
	data[bytes.IndexAny(data, "0123456789")] = '9'
	must.Succeed(t, os.WriteFile(path, data, 0o600))
	return data
}

// Refused fails the test unless each use of a later Beam's file says that it is one, and leaves it as it was.
func Refused(t *testing.T, path string, uses ...func() error) {
	t.Helper()
	newer := MakeNewer(t, path)
	for i, use := range uses {
		if err := use(); !versioned.IsNewer(err) {
			t.Errorf("use %d of a newer %s gave %v", i, filepath.Base(path), err)
		}
		if now, err := os.ReadFile(path); !bytes.Equal(now, newer) {
			t.Errorf("use %d changed a newer %s: %v", i, filepath.Base(path), err)
		}
	}
}

// Err returns the error of a call that also has a value.
func Err[T any](_ T, err error) error { return err }
