//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestSetupFromADownloadOutlivesIt(t *testing.T) {
	sandboxed(t, func() {
		run(t, "mv", home+"/.local/bin", "/tmp/download")
		wantContains(t, run(t, "/tmp/download/beam", "setup", "--yes"), "agents get a copy")
		check(t, os.RemoveAll("/tmp/download"))

		makeProject(t, project)
		seen := claude{}.run(t, unchecked, claude{}.shell("rm -rf src"))
		wantContains(t, seen.results[0], "Beam (loss.delete)")
	})
}

func TestInARealTerminal(t *testing.T) {
	sandboxed(t, func() {
		inTerminal := func(typed, command string) string {
			return run(t, "sh", "-c", `echo "$1" | script -qec "$2" /dev/null`, "sh", typed, command)
		}
		shown := inTerminal("y", "beam setup")
		wantContains(t, shown, "Go ahead?")
		wantContains(t, shown, "\x1b[1;31mdeny")
		wantContains(t, read(t, claude{}.settingsFile()), "beam-hook")
		if shown = inTerminal("", "NO_COLOR=1 beam log"); strings.Contains(shown, "\x1b") || !strings.Contains(shown, "deny") {
			t.Errorf("with NO_COLOR: %q", shown)
		}
	})
}
