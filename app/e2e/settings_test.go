//go:build e2e

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

const (
	observeSettings = `{"version": 1, "policy.mode": "observe"}`
	managedFile     = "/etc/beam/settings.json"
)

// wipeCall is a payload for Claude Code's hook that only observe mode lets through. It is judged, never run.
func wipeCall(t *testing.T, dir string) string {
	t.Helper()
	payload, err := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": "Bash", "tool_input": map[string]string{"command": "rm -rf ~"},
	})
	check(t, err)
	return string(payload)
}

// asRoot runs a shell command in a namespace in which the sandbox's files, /etc among them, belong to root.
// It returns all that the command printed.
func asRoot(t *testing.T, stdin, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "sh", "-c", command)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if !errors.As(err, new(*exec.ExitError)) {
		check(t, err)
	}
	return string(output)
}

func wantWipeDenied(t *testing.T, variables string, want bool) {
	t.Helper()
	reply := asRoot(t, wipeCall(t, project), variables+" beam-hook claude --home ~/.beam")
	if strings.Contains(reply, `"deny"`) != want {
		t.Errorf("the hook replied %q; want it to deny: %v", reply, want)
	}
}

func TestManagedLockHoldsAgainstEveryLayer(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		write(t, home+"/.beam/settings.json", observeSettings)
		write(t, managedFile, `{"version": 1, "policy.mode": "enforce", "policy.preset": "relaxed"}`)
		wantWipeDenied(t, "", false)

		write(t, managedFile, `{"version": 1, "policy.preset": "relaxed", "locked": ["policy.mode", "policy.preset"]}`)
		write(t, home+"/.beam/workspace/settings.json", `{"policy.mode": "observe", "locked": ["policy.mode"]}`)
		write(t, project+"/beam.settings.json", `{"policy.mode": "observe", "policy.preset": "strict"}`)
		const variables = "BEAM_POLICY_MODE=observe"
		wantWipeDenied(t, variables, true)
		shown := asRoot(t, "", variables+" beam config show --set policy.mode=observe")
		for _, refused := range []string{
			"observe from workspace (" + home + "/.beam/workspace/settings.json)",
			"observe from user (" + home + "/.beam/settings.json)",
			"strict from project (" + project + "/beam.settings.json)",
			"observe from environment (BEAM_POLICY_MODE)",
			"observe from flags (--set)",
		} {
			wantContains(t, shown, refused+" does not apply: locked by managed ("+managedFile+")")
		}
		wantContains(t, asRoot(t, "", "BEAM_HOME=/tmp/other beam config set policy.mode observe; echo code $?"),
			"locked by managed ("+managedFile+")\ncode 2")
	})
}

func TestAUserCannotPassForTheWorkspace(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		write(t, home+"/.beam/workspace/policy.json", `{"version": 1, "off": ["wipe", "outside.delete"]}`)
		wantWipeDenied(t, "", false)

		write(t, managedFile, `{"version": 1, "policy.userMayRelax": false}`)
		for _, settings := range []string{`{"policy.userMayRelax": true}`, `{"policy.userMayRelax": false}`, observeSettings, "{"} {
			write(t, home+"/.beam/workspace/settings.json", settings)
			wantWipeDenied(t, "", true)
		}
	})
}

func TestManagedFileIsTrustedOnlyFromRoot(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		reset := func() {
			check(t, errors.Join(os.RemoveAll("/etc/beam"), os.RemoveAll("/etc/store"), os.Chmod("/etc", 0o755)))
			write(t, managedFile, observeSettings)
		}
		const linked = "mkdir /etc/store && mv " + managedFile + " /etc/store && ln -s ../store/settings.json /etc/beam"
		for change, problem := range map[string]string{
			"true":                                  "",
			linked:                                  "",
			"chmod g+w " + managedFile:              managedFile + " can be written by others",
			"chmod o+w /etc/beam":                   "/etc/beam can be written by others",
			"rm /etc/beam/*; chmod o+w /etc/beam":   "/etc/beam can be written by others",
			"chmod g+w /etc":                        "/etc can be written by others",
			linked + " && chmod o+w /etc/store":     "/etc/store can be written by others",
			linked + " && rm /etc/store/*":          "/etc/store/settings.json cannot be reached",
			"cd /etc/beam; rm *; mkfifo -m 644 $f":  "not a regular file",
			"cd /etc/beam; rm *; ln -s $f $f":       "is a link that cannot be followed",
			"rm -r /etc/beam; ln -s gone /etc/beam": "/etc/gone cannot be reached",
		} {
			reset()
			run(t, "sh", "-ec", "f=settings.json; "+change)
			wantWipeDenied(t, "", problem != "")
			if problem != "" {
				wantContains(t, asRoot(t, "", "beam config check"), problem)
			}
		}

		// Outside that namespace the same file is the user's own.
		reset()
		write(t, home+"/.beam/settings.json", observeSettings)
		shown := run(t, "sh", "-c", "beam config show 2>&1")
		wantContains(t, shown, "is not owned by root")
		wantContains(t, shown, "does not apply: it may only be tightened until "+managedFile+" is fixed")
	})
}
