package console

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/store"
)

func (s *Session) queue(ctx context.Context, _ string) error {
	history, err := s.records(ctx)
	if err != nil {
		return err
	}
	return s.showBacklog(ctx, history, func(tasks []notebook.Item) []Line { return rowsOf(tasks, itemRow) })
}

// backlog is what waits for the person.
type backlog struct {
	requests []approval.Pending
	// findings are the latest grave ones of the week that no task follows up: more than mostFound, if there are more.
	findings []finding.Finding
	tasks    []notebook.Item
}

func (s *Session) backlog(ctx context.Context, history *store.Store) (b backlog, err error) {
	if b.tasks, err = s.tasks(ctx, anyTask); err != nil {
		return b, err
	}
	followed := map[string]bool{}
	for _, task := range b.tasks {
		followed[task.Link] = true
	}
	b.tasks = slices.DeleteFunc(b.tasks, isDone)
	b.findings, err = history.Findings(ctx, store.FindingFilter{Since: daysAgo(weekDays - 1), MinSeverity: finding.High, Last: mostFound + 1 + len(followed)})
	b.findings = slices.DeleteFunc(b.findings, func(f finding.Finding) bool { return followed[f.ID] })
	if err == nil && s.Export == "" {
		b.requests, err = s.Pending()
	}
	return b, err
}

func (b backlog) sentence() string {
	var parts []string
	if len(b.requests) > 0 {
		parts = append(parts, english.Plural(len(b.requests), "request", ""))
	}
	if len(b.findings) > mostFound {
		parts = append(parts, "more than "+english.Plural(mostFound, "finding", ""))
	} else if len(b.findings) > 0 {
		parts = append(parts, english.Plural(len(b.findings), "finding", ""))
	}
	if len(b.tasks) > 0 {
		parts = append(parts, english.Plural(len(b.tasks), "open task", ""))
	}
	if len(parts) == 0 {
		return "Nothing waits for you."
	}
	return "Waiting for you: " + english.OxfordWordSeries(parts, "and") + ". See “queue”."
}

func (s *Session) showBacklog(ctx context.Context, history *store.Store, taskRows func([]notebook.Item) []Line) error {
	b, err := s.backlog(ctx, history)
	if err != nil {
		return err
	}
	requests := s.section("Requests that wait for you", rowsOf(b.requests, requestRow))
	if requests > 0 {
		s.say(Aside, "Answer in Beam's dialog, or with “beam approve ID” or “beam deny ID”.")
	}
	findings := s.latestSection("Findings with no task", rowsOf(b.findings, findingRow), "beam monitor findings")
	if requests+findings+s.section("Open tasks", taskRows(b.tasks)) == 0 {
		s.say(Text, b.sentence())
	}
	return nil
}

func requestRow(p approval.Pending) Line {
	row := Line{Kind: Row, ID: shortRequest(p.ID), Time: p.Asked, State: "Refused", Tone: wording.Warn, Text: gist(p.Subject),
		Detail: dotted(wording.AgentTitle(p.Agent), wording.ProjectName(p.Project), gist(p.Receipt))}
	if p.Live {
		row.State = "Waiting"
	}
	return row
}

// shortRequest is the start of the id, as that is what `beam approve` takes.
func shortRequest(id string) string { return id[:min(len(id), idLength)] }
