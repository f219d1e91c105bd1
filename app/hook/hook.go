// Package hook is the program that an agent starts on every tool call. Agents run the call when a hook crashes or is
// late, so whatever goes wrong here, the agent gets a valid reply in time, and it is "ask".
package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/paths"
)

const (
	// MaxPayload is the largest payload that is read.
	MaxPayload = 16 << 20
	// deadline is for input that never ends and disks that hang. Analysis is bounded by counts and never comes near it.
	deadline  = 20 * time.Second
	collectAt = 256 << 20

	usage = `Usage: beam-hook claude [--home DIR]

Reads one hook payload from an agent and answers it. "beam setup" registers it;
to try a command by hand, use: beam explain 'rm -rf build'`
)

// Main runs the hook and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		fmt.Fprintln(stdout, usage)
		return 0
	}
	// The process is over in milliseconds, so collecting garbage is only worth it when there is a great deal.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(collectAt)
	agent, stateDir, err := parseArgs(args)
	if err != nil {
		fmt.Fprintf(stderr, "beam-hook: %v\n\n%s\n", err, usage)
		return 2 // The one code on which agents hold the call back.
	}
	// With no home there is nowhere to keep a record, and the call is still judged.
	stateDir, _ = paths.State(stateDir)
	h := &hook{agent: agent, gate: guard.New(stateDir, os.Environ()), stdout: stdout, stderr: stderr}
	h.serve(stdin, deadline)
	return 0
}

func parseArgs(args []string) (agent agents.Protocol, stateDir string, err error) {
	for i := 0; i < len(args); i++ {
		named, isAgent := agents.Named(args[i])
		switch dir, joined := strings.CutPrefix(args[i], "--home="); {
		case isAgent:
			agent = named
		case joined:
			stateDir = dir
		case args[i] == "--home" && i+1 < len(args):
			i++
			stateDir = args[i]
		default:
			return nil, "", fmt.Errorf("unknown argument %q", args[i])
		}
	}
	if agent == nil {
		return nil, "", errors.New("name the agent that is calling")
	}
	return agent, stateDir, nil
}

type gate interface {
	Check(action.Action) (policy.Decision, error)
	Refuse(a action.Action, why string) (policy.Decision, error)
	Observe(action.Event) error
}

type hook struct {
	agent          agents.Protocol
	gate           gate
	stdout, stderr io.Writer
	replied        sync.Once
}

// serve answers one payload within the time limit.
func (h *hook) serve(stdin io.Reader, limit time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		h.handle(stdin)
	}()
	select {
	case <-done:
	case <-time.After(limit):
		h.reply(policy.Refuse("Beam got no answer from its input or the disk in time"), nil)
	}
}

func (h *hook) handle(stdin io.Reader) {
	defer func() {
		if cause := recover(); cause != nil {
			h.reply(policy.Refuse("Beam failed on this call"), fmt.Errorf("%v", cause))
		}
	}()
	payload, tooLarge := readPayload(stdin)
	event, err := h.agent.Decode(payload)
	if tooLarge {
		err = fmt.Errorf("the payload is larger than %d MB", MaxPayload>>20)
	}
	switch {
	case event.Stage != action.BeforeTool:
		h.reply(policy.Decision{}, h.gate.Observe(event))
	case err != nil:
		h.reply(h.gate.Refuse(event.Action, err.Error()))
	default:
		if event.Action.Dir == "" {
			event.Action.Dir, _ = os.Getwd()
		}
		h.reply(h.gate.Check(event.Action))
	}
}

// readPayload returns the payload, or the start of one that is too large. An error in reading leaves it incomplete,
// which decoding then reports.
func readPayload(stdin io.Reader) (payload []byte, tooLarge bool) {
	var buffer bytes.Buffer
	if n, _ := buffer.ReadFrom(io.LimitReader(stdin, MaxPayload+1)); n > MaxPayload {
		// The agent may take a broken pipe for a failed hook, so the rest is read, up to a point.
		_, _ = io.CopyN(io.Discard, stdin, 16*MaxPayload)
		return buffer.Bytes()[:1<<16], true
	}
	return buffer.Bytes(), false
}

func (h *hook) reply(decision policy.Decision, problem error) {
	h.replied.Do(func() {
		if reply := h.agent.Reply(decision); len(reply) > 0 {
			_, _ = h.stdout.Write(reply)
		}
		if problem != nil {
			fmt.Fprintln(h.stderr, "beam-hook: this call was not recorded:", plain.Line(problem.Error()))
		}
	})
}
