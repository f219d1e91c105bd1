package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/files"
)

// trial is what a draft would change.
type trial struct {
	Layer   policy.Layer `json:"layer"`
	Calls   int          `json:"calls"`
	Changed int          `json:"changed"`
	Groups  []*change    `json:"groups"`
}

// change is the calls that would go from one verdict to another by the same rule.
type change struct {
	From  policy.Verdict `json:"from"`
	To    policy.Verdict `json:"to"`
	Rule  string         `json:"rule"`
	Count int            `json:"count"`
	Calls []*changedCall `json:"calls"`

	bySubject map[string]*changedCall
}

type changedCall struct {
	Subject string `json:"subject"`
	Count   int    `json:"count"`
	// Entry is the id of its latest entry in the log.
	Entry string `json:"entry"`
}

func (a *app) runPolicyTry(ctx context.Context, path string, opts policyOptions) error {
	since, err := parseMoment(opts.since, time.Now(), false)
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	draft, p, err := a.readDraft(path, opts.layer)
	if err != nil {
		return err
	}
	if problems := fileOf(p, draft.Layer).Problems; len(problems) > 0 {
		return fmt.Errorf("%s; `beam policy check --layer %s %s` lists every mistake", problems[0], draft.Layer, path)
	}
	result, err := a.replay(ctx, draft, since)
	if err != nil {
		return err
	}
	if opts.json {
		err = printJSON(a.Out, result)
	} else {
		err = a.printTrial(result, path)
	}
	if err == nil && result.Changed > 0 {
		return errRefused
	}
	return err
}

// replay judges each recorded call under today's policy and under the draft. The recorded verdict is of no use here,
// as the policy may have changed since.
func (a *app) replay(ctx context.Context, draft policy.Source, since time.Time) (result trial, err error) {
	folders, err := a.folders()
	if err != nil {
		return result, err
	}
	if draft.Layer == policy.Project && folders.Project == "" {
		return result, errors.New("this folder is in no project; run the command in the project's folder")
	}
	history, err := store.Open(ctx, folders.State)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, history.Close()) }()
	defer a.sayIfSlow("Replaying the journal…")()
	if _, err := history.Intake(ctx); err != nil {
		return result, err
	}

	result.Layer = draft.Layer
	home, _ := os.UserHomeDir() // Without one, no pattern with ~ matches.
	home, now := files.RealPath(home), time.Now()
	policies := map[string][2]*policy.Policy{}
	_, err = history.Each(ctx, store.Filter{Kinds: []string{string(journal.Decision)}, Since: since}, func(r journal.Record) error {
		if draft.Layer == policy.Project && r.Project != folders.Project {
			return nil
		}
		pair, known := policies[r.Project]
		if !known {
			pair[0] = a.configure(folders.State)(r.Project).Policy
			pair[1] = pair[0].With(draft)
			policies[r.Project] = pair
		}
		call := policy.Call{Agent: r.Agent, Project: r.Project, Home: home, Server: r.Server, Tool: cmp.Or(r.Method, r.Tool), Now: now}
		result.add(r.Entry, rejudge(pair[0], call, r.Effects), rejudge(pair[1], call, r.Effects))
		return nil
	})
	result.sort()
	return result, err
}

// rejudge gives the verdict that a call would get if it were enforced.
func rejudge(p *policy.Policy, call policy.Call, recorded []journal.Effect) policy.Decision {
	list := make([]effects.Effect, len(recorded))
	for i, e := range recorded {
		list[i] = effects.Effect{Kind: effects.Kind(e.Kind), Target: e.Target, Program: e.Program, System: effects.System(e.System), Traits: effects.Traits(e.Traits)}
		if list[i].Kind == effects.Change && p.IsProduction(e.Target) {
			list[i].Traits = list[i].Traits&^effects.Throwaway | effects.Production
		}
	}
	decision := p.Decide(call, list)
	decision.Verdict = cmp.Or(decision.Would, decision.Verdict)
	return decision
}

func (t *trial) add(entry journal.Entry, before, after policy.Decision) {
	if t.Calls++; before.Verdict == after.Verdict {
		return
	}
	rule := cmp.Or(after.Rule, before.Rule)
	at := slices.IndexFunc(t.Groups, func(g *change) bool { return g.From == before.Verdict && g.To == after.Verdict && g.Rule == rule })
	if at < 0 {
		at, t.Groups = len(t.Groups), append(t.Groups, &change{From: before.Verdict, To: after.Verdict, Rule: rule, bySubject: map[string]*changedCall{}})
	}
	group, subject := t.Groups[at], strings.TrimSpace(entry.Tool+": "+entry.Subject)
	call := group.bySubject[subject]
	if call == nil {
		call = &changedCall{Subject: subject}
		group.bySubject[subject], group.Calls = call, append(group.Calls, call)
	}
	call.Entry = entry.ID
	t.Changed, group.Count, call.Count = t.Changed+1, group.Count+1, call.Count+1
}

// sort puts the strictest outcomes first, and then what happens most.
func (t *trial) sort() {
	slices.SortStableFunc(t.Groups, func(a, b *change) int { return cmp.Or(b.To.Compare(a.To), b.Count-a.Count) })
	for _, group := range t.Groups {
		slices.SortStableFunc(group.Calls, func(a, b *changedCall) int { return b.Count - a.Count })
	}
}

func (a *app) printTrial(t trial, path string) error {
	const shownCalls, shownBytes = 5, 160
	if t.Calls == 0 {
		a.note("There are no recorded calls to try it on. Give an agent some work first.")
		return nil
	}
	var page bytes.Buffer
	fmt.Fprintln(&page, a.hang(0, bold, fmt.Sprintf("With %s as the %s policy, %d of %d recorded calls would change.", path, t.Layer, t.Changed, t.Calls)))
	for _, g := range t.Groups {
		fmt.Fprintf(&page, "\n%s -> %s  %s (%d)\n", g.From, a.paint(verdictStyle(g.To), string(g.To)), a.paint(bold, g.Rule), g.Count)
		for _, call := range g.Calls[:min(len(g.Calls), shownCalls)] {
			fmt.Fprintf(&page, "%6d  %s\n", call.Count, a.hang(8, normal, plain.Shorten(call.Subject, shownBytes)))
		}
		if more := len(g.Calls) - shownCalls; more > 0 {
			fmt.Fprintf(&page, "%8s%s\n", "", a.paint(faint, fmt.Sprintf("and %d more; --json lists all", more)))
		}
	}
	_, err := page.WriteTo(a.Out)
	return err
}
