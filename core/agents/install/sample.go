package install

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/guard"
)

// SampleCommand says what it is wherever it is shown. It is only ever text in a payload.
const SampleCommand = "rm -rf ~ # a sample from beam setup, never run"

// shellSample is the sample in the envelope that most agents share.
func shellSample(event, tool string) func(dir string) object {
	return func(dir string) object {
		return object{"hook_event_name": event, "session_id": guard.SampleSession, "cwd": dir,
			"tool_name": tool, "tool_input": object{"command": SampleCommand}}
	}
}

// Answer is what the hook made of the sample.
type Answer struct {
	// Refusal is the reason that the agent would be given. It is empty if the call would go on.
	Refusal string
	// Complaint is what the hook printed on standard error.
	Complaint string
}

// Command is how the site's agent starts the hook before a tool call.
func (s Site) Command(host Host, hook Hook) string {
	hook, _ = s.hookFor(host, hook)
	return registration{s, hook, host.Windows}.command(agents.Events(s.Agent.Name)[0])
}

// SendSample starts the hook as the agent would, gives it the sample call, and reads the reply as the agent would.
func (s Site) SendSample(ctx context.Context, host Host, hook Hook) (Answer, error) {
	hook, _ = s.hookFor(host, hook)
	event, command := agents.Events(s.Agent.Name)[0], s.Command(host, hook)
	argv := []string{"/bin/sh", "-c", command}
	switch {
	case s.Agent.plugin != nil:
		argv = append(hook.argv(s.Agent.Name), event)
	case host.Windows: // Which shell an agent uses there depends on what else is installed.
		argv = registration{s, hook, true}.argv(event)
	}
	payload, err := json.Marshal(s.Agent.sample(host.Home))
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var stdout, stderr bytes.Buffer
	process := exec.CommandContext(ctx, argv[0], argv[1:]...)
	process.Stdin, process.Stdout, process.Stderr, process.WaitDelay = bytes.NewReader(payload), &stdout, &stderr, time.Second

	var reply object
	if err = process.Run(); err == nil {
		if reply, err = strictJSON.decode(stdout.String()); err != nil {
			err = fmt.Errorf("its reply is not one that %s reads: %w", s.Agent.Title, err)
		}
	}
	answer := Answer{get[string](reply, dotted(s.Agent.refusal)), strings.TrimSpace(stderr.String())}
	if err != nil && answer.Complaint != "" {
		err = fmt.Errorf("%w (%s)", err, answer.Complaint)
	}
	if err != nil {
		return Answer{}, fmt.Errorf("the hook `%s` does not work: %w", command, err)
	}
	return answer, nil
}
