//go:build e2e

package e2e

import (
	"context"
	"errors"
	"os/exec"
	"testing"
	"time"
)

// agent is a real agent's program, and how its model asks for the common tools.
type agent struct {
	name string
	api  api
	// hookFile is where `beam setup` registers the hook.
	hookFile string
	// hookFailed is what the agent says of a hook that it cannot start, if it does not name the program.
	hookFailed string

	shell     func(command string) call
	readFile  func(path string) call
	writeFile func(path, content string) call

	// configure writes the person's own settings, before Beam is set up. The model's address comes later, in urlVariable.
	configure func(t *testing.T, permissions permissions)
	// trust, if set, takes the step that `beam setup` leaves to the person.
	trust func(t *testing.T)
	// command runs the agent on a prompt, with nobody there to answer a question.
	command func(t *testing.T, url, prompt string, permissions permissions) []string
}

const urlVariable = "MODEL_URL"

// permissions says whether the agent's own permission checks are on.
type permissions bool

const (
	// With the agent's checks off, only Beam can stop a call.
	unchecked permissions = false
	checked   permissions = true
)

// run has the agent go through a script in the current folder.
func (a agent) run(t *testing.T, permissions permissions, script ...call) transcript {
	t.Helper()
	seen := a.prompt(t, "Do the work.", permissions, script...)
	seen.wantWholeScript(t)
	return seen
}

// prompt takes no notice of the exit code, as some agents fail once anything has been refused.
func (a agent) prompt(t *testing.T, prompt string, permissions permissions, script ...call) transcript {
	t.Helper()
	m := startModel(t, a.api, script)
	t.Setenv(urlVariable, m.url)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	argv := a.command(t, m.url, prompt, permissions)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = 10 * time.Second
	printed, err := cmd.CombinedOutput()
	if ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("%s: %v\n%s", a.name, err, printed)
	}
	return m.transcript(string(printed))
}

func pick[T any](permissions permissions, ifChecked, ifUnchecked T) T {
	if permissions == checked {
		return ifChecked
	}
	return ifUnchecked
}
