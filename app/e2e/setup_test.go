//go:build e2e

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestSetupFromADownloadOutlivesIt(t *testing.T) {
	sandboxed(t, func() {
		run(t, "mv", home+"/.local/bin", "/tmp/download")
		wantContains(t, run(t, "/tmp/download/beam", "setup", "--yes"), "agents get a copy")
		check(t, os.RemoveAll("/tmp/download"))

		makeProject(t, project)
		seen := claude.run(t, unchecked, claude.shell("rm -rf src"))
		wantContains(t, seen.results[0], "Beam (loss.delete)")
	})
}

func inTerminal(t *testing.T, typed, command string) string {
	t.Helper()
	return run(t, "sh", "-c", `echo "$1" | script -qec "$2" /dev/null`, "sh", typed, command)
}

func TestInARealTerminal(t *testing.T) {
	sandboxed(t, func() {
		shown := inTerminal(t, "y", "beam setup")
		wantContains(t, shown, "Go ahead?")
		wantContains(t, shown, "\x1b[1;31mstopped")
		wantContains(t, read(t, claude.hookFile), "beam-hook")
		if shown = inTerminal(t, "", "NO_COLOR=1 beam log"); strings.Contains(shown, "\x1b") || !strings.Contains(shown, "deny") {
			t.Errorf("with NO_COLOR: %q", shown)
		}
	})
}

func TestPurgeTakesACodeAndLeavesNothing(t *testing.T) {
	sandboxed(t, func() {
		run(t, "beam", "setup", "--yes")
		makeProject(t, project)
		run(t, "sh", "-c", `echo "$1" | beam-hook claude`, "sh", `{"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}}`)
		run(t, "beam", "log")
		run(t, "sh", "-c", "echo value | beam key set sample")
		write(t, home+"/.config/fyne/com.beamguard.beam/preferences.json", "{}")

		cmd := exec.CommandContext(t.Context(), "script", "-qec", "beam uninstall --purge", "/dev/null")
		keys, keysErr := cmd.StdinPipe()
		screen, screenErr := cmd.StdoutPipe()
		check(t, errors.Join(keysErr, screenErr, cmd.Start()))
		words := bufio.NewScanner(screen)
		words.Split(bufio.ScanWords)
		for words.Scan() {
			if words.Text() == "Type" && words.Scan() {
				fmt.Fprintln(keys, words.Text())
			}
		}
		check(t, cmd.Wait())
		if left := run(t, "find", home, "-path", project, "-prune", "-o", "-print"); left != home+"\n"+home+"/.local\n"+home+"/.local/bin\n" {
			t.Errorf("left behind:\n%s", left)
		}
	})
}
