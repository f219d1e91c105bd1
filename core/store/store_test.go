package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/platform/must"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	must.Succeed(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func take(t testing.TB, s *Store, want Taken) {
	t.Helper()
	if taken, err := s.Intake(t.Context()); err != nil || taken != want {
		t.Fatalf("took %+v, want %+v (%v)", taken, want, err)
	}
}

func list(t testing.TB, s *Store, filter Filter) (string, Mark) {
	t.Helper()
	var subjects []string
	mark, err := s.Each(t.Context(), filter, func(r journal.Record) error {
		subjects = append(subjects, r.Subject)
		return nil
	})
	must.Succeed(t, err)
	return strings.Join(subjects, " "), mark
}

func writeSegment(t testing.TB, dir, text string) {
	t.Helper()
	must.Succeed(t, os.MkdirAll(journal.Dir(dir), 0o700))
	must.Succeed(t, os.WriteFile(filepath.Join(journal.Dir(dir), "2020-01-01.0.jsonl"), []byte(text), 0o600))
}

func TestFilters(t *testing.T) {
	dir, now := filepath.Join(t.TempDir(), "a #%20&é'"), time.Now()
	ago := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
	for _, entry := range []journal.Entry{
		{Subject: "c", Time: ago(2), Agent: "codex", Verdict: "ask", Rule: "loss.git"},
		{Subject: "a", Time: ago(4), Agent: "claude", Verdict: "allow"},
		{Subject: "d", Time: ago(1), Agent: "claude", Verdict: "ask", Rule: "loss.delete"},
		{Subject: "b", Time: ago(3), Agent: "claude", Verdict: "deny", Rule: "wipe"},
	} {
		must.Succeed(t, journal.Append(dir, entry))
	}
	s := open(t, dir)
	take(t, s, Taken{Entries: 4})
	take(t, s, Taken{})
	for want, filter := range map[string]Filter{
		"a b c d": {},
		"c d":     {Limit: 2},
		"a b d":   {Agents: []string{"claude"}},
		"b c d":   {Verdicts: []string{"ask", "deny"}},
		"b":       {Rules: []string{"wipe"}},
		"b c":     {Since: ago(3), Until: ago(1)},
		"c":       {Verdicts: []string{"ask"}, Until: ago(1), Limit: 1},
		"":        {Agents: []string{"x') OR 1=1 --"}},
	} {
		if got, _ := list(t, s, filter); got != want {
			t.Errorf("%+v gave %q, want %q", filter, got, want)
		}
	}

	_, mark := list(t, s, Filter{})
	must.Succeed(t, journal.Append(dir, journal.Entry{Subject: "late", Time: ago(9)}))
	take(t, s, Taken{Entries: 1})
	if got, _ := list(t, s, Filter{After: mark}); got != "late" {
		t.Errorf("after the mark came %q", got)
	}
}

func TestNewerEntryIsKeptWhole(t *testing.T) {
	const line = `{"v":7,"id":{"n":1},"time":12,"verdict":"quarantine","mood":["x"]}`
	dir := t.TempDir()
	writeSegment(t, dir, line+"\n{\"v\":1,\"id\":\"to\n"+line+"\n")
	s := open(t, dir)
	take(t, s, Taken{Entries: 1, Damaged: 1})
	take(t, s, Taken{})
	var got string
	_, err := s.Each(t.Context(), Filter{Verdicts: []string{"quarantine"}}, func(r journal.Record) error {
		got += string(r.JSON)
		return nil
	})
	if err != nil || got != line {
		t.Fatal(got, err)
	}
}

func TestRetention(t *testing.T) {
	dir, moment := t.TempDir(), time.Now().Truncate(time.Second)
	s := open(t, dir)
	must.Succeed(t, journal.Append(dir, journal.Entry{Subject: "old", Time: moment.AddDate(0, 0, -91)}))
	must.Succeed(t, journal.Append(dir, journal.Entry{Subject: "0", Time: moment.AddDate(0, 0, -89)}))
	take(t, s, Taken{Entries: 2})
	got, before := list(t, s, Filter{})
	if got != "0" {
		t.Fatalf("by age, kept %q", got)
	}
	for i := 1; i <= 8; i++ {
		must.Succeed(t, journal.Append(dir, journal.Entry{Subject: strconv.Itoa(i), Time: moment.Add(time.Duration(i) * time.Second)}))
	}
	take(t, s, Taken{Entries: 8})
	_, after := list(t, s, Filter{})
	s.keep.bytes = int64(after-before) / 8 * 3
	take(t, s, Taken{})
	take(t, s, Taken{}) // What was dropped is still in the journal, and must not come back.
	must.Succeed(t, os.RemoveAll(journal.Dir(dir)))
	take(t, s, Taken{})
	if got, _ := list(t, s, Filter{}); got != "6 7 8" {
		t.Fatalf("by size, kept %q", got)
	}
	if cursors, err := s.cursors(t.Context()); err != nil || len(cursors) != 0 {
		t.Fatal("cursors outlived their segments:", cursors, err)
	}
}

func TestEverythingIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	dir := filepath.Join(t.TempDir(), "state")
	must.Succeed(t, journal.Append(dir, journal.Entry{}))
	take(t, open(t, dir), Taken{Entries: 1})
	_, err := os.Stat(Path(dir) + "-wal")
	must.Succeed(t, err)
	must.Succeed(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestDamagedStoreNamesAWayOutThatWorks(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"not a database": func([]byte) []byte { return bytes.Repeat([]byte("junk"), 2000) },
		"cut short":      func(data []byte) []byte { return data[:len(data)/2] },
		"pages wiped":    func(data []byte) []byte { clear(data[4096:]); return data },
		"row garbled":    func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(`"subject":`), []byte(`"subject"?`)) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must.Succeed(t, journal.Append(dir, journal.Entry{Subject: "kept"}))
			s := open(t, dir)
			take(t, s, Taken{Entries: 1})
			must.Succeed(t, s.Close())
			data, err := os.ReadFile(Path(dir))
			must.Succeed(t, err)
			must.Succeed(t, os.WriteFile(Path(dir), damage(data), 0o600))

			if s, err = Open(t.Context(), dir); err == nil {
				_, err = s.Each(t.Context(), Filter{}, func(journal.Record) error { return nil })
				must.Succeed(t, s.Close())
			}
			if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), Path(dir)) {
				t.Fatal(err)
			}
			must.Succeed(t, os.Rename(Path(dir), Path(dir)+".bad"))
			take(t, open(t, dir), Taken{Entries: 1})
		})
	}
}

func TestNewerSchemaIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	_, err := open(t, dir).db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	must.Succeed(t, err)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "update Beam") {
		t.Fatal(err)
	}
}
