package console

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/store"
)

const (
	dayFormat = "Monday 2 January"
	weekDays  = 7
)

func daysAgo(days int) time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day-days, 0, 0, 0, 0, time.Local)
}

// workRows has a row for each project, the busiest first.
func workRows(all []store.Work) []Line {
	sums, agents := map[string]store.Work{}, map[string][]string{}
	for _, w := range all {
		w.Add(sums[w.Project])
		sums[w.Project], agents[w.Project] = w, append(agents[w.Project], wording.AgentTitle(w.Agent))
	}
	busiest := slices.SortedFunc(maps.Values(sums), func(a, b store.Work) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Project, b.Project))
	})
	return rowsOf(busiest, func(w store.Work) Line {
		var facts []string
		for _, f := range []struct {
			count int64
			text  string
		}{
			{w.Writes, wording.Count(w.Writes, "write")}, {w.Deletes, wording.Count(w.Deletes, "deletion")}, {w.Installs, wording.Count(w.Installs, "install")},
			{w.Asked, humanize.Comma(w.Asked) + " asked"}, {w.Denied, humanize.Comma(w.Denied) + " blocked"}, {w.Observed, humanize.Comma(w.Observed) + " only observed"},
		} {
			if f.count > 0 {
				facts = append(facts, f.text)
			}
		}
		by := english.OxfordWordSeries(slices.Compact(slices.Sorted(slices.Values(agents[w.Project]))), "and")
		return Line{Kind: Row, Text: cmp.Or(wording.ShortPath(w.Project), "No project") + ": " + wording.Count(w.Calls, "call") + " by " + by, Detail: strings.Join(facts, ", ")}
	})
}

// sumUp shows what agents and the person did on the days from one to another.
func (s *Session) sumUp(ctx context.Context, history *store.Store, heading string, from, to time.Time) error {
	work, err := history.Work(ctx, from, to)
	if err != nil {
		return err
	}
	finished, err := s.tasks(ctx, func(task notebook.Item) bool { return !task.Done.Before(from) && task.Done.Before(to.AddDate(0, 0, 1)) })
	if err != nil {
		return err
	}
	rows := workRows(work)
	if s.Export != "" {
		rows = []Line{{Kind: Row, Text: "An export holds no calls."}}
	} else if len(rows) == 0 {
		rows = []Line{{Kind: Row, Text: "No agent made a call."}}
	}
	s.section(heading, append(rows, preview(finished)...))
	return nil
}

func (s *Session) today(ctx context.Context, _ string) error {
	history, err := s.records(ctx)
	if err != nil {
		return err
	}
	today := daysAgo(0)
	if err := s.sumUp(ctx, history, "Today, "+today.Format(dayFormat), today, today); err != nil {
		return err
	}
	stopped, err := stops(ctx, history, today, 5)
	if err != nil {
		return err
	}
	s.section("Latest stops", rowsOf(stopped, entryRow))
	b, err := s.backlog(ctx, history)
	if err == nil {
		s.say(Text, b.sentence())
	}
	return err
}

func (s *Session) brief(ctx context.Context, _ string) error {
	history, err := s.records(ctx)
	if err != nil {
		return err
	}
	if err := s.sumUp(ctx, history, "The last seven days", daysAgo(weekDays-1), daysAgo(0)); err != nil {
		return err
	}
	return s.showBacklog(ctx, history, preview)
}

func (s *Session) standup(ctx context.Context, _ string) error {
	history, err := s.records(ctx)
	if err != nil {
		return err
	}
	today, last := daysAgo(0), daysAgo(1)
	// After a weekend or a holiday, yesterday has nothing to tell.
	earlier, err := history.Work(ctx, daysAgo(30), last)
	if len(earlier) > 0 && err == nil {
		last, err = time.ParseInLocation(time.DateOnly, earlier[len(earlier)-1].Day, time.Local)
	}
	if err != nil {
		return err
	}
	heading := "Yesterday"
	if !last.Equal(daysAgo(1)) {
		heading = "From " + last.Format(dayFormat) + " to yesterday"
	}
	if err := s.sumUp(ctx, history, heading, last, daysAgo(1)); err != nil {
		return err
	}
	if err := s.sumUp(ctx, history, "Today", today, today); err != nil {
		return err
	}
	return s.showBacklog(ctx, history, preview)
}
