package hook

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/policy"
)

type panickingGate struct{ gate }

func (panickingGate) Check(action.Action) (policy.Decision, error) { panic("forced") }

func (panickingGate) Finish(action.Event) (any, error) { panic("forced") }

func answer(agent string, stdin io.Reader, limit time.Duration) string {
	var out strings.Builder
	h := &hook{start: agents.Hook{Agent: agent, Getenv: os.Getenv}, gate: panickingGate{}, stdout: &out, stderr: io.Discard}
	h.serve(stdin, limit)
	return out.String()
}

func TestFailuresStopTheCallInEachAgentsForm(t *testing.T) {
	stops := map[string]string{"claude": `"permissionDecision":"ask"`, "codex": `"permissionDecision":"deny"`, "gemini": `{"decision":"deny"`,
		"copilot": `{"permissionDecision":"ask"`, "cursor": `"permission":"deny"`, "hermes": `{"action":"block"`,
		"opencode": `{"decision":"deny"`, "openclaw": `{"decision":"ask"`}
	for _, agent := range agents.Names() {
		const call = `{"tool_name": "a", "toolName": "a", "input": {"tool": "a"}, "event": {"toolName": "a"}}`
		endless, _ := io.Pipe()
		var broken strings.Builder
		Main([]string{agent, "--home", t.TempDir()}, strings.NewReader(call[:9]), &broken, io.Discard)
		for why, got := range map[string]string{
			"Beam failed":    answer(agent, strings.NewReader(call), time.Minute),
			"in time":        answer(agent, endless, time.Millisecond),
			"not valid JSON": broken.String(),
		} {
			if stops[agent] == "" || !strings.Contains(got, stops[agent]) || !strings.Contains(got, why) {
				t.Errorf("%s, %s: got %q", agent, why, got)
			}
		}
	}
}

func TestAFailureAnswersTheRealCallerAndEvent(t *testing.T) {
	for payload, want := range map[string]string{
		`{"cursor_version": "3", "tool_name": "a"}`:                                   `{"agent_message":`,
		`{"cursor_version": "3", "tool_name": "a", "hook_event_name": "postToolUse"}`: `{}`,
	} {
		if got := answer("claude", strings.NewReader(payload), time.Minute); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q", payload, got)
		}
	}
}

func TestWrongArgumentsHoldTheCallBack(t *testing.T) {
	for _, args := range [][]string{nil, {"nobody"}, {"claude", "--home"}, {"copilot", "preTool"}} {
		var stdout, stderr strings.Builder
		if code := Main(args, strings.NewReader(""), &stdout, &stderr); code != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), "Usage") {
			t.Errorf("%v: exit %d, %q, %q", args, code, &stdout, &stderr)
		}
	}
}
