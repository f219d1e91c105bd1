package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
)

// ruleCount is how often a rule stopped a call, or in observe mode would have.
type ruleCount struct {
	Rule      string `json:"rule"`
	WouldAsk  int    `json:"would_ask"`
	WouldDeny int    `json:"would_deny"`
	Asked     int    `json:"asked"`
	Denied    int    `json:"denied"`
}

func (c *ruleCount) total() int { return c.WouldAsk + c.WouldDeny + c.Asked + c.Denied }

type logCounts struct {
	Decisions int          `json:"decisions"`
	Rules     []*ruleCount `json:"rules"`
}

// add leaves out the sample calls of setup and doctor, which a compliance check sends every day.
func (l *logCounts) add(record journal.Record) error {
	if record.Session == guard.SampleSession {
		return nil
	}
	l.Decisions++
	verdict := policy.Verdict(cmp.Or(record.Would, record.Verdict))
	if !verdict.Stops() {
		return nil
	}
	i := slices.IndexFunc(l.Rules, func(c *ruleCount) bool { return c.Rule == record.Rule })
	if i < 0 {
		i, l.Rules = len(l.Rules), append(l.Rules, &ruleCount{Rule: record.Rule})
	}
	switch count, observed := l.Rules[i], record.Would != ""; {
	case observed && verdict == policy.Ask:
		count.WouldAsk++
	case observed:
		count.WouldDeny++
	case verdict == policy.Ask:
		count.Asked++
	default:
		count.Denied++
	}
	return nil
}

func (a *app) countLog(ctx context.Context, history *store.Store, opts logOptions) error {
	var counts logCounts
	if _, err := history.Each(ctx, opts.filter, counts.add); err != nil {
		return err
	}
	slices.SortFunc(counts.Rules, func(a, b *ruleCount) int { return cmp.Or(b.total()-a.total(), cmp.Compare(a.Rule, b.Rule)) })
	if opts.json {
		return printJSON(a.Out, counts)
	}
	table, stopped := tabwriter.NewWriter(a.Out, 0, 0, 2, ' ', 0), 0
	for i, c := range counts.Rules {
		if stopped += c.total(); i == 0 {
			fmt.Fprintln(table, "RULE\tWOULD ASK\tWOULD DENY\tASKED\tDENIED")
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", plain.Line(c.Rule), c.WouldAsk, c.WouldDeny, c.Asked, c.Denied)
	}
	defer a.note("Decisions: %d. Stopped, or would have been: %d.", counts.Decisions, stopped)
	return table.Flush()
}
