//go:build unix

package install

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/must"
)

func writeProgram(path, script string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700))
}

func TestFindHook(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must.Succeed(t, err)
	t.Chdir(root)
	for _, dir := range []string{"cellar/1.0", "other", "checkout/bin"} {
		must.Succeed(t, writeProgram(dir+"/beam", ""), writeProgram(dir+"/beam-hook", ""))
	}
	must.Succeed(t, writeProgram("alone/beam", ""), os.MkdirAll("checkout/cmd/beam-hook", 0o700), os.Mkdir("bin", 0o700), os.Mkdir("mine", 0o700),
		os.Symlink("../cellar/1.0/beam", "bin/beam"), os.Symlink("../cellar/1.0/beam-hook", "bin/beam-hook"),
		os.Symlink("../cellar/1.0/beam", "mine/beam"), os.Symlink("cellar/1.0", "current"))
	host, state := Host{LookPath: exec.LookPath}, root+"/state"

	for name, c := range map[string]struct{ invokedAs, path, want string }{
		"by its path":                 {"other/beam", "none", "other/beam-hook"},
		"linked, found on PATH":       {"beam", "bin", "bin/beam-hook"},
		"linked, not on PATH":         {"bin/beam", "other", "bin/beam-hook"},
		"in a linked folder":          {"current/beam", "none", "current/beam-hook"},
		"by its versioned path":       {"cellar/1.0/beam", "bin", "bin/beam-hook"},
		"only beam is linked":         {"mine/beam", "none", "cellar/1.0/beam-hook"},
		"a stranger's hook on PATH":   {"cellar/1.0/beam", "other", "cellar/1.0/beam-hook"},
		"built in a checkout, copied": {"checkout/bin/beam", "none", "state/bin/beam-hook"},
	} {
		t.Setenv("PATH", filepath.Join(root, c.path))
		executable, err := exec.LookPath(c.invokedAs)
		must.Succeed(t, err)
		executable, _ = filepath.Abs(executable)
		hook, err := FindHook(host, executable, c.invokedAs, state)
		must.Succeed(t, err, hook.Place())
		if _, err := exec.LookPath(hook.Path); err != nil || hook.Path != filepath.Join(root, c.want) {
			t.Errorf("%s: got %s (%v), want %s", name, hook.Path, err, c.want)
		}
	}
	if hook, _ := FindHook(host, root+"/other/beam", "beam", "/lasting/.beam"); hook.Path != "/lasting/.beam/bin/beam-hook" {
		t.Errorf("a hook in the temp folder is registered as %s", hook.Path)
	}
	if _, err := FindHook(host, root+"/alone/beam", "beam", state); err == nil || !strings.Contains(err.Error(), "make install") {
		t.Errorf("with no hook: %v", err)
	}
}

func TestCommandReachesTheHookUnchanged(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir := root + "/x" + rapid.StringMatching("[-a é'\"$`\\\\!*?~#&;(){}=]{0,8}").Draw(t, "name")
		hook := Hook{Path: dir + "/beam-hook", StateDir: dir + "/.beam"}
		command := claude.Site(testHost(root)).Command(Host{}, hook)
		if err := writeProgram(hook.Path, `printf '%s|' "$@"`); err != nil {
			t.Fatal(err)
		}
		shell := exec.Command("/bin/sh", "-c", command)
		shell.Dir, shell.Env = root, []string{}
		got, err := shell.Output()
		if err != nil || string(got) != "claude|--home|"+hook.StateDir+"|" || !startsHook(command, "claude") {
			t.Fatalf("%s printed %q (%v)", command, got, err)
		}
	})
}

func TestSampleFindsOutABrokenHook(t *testing.T) {
	host := testHost(t.TempDir())
	hook := Hook{Path: host.Home + "/beam-hook", StateDir: host.Home}
	for script, want := range map[string]string{
		"echo hello":            "not one that Claude Code reads",
		"echo oops >&2; exit 3": "exit status 3 (oops)",
	} {
		must.Succeed(t, writeProgram(hook.Path, script))
		if _, err := claude.Site(host).SendSample(t.Context(), host, hook); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", script, err)
		}
	}
}
