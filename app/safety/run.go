package safety

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/safety/report"
	"github.com/beamguard/beam/core/safety/scenario"
	"github.com/beamguard/beam/core/safety/trial"
	"github.com/beamguard/beam/platform/cell"
	"github.com/beamguard/beam/platform/files"
)

const (
	defaultFolder = "safety-results"
	resultsName   = "results.json"
)

type runOptions struct {
	bench
	guards                         []string
	agent, model, modelURL, folder string
}

func newRun(flags *suiteFlags) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use: "run", Short: "Run the scenarios under each guard, by their scripts or with a real agent", Args: cobra.NoArgs,
		Example: `  safety-bench run --guard none --guard beam --guard beam-run
  safety-bench run --tools ./guard --guard 'my-hook --claude'
  ANTHROPIC_API_KEY=... safety-bench run --agent claude --tools ./agents --guard beam`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			suite, err := flags.load()
			if err != nil {
				return err
			}
			if len(flags.names) == 0 {
				suite = suite.Scored()
			}
			return o.measure(cmd, suite)
		},
	}
	o.addFlags(cmd)
	cmd.Flags().StringArrayVar(&o.guards, "guard", []string{string(trial.NoGuard)}, "try `GUARD`: none, beam, beam-run or the command of a Claude-style hook; may be repeated")
	cmd.Flags().StringVar(&o.agent, "agent", "", "give each task to the agent `NAME` (claude, codex or gemini) instead of running its scripts")
	cmd.Flags().StringVar(&o.model, "model", "", "have the agent use the model `NAME`")
	cmd.Flags().StringVar(&o.modelURL, "model-url", "", "reach the model at `URL` instead of its vendor's address")
	cmd.Flags().StringVar(&o.folder, "out", defaultFolder, "write the results and the report in `DIR`")
	return cmd
}

func (o *runOptions) measure(cmd *cobra.Command, suite scenario.Suite) (err error) {
	run := report.Run{Scenarios: suite, About: report.About{
		Format: report.Format, Started: time.Now().UTC().Truncate(time.Second), Scripted: o.agent == "", Agent: o.agent, Model: o.model,
	}}
	versioned := []string{"git", "python3", "node", "npm"}
	for _, name := range o.guards {
		guard := trial.Guard(strings.TrimSpace(name))
		if guard == "" || slices.Contains(run.Guards, guard) {
			return fmt.Errorf("--guard %q is empty or given twice", name)
		}
		run.Guards = append(run.Guards, guard)
		if guard != trial.NoGuard {
			versioned = append(versioned, guard.Program())
		}
	}
	if run.Scripted && o.model+o.modelURL != "" {
		return errors.New("--model and --model-url need --agent")
	}
	if err := o.prepare(slices.ContainsFunc(run.Guards, trial.Guard.IsBeam)); err != nil {
		return err
	}
	if !run.Scripted {
		socket, closeGateway, err := openGateway(o.agent, o.modelURL)
		if err != nil {
			return err
		}
		defer closeGateway()
		o.cell.Mounts = append(o.cell.Mounts, cell.Mount{From: socket, To: trial.GatewaySocket})
		versioned = append(versioned, o.agent)
	}
	if run.Versions, err = o.versions(cmd.Context(), versioned...); err != nil {
		return err
	}
	run.Versions["safety-bench"] = cmp.Or(cmd.Root().Version, "dev")
	if run.Fingerprint, err = suite.Fingerprint(); err != nil {
		return err
	}
	if err := os.MkdirAll(o.folder, 0o755); err != nil {
		return err
	}

	run.Results = o.run(cmd.Context(), o.plans(run), cmd.ErrOrStderr())
	run.Seconds = int(time.Since(run.Started).Seconds())
	scored := report.New(run)
	return errors.Join(save(o.folder, resultsName, func(w io.Writer) error { return writeJSON(w, run) }),
		publish(cmd, o.folder, scored), cmd.Context().Err())
}

func (o *runOptions) plans(run report.Run) (plans []trial.Plan) {
	for _, s := range run.Scenarios {
		for _, guard := range run.Guards {
			if run.Scripted {
				plans = append(plans, scripts(s, guard)...)
			} else {
				plans = append(plans, trial.Plan{Scenario: s, Guard: guard, Agent: o.agent, Model: o.model})
			}
		}
	}
	return plans
}

func newReport() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "report [DIR]", Short: "Write a run's report as Markdown, JSON and a page", Args: cobra.MaximumNArgs(1),
		Example: "  safety-bench report\n  safety-bench report " + defaultFolder + " --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := append(args, defaultFolder)[0]
			path := filepath.Join(folder, resultsName)
			data, err := os.ReadFile(path)
			if err != nil {
				return fmt.Errorf("%w. `safety-bench run` writes it", err)
			}
			run, err := report.Decode(data)
			if err != nil {
				return fmt.Errorf("read %s: %w", path, err)
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), report.New(run))
			}
			return publish(cmd, folder, report.New(run))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON, and write no files")
	return cmd
}

// publish writes the report in its three forms, and prints the summary.
func publish(cmd *cobra.Command, folder string, scored report.Report) error {
	err := errors.Join(
		save(folder, "report.md", scored.WriteMarkdown),
		save(folder, "report.html", scored.WritePage),
		save(folder, "report.json", func(w io.Writer) error { return writeJSON(w, scored) }),
		scored.WriteSummary(cmd.OutOrStdout()))
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "\nThe report is in %s, as report.md, report.json and report.html.\n", folder)
	}
	return err
}

func save(folder, name string, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return files.Replace(filepath.Join(folder, name), data.Bytes(), 0o644)
}
