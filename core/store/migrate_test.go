package store

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// withStep makes this a later Beam, which has one more migration, until the function that it returns is called.
func withStep(t *testing.T, statements string) (back func()) {
	t.Helper()
	later := fstest.MapFS{"migrations/99999_later.sql": {Data: []byte("-- +goose Up\n" + statements)}}
	names, _ := fs.Glob(embedded, "migrations/*")
	for _, name := range names {
		data, _ := embedded.ReadFile(name)
		later[name] = &fstest.MapFile{Data: data}
	}
	migrations, back = later, func() { migrations = embedded }
	t.Cleanup(back)
	return back
}

// lastSeq opens a store and reads a value from it.
func lastSeq(t *testing.T, dir string) (seq int64, err error) {
	s, err := Open(t.Context(), dir)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	err = s.db.QueryRowContext(t.Context(), `SELECT last_seq FROM intake`).Scan(&seq)
	return seq, err
}

func TestAStepRunsOnceAndWhollyOrNotAtAll(t *testing.T) {
	const step = "UPDATE intake SET last_seq = last_seq + 7;\n"
	dir := t.TempDir()
	want := func(wanted int64, problem string) {
		t.Helper()
		if seq, err := lastSeq(t, dir); seq != wanted || (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Fatalf("got %d, %v; want %d, %q", seq, err, wanted, problem)
		}
	}
	want(0, "")

	back := withStep(t, step+"DROP TABLE absent;")
	want(0, "absent")
	back()
	want(0, "")

	back = withStep(t, step)
	want(7, "")
	want(7, "")
	back()
	want(0, "newer Beam")
	withStep(t, step)
	want(7, "")
}
