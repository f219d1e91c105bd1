package follow

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/must"
)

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
