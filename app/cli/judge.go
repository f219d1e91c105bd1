package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/judges"
	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/judge"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/mdm"
)

func newJev(a *app) *cobra.Command {
	configure := a.newJudgeConfigure(opinion.Jev, `  beam jev configure --key-stdin < key.txt
  beam jev configure --mode enforce --primitive both`,
		judgeFlag{"primitive", mdm.JevPrimitive, "ask the `KIND` of question: noul, score or both (default both)"},
		judgeFlag{"model", mdm.JevModel, "ask the version of Jev with this `NAME` (default jev-latest)"})
	return a.newJudgeParent(opinion.Jev, "Have TypeSafe's Jev judge the calls that policy lets pass", configure, "judge")
}

func newJudge(a *app) *cobra.Command {
	configure := a.newJudgeConfigure(opinion.Own, `  beam judge configure --provider llm --key-stdin < key.txt
  beam judge configure --provider llm --url http://localhost:11434/v1 --model llama3.2
  beam judge configure --provider http --url https://decide.example.com/v1/check --mode enforce`,
		judgeFlag{"provider", mdm.JudgeProvider, "the `KIND` of judge: llm for a language model, or http for a decision service"},
		judgeFlag{"url", mdm.JudgeURL, "the `URL` of the service, or of the model's API (default OpenAI's)"},
		judgeFlag{"model", mdm.JudgeModel, "ask the model with this `NAME`"},
		judgeFlag{"timeout-ms", mdm.JudgeTimeout, "wait `N` milliseconds, from 500 to 15000 (default 3000)"})
	return a.newJudgeParent(opinion.Own, "Have a model or service of your own judge the calls that policy lets pass", configure, "check")
}

// newJudgeParent makes a judge's commands. verb is the one that asks it.
func (a *app) newJudgeParent(name opinion.Name, short string, configure *cobra.Command, verb string) *cobra.Command {
	beam := "  beam " + string(name)
	parent := &cobra.Command{
		Use:         string(name),
		Short:       short,
		Long:        short + ". It is off until you configure it, and can only make Beam stricter.",
		Example:     strings.Split(configure.Example, "\n")[0] + "\n" + beam + " status",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	var asJSON, dryRun bool
	status := &cobra.Command{
		Use:         "status",
		Short:       "Show the judge's mode and where its key is, and send nothing",
		Example:     beam + " status --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(*cobra.Command, []string) error { return a.runJudgeStatus(name, asJSON) },
	}
	status.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	ask := &cobra.Command{
		Use:   verb + " FILE",
		Short: "Ask the judge about the action in a file, without running it",
		Long: `Ask the judge about the action in a file, or with - in standard input, whatever its mode for hooks. The action is redacted, and never run.

  {"action": {"tool": "Bash", "command": "git diff --stat"}, "context": "Look at the changes."}

It prints JSON, and exits with 0 for allow, 2 for review or deny, and 1 for an error.`,
		Example:     beam + " " + verb + " action.json --dry-run\n" + beam + " " + verb + " action.json",
		Annotations: agentMayRun(true),
		Args:        takes(1, "a file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runJudgeAsk(cmd.Context(), name, args[0], dryRun)
		},
	}
	ask.Flags().BoolVar(&dryRun, "dry-run", false, "print the redacted request, and send nothing")
	ask.Flags().Bool("json", false, "print JSON, as it does anyway")
	parent.AddCommand(configure, status, ask, &cobra.Command{
		Use:         "disable",
		Short:       "Stop the checks, and remove the judge's settings and stored key",
		Example:     beam + " disable",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runJudgeDisable(cmd.Context(), name) },
	})
	return parent
}

func (a *app) judgeSetup(name opinion.Name) (judges.Setup, error) {
	s, err := a.settings()
	if err != nil {
		return judges.Setup{}, err
	}
	stateDir, err := a.stateDir()
	return judges.For(name, stateDir, s), err
}

func (a *app) runJudgeAsk(ctx context.Context, name opinion.Name, path string, dryRun bool) error {
	setup, err := a.judgeSetup(name)
	if err != nil {
		return err
	}
	a.warnOfProblems(setup.Settings)
	c, err := a.readCase(path)
	if err != nil {
		return err
	}
	j, err := setup.Judge()
	if dryRun && errors.Is(err, judges.ErrNotChosen) {
		a.note("No judge is chosen yet. A decision service would be sent this.")
		j.Protocol = judge.Service{}
	} else if err != nil {
		return err
	}
	if dryRun {
		request, err := j.Request(c)
		if err != nil {
			return err
		}
		return printJSONLine(a.Out, request)
	}
	given, err := a.askJudge(ctx, setup, j, c)
	if err != nil {
		return err
	}
	if given.Verdict == opinion.Error {
		return errors.New("there is no verdict: " + given.Reason)
	}
	if err := printJSON(a.Out, given); err != nil || given.Verdict == opinion.Allow {
		return err
	}
	return errRefused
}

// askJudge leaves a stored key to the service. An agent may run this command, and with flags or variables could name a
// proxy and its certificate, or have the request's headers logged.
func (a *app) askJudge(ctx context.Context, setup judges.Setup, j judge.Judge, c opinion.Case) (given opinion.Opinion, err error) {
	place, err := setup.FindKey()
	if err = cmp.Or(setup.Forbidden(), err); err != nil {
		return given, err
	}
	if place.Stored == "" {
		if j.Network, err = network.For(setup.Settings); err != nil {
			return given, err
		}
		return j.Ask(ctx, c), nil
	}
	if _, err := service.Connect(ctx, setup.Keys.Dir, a.versionName()); err != nil {
		return given, fmt.Errorf("start the service, which holds the key: %w", err)
	}
	opinions, err := client.Judge(ctx, setup.Keys.Dir, opinion.Request{Judges: []opinion.Name{setup.Name}, Case: c, ByHand: true}, j.Timeout)
	if len(opinions) == 0 {
		return given, cmp.Or(err, errors.New("the service gave no verdict"))
	}
	return opinions[0], nil
}

func (a *app) readCase(path string) (opinion.Case, error) {
	in := a.In
	if path == "-" {
		path = "standard input"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return opinion.Case{}, err
		}
		defer file.Close()
		in = file
	}
	c, err := judge.Read(in)
	if err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}
