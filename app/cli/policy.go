package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
)

type policyOptions struct {
	json         bool
	layer, since string
}

func newPolicy(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show, check and try the rules that judge agents' calls",
		Long: `Show, check and try the rules that judge agents' calls.

The built-in rules combine with your organisation's policy, yours (~/.beam/policy.json) and the project's
(beam.policy.json). The strictest layer wins.`,
		Example:     "  beam policy show\n  beam policy check draft.json\n  beam policy try draft.json",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	var opts policyOptions
	show := &cobra.Command{
		Use:     "show",
		Short:   "Show the mode, the preset and what each layer's file adds",
		Example: "  beam policy show\n  beam policy show --json",
		Args:    noArguments,
		RunE:    func(*cobra.Command, []string) error { return a.runPolicyShow(opts) },
	}
	rules := &cobra.Command{
		Use:     "rules",
		Short:   "List every rule with its id and verdict",
		Example: "  beam policy rules\n  beam policy rules --set policy.preset=strict",
		Args:    noArguments,
		RunE:    func(*cobra.Command, []string) error { return a.runPolicyRules(opts) },
	}
	check := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Look for mistakes in every layer, or in one file, and try the examples",
		Long: `Look for mistakes in every layer's policy, or in one file, and try the examples of its rules and detectors.

An example is analysed as if in the current folder, and is never run. The exit code is 2 if there are mistakes.`,
		Example: "  beam policy check\n  beam policy check --layer user draft.json",
		Args:    takesAtMost(1, "one file"),
		RunE:    func(_ *cobra.Command, args []string) error { return a.runPolicyCheck(args, opts) },
	}
	try := &cobra.Command{
		Use:   "try FILE",
		Short: "List the recorded calls that a draft would decide differently",
		Long: `Judge the calls in the log again, with a draft in place of one layer's file, and list what would change.

Nothing is run or installed. A project's draft is tried on the current project's calls. The exit code is 2 if anything
would change.`,
		Example: "  beam policy try draft.json\n  beam policy try --layer user --since 7d draft.json",
		Args:    takes(1, "the draft's file"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.runPolicyTry(cmd.Context(), args[0], opts) },
	}
	try.Flags().StringVar(&opts.since, "since", "", "only calls from `TIME` on, as in beam log")
	for _, sub := range []*cobra.Command{check, try} {
		sub.Flags().StringVar(&opts.layer, "layer", "",
			"read FILE as this `LAYER`'s: managed, workspace, user or project (default: the layer whose file it is, or managed)")
	}
	for _, sub := range []*cobra.Command{show, rules, check, try} {
		sub.Annotations = agentMayRun(true)
		sub.Flags().BoolVar(&opts.json, "json", false, "print JSON")
		cmd.AddCommand(sub)
	}
	return cmd
}

func (a *app) warnOfPolicy(p *policy.Policy) {
	for _, f := range p.Files {
		for _, problem := range f.Problems {
			a.note("Problem: %s", problem)
		}
	}
}

// readDraft reads a file as a layer's policy, and returns the current policy with it in place.
func (a *app) readDraft(path, layerName string) (policy.Source, *policy.Policy, error) {
	current, err := a.policy()
	if err != nil {
		return policy.Source{}, nil, err
	}
	draft := policy.Source{Layer: policy.Managed, Origin: path}
	if draft.Data, err = files.ReadLimited(path, policy.MaxSize); err != nil {
		return draft, nil, fmt.Errorf("read the policy: %w", err)
	}
	absolute, _ := filepath.Abs(path) // The file was just read from there.
	if strings.EqualFold(filepath.Base(path), "beam."+mdm.PolicyFile.Name()) {
		draft.Layer = policy.Project
	}
	for _, f := range current.Files {
		if files.RealPath(f.Origin) == files.RealPath(absolute) {
			draft.Layer = f.Layer
		}
	}
	if layerName != "" {
		layers := []policy.Layer{policy.Managed, policy.Workspace, policy.User, policy.Project}
		at := slices.IndexFunc(layers, func(l policy.Layer) bool { return strings.EqualFold(l.String(), layerName) })
		if at < 0 {
			return draft, nil, fmt.Errorf("--layer: there is no layer %q; choose from managed, workspace, user, project", layerName)
		}
		draft.Layer = layers[at]
	}
	return draft, current.With(draft), nil
}

func fileOf(p *policy.Policy, layer policy.Layer) *policy.File {
	return p.Files[slices.IndexFunc(p.Files, func(f *policy.File) bool { return f.Layer == layer })]
}

type policyReport struct {
	Files    []string         `json:"files"`
	Examples int              `json:"examples"`
	Problems []policy.Problem `json:"problems"`
}

func (a *app) runPolicyCheck(args []string, opts policyOptions) error {
	p, checked, err := a.filesToCheck(args, opts)
	if err != nil {
		return err
	}
	var report policyReport
	analyse, err := a.analyser(p)
	if err != nil {
		return err
	}
	for _, f := range checked {
		report.Files = append(report.Files, fmt.Sprintf("%s (%s)", f.Origin, f.Layer))
		problems, examples := f.Check(callers(), analyse)
		report.Problems, report.Examples = append(report.Problems, problems...), report.Examples+examples
		for _, e := range f.Exceptions {
			if e.Expired(time.Now()) {
				a.note("%s:%d: this exception ended on %s; renew or remove it", f.Origin, e.Line, e.Expires)
			}
		}
	}
	var page bytes.Buffer
	for _, problem := range report.Problems {
		fmt.Fprintln(&page, a.paint(normal, problem.String()))
	}
	switch {
	case opts.json:
		err = printJSON(a.Out, report)
	case len(checked) == 0:
		a.note("There is no policy file, so the built-in rules apply.")
	case len(report.Problems) == 0:
		a.note("No problems in %s. Examples tried: %d.", strings.Join(report.Files, ", "), report.Examples)
	default:
		_, err = page.WriteTo(a.Out)
	}
	if err == nil && len(report.Problems) > 0 {
		return errRefused
	}
	return err
}

func (a *app) filesToCheck(args []string, opts policyOptions) (*policy.Policy, []*policy.File, error) {
	if len(args) == 1 {
		draft, p, err := a.readDraft(args[0], opts.layer)
		if err != nil {
			return nil, nil, err
		}
		return p, []*policy.File{fileOf(p, draft.Layer)}, nil
	}
	if opts.layer != "" {
		return nil, nil, errors.New("--layer says how to read a file; name one, or leave it out to check every layer")
	}
	p, err := a.policy()
	if err != nil {
		return nil, nil, err
	}
	return p, p.Files, nil
}

// analyser reads an example as a shell command, or as "mcp:SERVER/TOOL".
func (a *app) analyser(p *policy.Policy) (policy.Analyser, error) {
	folders, err := a.folders()
	if err != nil {
		return nil, err
	}
	dir, _ := os.Getwd() // a.folders has just done so.
	gate := guard.New(folders.State, os.Environ())
	gate.Configure = func(string) guard.Config { return guard.Config{Policy: p} }
	return func(example string) (policy.Call, []effects.Effect) {
		call := action.Action{Kind: action.Shell, Tool: "Bash", Command: example, Dir: dir}
		if tool, ok := strings.CutPrefix(example, "mcp:"); ok {
			call = action.Action{Kind: action.MCP, Tool: example, Dir: dir}
			call.Server, call.Method, _ = strings.Cut(strings.TrimSpace(tool), "/")
		}
		decision := gate.Explain(call)
		return decision.Call, decision.Effects
	}, nil
}
