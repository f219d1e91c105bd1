package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/assistant"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/sleep"
)

type logOptions struct {
	filter       store.Filter
	since, until string
	json, follow bool
	count        bool
}

const (
	defaultLogLimit = 50
	followEvery     = 250 * time.Millisecond
)

func newLog(a *app) *cobra.Command {
	var opts logOptions
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what agents tried and what Beam decided",
		Long: `Show what agents tried and what Beam decided, oldest first.

Beam also records the results of calls, prompts, use of tokens, and the start and end of sessions. --kind shows those.

A time is an age (30m, 2h, 7d, 2w), a day (today, yesterday, 2030-01-31) or a moment (2030-01-31T14:30).`,
		Example: `  beam log
  beam log --verdict ask,deny --since 7d
  beam log --search 'git push'
  beam log --follow
  beam log --count --since 14d
  beam log --kind all --agent codex
  beam log --json --rule loss.delete | jq -r .subject`,
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A program that reads JSON would not notice that it was given only the end.
			if !cmd.Flags().Changed("limit") && !opts.count && (!opts.json || opts.follow) {
				opts.filter.Limit = defaultLogLimit
			}
			if err := opts.resolve(time.Now()); err != nil {
				return err
			}
			return a.runLog(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&opts.filter.Kinds, "kind", nil, "entries of each `KIND` in place of decisions: "+strings.Join(kindNames(), ", "))
	flags.StringSliceVar(&opts.filter.Agents, "agent", nil, "only the calls of each `AGENT`: "+strings.Join(callers(), ", "))
	flags.StringSliceVar(&opts.filter.Verdicts, "verdict", nil, "only each `VERDICT`: "+strings.Join(verdictNames(), ", "))
	flags.StringSliceVar(&opts.filter.Rules, "rule", nil, "only these rules, by `ID`")
	flags.StringVarP(&opts.filter.Search, "search", "s", "", "only entries that hold all of these `WORDS`, in any letter case")
	flags.StringVar(&opts.since, "since", "", "only from `TIME` on")
	flags.StringVar(&opts.until, "until", "", "only up to `TIME`; a day counts to its end")
	addLimitFlag(cmd, &opts.filter.Limit,
		fmt.Sprintf("only the latest `N`, or 0 for all (default %d; all with --json alone)", defaultLogLimit))
	flags.BoolVarP(&opts.follow, "follow", "f", false, "go on printing decisions as they are made")
	flags.BoolVar(&opts.count, "count", false, "count by rule what was stopped, or in observe mode would have been")
	flags.BoolVar(&opts.json, "json", false, "print one JSON object a line")
	for flag, values := range map[string][]string{"kind": kindNames(), "agent": callers(), "verdict": verdictNames(), "rule": ruleIDs()} {
		// The only error is a flag that does not exist.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
	return cmd
}

const allKinds = "all"

func kindNames() (names []string) {
	for _, kind := range journal.Kinds {
		names = append(names, string(kind))
	}
	return append(names, allKinds)
}

func verdictNames() (names []string) {
	for _, verdict := range policy.Verdicts {
		names = append(names, string(verdict))
	}
	return names
}

// callers names all whose calls go through the gate.
func callers() []string { return append(agents.Names(), assistant.Agent) }

// ruleIDs lists the built-in rules and any others that are given.
func ruleIDs(others ...string) []string {
	ids := slices.Concat(others, assistant.RuleIDs(), []string{guard.PromptRule, policy.BrokenRule})
	for _, rule := range policy.Builtin {
		ids = append(ids, rule.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// resolve checks the flags and completes the filter.
func (o *logOptions) resolve(now time.Time) (err error) {
	if err := cmp.Or(choose("kind", o.filter.Kinds, kindNames()), choose("agent", o.filter.Agents, callers()),
		choose("verdict", o.filter.Verdicts, verdictNames())); err != nil {
		return err
	}
	if slices.Contains(o.filter.Kinds, allKinds) {
		o.filter.Kinds = kindNames()
	}
	if o.filter.Since, err = parseMoment(o.since, now, false); err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	if o.filter.Until, err = parseMoment(o.until, now, true); err != nil {
		return fmt.Errorf("--until: %w", err)
	}
	switch {
	case !o.filter.Until.IsZero() && o.filter.Since.After(o.filter.Until):
		return fmt.Errorf("--since %s is later than --until %s; swap them", o.since, o.until)
	case !o.filter.Until.IsZero() && o.follow:
		return errors.New("--follow waits for new decisions and --until leaves them out; use one of the two")
	case o.count && (o.follow || len(o.filter.Kinds) > 0):
		return errors.New("--count sums up the decisions so far, so it goes with neither --follow nor --kind")
	}
	return nil
}

func (a *app) runLog(ctx context.Context, opts logOptions) (err error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	history, err := store.Open(ctx, stateDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, history.Close()) }()

	if err := a.takeIn(ctx, history); err != nil {
		return err
	}
	if len(opts.filter.Rules) > 0 {
		// A rule of a policy file is known by having decided something, since the file may be gone.
		seen, err := history.Rules(ctx)
		if err = cmp.Or(err, choose("rule", opts.filter.Rules, ruleIDs(seen...))); err != nil {
			return err
		}
	}
	if opts.count {
		return a.countLog(ctx, history, opts)
	}
	view := &logView{Streams: a.Streams, out: bufio.NewWriter(a.Out), json: opts.json}
	filter := opts.filter
	if filter.After, err = view.show(ctx, history, filter); err != nil {
		return err
	}
	if !opts.json {
		a.noteAfterLog(opts, view.shown, filter.After > 0, stateDir)
	}
	for filter.Limit = 0; opts.follow; {
		if !sleep.For(ctx, followEvery) {
			return nil
		}
		if err = a.takeIn(ctx, history); err == nil {
			filter.After, err = view.show(ctx, history, filter)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

func (a *app) takeIn(ctx context.Context, history *store.Store) error {
	stopWaiting := a.sayIfSlow("Reading the journal…")
	taken, err := history.Intake(ctx)
	stopWaiting()
	if taken.Damaged > 0 {
		a.note("Skipped damaged lines in the journal: %d. A full disk or a power cut leaves these.", taken.Damaged)
	}
	return err
}

func (v *logView) show(ctx context.Context, history *store.Store, filter store.Filter) (store.Mark, error) {
	mark, err := history.Each(ctx, filter, v.print)
	if err != nil {
		return 0, err
	}
	return mark, v.out.Flush()
}

func (a *app) noteAfterLog(opts logOptions, shown int, everRecorded bool, stateDir string) {
	switch {
	case shown == 0 && opts.follow:
		a.note("Waiting for decisions. Press Ctrl-C to stop.")
	case !everRecorded:
		a.note("No decisions yet in %s. Run `beam setup`, then give an agent some work.", stateDir)
	case shown == 0 && len(opts.filter.Kinds) > 0:
		a.note("No entries match. See all that are kept with `beam log --kind all --limit 0`.")
	case shown == 0:
		a.note("No decisions match. See all that are kept with `beam log --limit 0`.")
	case shown == opts.filter.Limit && !opts.follow:
		a.note("These are the latest %d. Add `--limit 0` for all.", shown)
	}
}
