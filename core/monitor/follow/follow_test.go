package follow

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/must"
)

func TestHistoryIsNotRead(t *testing.T) {
	s := newSite(t, "*")
	for _, name := range []string{"a.log.2", "a.log.1", "a.log", "other"} {
		s.append(name, strings.Repeat("history of "+name+"\n", 100))
	}
	s.compress("a.log.2")
	s.compress("other")
	line := s.lines(1)
	s.append("a.log", line[:9])
	s.poll()
	s.append("a.log", line[9:])
	s.rename("a.log.2.gz", "a.log.3.gz")
	s.rename("a.log.1", "a.log.2")
	s.compress("a.log.2")
	s.copyTruncate("a.log", "a.log.1")
	s.wantEachLineOnce()
}

func TestFilesThatAppearLater(t *testing.T) {
	s := newSite(t, "plain.log", "*/*.log", "*.gz")
	s.poll()
	s.write("plain.log", 3)
	s.write("one/a.log", 3)
	s.write("delivered", 50)
	s.compress("delivered")
	s.wantEachLineOnce()
	s.kill()
	s.write("two/a.log.1", 3)
	s.write("two/a.log", 3)
	s.wantEachLineOnce()
	s.wantNotices("*.log matches no file", "*.gz matches no file", "plain.log does not exist", "plain.log is being read now")
}

func TestWriterThatDoesNotAppend(t *testing.T) {
	s := newSite(t, "a.log")
	file, err := os.Create(s.path("a.log"))
	must.Succeed(s.t, err)
	defer file.Close()
	s.poll()
	for i := range 4 {
		_, err = file.WriteString(s.lines(6000))
		must.Succeed(s.t, err)
		s.wantEachLineOnce()
		_, err = file.WriteString(s.lines(10))
		must.Succeed(s.t, err)
		s.copyTruncate("a.log", fmt.Sprintf("a.log-2027010%d", i))
	}
	s.wantEachLineOnce()
}

func TestLastLineWaitsForItsEnd(t *testing.T) {
	s := newSite(t, "a.log")
	s.pace.linger = 0
	s.poll()
	s.append("a.log", "one\r\ntw")
	s.poll()
	s.kill()
	s.append("a.log", "o\n\nthree")
	if s.poll(); !slices.Equal(s.read, []string{"one", "two"}) {
		t.Errorf("read %q", s.read)
	}
	s.rename("a.log", "a.log.1")
	s.append("a.log", "four\n")
	if s.poll(); !slices.Equal(s.read, []string{"one", "two", "three", "four"}) {
		t.Errorf("read %q", s.read)
	}
}

func TestColumnsAreRepeatedAfterARestart(t *testing.T) {
	s := newSite(t, "u_ex.log")
	s.append("u_ex.log", "#Software: IIS\r\n#Fields: a\r\n1\r\n#Fields: a b\r\n1 2\r\n")
	s.poll()
	s.kill()
	s.append("u_ex.log", "3 4\r\n")
	if s.poll(); !slices.Equal(s.read, []string{"#Fields: a b", "#Fields: a b", "3 4"}) {
		t.Errorf("read %q", s.read)
	}
}

func TestPositionsWaitForBeforeSave(t *testing.T) {
	s := newSite(t, "a.log")
	s.write("a.log", 0)
	s.poll()
	s.refuse = errors.New("the store is full")
	s.write("a.log", 5)
	s.wantEachLineOnce()
	s.wantNotices("positions.json positions are not being saved")
	s.kill()
	s.read, s.refuse = nil, nil
	s.wantEachLineOnce()
	if bytes.Contains(s.content("state/positions.json"), []byte("line 0")) {
		t.Error("the log's text was saved")
	}
}

func TestBacklogIsSavedAsItIsRead(t *testing.T) {
	s := newSite(t, "a.log")
	s.pace.save = time.Hour
	s.poll()
	s.f.saveTook = 0
	s.write("a.log", 2*saveEvery/50)
	s.poll()
	s.kill()
	s.read = nil
	if s.poll(); len(s.read) > len(s.written)*2/3 {
		t.Errorf("%d of %d lines were read again", len(s.read), len(s.written))
	}
}

func TestTroubleIsSaidOnce(t *testing.T) {
	s := newSite(t, "folder", "a.log", "b.log")
	must.Succeed(s.t, os.Mkdir(s.path("folder"), 0o700))
	s.append("state/positions.json", `{"version":1,"sources":[null]}`)
	s.write("a.log", 0)
	s.append("b.log", "\xff\xfea\x00\n\x00")
	s.poll()
	s.f.pace.quiet = 0
	s.poll()
	s.f.pace.quiet, s.f.pace.gap = usualPace().quiet, -1
	s.write("a.log", 1)
	s.poll()
	must.Succeed(s.t, os.Remove(s.path("a.log")))
	s.poll()
	s.wantNotices("positions.json is damaged", "folder cannot be read: not a regular file", "b.log cannot be read: it is UTF-16",
		"a.log has not grown", "a.log is growing again", "a.log does not exist")
}

func TestOldMatchesOfAGlobAreNoTrouble(t *testing.T) {
	s := newSite(t, "*.log")
	s.pace.quiet, s.pace.gap = 0, -1
	s.append("monday.log", "history\n")
	must.Succeed(s.t, os.Chtimes(s.path("monday.log"), time.Time{}, time.Now().AddDate(0, 0, -1)))
	s.append("tuesday.log", "history\n")
	s.poll()
	must.Succeed(s.t, os.Remove(s.path("monday.log")))
	s.poll()
	s.wantNotices("tuesday.log has not grown")
}

func TestRunRefuses(t *testing.T) {
	s := newSite(t)
	s.append("newer.json", `{"version":2}`)
	for want, options := range map[string]Options{
		"no log file":  {},
		"syntax error": {Patterns: []string{"["}},
		"newer Beam":   {Patterns: []string{"a"}, StateFile: s.path("newer.json")},
	} {
		if err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
