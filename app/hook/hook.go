// Package hook is the program that an agent starts on every tool call.
package hook

import (
	"io"
	"os"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/paths"
)

// Main runs the hook and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, _ io.Writer) int {
	dir := ""
	if len(args) == 3 && args[1] == "--home" {
		dir = args[2]
	}
	dir, _ = paths.State(dir)
	payload, _ := io.ReadAll(stdin)
	agent := agents.Claude{}
	event, err := agent.Decode(payload)
	var decision policy.Decision
	if err != nil {
		decision = policy.Refuse(err.Error())
	} else if event.Stage == action.BeforeTool {
		decision, _ = guard.New(dir, os.Environ()).Check(event.Action)
	}
	_, _ = stdout.Write(agent.Reply(decision))
	return 0
}
