// Package cli is the beam command.
//
// Data goes to standard output and everything else to standard error, so a command that fails prints no data.
// Text that came from an agent or a file reaches a terminal only through package plain.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/platform/paths"
)

// The exit codes.
const (
	exitFine    = 0
	exitError   = 1
	exitRefused = 2
)

// app is what every command is given.
type app struct {
	Streams
	version string
	// home is the value of --home.
	home string
	// set holds the values of --set.
	set []string
}

// homeVariable moves the state folder of the CLI. The hook ignores it.
const homeVariable = "BEAM_HOME"

func (a *app) stateDir() (string, error) { return paths.State(cmp.Or(a.home, os.Getenv(homeVariable))) }

// Main runs beam with the arguments after the program's name, and returns the exit code.
func Main(ctx context.Context, version string, args []string, streams Streams) int {
	a := &app{Streams: streams, version: version}
	root := newRoot(a)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	err := a.runInside(ctx, args)
	if err == nil {
		var ran *cobra.Command
		ran, err = root.ExecuteContextC(ctx)
		defer a.keepCurrent(ctx, ran)
	}
	if code, ok := errors.AsType[passedCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return exitFine
	case errors.Is(err, errRefused):
		return exitRefused
	}
	a.note("beam: %s", withNextStep(err))
	return exitError
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "beam",
		Short: "Let AI agents run at full speed without losing work or secrets",
		Long: `Beam checks every tool call that an AI agent makes, and stops the ones that would lose work or secrets.

Exit codes: 0 fine, 1 error, 2 refused or found something.`,
		Example: `  beam setup
  beam explain 'git reset --hard'
  beam log --verdict ask,deny`,
		Annotations:   agentMayRun(true),
		Version:       a.versionName(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          noArguments,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetVersionTemplate("beam {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.SetHelpFunc(a.showHelp)
	root.PersistentPreRunE = a.checkGlobalFlags
	root.Flags().BoolP("version", "v", false, "print Beam's version")
	root.PersistentFlags().BoolP("help", "h", false, "show this help")
	root.PersistentFlags().StringVar(&a.home, "home", "", "keep Beam's state in `DIR` (default $BEAM_HOME, or ~/.beam)")
	root.PersistentFlags().StringArrayVar(&a.set, "set", nil, "override a setting for this command, as `KEY=VALUE`")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Set up", a.withWorkspaceSetup(a.withSystemSetup(newSetup(a))), newAgent(a), a.withSystemDoctor(newDoctor(a)),
		newConfig(a), newPolicy(a), newKey(a), newService(a), newUpdate(a), a.withSystemUninstall(newUninstall(a)))
	group("See and undo", newLog(a), newUndo(a), newExplain(a), newStudio(a), newConsole(a), newAsk(a))
	group("Approve", newApprovals(a), newApprove(a), newDeny(a), newAllow(a), newGrants(a), newPause(a), newResume(a))
	group("Guard more", append(newBrowser(a), newRun(a), newMCP(a), newJev(a), newJudge(a), newMonitor(a))...)
	group("Check packages and skills", newAdd(a), newScan(a), newPackages(a), newCVE(a))
	group("Teams", newWorkspace(a), newConnect(a), newSync(a), newDisconnect(a), newShare(a), newMDM(a), newRelease(a))
	root.AddCommand(newVersion(a), newCompletion(a), newRunKeeper(a), newPlaceHook())
	root.SetHelpCommand(newHelp())
	setUpParents(root)
	return root
}

// checkGlobalFlags refuses a mistaken --set, also for a command that would never have read it.
func (a *app) checkGlobalFlags(*cobra.Command, []string) (err error) {
	if a.noteOtherHome(); len(a.set) > 0 {
		_, err = a.settings()
	}
	return err
}

// setUpParents has each command with commands under it suggest the nearest of them, and show its help if it has no
// work of its own. Cobra checks the arguments only of a command that can be run.
func setUpParents(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		return
	}
	cmd.SuggestionsMinimumDistance = 2
	if cmd.RunE == nil {
		cmd.Annotations[groupAnnotation] = "true"
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		setUpParents(sub)
	}
}

const (
	agentAnnotation = "agent-may-run"
	// groupAnnotation marks a command that only holds others.
	groupAnnotation = "group"
)

// agentMayRun is each command's declaration of whether an agent may run it with no flags.
// Package operator enforces that, and a test holds the two together.
func agentMayRun(may bool) map[string]string {
	return map[string]string{agentAnnotation: strconv.FormatBool(may)}
}

func newCompletion(a *app) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion " + strings.Join(shells, "|"),
		Short: "Print the script that completes beam's commands in a shell",
		Example: `  source <(beam completion bash)
  beam completion fish > ~/.config/fish/completions/beam.fish`,
		Annotations: agentMayRun(true),
		ValidArgs:   shells,
		Args:        takes(1, "one shell: "+strings.Join(shells, ", ")),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(a.Out, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(a.Out)
			case "fish":
				return cmd.Root().GenFishCompletion(a.Out, true)
			case "powershell":
				return cmd.Root().GenPowerShellCompletionWithDesc(a.Out)
			}
			return fmt.Errorf("there is no shell %q; choose from %s", args[0], strings.Join(shells, ", "))
		},
	}
}
