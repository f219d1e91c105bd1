// Package gittest makes repositories for tests with the real git, away from the user's own configuration. A step that
// fails ends the test.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Dir is a folder below a temporary home.
type Dir struct {
	Root, Home string
	Env        []string // added to git's environment
	t          testing.TB
}

// Home returns an empty temporary home.
func Home(t testing.TB) *Dir {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &Dir{Root: home, Home: home, t: t}
}

// New returns a repository on the branch main, with no commit. The options go to git init.
func New(t testing.TB, options ...string) *Dir {
	t.Helper()
	return Home(t).Init("app", options...)
}

// Init makes a repository below d.
func (d *Dir) Init(name string, options ...string) *Dir {
	d.t.Helper()
	d.Git(append([]string{"init", "-q", "-b", "main", name}, options...)...)
	return d.Sub(name)
}

// Push gives the repository a remote named origin that has its current branch.
func (d *Dir) Push() {
	d.t.Helper()
	remote := Home(d.t).Init("origin.git", "--bare")
	d.Git("remote", "add", "origin", remote.Root)
	d.Git("push", "-qu", "origin", "HEAD")
}

// Sub returns another folder, relative to d.
func (d *Dir) Sub(name string) *Dir { return &Dir{Root: d.Path(name), Home: d.Home, t: d.t} }

// Path returns the absolute form of a slash-separated path.
func (d *Dir) Path(name string) string { return filepath.Join(d.Root, name) }

// Try runs git and returns its output without the last newline.
func (d *Dir) Try(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{
		"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsync=none",
	}, args...)...)
	cmd.Dir = d.Root
	cmd.Env = append([]string{"HOME=" + d.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}, d.Env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out) + stderr.String(), err
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Git is Try for a command that must succeed.
func (d *Dir) Git(args ...string) string {
	d.t.Helper()
	out, err := d.Try(args...)
	if err != nil {
		d.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return out
}

// Write writes files, given as pairs of path and content, and makes their folders.
func (d *Dir) Write(pairs ...string) {
	d.t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		d.Must(os.MkdirAll(filepath.Dir(d.Path(pairs[0])), 0o755))
		d.Must(os.WriteFile(d.Path(pairs[0]), []byte(pairs[1]), 0o644))
	}
}

// Commit writes files and commits everything.
func (d *Dir) Commit(pairs ...string) {
	d.t.Helper()
	d.Write(pairs...)
	d.Git("add", "-A")
	d.Git("commit", "-q", "--allow-empty", "-m", "Change "+strings.Join(pairs[:min(1, len(pairs))], ""))
}

// Read returns a file's content.
func (d *Dir) Read(name string) []byte {
	d.t.Helper()
	data, err := os.ReadFile(d.Path(name))
	d.Must(err)
	return data
}

// Touch sets a file's modification time.
func (d *Dir) Touch(name string, when time.Time) {
	d.t.Helper()
	d.Must(os.Chtimes(d.Path(name), when, when))
}

// Must ends the test on an error.
func (d *Dir) Must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}
