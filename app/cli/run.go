package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/run"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/boundary"
	"github.com/beamguard/beam/platform/sandbox"
)

// passedCode ends a command with the exit code of another program, which has said all that there is to say.
type passedCode int

func (c passedCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }

// The codes that a shell gives a program that it cannot start.
const (
	exitCannotRun passedCode = 126
	exitNotFound  passedCode = 127
)

type runOptions struct {
	agents        []string
	explain, json bool
}

func newRun(a *app) *cobra.Command {
	var opts runOptions
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Start an agent in a sandbox that the kernel enforces",
		Long: `Start an agent, or any command, in a sandbox that the kernel enforces.

It can write the project, temp and cache folders and the agent's own state. It cannot read your credentials or other
files, change hooks or Beam, or reach your desktop. Hooks, the log, undo and approvals go on working. The network stays open.

The exit code is the command's. Where there is no sandbox, as on Windows, nothing is started and the code is 2.`,
		Example: `  beam run -- claude
  beam run --agent codex -- npx @openai/codex
  beam run --explain -- claude`,
		Annotations: agentMayRun(false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.json && !opts.explain {
				return usageError(cmd, errors.New("--json goes with --explain"))
			}
			err := a.runConfined(cmd.Context(), args, opts)
			if errors.Is(err, sandbox.ErrCannotConfine) || errors.Is(err, boundary.ErrNoProject) {
				return a.refuse(err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringSliceVar(&opts.agents, "agent", nil, "open the state of each `AGENT`, where the command's own name does not tell")
	flags.BoolVar(&opts.explain, "explain", false, "print the boundary, and start nothing")
	flags.BoolVar(&opts.json, "json", false, "print it as JSON")
	return cmd
}

func (a *app) runConfined(ctx context.Context, args []string, opts runOptions) error {
	if len(args) == 0 && !opts.explain {
		return errors.New("name the command to start, as in `beam run -- claude`")
	}
	if err := sandbox.Check(); err != nil {
		return err
	}
	// A collection on the way to the start would cost a tenth of it, and the parent does little afterwards.
	debug.SetGCPercent(400)
	session, err := a.runSession(args, opts.agents)
	if err != nil {
		return err
	}
	if opts.explain {
		b, err := session.Explain()
		if err != nil {
			return err
		}
		return a.printBoundary(session, b, opts.json)
	}
	// The keeper reaches judges through the service, and could not start one that outlives it.
	if len(session.Settings.Gate().Judges) > 0 {
		if _, err := service.Connect(ctx, session.StateDir, a.versionName()); err != nil {
			return fmt.Errorf("start the service for the judges: %w", err)
		}
	}
	result, err := session.Run(ctx)
	for _, note := range result.Notes {
		a.note("beam: %s", note)
	}
	if err != nil {
		return err
	}
	result.Raise()
	return passedCode(result.Code)
}

func (a *app) runSession(args, agentNames []string) (s run.Session, err error) {
	m, err := a.machine()
	if err != nil {
		return s, err
	}
	s = run.Session{Host: m.Host, Args: args}
	if s.Agents, err = agentsNamed(agentNames); err != nil {
		return s, err
	}
	if len(args) > 0 {
		if s.Program, err = a.findProgram(args[0]); err != nil {
			return s, err
		}
		if agent, ok := run.AgentOf(args); ok && !slices.Contains(s.Agents, agent) {
			s.Agents = append([]*install.Agent{agent}, s.Agents...)
		}
	}
	for _, agent := range s.Agents {
		hook, ok := run.RegisteredHook(m.Host, agent)
		if !ok {
			a.note("beam: %s has no hook, so its calls are not judged or saved for undo. Run `beam agent install %s`.", agent.Title, agent.Name)
			continue
		}
		// Its calls belong in the same records as outside the sandbox.
		s.Hooks, a.home = append(s.Hooks, hook.Path), cmp.Or(a.home, hook.StateDir)
	}
	folders, err := a.folders()
	if err != nil {
		return s, err
	}
	s.StateDir, s.Project = folders.State, folders.Project
	s.Settings, err = a.settings()
	return s, err
}

func (a *app) findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		return filepath.Abs(path)
	}
	a.note("beam: %v", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return "", exitNotFound
	}
	return "", exitCannotRun
}

func newRunKeeper(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         run.KeeperCommand,
		Short:       "Answer the hooks of a command under beam run, which starts this",
		Example:     fmt.Sprintf("  beam %s --home ~/.beam", run.KeeperCommand),
		Hidden:      true,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stateDir, err := a.stateDir()
			if err != nil {
				return err
			}
			return run.Keeper{StateDir: stateDir, CheckCommand: checkRelayed}.Keep(cmd.Context(), os.Stdin)
		},
	}
}
