package follow

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/must"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(childFolder); dir != "" {
		followAsChild(dir)
	}
	os.Exit(m.Run())
}

// site is a folder of logs with a follower that the test steps, so that nothing waits on a clock.
type site struct {
	t             rapid.TB
	dir           string
	patterns      []string
	pace          pace
	f             *follower
	written, read []string
	notices       []string
	refuse        error
}

func newSite(t *testing.T, patterns ...string) *site {
	s := siteIn(t, t.TempDir(), patterns...)
	t.Cleanup(s.kill)
	return s
}

func siteIn(t rapid.TB, dir string, patterns ...string) *site {
	s := &site{t: t, dir: dir, pace: usualPace()}
	s.pace.glob, s.pace.save = 0, 0
	for _, pattern := range patterns {
		s.patterns = append(s.patterns, s.path(pattern))
	}
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

// poll starts the follower if need be, and lets it finish with what is there.
func (s *site) poll() {
	if s.f == nil {
		var err error
		s.f, err = newFollower(context.Background(), Options{
			Patterns: s.patterns, StateFile: s.path("state/positions.json"),
			Line:       func(_ string, raw []byte) { s.read = append(s.read, string(raw)) },
			Notice:     func(source, text string) { s.notices = append(s.notices, filepath.Base(source)+" "+text) },
			BeforeSave: func() error { return s.refuse },
		}, s.pace)
		must.Succeed(s.t, err)
	}
	for range 3 {
		must.Succeed(s.t, s.f.round())
	}
}

// kill ends the follower with no last save.
func (s *site) kill() {
	if s.f != nil {
		s.f.close()
	}
	s.f = nil
}

func (s *site) append(name, text string) {
	must.Succeed(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must.Succeed(s.t, err)
	_, err = file.WriteString(text)
	must.Succeed(s.t, errors.Join(err, file.Close()))
}

func (s *site) lines(n int) string {
	var text strings.Builder
	for range n {
		s.written = append(s.written, fmt.Sprintf("line %06d of a log, about as long as a short request", len(s.written)))
		text.WriteString(s.written[len(s.written)-1] + "\n")
	}
	return text.String()
}

func (s *site) write(name string, n int) { s.append(name, s.lines(n)) }

func (s *site) rename(from, to string) {
	must.Succeed(s.t, os.MkdirAll(filepath.Dir(s.path(to)), 0o700))
	must.Succeed(s.t, os.Rename(s.path(from), s.path(to)))
}

func (s *site) content(name string) []byte {
	data, err := os.ReadFile(s.path(name))
	must.Succeed(s.t, err)
	return data
}

func (s *site) copyTruncate(from, to string) {
	s.append(to, string(s.content(from)))
	must.Succeed(s.t, os.Truncate(s.path(from), 0))
}

func packed(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // A buffer takes everything.
	_ = w.Close()
	return out.Bytes()
}

func (s *site) compress(name string) {
	s.append(name+".gz", string(packed(s.content(name))))
	must.Succeed(s.t, os.Remove(s.path(name)))
}

func (s *site) link(name, target string) {
	must.Succeed(s.t, os.Symlink(s.path(target), s.path("link.tmp")))
	s.rename("link.tmp", name)
}

func (s *site) wantEachLineOnce() {
	s.t.Helper()
	s.poll()
	if read := slices.Sorted(slices.Values(s.read)); !slices.Equal(read, s.written) {
		s.t.Fatalf("wrote %d lines, read %d of which %d differ; notices: %q", len(s.written), len(read), len(slices.Compact(read)), s.notices)
	}
}

func (s *site) wantNotices(starts ...string) {
	s.t.Helper()
	if !slices.EqualFunc(s.notices, starts, strings.HasPrefix) {
		s.t.Fatalf("notices are %q, want %q", s.notices, starts)
	}
}

func TestRotationLosesAndRepeatsNothing(t *testing.T) {
	rotations := map[string]func(s *site){
		"none":       func(*site) {},
		"renamed":    func(s *site) { s.rename("a.log", "a.log.1") },
		"any name":   func(s *site) { s.rename("a.log", "kept.log") },
		"olddir":     func(s *site) { s.rename("a.log", "old/a.log.1"); s.compress("old/a.log.1") },
		"compressed": func(s *site) { s.rename("a.log", "a.log.1"); s.compress("a.log.1") },
		"dated": func(s *site) {
			s.rename("a.log", "a-2027-01-02T10-00-00.000.log")
			s.compress("a-2027-01-02T10-00-00.000.log")
		},
		"copied":    func(s *site) { s.copyTruncate("a.log", "a.log-20270102") },
		"copy only": func(s *site) { s.append("a.log.1", string(s.content("a.log"))) },
		"copied and compressed": func(s *site) {
			s.copyTruncate("a.log", "a.log.1")
			s.compress("a.log.1")
		},
		"half compressed": func(s *site) {
			s.rename("a.log", "a.log.1")
			s.append("a.log.1.gz", string(packed(s.content("a.log.1"))[:60]))
		},
		"written after the rename": func(s *site) {
			s.rename("a.log", "a.log.1")
			s.write("a.log", 1)
			s.poll()
			s.write("a.log.1", 3)
		},
		"three times": func(s *site) {
			s.rename("a.log", "a.log.3")
			s.compress("a.log.3")
			s.write("a.log.2", 40)
			s.compress("a.log.2")
			s.write("a.log.1", 2)
		},
	}
	for name, rotate := range rotations {
		for _, pattern := range []string{"a.log", "*.log", "a*"} {
			for _, before := range []int{0, 1, 100} {
				for _, dead := range []bool{false, true} {
					if before == 0 && dead && name == "any name" {
						continue // Nothing tells that file from any other.
					}
					t.Run(fmt.Sprintf("%s/%s/%d/dead=%v", name, pattern, before, dead), func(t *testing.T) {
						t.Parallel()
						s := newSite(t, pattern)
						s.write("a.log", 0)
						s.poll()
						s.write("a.log", before)
						s.poll()
						if dead {
							s.kill()
						}
						s.write("a.log", 30)
						rotate(s)
						s.write("a.log", 200)
						s.wantEachLineOnce()
						s.kill()
						s.write("a.log", 1)
						s.wantEachLineOnce()
						s.wantNotices()
					})
				}
			}
		}
	}
}

func TestAnyOrderOfRotationsAndKills(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := siteIn(r, t.TempDir(), rapid.SampledFrom([]string{"a.log", "a.log*"}).Draw(r, "pattern"))
		defer s.kill()
		s.pace.linger = rapid.SampledFrom([]time.Duration{0, time.Hour}).Draw(r, "linger")
		s.write("a.log", 0)
		s.poll()
		var copies []string // the extension of a.log.1, a.log.2, ...
		shift := func() {
			for i, ext := range slices.Backward(copies) {
				s.rename(fmt.Sprintf("a.log.%d%s", i+1, ext), fmt.Sprintf("a.log.%d%s", i+2, ext))
			}
			copies = slices.Insert(copies, 0, "")
		}
		r.Repeat(map[string]func(*rapid.T){
			"write":        func(r *rapid.T) { s.write("a.log", rapid.IntRange(1, 60).Draw(r, "lines")) },
			"poll":         func(*rapid.T) { s.wantEachLineOnce() },
			"kill":         func(*rapid.T) { s.kill() },
			"rename":       func(*rapid.T) { shift(); s.rename("a.log", "a.log.1"); s.write("a.log", 0) },
			"copytruncate": func(*rapid.T) { shift(); s.copyTruncate("a.log", "a.log.1") },
			"compress": func(*rapid.T) {
				if i := slices.Index(copies[:min(2, len(copies))], ""); i >= 0 {
					s.compress(fmt.Sprintf("a.log.%d", i+1))
					copies[i] = ".gz"
				}
			},
		})
		s.wantEachLineOnce()
		s.wantNotices()
	})
}

func TestLinkThatMoves(t *testing.T) {
	for _, patterns := range [][]string{{"current"}, {"current", "days/*"}} {
		for _, dead := range []bool{false, true} {
			s := newSite(t, patterns...)
			s.write("days/20270101.log", 0)
			s.link("current", "days/20270101.log")
			s.poll()
			s.write("current", 50)
			s.poll()
			if dead {
				s.kill()
			}
			s.write("current", 5)
			for _, day := range []string{"days/20270102.log", "days/20270103.log"} {
				s.write(day, 5)
				s.link("current", day)
			}
			s.wantEachLineOnce()
			s.link("current", "days/20270101.log")
			s.write("current", 5)
			s.wantEachLineOnce()
			s.kill()
			s.write("current", 5)
			s.wantEachLineOnce()
		}
	}
}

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

func TestOtherLogsAreNotTakenForCopies(t *testing.T) {
	s := newSite(t, "a.log")
	s.poll()
	for _, name := range []string{"a-2.log", "a.log.json", "b.log.1", "site/a.log", "site/a.log.1"} {
		s.append(name, "another log\n")
	}
	s.write("a.log", 1)
	s.wantEachLineOnce()
}

func TestTheSameLineInAnotherFileIsRead(t *testing.T) {
	s := newSite(t, "*.log")
	s.poll()
	for _, name := range []string{"a.log", "b.log"} {
		s.append(name, "same\n")
		s.poll()
	}
	s.rename("a.log", "a.log.1")
	s.append("a.log", "same\nmore\n")
	if s.poll(); !slices.Equal(s.read, []string{"same", "same", "same", "more"}) {
		t.Errorf("read %q", s.read)
	}
}

func TestDeletedAndTruncatedWithNoCopy(t *testing.T) {
	s := newSite(t, "a.log")
	s.write("a.log", 0)
	s.poll()
	s.write("a.log", 50)
	s.poll()
	must.Succeed(s.t, os.Truncate(s.path("a.log"), 0))
	s.write("a.log", 50) // the same size again
	s.wantEachLineOnce()
	s.write("a.log", 5)
	must.Succeed(s.t, os.Remove(s.path("a.log")))
	s.poll()
	s.write("a.log", 5)
	s.wantEachLineOnce()
	s.wantNotices()

	s.kill()
	must.Succeed(s.t, os.Remove(s.path("a.log")))
	s.write("a.log", 5)
	s.wantEachLineOnce()
	s.wantNotices("a.log was rotated while Beam was stopped")
}

func TestCopyThatMissedLinesAlreadyRead(t *testing.T) {
	s := newSite(t, "a.log")
	s.poll()
	s.write("a.log", 100)
	s.append("a.log.1", string(s.content("a.log")))
	s.write("a.log", 5)
	s.poll()
	must.Succeed(s.t, os.Truncate(s.path("a.log"), 0))
	s.write("a.log", 5)
	s.wantEachLineOnce()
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

func TestGzipThatArrivesSlowly(t *testing.T) {
	s := newSite(t, "*.gz")
	s.poll()
	data := string(packed([]byte(s.lines(5000))))
	s.append("a.gz", data[:len(data)/2])
	s.poll()
	s.append("a.gz", data[len(data)/2:])
	s.wantEachLineOnce()
	s.wantNotices("*.gz matches no file", "a.gz cannot be read: unexpected EOF", "a.gz is being read now")
}

func TestCopyThatCannotBeRead(t *testing.T) {
	s := newSite(t, "a.log")
	s.write("a.log", 0)
	s.poll()
	s.kill()
	s.append("a.log.1.zst", "\x28\xb5\x2f\xfd....")
	s.poll()
	s.wantNotices("a.log lines may have been missed: the rotated copy a.log.1.zst cannot be read: it is compressed with zstd")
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
