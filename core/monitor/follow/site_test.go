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
