package undo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/repo/gittest"
)

type rig struct {
	*gittest.Dir
	folder Folder
	limits Limits
}

func newRig(t testing.TB) *rig {
	home := gittest.Home(t)
	return &rig{home.Sub("work"), In(home.Path(".beam")), Limits{Enabled: true, MaxBytes: 1 << 20, Keep: time.Hour}}
}

func (r *rig) look(name string) *Survey {
	s := Look(loss.NewAssessor(r.Home), loss.Takings{Files: []loss.Query{{Path: r.Path(name), Scope: loss.OnDisk}}})
	s.Precious = true
	return s
}

func (r *rig) save(name string) Coverage {
	c, err := r.folder.Save(name, Call{Subject: name}, r.look(name), r.limits)
	r.Must(err)
	return c
}

func (r *rig) subjects() string {
	calls, err := r.folder.List()
	r.Must(err)
	var names []string
	for _, call := range calls {
		names = append(names, call.Subject)
	}
	return strings.Join(names, " ")
}

func (r *rig) latest() *Record {
	calls, err := r.folder.List()
	r.Must(err)
	record, err := r.folder.Open(calls[0].ID)
	r.Must(err)
	return record
}

func (r *rig) onDisk() (bytes int64) {
	r.Must(filepath.Walk(string(r.folder), func(_ string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return err
	}))
	return bytes
}

func filler(kilobytes int) string { return strings.Repeat("0123456789abcdef", kilobytes<<6) }

func TestTheOldestCallsMakeRoom(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		r.Write(name, filler(280))
		if c := r.save(name); !c.Whole || r.onDisk() > r.limits.MaxBytes {
			t.Errorf("%s: %+v, with %d bytes on disk", name, c, r.onDisk())
		}
	}
	if got := r.subjects(); got != "e d c" {
		t.Errorf("kept %q", got)
	}
}

func TestCallsExpireWithNoService(t *testing.T) {
	r := newRig(t)
	r.Write("a", "a\n", "b", "b\n")
	r.save("a")
	r.Must(os.WriteFile(filepath.Join(string(r.folder), "torn"), []byte("half a record"), 0o600))
	r.Must(os.Chtimes(filepath.Join(string(r.folder), "torn"), time.Time{}, time.Now().Add(-2*tidyEvery)))
	// The tally says that the folder was last gone through long ago.
	tally, err := os.ReadFile(filepath.Join(string(r.folder), tallyName))
	r.Must(err)
	clear(tally[8:16])
	r.Must(os.WriteFile(filepath.Join(string(r.folder), tallyName), tally, 0o600))
	r.limits.Keep = time.Nanosecond
	r.save("b")
	if entries, _ := os.ReadDir(string(r.folder)); r.subjects() != "b" || len(entries) != 2 {
		t.Errorf("kept %q in %v", r.subjects(), entries)
	}
	if r.Must(r.folder.Tidy(r.limits)); r.subjects() != "" {
		t.Errorf("Tidy kept %q", r.subjects())
	}
}

func TestWhatDoesNotFitIsNamed(t *testing.T) {
	r := newRig(t)
	r.Write("data/dump.sql", filler(1536), "data/notes.md", "notes\n", "data/table.csv", filler(200))
	promised := r.folder.Cover(r.look("data"), r.limits)
	if promised.Whole || promised.Text != "`beam undo` does not cover dump.sql (1.5 MB), as its limit is 1 MB; the rest will be saved." || r.subjects() != "" {
		t.Errorf("%+v", promised)
	}
	saved, record := r.save("data"), r.latest()
	defer record.Close()
	if saved.Whole || !strings.HasSuffix(saved.Text, "the rest is saved.") || record.Files != 2 || !strings.Contains(record.NotCovered, "dump.sql") {
		t.Errorf("%+v\n%+v", saved, record.Call)
	}
	if only := r.save("data/dump.sql"); only.Text != "`beam undo` does not cover dump.sql (1.5 MB), as its limit is 1 MB." || r.subjects() != "data" {
		t.Errorf("%+v, and saved %q", only, r.subjects())
	}

	routine := r.look("data/table.csv")
	routine.Precious = false
	if c := r.folder.Cover(routine, r.limits); c.Whole || !strings.Contains(c.Text, "a routine call may take 128 KB") {
		t.Errorf("%+v", c)
	}
	r.limits.Enabled = false
	if c := r.save("data/notes.md"); !c.Destroys || c.Whole || !strings.Contains(c.Text, "turned off") || r.subjects() != "data" {
		t.Errorf("%+v", c)
	}
}

func TestAFailureToSaveIsNotCalledSaved(t *testing.T) {
	r := newRig(t)
	r.Write("a", "a\n", "../.beam", "a file where the folder belongs")
	if c, err := r.folder.Save("key", Call{}, r.look("a"), r.limits); err == nil || c.Whole || !strings.Contains(c.Text, "saving failed") {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestRoutineCallsDoNotPushOutAnOnlyCopy(t *testing.T) {
	r := newRig(t)
	r.Write("thesis", filler(300), "table.csv", filler(100))
	r.save("thesis")
	for range 30 {
		edit := r.look("table.csv")
		edit.Precious = false
		_, err := r.folder.Save("edit", Call{Subject: "edit"}, edit, r.limits)
		r.Must(err)
	}
	if got := r.subjects(); !strings.HasSuffix(got, "edit edit thesis") || r.onDisk() > r.limits.MaxBytes {
		t.Errorf("kept %q in %d bytes", got, r.onDisk())
	}
}

func TestCallsAtOnceAreAllKept(t *testing.T) {
	r := newRig(t)
	r.Write("a", "a\n")
	var all sync.WaitGroup
	for i := range 32 {
		all.Go(func() {
			if _, err := r.folder.Save(fmt.Sprint(i%8), Call{Subject: "a"}, r.look("a"), r.limits); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := strings.Count(r.subjects(), "a"); got != 32 {
		t.Errorf("%d calls were kept", got)
	}
}

func TestCopiesAreExactAndDamageIsSeen(t *testing.T) {
	r := newRig(t)
	r.limits.MaxBytes = 64 << 20
	large := filler(3<<10) + "end"
	r.Write("data/large", large, "data/small", "the small file")
	r.save("data")
	// The copy must not follow its original.
	r.Write("data/large", "changed")
	record := r.latest()
	defer record.Close()
	var small File
	for _, file := range record.Saved {
		var content bytes.Buffer
		if name := filepath.Base(file.Path); name == "small" {
			small = file
		} else if name == "large" && (record.Read(file.Copy, &content) != nil || content.String() != large) {
			t.Errorf("read %d bytes of %d", content.Len(), len(large))
		}
	}
	t.Logf("cloned: %v", r.onDisk() > record.head.end()+1<<20)
	r.Must(record.Read(small.Copy, io.Discard))
	_, err := record.file.WriteAt([]byte("x"), small.Copy.at)
	if r.Must(err); !errors.Is(record.Read(small.Copy, io.Discard), ErrDamaged) {
		t.Error("a changed byte was not seen")
	}
}

func FuzzRecord(f *testing.F) {
	r := newRig(f)
	r.Dir = gittest.New(f)
	r.Commit("a/b", "b\n")
	r.Write("a/c", "c\n")
	r.save(".")
	r.Must(r.folder.MarkRan("."))
	whole, err := os.ReadFile(filepath.Join(string(r.folder), keyName(".")))
	r.Must(err)
	record := r.latest()
	r.Must(record.Close())
	f.Add(whole[:headSize+64])
	f.Add(whole[headSize+record.head.content:])
	f.Fuzz(func(t *testing.T, data []byte) {
		// The checksums would keep nearly every input from the table's reader.
		var table Record
		c := &codec{data: data, reading: true}
		table.readTable(c)
		if table.aftermath(c); len(table.Lines()) > len(data) {
			t.Errorf("%d lines from %d bytes", len(table.Lines()), len(data))
		}
		folder := Folder(t.TempDir())
		err := os.WriteFile(filepath.Join(string(folder), "record"), data, 0o600)
		if _, listErr := folder.List(); err != nil || listErr != nil {
			t.Error(err, listErr)
		}
	})
}

func TestCallsKeepTheirOrderWhenTheClockIsSetBack(t *testing.T) {
	r := newRig(t)
	r.Write("a", "a\n", "b", "b\n", "c", "c\n")
	for i, name := range []string{"a", "b"} {
		r.save(name)
		then, record := time.Now().Add(time.Duration(1+i)*time.Minute), r.latest()
		r.Must(errors.Join(record.Close(), r.folder.changeHead(record.Call, func(h *head) { h.ran = then.UnixNano() })))
	}
	r.Must(os.Chtimes(filepath.Join(string(r.folder), tallyName), time.Time{}, time.Now().Add(2*time.Minute)))
	r.save("c")
	r.Must(r.folder.MarkRan("c"))
	calls, err := r.folder.List()
	if InOrderRun(calls); err != nil || calls[0].Subject+calls[1].Subject+calls[2].Subject != "cba" {
		t.Errorf("%+v, %v", calls, err)
	}
}

func TestARecordThatCannotBeReadIsToldOf(t *testing.T) {
	for content, wasSaved := range map[string]bool{"garbage": true, firstLine + "cut": true, "": false, strings.Repeat("\x00", 200): false} {
		r := newRig(t)
		r.Write("../.beam/undo/record", content)
		if err := r.folder.Unreadable(time.Now().Add(-time.Hour)); errors.Is(err, ErrDamaged) != wasSaved {
			t.Errorf("%q, since an hour: %v", content, err)
		}
		if err := r.folder.Unreadable(time.Time{}); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "record") {
			t.Errorf("%q, ever: %v", content, err)
		}
	}
}
