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

func answer(g gate, stdin io.Reader, limit time.Duration) string {
	var out strings.Builder
	h := &hook{start: agents.Hook{Agent: "claude", Getenv: os.Getenv}, gate: g, stdout: &out, stderr: io.Discard}
	h.serve(stdin, limit)
	return out.String()
}

const asks = `"permissionDecision":"ask"`

func TestPanicIsAnsweredWithAsk(t *testing.T) {
	payload := strings.NewReader(`{"tool_name": "Bash", "tool_input": {"command": "rm -rf src"}}`)
	if got := answer(panickingGate{}, payload, time.Minute); !strings.Contains(got, asks) || !strings.Contains(got, "Beam failed") {
		t.Errorf("got %q", got)
	}
}

func TestInputThatNeverEndsIsAnsweredWithAsk(t *testing.T) {
	stdin, _ := io.Pipe()
	if got := answer(panickingGate{}, stdin, time.Millisecond); !strings.Contains(got, asks) || !strings.Contains(got, "in time") {
		t.Errorf("got %q", got)
	}
}

func TestWrongArgumentsHoldTheCallBack(t *testing.T) {
	for _, args := range [][]string{nil, {"nobody"}, {"claude", "--home"}} {
		var stdout, stderr strings.Builder
		if code := Main(args, strings.NewReader(""), &stdout, &stderr); code != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), "Usage") {
			t.Errorf("%v: exit %d, %q, %q", args, code, &stdout, &stderr)
		}
	}
}
