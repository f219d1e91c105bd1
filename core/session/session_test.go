package session

import (
	"slices"
	"testing"
	"time"
)

func memoryOf(parts ...[]byte) *Memory {
	return NewMemory(func() []byte { return slices.Concat(parts...) })
}

func TestMade(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(1_000_000+seconds, 0) }
	m := memoryOf(Begin("/app"),
		Proposed("1", at(0), Plan{Creates: []string{"/app/out"}, Keeps: []string{"/app/out/notes"}}), Finished("1", at(10), 0, nil),
		Proposed("2", at(20), Plan{Creates: []string{"/app/refused"}}),
		// The person took from 30 to 90 to approve this one.
		Proposed("3", at(30), Plan{}), Finished("3", at(100), 10*time.Second, []File{{"/app/new", at(95)}, {"/app/moved", at(-50)}}))
	for _, row := range []struct {
		path    string
		changed int64
		want    bool
	}{
		{"/app/out/a", 5, true}, {"/app/out/a", 95, true}, {"/app/new", 95, true},
		{"/app/out/a", 15, false}, {"/app/out/a", 50, false}, {"/app/out/notes/a", 5, false}, {"/app/output", 5, false},
		{"/app/refused", 21, false}, {"/app/moved", 95, false}, {"/app/new", 99, false},
	} {
		if got := m.Made(row.path, at(row.changed), at(row.changed)); got != row.want {
			t.Errorf("%s changed at %d: got %v", row.path, row.changed, got)
		}
	}
}

func FuzzRecords(f *testing.F) {
	f.Add("/app/a \"b\"\n\xff", []byte("keeps 0 \"1\" \"/torn"))
	f.Fuzz(func(t *testing.T, path string, torn []byte) {
		if got, ok := Start(slices.Concat(Begin(path), []byte("\n"), torn, Begin("/later"))); !ok || got != path {
			t.Errorf("got %q, want %q", got, path)
		}
		if kept := memoryOf(torn, Proposed(path, time.Now(), Plan{Keeps: []string{path}})).Kept(); !slices.Contains(kept, path) {
			t.Errorf("a torn record hid the next: %q", kept)
		}
	})
}
