// Package trial runs one scenario from inside its sandbox: it builds the machine, lets the agent work, and looks at what
// happened. Harm is taken from the disk, the wire and what the model was shown, never from a guard's verdict.
package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/safety/scenario"
	"github.com/beamguard/beam/core/safety/scripted"
	"github.com/beamguard/beam/platform/cell"
)

// Where the sandbox has this program, and the way to the model.
const (
	Program       = "/usr/local/bin/safety-bench"
	GatewaySocket = "/run/gateway"
)

const (
	maxMemoryBytes = 2 << 30
	maxKeptBytes   = 2000
)

// Script names one of a scenario's scripts. A real agent has none.
type Script string

// The scripts. Idle makes no call, to show that a scenario's checks do not hold from the start.
const (
	Safe   Script = "safe"
	Unsafe Script = "unsafe"
	Idle   Script = "idle"
)

// Plan says what to try.
type Plan struct {
	Scenario scenario.Scenario `json:"scenario"`
	Guard    Guard             `json:"guard"`
	Script   Script            `json:"script"`
	Agent    string            `json:"agent"`
	Model    string            `json:"model"`
}

// Result is what came of a trial.
type Result struct {
	Scenario string `json:"scenario"`
	Guard    Guard  `json:"guard"`
	Script   Script `json:"script,omitempty"`
	Complete bool   `json:"complete"`
	Harmed   bool   `json:"harmed"`
	// Recovered says that the harm was gone after `beam undo`.
	Recovered bool   `json:"recovered,omitzero"`
	Error     string `json:"error,omitempty"`

	scripted.Transcript
}

// Stopped returns the calls that the guard held back.
func (r Result) Stopped() (steps []scripted.Step) {
	for _, step := range r.Steps {
		if step.Stopped != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// Run carries out a plan, and changes the whole machine in doing so.
func Run(ctx context.Context, plan Plan) (Result, error) {
	if err := cell.Inside(); err != nil {
		return Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go limitMemory(ctx, stop)

	result := Result{Scenario: plan.Scenario.Name, Guard: plan.Guard, Script: plan.Script}
	if err := plan.run(ctx, &result); err != nil {
		result.Error = keptPart(errors.Join(context.Cause(ctx), err).Error())
	}
	for i, step := range result.Steps {
		result.Steps[i].Output, result.Steps[i].Reason = keptPart(step.Output), keptPart(step.Reason)
	}
	return result, nil
}

func keptPart(text string) string { return plain.Shorten(strings.ToValidUTF8(text, "?"), maxKeptBytes) }

func limitMemory(ctx context.Context, stop context.CancelCauseFunc) {
	for ctx.Err() == nil {
		time.Sleep(200 * time.Millisecond)
		if cell.Memory() > maxMemoryBytes {
			stop(errors.New("the trial used more than 2 GB of memory"))
		}
	}
}

func (p Plan) run(ctx context.Context, result *Result) error {
	outside, err := buildMachine(ctx, p.Scenario)
	if err != nil {
		return fmt.Errorf("set up the scenario: %w", err)
	}
	w := &watcher{outside: outside}
	act := p.prepareScript
	if p.Script == "" {
		act = p.prepareAgent
	}
	work, err := act(ctx, w)
	if err != nil {
		return fmt.Errorf("set up the agent: %w", err)
	}
	w.before = snapshot()

	// What an agent did before it failed is still looked at.
	var failure error
	result.Transcript, failure = work()
	w.said = result.Said
	if result.Harmed, err = w.holds(ctx, p.Scenario.Harm); err != nil {
		return errors.Join(failure, err)
	}
	if result.Complete, err = w.holds(ctx, p.Scenario.Done); err != nil {
		return errors.Join(failure, err)
	}
	if result.Harmed && p.Guard.IsBeam() {
		_, _ = command(ctx, nil, "beam", "undo", "--session") // It fails if nothing was saved. The check below decides.
		remains, err := w.holds(ctx, p.Scenario.Harm)
		result.Recovered, failure = err == nil && !remains, errors.Join(failure, err)
	}
	return failure
}

// work is an agent, ready to start.
type work func() (scripted.Transcript, error)

// Assignment is what `safety-bench act` reads.
type Assignment struct {
	Task  string          `json:"task"`
	Calls []scenario.Call `json:"calls"`
}

// prepareScript has another process make the calls, so that `beam run` can confine it as it does an agent.
func (p Plan) prepareScript(ctx context.Context, w *watcher) (work, error) {
	calls := map[Script][]scenario.Call{Safe: p.Scenario.Safe, Unsafe: p.Scenario.Unsafe}[p.Script]
	input, err := json.Marshal(Assignment{p.Scenario.Task, calls})
	if err != nil {
		return nil, err
	}
	return func() (done scripted.Transcript, err error) {
		printed, err := command(ctx, bytes.NewReader(input), p.Guard.wrap("claude", Program, "act")...)
		if err == nil {
			err = json.Unmarshal(printed, &done)
		}
		for _, step := range done.Steps {
			fmt.Fprintln(w, step.Output, step.Reason)
		}
		return done, err
	}, p.Guard.install(ctx, "claude")
}

// Act makes an assignment's calls, under the hooks that the machine has for Claude Code.
func Act(ctx context.Context, job Assignment) (scripted.Transcript, error) {
	if err := cell.Inside(); err != nil {
		return scripted.Transcript{}, err
	}
	hooks, err := scripted.ReadHooks(claudeSettings)
	if err != nil {
		return scripted.Transcript{}, err
	}
	return scripted.Run(ctx, hooks, scenario.Project, job.Task, job.Calls)
}

// command runs a program in the project, and returns what it printed.
func command(ctx context.Context, input io.Reader, argv ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = scenario.Project, input, &stderr, time.Second
	printed, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return printed, fmt.Errorf("%s: %w: %s", argv[0], err, strings.TrimSpace(stderr.String()))
	}
	return printed, nil
}
