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
