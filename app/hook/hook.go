// Package hook is the program that an agent starts on every tool call. Agents run the call when a hook crashes or is
// late, so whatever goes wrong here, the agent gets a valid reply in time: "ask", or "deny" where it cannot ask.
// A failure at any other event changes nothing.
package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beamguard/beam/app/run/relay"
	"github.com/beamguard/beam/app/wiring"
	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/account"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/process"
	"github.com/beamguard/beam/platform/sandbox/supervisor"
)

const (
	// MaxPayload is the largest payload that is read.
	MaxPayload = 16 << 20
	// deadline is for input that never ends and disks that hang. Analysis is bounded by counts and never comes near it.
	// The shortest wait of any agent is that of Beam's plugins, 12 seconds at events other than a call.
	deadline = 10 * time.Second
	// callDeadline takes its place once a tool call has been read, which may wait for a person and for undo's copies.
	callDeadline = guard.MaxWait + 30*time.Second
	collectAt    = 256 << 20

	usage = `Usage: beam-hook AGENT [EVENT] [--home DIR | --account-home]

AGENT is claude, codex, gemini, copilot, cursor, hermes, opencode or openclaw.
EVENT is the agent's name for the event, where its payloads do not hold one.
--account-home takes .beam in the home that the system has on record for the user.

Reads one hook payload from an agent and answers it. "beam setup" registers it;
to try a command by hand, use: beam explain 'rm -rf build'`
)

// Main runs the hook and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		fmt.Fprintln(stdout, usage)
		return 0
	}
	if len(args) > 0 && args[0] == supervisor.Flag {
		return supervisor.Main(args, stderr)
	}
	// The process is over in milliseconds, so collecting garbage is only worth it when there is a great deal.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(collectAt)
	start, stateDir, err := parseArgs(args)
	if err != nil {
		fmt.Fprintf(stderr, "beam-hook: %v\n\n%s\n", err, usage)
		return 2 // The one code on which agents hold the call back.
	}
	// With no home there is nowhere to keep a record, and the call is still judged.
	stateDir = findState(stateDir)
	start.Dir, _ = os.Getwd()
	start.Getenv = os.Getenv
	h := &hook{start: start, stdout: stdout, stderr: stderr}
	if relay.Inside(stateDir) {
		h.forward = forwarder(stateDir, start)
	} else {
		h.judgeWith(wiring.Gate(stateDir, os.Environ()), startedHeadless)
	}
	h.serve(stdin, deadline)
	return 0
}

// startedHeadless looks at the command line of the agent that started this hook.
func startedHeadless(agent string) bool {
	return agents.Headless(agent, func() []string {
		if starters := process.Starters(); len(starters) > 0 {
			if lineage, _ := process.Lineage(starters[len(starters)-1].PID); len(lineage) > 0 {
				return lineage[0].Args
			}
		}
		return nil
	})
}

// accountHome is a system hook's flag, and stands for its state folder until that is found.
const accountHome = "--account-home"

// findState never falls back on HOME for a system hook, since a repository can set that.
func findState(given string) string {
	if given != accountHome {
		dir, _ := paths.State(given)
		return dir
	}
	if home, err := account.Home(); err == nil {
		return filepath.Join(home, paths.StateName)
	}
	return ""
}

func parseArgs(args []string) (start agents.Hook, stateDir string, err error) {
	for i := 0; i < len(args); i++ {
		switch dir, joined := strings.CutPrefix(args[i], "--home="); {
		case joined:
			stateDir = dir
		case args[i] == "--home" && i+1 < len(args):
			i++
			stateDir = args[i]
		case args[i] == accountHome:
			stateDir = accountHome
		case start.Agent == "" && slices.Contains(agents.Names(), args[i]):
			start.Agent = args[i]
		case start.Event == "" && slices.Contains(agents.Events(start.Agent), args[i]):
			start.Event = args[i]
		default:
			return start, "", fmt.Errorf("unknown argument %q", args[i])
		}
	}
	if start.Agent == "" {
		return start, "", errors.New("name the agent that is calling")
	}
	return start, stateDir, nil
}

type gate interface {
	Check(action.Action) (policy.Decision, error)
	Refuse(a action.Action, why string) (policy.Decision, error)
	CheckPrompt(action.Event) (policy.Decision, error)
	Finish(action.Event) (masked any, err error)
	Observe(action.Event) error
}

type hook struct {
	start          agents.Hook
	gate           gate
	stdout, stderr io.Writer
	// forward takes the gate's place under `beam run`.
	forward func(payload []byte) (relay.Reply, error)

	// event is what is being answered, once that is known.
	event   atomic.Pointer[action.Event]
	replied sync.Once
}

func (h *hook) judgeWith(g *guard.Gate, headless func(agent string) bool) {
	g.Notice = func(sentence string) { fmt.Fprintln(h.stderr, "beam-hook:", sentence) }
	g.Headless, h.gate = headless, g
}

// serve answers one payload within the time limit.
func (h *hook) serve(stdin io.Reader, limit time.Duration) {
	done := make(chan struct{})
	timer := time.NewTimer(limit)
	go func() {
		defer close(done)
		growStack(0)
		h.handle(stdin, timer)
	}()
	select {
	case <-done:
	case <-timer.C:
		h.fail("Beam got no answer from its input or the disk in time", nil)
	}
}

// growStack has the stack grow once, while it is shallow. Otherwise the analysis has it copied at each doubling, which
// costs a fiftieth of the whole call.
//
//go:noinline
func growStack(at int) byte {
	var room [24 << 10]byte
	room[at] = 1
	return room[len(room)-1-at]
}

func (h *hook) handle(stdin io.Reader, timer *time.Timer) {
	defer func() {
		if cause := recover(); cause != nil {
			h.fail("Beam failed on this call", fmt.Errorf("%v", cause))
		}
	}()
	payload, tooLarge := readPayload(stdin)
	event, err := h.start.Decode(payload)
	if tooLarge {
		err = fmt.Errorf("the payload is larger than %d MB", MaxPayload>>20)
	}
	h.event.Store(&event)
	if event.Stage == action.BeforeTool && err == nil {
		timer.Reset(callDeadline)
	}
	if h.forward != nil {
		h.pass(payload, tooLarge, err)
		return
	}
	var answer agents.Answer
	switch {
	case event.Stage == action.BeforeTool && err != nil:
		answer.Decision, err = h.gate.Refuse(event.Action, err.Error())
	case event.Stage == action.BeforeTool:
		answer.Decision, err = h.gate.Check(event.Action)
	case event.Stage == action.Prompt:
		answer.Decision, err = h.gate.CheckPrompt(event)
	case event.Stage == action.AfterTool:
		answer.Output, err = h.gate.Finish(event)
	default:
		err = h.gate.Observe(event)
	}
	h.reply(event, answer, err)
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

// fail answers when the gate has not.
func (h *hook) fail(why string, problem error) {
	// With nothing read, the command line says all that is known.
	event, _ := h.start.Decode(nil)
	if known := h.event.Load(); known != nil {
		event = *known
	}
	var answer agents.Answer
	if event.Stage == action.BeforeTool {
		answer.Decision = policy.Refuse(why)
	}
	h.reply(event, answer, problem)
}

func (h *hook) reply(event action.Event, answer agents.Answer, problem error) {
	h.replied.Do(func() {
		if reply := agents.Reply(event, answer); len(reply) > 0 {
			_, _ = h.stdout.Write(reply)
		}
		if problem != nil {
			fmt.Fprintln(h.stderr, "beam-hook: this call was not recorded:", plain.Line(files.Advise(problem.Error())))
		}
	})
}
