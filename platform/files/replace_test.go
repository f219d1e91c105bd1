//go:build unix

package files_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/must"
)

func wantFile(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	data, readErr := os.ReadFile(path)
	info, err := os.Lstat(path)
	must.Succeed(t, readErr, err)
	if string(data) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, data, info.Mode(), content, mode)
	}
}

func TestReplaceKeepsModeAndLeavesNothingBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, files.Replace("a", []byte("one"), 0o640))
	wantFile(t, "a", "one", 0o640)
	must.Succeed(t, files.ReplaceUnsynced("a", []byte("two"), 0o600))
	wantFile(t, "a", "two", 0o640)
	if names, _ := os.ReadDir("."); len(names) != 1 {
		t.Errorf("the folder holds %v", names)
	}
}

func TestReplaceWritesThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.MkdirAll("dotfiles/agent", 0o700), os.Symlink("dotfiles/agent", "agent"),
		os.Symlink("../second", "agent/first"), os.Symlink("real", "dotfiles/second"))
	for _, content := range []string{"to a dangling link", "to a whole one"} {
		must.Succeed(t, files.Replace("agent/first", []byte(content), 0o600))
		wantFile(t, "dotfiles/real", content, 0o600)
	}
}

func TestReplaceRefusesLoopsAndSpecialFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, os.Symlink("loop", "loop"), syscall.Mkfifo("fifo", 0o600), os.Mkdir("folder", 0o700))
	for _, path := range []string{"loop", "fifo", "folder", "missing/file"} {
		if files.Replace(path, nil, 0o600) == nil {
			t.Errorf("%s was replaced", path)
		}
	}
}

func TestLockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := files.TryLock(path)
	must.Succeed(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := files.Lock(ended, path); !errors.Is(err, files.ErrLocked) {
		t.Fatalf("a second holder got %v", err)
	}
	go func() { _ = first.Close() }()
	second, err := files.Lock(t.Context(), path)
	must.Succeed(t, err)
	must.Succeed(t, second.Close())
}

func TestAWriteClearsAwayWhatAKilledOneLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	old, ahead, fresh, busy := files.TempName(), files.TempName(), files.TempName(), files.TempName()
	must.Succeed(t, os.Mkdir(busy, 0o700))
	for path, age := range map[string]time.Duration{old: 2 * time.Hour, ahead: -2 * time.Hour, fresh: 0, busy + "/file": 0, ".beam-record": 2 * time.Hour} {
		must.Succeed(t, os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	}
	must.Succeed(t, os.Chtimes(busy, time.Time{}, time.Now().Add(-2*time.Hour)), files.Replace("a", nil, 0o600))
	for path, stays := range map[string]bool{old: false, ahead: false, fresh: true, busy + "/file": true, ".beam-record": true} {
		if _, err := os.Lstat(path); (err == nil) != stays {
			t.Errorf("%s should stay: %v, and has %v", path, stays, err)
		}
	}
}

func TestCreateTakesOnlyAFreeName(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Succeed(t, files.Create("a", []byte("one"), 0o700), os.Symlink("nothing", "link"))
	for _, path := range []string{"a", "link"} {
		if err := files.Create(path, []byte("two"), 0o600); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: %v", path, err)
		}
	}
	wantFile(t, "a", "one", 0o700)
	if names, _ := os.ReadDir("."); len(names) != 2 {
		t.Errorf("the folder holds %v", names)
	}
}

func TestAnErrorNamesTheFileThatWasMeant(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := files.Replace("missing/a", nil, 0o600); err == nil || err.Error() != "write missing/a: no such file or directory" {
		t.Error(err)
	}
}

func TestAdviseGivesOneNextStep(t *testing.T) {
	for message, step := range map[string]string{
		"write /a: " + syscall.ENOSPC.Error():             "; free some space on that disk",
		"write /a: " + syscall.EDQUOT.Error():             "; free some space on that disk",
		"save it: mkdir /a: read-only file system":        "; make that disk writable",
		"open /a: permission denied":                      "; check the owner and permissions of that file and its folder",
		"open /a: permission denied; run it as root":      "",
		"listen tcp :80: bind: permission denied":         "",
		"open /a/permission denied: no such file or path": "",
	} {
		if got := files.Advise(message); got != message+step {
			t.Errorf("got %q, want %q", got, message+step)
		}
	}
}
