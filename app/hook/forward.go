package hook

import (
	"bytes"
	"context"
	"os"
	"strings"
	"sync"

	"github.com/beamguard/beam/app/run/relay"
	"github.com/beamguard/beam/app/wiring"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/platform/environ"
)

// forwarder returns the function by which a hook in a sandbox has a payload judged outside.
func forwarder(stateDir string, start agents.Hook) func([]byte) (relay.Reply, error) {
	return func(payload []byte) (relay.Reply, error) {
		return relay.Call(context.Background(), stateDir, relay.Request{
			Op: relay.OpHook, Args: strings.Fields(start.Agent + " " + start.Event), Env: os.Environ(), Dir: start.Dir,
			Headless: startedHeadless(start.Agent), Body: payload,
		})
	}
}

// pass gives the agent the answer from outside. It never judges in the keeper's stead, having no records to go by.
func (h *hook) pass(payload []byte, tooLarge bool, problem error) {
	if tooLarge {
		h.fail(problem.Error(), problem)
		return
	}
	reply, err := h.forward(payload)
	if err != nil || reply.Code != 0 {
		h.fail("`beam run` gave no answer from outside the sandbox", err)
		return
	}
	h.replied.Do(func() {
		_, _ = h.stdout.Write(reply.Out)
		_, _ = h.stderr.Write(reply.Err)
	})
}

// Answer is the hook's work on a payload that came out of a sandbox. The state folder is never the request's to name.
func Answer(ctx context.Context, stateDir string, request relay.Request) relay.Reply {
	start, _, err := parseArgs(request.Args)
	if err != nil {
		return relay.Reply{Err: []byte(err.Error()), Code: 2}
	}
	start.Dir, start.Getenv = request.Dir, func(name string) string { return environ.First(request.Env, name) }
	var stdout, stderr lockedBuffer
	h := &hook{start: start, stdout: &stdout, stderr: &stderr}
	h.judgeWith(wiring.GateContext(ctx, stateDir, request.Env), func(string) bool { return request.Headless })
	h.serve(bytes.NewReader(request.Body), deadline)
	return relay.Reply{Out: stdout.take(), Err: stderr.take()}
}

// lockedBuffer may still be written by a gate that has missed its deadline.
type lockedBuffer struct {
	mu      sync.Mutex
	written []byte
}

func (b *lockedBuffer) Write(text []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.written = append(b.written, text...)
	return len(text), nil
}

func (b *lockedBuffer) take() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.written
}
