package journal

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/must"
)

func readAll(t testing.TB, stateDir string) (records []Record, damaged int) {
	t.Helper()
	names, err := Segments(stateDir)
	must.Succeed(t, err)
	for _, name := range names {
		for cursor := (Cursor{Segment: name}); ; {
			batch, err := Read(stateDir, cursor, 500)
			must.Succeed(t, err)
			records, damaged = append(records, batch.Records...), damaged+batch.Damaged
			if batch.Next == cursor {
				break
			}
			cursor = batch.Next
		}
	}
	return records, damaged
}

func subjects(records []Record) string {
	var list []string
	for _, record := range records {
		list = append(list, record.Subject)
	}
	return strings.Join(list, " ")
}

var noon = time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)

func appendRaw(t testing.TB, stateDir string, data []byte) {
	t.Helper()
	file, _, err := standard.openSegment(Dir(stateDir), noon)
	must.Succeed(t, err)
	_, err = file.Write(data)
	must.Succeed(t, err)
	must.Succeed(t, file.Close())
}

// The entry is made by reflection, so a field added to Entry and not to appendJSON fails here.
func TestEncodingIsThatOfMarshal(t *testing.T) {
	config := rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[string]():    rapid.StringN(0, 20, maxName).AsAny(),
		reflect.TypeFor[time.Time](): rapid.Map(rapid.Int64(), func(n int64) time.Time { return time.Unix(0, n).UTC() }).AsAny(),
	}}
	rapid.Check(t, func(t *rapid.T) {
		entry := rapid.MakeCustom[Entry](config).Draw(t, "entry")
		entry.Effects = entry.Effects[:min(len(entry.Effects), maxEffects)]
		want, err := json.Marshal(entry)
		if got := entry.appendJSON(nil); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got  %s\nwant %s (%v)", got, want, err)
		}
	})
}

func TestLargestEntryIsCutAndStillRead(t *testing.T) {
	dir, huge := t.TempDir(), strings.Repeat("\x01", 1<<20)+"\xff"
	effects := slices.Repeat([]Effect{{Kind: huge, Target: huge, Program: huge, System: huge}}, 1000)
	must.Succeed(t, Append(dir, Entry{Agent: huge, Session: huge, Call: huge, Project: huge, Dir: huge, Tool: huge,
		Subject: huge, Verdict: huge, Rule: "\xff", Receipt: huge, Effects: effects}))
	records, damaged := readAll(t, dir)
	if len(records) != 1 || damaged != 0 || !strings.HasSuffix(records[0].Subject, "…") || records[0].Rule != "\ufffd" {
		t.Fatalf("read %d entries and %d damaged lines", len(records), damaged)
	}
}

func TestIDsSortByTime(t *testing.T) {
	form := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(0, rapid.Int64Range(0, 1<<62).Draw(t, "at"))
		first, twin := newID(at), newID(at)
		later := newID(at.Add(time.Duration(rapid.Int64Range(250, 1e12).Draw(t, "gap"))))
		if !form.MatchString(first) || first == twin || first >= later {
			t.Fatalf("%s, %s at the same time, %s later", first, twin, later)
		}
	})
}

func TestFirstWritersAgreeOnOneDevice(t *testing.T) {
	t.Setenv("USER", "someone-else")
	dir := filepath.Join(t.TempDir(), "new", "state")
	var writers sync.WaitGroup
	for range 32 {
		writers.Go(func() {
			if err := Append(dir, Entry{}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	records, _ := readAll(t, dir)
	if len(records) != 32 {
		t.Fatalf("read %d entries", len(records))
	}
	for _, r := range records {
		if len(r.Device) != idLength || r.Device != records[0].Device || r.User == "" || r.User == "someone-else" {
			t.Fatalf("device %q and user %q, beside device %q", r.Device, r.User, records[0].Device)
		}
	}
}

func TestTornDeviceFileHeals(t *testing.T) {
	dir := t.TempDir()
	must.Succeed(t, os.WriteFile(filepath.Join(dir, "device"), []byte("\nv1 0193"), 0o600))
	first, err := deviceID(dir)
	must.Succeed(t, err)
	if second, _ := deviceID(dir); len(first) != idLength || second != first {
		t.Fatalf("%q, then %q", first, second)
	}
}

func TestTornLineSparesItsNeighbours(t *testing.T) {
	whole := (&Entry{Version: 1, ID: "x", Subject: "torn é"}).appendJSON(nil)
	for cut := 1; cut < len(whole); cut++ {
		dir := t.TempDir()
		must.Succeed(t, standard.append(dir, Entry{Subject: "before"}, noon))
		appendRaw(t, dir, whole[:cut])
		if records, damaged := readAll(t, dir); subjects(records) != "before" || damaged != 0 {
			t.Fatalf("cut at %d: a line that may still be finished gave %q, %d damaged", cut, subjects(records), damaged)
		}
		must.Succeed(t, standard.append(dir, Entry{Subject: "after"}, noon))
		if records, damaged := readAll(t, dir); subjects(records) != "before after" || damaged != 1 {
			t.Fatalf("cut at %d: %q, %d damaged", cut, subjects(records), damaged)
		}
	}
}

func TestOverlongLineIsSkipped(t *testing.T) {
	dir := t.TempDir()
	appendRaw(t, dir, append(bytes.Repeat([]byte{' '}, 2*maxLine), `{"v":1,"id":"x","subject":"tail"}`...))
	must.Succeed(t, standard.append(dir, Entry{Subject: "after"}, noon))
	if records, damaged := readAll(t, dir); subjects(records) != "after" || damaged != 1 {
		t.Fatalf("%q, %d damaged", subjects(records), damaged)
	}
}

func TestDecode(t *testing.T) {
	for line, want := range map[string]bool{
		`{"v":1,"id":"a","subject":"s"}`:                    true,
		`{"v":1,"id":"a","subject":"s","added":[1]}`:        true,
		`{"time":5,"effects":{"a":1},"v":2,"subject":"s"}`:  true,
		`{"v":1,"id":"a","subject":"s","time":"yesterday"}`: false,
		`{"v":1,"subject":"s"}`:                             false,
		`{"id":"a","subject":"s"}`:                          false,
		`{"v":2,"subject":"s"`:                              false,
		`null`:                                              false,
	} {
		record, ok := Decode([]byte(line))
		if ok != want || (ok && (record.Subject != "s" || string(record.JSON) != line)) {
			t.Errorf("%s gave %+v, %v", line, record.Entry, ok)
		}
	}
}

func TestCursorDoesNotCarryOverToANewFileOfTheSameName(t *testing.T) {
	dir := t.TempDir()
	must.Succeed(t, standard.append(dir, Entry{Subject: "old"}, noon))
	first, err := Read(dir, Cursor{Segment: "2030-01-31.0.jsonl"}, maxLine)
	must.Succeed(t, err)
	must.Succeed(t, os.RemoveAll(Dir(dir)))
	must.Succeed(t, standard.append(dir, Entry{Subject: "one"}, noon))
	must.Succeed(t, standard.append(dir, Entry{Subject: "two"}, noon))
	second, err := Read(dir, first.Next, maxLine)
	must.Succeed(t, err)
	if got := subjects(second.Records); got != "one two" {
		t.Fatal(got)
	}
}

func TestOldDaysGoWithoutAReader(t *testing.T) {
	dir := t.TempDir()
	for _, age := range []int{45, 31, 30, 1, 0} {
		must.Succeed(t, standard.append(dir, Entry{Subject: strconv.Itoa(age)}, noon.AddDate(0, 0, -age)))
		must.Succeed(t, os.WriteFile(filepath.Join(Dir(dir), "2001-01-01.notes"), nil, 0o600))
	}
	if records, _ := readAll(t, dir); subjects(records) != "30 1 0" {
		t.Fatal(subjects(records))
	}
}

func TestSizeIsBoundedWithoutAReader(t *testing.T) {
	small := limits{days: 30, segmentBytes: 2000, totalBytes: 16000}
	for _, gap := range []time.Duration{0, 20 * time.Minute} {
		dir := t.TempDir()
		for i := range 600 {
			must.Succeed(t, small.append(dir, Entry{Subject: strconv.Itoa(i)}, noon.Add(time.Duration(i)*gap)))
			var total int64
			entries, _ := os.ReadDir(Dir(dir))
			for _, entry := range entries {
				info, err := entry.Info()
				must.Succeed(t, err)
				total += info.Size()
			}
			// Two segments may each run over by their last entry.
			if total > small.totalBytes+500 {
				t.Fatalf("%d bytes after %d entries", total, i)
			}
		}
		records, _ := readAll(t, dir)
		if got := subjects(records); len(records) < 50 || !strings.HasSuffix(got, "596 597 598 599") {
			t.Fatalf("kept %s", got)
		}
	}
}

func TestUnusableFolderIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must.Succeed(t, os.WriteFile(path, nil, 0o600))
	if err := Append(path, Entry{}); err == nil || !strings.Contains(err.Error(), path) {
		t.Fatal(err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("{\"v\":2,\"time\":1}\r\n\n{\"v\":1,\"id\":\"a\"}\n{\"v\":1,"))
	f.Fuzz(func(t *testing.T, junk []byte) {
		dir := t.TempDir()
		appendRaw(t, dir, junk)
		must.Succeed(t, standard.append(dir, Entry{Subject: "last"}, noon))
		if records, _ := readAll(t, dir); len(records) == 0 || records[len(records)-1].Subject != "last" {
			t.Fatalf("read %q", subjects(records))
		}
	})
}
