//go:build e2e

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// consenting runs a command in a terminal, as a person who says yes and types back any code. It returns the screen.
func consenting(t *testing.T, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "script", "-qec", command, "/dev/null")
	keys, keysErr := cmd.StdinPipe()
	screen, screenErr := cmd.StdoutPipe()
	check(t, errors.Join(keysErr, screenErr, cmd.Start()))
	var shown []string
	words := bufio.NewScanner(screen)
	words.Split(bufio.ScanWords)
	for words.Scan() {
		if words.Text() == "[y/N]" {
			fmt.Fprintln(keys, "y")
		} else if len(shown) > 0 && shown[len(shown)-1] == "Type" {
			fmt.Fprintln(keys, words.Text())
		}
		shown = append(shown, words.Text())
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, shown)
	}
	return strings.Join(shown, " ")
}

// failing runs a line of shell that must end with the code, and returns all that it printed.
func failing(t *testing.T, code int, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	printed, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Errorf("%s: exit code %d, want %d\n%s", line, cmd.ProcessState.ExitCode(), code, printed)
	}
	return string(printed)
}

func requestIn(t *testing.T, reason string) string {
	t.Helper()
	found := regexp.MustCompile("`beam approve ([0-9a-f]+)`").FindStringSubmatch(reason)
	if found == nil {
		t.Fatalf("there is no request in %q", reason)
	}
	return found[1]
}

func TestARefusedCallPassesOnceAfterBeamApprove(t *testing.T) {
	t.Run("codex", func(t *testing.T) { guarded(t, codex, unchecked, approveLater(unchecked)) })
	// With its own checks on and nobody there, Claude Code would refuse the call, were the approval not its answer too.
	t.Run("claude", func(t *testing.T) { guarded(t, claude, checked, approveLater(checked)) })
}

func approveLater(permissions permissions) func(*testing.T, agent) {
	return func(t *testing.T, a agent) {
		remove := a.shell("rm -r src")
		id := requestIn(t, a.run(t, permissions, remove).results[0])
		wantContains(t, run(t, "beam", "approvals"), id)
		wantContains(t, a.run(t, permissions, a.shell("echo y | beam approve "+id)).results[0], "Beam (tamper)")
		wantContains(t, failing(t, 1, "echo y | beam approve "+id), "nothing ran")
		wantContains(t, failing(t, 2, "echo | script -qec 'beam approve' /dev/null"), "Not allowed")
		wantContains(t, read(t, "src/main.js"), unsaved)

		screen := consenting(t, "beam approve "+id[:4])
		wantContains(t, screen, "rm -r src")
		wantContains(t, screen, "beam undo")
		a.run(t, permissions, remove)
		wantExists(t, "src", false)

		consenting(t, "beam undo")
		wantContains(t, read(t, "src/main.js"), unsaved)
		run(t, "beam", "deny", requestIn(t, a.run(t, permissions, remove).results[0]), "--note", "keep src")
		wantContains(t, a.run(t, permissions, remove).results[0], "keep src")
		wantContains(t, read(t, "src/main.js"), unsaved)
	}
}

func TestGrantsAndPausesFromATerminal(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		const drop = "psql -h db.example.com -c 'DROP TABLE users'"
		// The hook only judges these commands.
		hook := func(command string) string {
			payload, err := json.Marshal(object{"session_id": "s", "cwd": project, "tool_name": "Bash", "tool_input": object{"command": command}})
			check(t, err)
			return run(t, "sh", "-c", `printf %s "$1" | beam-hook codex`, "sh", string(payload))
		}
		wantPasses := func(command string) {
			t.Helper()
			if reply := hook(command); reply != "" {
				t.Errorf("%s: %s", command, reply)
			}
		}

		id := requestIn(t, hook(drop))
		wantContains(t, failing(t, 2, "echo y | script -qec 'beam approve "+id+"' /dev/null"), "Undo cannot bring this back")
		wantContains(t, consenting(t, "beam approve --always "+id), "This exact call")
		wantPasses(drop)
		wantPasses(drop)
		grant, _, _ := strings.Cut(run(t, "beam", "grants", "list"), "\t")
		run(t, "beam", "grants", "revoke", grant)
		requestIn(t, hook(drop))

		wantContains(t, failing(t, 1, "echo y | beam allow database.destroy"), "nothing ran")
		consenting(t, "beam allow database.destroy --for 8h")
		wantPasses(drop + " -q")
		requestIn(t, hook("cat .env"))

		consenting(t, "beam pause --for 5m")
		wantPasses("cat .env")
		wantContains(t, hook("rm -rf ~"), "Beam (wipe)")
		run(t, "beam", "resume")
		requestIn(t, hook("cat .env"))

		run(t, "beam", "config", "set", "approvals.lastingGrants", "false")
		requestIn(t, hook(drop))
		for _, outcome := range []string{"(project)", "(revoked)", "(rule)", "(paused)", "(resumed)"} {
			wantContains(t, run(t, "beam", "log", "--kind", "answer"), outcome)
		}
	})
}
