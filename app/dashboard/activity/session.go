package activity

import (
	"strconv"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/store"
)

var sessionPage = dashboard.NewPage(templates, "session.html", "parts.html")

// session shows an event among those around it.
func (p pages) session(c *dashboard.Call) error {
	seq, err := strconv.ParseInt(c.R.PathValue("seq"), 10, 64)
	if err != nil {
		return store.ErrNotFound
	}
	chosen, err := activity.Get(c, p.store, c.Whose(), seq)
	if err != nil {
		return err
	}
	timeline, err := activity.Around(c, p.store, chosen, dashboard.PageSize)
	if err != nil {
		return err
	}
	events, err := p.show(c, append(timeline.Events, chosen))
	if err != nil {
		return err
	}
	type day struct {
		Date   string
		Events []shown
	}
	var days []day
	for _, e := range events[:len(events)-1] {
		if date := e.Time.Format("Monday 2 January 2006 (MST)"); len(days) == 0 || days[len(days)-1].Date != date {
			days = append(days, day{Date: date})
		}
		days[len(days)-1].Events = append(days[len(days)-1].Events, e)
	}
	about := events[len(events)-1]
	return c.Render(sessionPage, "A session of "+about.AgentTitle, struct {
		Chosen         shown
		Days           []day
		Earlier, Later int64
	}{about, days, timeline.Earlier, timeline.Later})
}
