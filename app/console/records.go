package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
)

// idLength is how much of an id's end is shown and typed.
const idLength = activity.ShortID

func shortID(id string) string { return id[max(0, len(id)-idLength):] }

// records returns the journal and the findings as they are now. An export has none.
func (s *Session) records(ctx context.Context) (history *store.Store, err error) {
	switch {
	case s.Export != "" && s.history == nil:
		s.history, err = store.OpenMemory(ctx)
	case s.history == nil:
		s.history, err = store.Open(ctx, s.StateDir)
	}
	if err == nil && s.Export == "" {
		_, err = s.history.Intake(ctx)
	}
	return s.history, err
}

// stops returns the latest calls that were asked about or blocked, the oldest first.
func stops(ctx context.Context, history *store.Store, since time.Time, limit int) (all []journal.Entry, err error) {
	// One verdict at a time, the index gives them in order.
	for _, verdict := range []policy.Verdict{policy.Ask, policy.Deny} {
		filter := store.Filter{Verdicts: []string{string(verdict)}, Since: since, Limit: limit}
		entries, _, err := setup.LatestCalls(ctx, history, filter, func(*journal.Entry) bool { return true })
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return latest(all, limit), nil
}

func latest(entries []journal.Entry, limit int) []journal.Entry {
	slices.SortFunc(entries, func(a, b journal.Entry) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return entries[max(0, len(entries)-limit):]
}

func entryRow(e journal.Entry) Line {
	row := Line{Kind: Row, ID: shortID(e.ID), Time: e.Time, Text: gist(cmp.Or(wording.Subject(&e), e.Receipt)),
		Detail: dotted(wording.AgentTitle(e.Agent), wording.ProjectName(e.Project), gist(e.Receipt))}
	switch {
	case e.Kind == journal.Answer:
		row.State, row.Tone = "Answered", wording.Accent
		row.Detail = dotted(e.Outcome, row.Detail)
	case e.Verdict == "":
		row.State = wording.Capital(string(e.Kind))
	default:
		row.State, row.Tone = wording.Fate(&e)
	}
	return row
}

func findingRow(f finding.Finding) Line {
	row := Line{Kind: Row, ID: shortID(f.ID), Time: f.Last, State: wording.Capital(string(f.Severity)), Tone: wording.Warn, Text: gist(f.Title),
		Detail: dotted(f.Rule, f.Sender, gist(f.Method+" "+f.Path))}
	if f.Severity.AtLeast(finding.High) {
		row.Tone = wording.Bad
	}
	return row
}

// source is a decision or a finding, which a task may link to.
type source struct {
	id, project string
	row         Line
	whole       string
	facts       []fact
}

type fact struct{ label, value string }

var errNoSource = errors.New("there is no decision or finding")

func (s *Session) source(ctx context.Context, id string) (source, error) {
	if len(id) < idLength || len(id) > 128 {
		return source{}, fmt.Errorf("%q is no id; “decisions”, “queue” and “search” show ids of %d characters", plain.Shorten(id, 40), idLength)
	}
	history, err := s.records(ctx)
	if err != nil {
		return source{}, err
	}
	entries, err := history.EntriesByID(ctx, id)
	if err == nil && len(entries) == 0 {
		entries, err = s.find(ctx, activity.Filter{IDEnd: id, Limit: 2}, func(*journal.Entry) bool { return true })
	}
	if err != nil {
		return source{}, err
	}
	findings, err := history.Findings(ctx, store.FindingFilter{ID: id, RollUps: true, Last: 2})
	if err != nil {
		return source{}, err
	}
	var found []source
	for _, e := range entries {
		found = append(found, source{e.ID, wording.ProjectName(e.Project), entryRow(e), wording.Subject(&e), []fact{
			{"Receipt", e.Receipt}, {"Outcome", policy.Outcome(e.Outcome).Sentence()}, {"Your note", e.Note}, {"Rule", e.Rule},
			{"Agent", dotted(wording.AgentTitle(e.Agent), e.Tool)}, {"Project", wording.ShortPath(e.Project)}, {"Session", e.Session}, {"Id", e.ID}}})
	}
	for _, f := range findings {
		found = append(found, source{f.ID, "", findingRow(f), f.Excerpt, []fact{
			{"Rule", f.Rule}, {"Sender", f.Sender}, {"Request", strings.TrimSpace(f.Method + " " + f.Path)}, {"Source", f.Source},
			{"Count", humanize.Comma(f.Count)}, {"Review", dotted(f.Review.Verdict, f.Review.Reason)}, {"Id", f.ID}}})
	}
	switch len(found) {
	case 0:
		return source{}, fmt.Errorf("%w %s", errNoSource, id)
	case 1:
		return found[0], nil
	}
	return source{}, fmt.Errorf("both %s and %s end that way; give the whole id", found[0].id, found[1].id)
}

func (s *Session) show(ctx context.Context, id string) error {
	if id == "" {
		return errUsage
	}
	// An id may be all digits too, but is longer than any number that a task reaches.
	handle, isNumber := taskNumber(id)
	if !isNumber || len(id) >= idLength && id[0] != '#' {
		return s.showSource(ctx, id)
	}
	task, err := s.book.Get(ctx, notebook.Task, handle)
	if err != nil {
		return err
	}
	row := taskRow(task, "")
	row.Time, row.Detail = task.Created, dotted(task.List, task.Project)
	if s.Show(row); task.Link == "" {
		return nil
	}
	s.say(Heading, "It comes from")
	if err = s.showSource(ctx, task.Link); errors.Is(err, errNoSource) {
		s.say(Text, task.Link+", which is not in this history.")
		return nil
	}
	return err
}

func (s *Session) showSource(ctx context.Context, id string) error {
	from, err := s.source(ctx, id)
	if err != nil {
		return err
	}
	from.row.Detail = ""
	if s.Show(from.row); from.whole != "" && from.whole != from.row.Text {
		s.say(Verbatim, from.whole)
	}
	for _, f := range from.facts {
		if f.value != "" {
			s.Show(Line{Kind: Row, ID: f.label, Text: f.value})
		}
	}
	return nil
}

func (s *Session) decisions(ctx context.Context, count string) error {
	const most = 1000
	limit, err := strconv.Atoi(cmp.Or(count, "20"))
	if err != nil || limit < 1 || limit > most {
		return fmt.Errorf("the count is a number from 1 to %d; “beam log --verdict ask,deny” has them all", most)
	}
	history, err := s.records(ctx)
	if err != nil {
		return err
	}
	entries, err := stops(ctx, history, time.Time{}, limit)
	if err != nil {
		return err
	}
	// An answer that an agent waited for is told by its call. One that came later, or a grant, is told by itself.
	told := map[string]bool{}
	for _, e := range entries {
		if outcome := policy.Outcome(e.Outcome); e.Request != "" && (outcome == policy.Approved || outcome == policy.Denied) {
			told[e.Request] = true
		}
	}
	answers, err := s.find(ctx, activity.Filter{Kind: string(journal.Answer), Limit: limit}, func(e *journal.Entry) bool { return !told[e.Request] })
	if err == nil && s.section("Approvals and refusals", rowsOf(latest(append(entries, answers...), limit), entryRow)) == 0 {
		s.say(Text, "Beam has not had to ask about a call, or to block one.")
	}
	return err
}
