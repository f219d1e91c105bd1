package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/run/relay"
	"github.com/beamguard/beam/core/operator"
)

// relayedCommands read Beam's records, which the sandbox hides, so the keeper runs them. None may take the name of a
// file or program, as the keeper can read and write the whole state folder.
var relayedCommands = []string{"log", "approvals", "grants list", "undo list", "undo show", "service status"}

// blindCommands would report on a machine that they cannot see from a sandbox.
var blindCommands = []string{"doctor", "setup", "agent list", "key list", "mcp list", "policy try", "service logs",
	"judge status", "judge check", "jev status", "jev judge", "monitor status", "monitor findings", "monitor paused"}

// commandName returns the name of the command that the arguments would run, and "" if they only ask for help.
func commandName(args []string) (string, *cobra.Command, error) {
	cmd, rest, err := newRoot(&app{Streams: Streams{Out: io.Discard, Err: io.Discard}}).Find(args)
	if err != nil {
		return "", nil, err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") || !cmd.HasParent() {
		return "", cmd, err
	}
	return strings.TrimPrefix(cmd.CommandPath(), "beam "), cmd, nil
}

// checkRelayed is the keeper's check on the arguments that come out of a sandbox.
func checkRelayed(args []string) error {
	name, cmd, err := commandName(args)
	if err != nil || !slices.Contains(relayedCommands, name) || !operator.AgentMayRun(args) {
		return errors.Join(err, errors.New("this is not a command that `beam run` answers for the sandbox"))
	}
	for _, flag := range []string{"home", "set", "follow"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s does not work inside `beam run`. Leave it out, or use a terminal outside the sandbox", flag)
		}
	}
	return nil
}

// runInside deals with a command that cannot run as it is in the sandbox of `beam run`. For any other it returns nil.
func (a *app) runInside(ctx context.Context, args []string) error {
	stateDir, _ := a.stateDir()
	if !relay.Inside(stateDir) {
		return nil
	}
	name, cmd, _ := commandName(args) // The command itself reports bad arguments.
	switch {
	case name == "":
		return nil
	case slices.Contains(relayedCommands, name):
		dir, _ := os.Getwd()
		reply, err := relay.Call(ctx, stateDir, relay.Request{Op: relay.OpCommand, Args: args, Dir: dir})
		if err != nil {
			return err
		}
		_, _ = a.Out.Write(reply.Out)
		_, _ = a.Err.Write(reply.Err)
		return passedCode(reply.Code)
	case slices.Contains(blindCommands, name):
		return fmt.Errorf("`beam %s` needs files that the sandbox of `beam run` hides. Use a terminal outside it", name)
	case cmd.Annotations[agentAnnotation] == "false" && !operator.AgentMayRun(args) && !strings.HasPrefix(name, "mcp proxy"):
		return fmt.Errorf("`beam %s` is for the person to run, in a terminal outside the sandbox of `beam run`", name)
	}
	return nil
}
