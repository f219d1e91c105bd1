package cli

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

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
)

type explainOptions struct {
	dir, agent string
	json       bool
}

const maxExplained = 8 << 20

func newExplain(a *app) *cobra.Command {
	var opts explainOptions
	cmd := &cobra.Command{
		Use:   "explain 'COMMAND'",
		Short: "Say what a command would do, and whether Beam would stop it",
		Long: `Say what a shell command would do, and whether Beam would stop an agent from running it.

Nothing is run and nothing is recorded. Give the command in quotes, or - to read it from standard input.
The exit code is 2 if it would be stopped.`,
		Example: `  beam explain 'rm -rf src'
  beam explain --dir ~/app --json 'git clean -fdx'
  beam explain - < deploy.sh`,
		Annotations: agentMayRun(true),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errUnquoted
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return a.runExplain(args[0], opts) },
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && len(cmd.Flags().Args()) > 0 {
			return fmt.Errorf("explain has no flag %q; %w", unknown.GetSpecifiedName(), errUnquoted)
		}
		return flagError(cmd, err)
	})
	cmd.Flags().StringVar(&opts.dir, "dir", ".", "judge it as if run in `DIR`")
	cmd.Flags().StringVar(&opts.agent, "agent", "", "judge it as a call of `AGENT`: "+strings.Join(agents.Names(), ", "))
	cmd.Flags().BoolVar(&opts.json, "json", false, "print JSON")
	return cmd
}

var errUnquoted = errors.New("give the command as one argument, in quotes: beam explain 'rm -rf src'")

func (a *app) runExplain(command string, opts explainOptions) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(opts.dir)
	if err != nil {
		return fmt.Errorf("find the current folder: %w; name one with --dir", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("--dir: %s is not a folder; name the one that the command would run in", dir)
	}
	if opts.agent = strings.ToLower(opts.agent); opts.agent != "" && !slices.Contains(agents.Names(), opts.agent) {
		return fmt.Errorf("--agent: there is no agent %q; choose from %s", opts.agent, strings.Join(agents.Names(), ", "))
	}
	s, err := a.settings()
	if err != nil {
		return err
	}
	a.warnOfProblems(s)
	a.warnOfFlags(s)
	if command == "-" {
		if command, err = readScript(a.In); err != nil {
			return err
		}
	}
	if strings.TrimSpace(command) == "" {
		return fmt.Errorf("the command is empty; %w", errUnquoted)
	}

	gate := guard.New(stateDir, os.Environ())
	gate.Configure = a.configure(stateDir)
	// Of the agents, only Codex can type into a running program with no hook firing.
	decision := gate.Explain(action.Action{Agent: opts.agent, Unhooked: opts.agent == "codex", Kind: action.Shell, Tool: "Bash", Command: command, Dir: dir})
	if opts.json {
		err = printJSON(a.Out, explanationOf(decision))
	} else {
		err = a.printExplanation(decision)
	}
	if err == nil && decision.Verdict.Stops() {
		return errRefused
	}
	return err
}

// readScript drops what an editor adds to a saved script, which would otherwise become part of its words.
func readScript(in io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxExplained+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("read the command from standard input: %w", err)
	case len(data) > maxExplained:
		return "", fmt.Errorf("standard input holds more than %d MB; explain a part of it", maxExplained>>20)
	case bytes.IndexByte(data, 0) >= 0:
		return "", errors.New("standard input is not UTF-8 text; save the script as UTF-8")
	}
	return plain.Normalize(string(data)), nil
}

type explanation struct {
	Verdict policy.Verdict    `json:"verdict"`
	Would   policy.Verdict    `json:"would,omitempty"`
	Rule    string            `json:"rule,omitempty"`
	Layer   policy.Layer      `json:"layer,omitzero"`
	Receipt string            `json:"receipt,omitempty"`
	Safer   string            `json:"safer,omitempty"`
	Help    string            `json:"help,omitempty"`
	Effects []explainedEffect `json:"effects"`
}

type explainedEffect struct {
	Kind    effects.Kind   `json:"kind"`
	Target  string         `json:"target,omitempty"`
	Program string         `json:"program,omitempty"`
	System  effects.System `json:"system,omitempty"`
	Text    string         `json:"text,omitempty"`
}

func explanationOf(decision policy.Decision) explanation {
	result := explanation{Verdict: decision.Verdict, Would: decision.Would, Rule: decision.Rule, Layer: decision.From,
		Receipt: decision.Receipt, Safer: decision.Safer, Help: decision.Help}
	for _, e := range decision.Effects {
		result.Effects = append(result.Effects, explainedEffect{e.Kind, e.Target, e.Program, e.System, e.Text})
	}
	return result
}

func (a *app) printExplanation(decision policy.Decision) error {
	var page bytes.Buffer
	a.field(&page, "Verdict", verdictStyle(decision.Verdict), meaning(decision.Verdict))
	if decision.Would != "" {
		a.field(&page, "Would", verdictStyle(decision.Would), string(decision.Would)+" (observe mode holds this back)")
	}
	a.field(&page, "Rule", normal, decision.Rule)
	if decision.From != policy.Default {
		a.field(&page, "Layer", normal, decision.From.String())
	}
	a.field(&page, "Receipt", bold, decision.Receipt)
	a.field(&page, "Safer", normal, decision.Safer)
	a.field(&page, "Help", normal, decision.Help)
	label := "Effects"
	for i, effect := range decision.Effects {
		if effect.Kind != effects.Run || slices.Contains(decision.Causes, i) {
			a.field(&page, label, normal, string(effect.Kind)+": "+cmp.Or(effect.Text, effect.Target, effect.Program))
			label = ""
		}
	}
	if label != "" {
		a.field(&page, label, normal, "none that Beam guards")
	}
	_, err := page.WriteTo(a.Out)
	return err
}

func meaning(verdict policy.Verdict) string {
	switch verdict {
	case policy.Ask:
		return "ask (it waits for a person's approval)"
	case policy.Deny:
		return "deny (it is refused)"
	case policy.Redact:
		return "redact (it goes on, and secrets in its output are masked)"
	default:
		return string(verdict) + " (it goes on to the agent's own checks)"
	}
}
