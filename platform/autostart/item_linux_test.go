package autostart

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

// trialHome returns a function that lists the files in a new home. With no PATH, no service manager is ever called.
func trialHome(t *testing.T, systemd bool) (list func() string) {
	home, run := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_RUNTIME_DIR", run)
	if systemd {
		must.Succeed(t, os.MkdirAll(run+"/systemd/private", 0o700))
	}
	return func() string {
		var names []string
		must.Succeed(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, strings.TrimPrefix(path, home+"/.config/"))
			}
			return err
		}))
		return strings.Join(names, " ")
	}
}

var (
	headless = Item{Argv: []string{"/bin/beam", "service", "run"}}
	tray     = Item{Argv: []string{"/bin/beam-tray"}, Desktop: true}
)

func TestThereIsOneLoginItem(t *testing.T) {
	const unit, entry = "systemd/user/beam.service systemd/user/default.target.wants/beam.service", "autostart/beam.desktop"
	list := trialHome(t, true)
	for _, step := range []struct {
		item Item
		want string
	}{{headless, unit}, {headless, unit}, {tray, entry}, {headless, unit}} {
		must.Succeed(t, Register(t.Context(), step.item))
		found, _ := Find()
		if list() != step.want || !found.Runs(step.item.Argv) || found.Runs([]string{"/other"}) || found.Disabled || found.Place != Place(step.item) {
			t.Fatalf("after %v: %s; %+v", step.item, list(), found)
		}
	}
	must.Succeed(t, Remove(t.Context()))
	must.Succeed(t, Remove(t.Context()))
	if _, found := Find(); found || list() != "" {
		t.Errorf("left: %s", list())
	}
}

func TestAnItemThatWasSwitchedOffStaysOff(t *testing.T) {
	for _, line := range []string{"Hidden=true\n", "X-GNOME-Autostart-enabled = false\r\n"} {
		trialHome(t, false)
		must.Succeed(t, Register(t.Context(), headless))
		found, _ := Find()
		must.Succeed(t, os.WriteFile(found.Place, []byte(found.content+line), 0o600))
		for _, item := range []Item{headless, tray} {
			must.Succeed(t, Register(t.Context(), item))
			if found, _ = Find(); !found.Disabled || !found.Runs(item.Argv) {
				t.Errorf("after %v: %+v", item, found)
			}
		}
	}
}

func TestAStartedCommandInheritsNothing(t *testing.T) {
	trialHome(t, false)
	t.Setenv("API_KEY", "fake")
	t.Setenv("DISPLAY", ":1")
	log := filepath.Join(t.TempDir(), "log")
	ended, err := Start(t.Context(), []string{"/bin/sh", "-c", "env >&2"}, []string{"DISPLAY=:2", "LD_PRELOAD=x.so"}, log)
	must.Succeed(t, err)
	must.Succeed(t, <-ended)
	env, _ := os.ReadFile(log)
	for text, want := range map[string]bool{"API_KEY": false, "LD_PRELOAD": false, "DISPLAY=:2\n": true, "PWD=/\n": true, systemPath: true, "HOME=": true} {
		if strings.Contains(string(env), text) != want {
			t.Errorf("want %q: %v, in:\n%s", text, want, env)
		}
	}
}
