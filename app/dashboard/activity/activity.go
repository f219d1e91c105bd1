// Package activity is the pages that show what agents did, the route by which devices send it, and its exports. The
// pages change nothing, and `beam studio` shows them too.
package activity

import (
	"context"
	"embed"
	"errors"
	"net/http"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/settings"
	"github.com/beamguard/beam/core/store"
)

//go:embed *.html
var templates embed.FS

type pages struct{ store *store.Store }

// Pages returns the routes that show a store to these callers.
func Pages(s *store.Store, who dashboard.Who) []dashboard.Route {
	p := pages{s}
	return []dashboard.Route{
		{Pattern: "GET /{$}", Who: who, Menu: "Overview", Handle: p.overview},
		{Pattern: "GET /activity", Who: who, Menu: "Activity", Handle: p.activity},
		{Pattern: "GET /activity/{seq}", Who: who, Handle: p.session},
		{Pattern: "GET /activity.csv", Who: who, Handle: p.exportCSV},
		{Pattern: "GET /violations", Who: who, Menu: "Violations", Handle: p.violations},
		{Pattern: "GET /sensitive", Who: who, Menu: "Sensitive data", Handle: p.sensitive},
		{Pattern: "GET /models", Who: who, Menu: "Models", Handle: p.models},
	}
}

// Section returns a workspace's activity.
func Section(site *dashboard.Site) dashboard.Section {
	s := site.Store
	return dashboard.Section{
		Routes: append(Pages(s, dashboard.People),
			dashboard.Route{Pattern: "POST " + activity.Path, Who: dashboard.Device, MaxBody: activity.MaxBatchBytes, Handle: take(activity.NewIntake(s)),
				Summary: "Store a batch of a device's events, once each", In: activity.Batch{}, Out: activity.Receipt{}},
			dashboard.Route{Pattern: "GET /v1/export/events", Who: dashboard.Exporter | dashboard.Admins, Handle: pages{s}.exportLines,
				Summary: "Read events in the order of their arrival. Pass the seq of the last as the next cursor",
				Query:   []string{"cursor", "limit"}, Out: dashboard.Lines[Exported]{}}),
		Chores: []dashboard.Chore{
			{Name: "summarise events", Every: time.Second, Do: func(ctx context.Context) error { return activity.Summarise(ctx, s) }},
			{Name: "prune events", Every: 10 * time.Minute, Do: func(ctx context.Context) error {
				chosen, err := settings.Read(ctx, s.Read())
				if err != nil {
					return err
				}
				return activity.Prune(ctx, s, time.Now().Add(-chosen.Retention()))
			}},
		},
	}
}

func take(intake *activity.Intake) func(*dashboard.Call) error {
	return func(c *dashboard.Call) error {
		receipt, err := intake.Take(activity.Sender{Device: c.ID, User: c.User}, func(batch *activity.Batch) error { return c.Decode(batch) })
		switch {
		case errors.Is(err, activity.ErrBusy):
			c.W.Header().Set("Retry-After", "5")
			return dashboard.Refuse(http.StatusTooManyRequests, "%v", err)
		case errors.Is(err, activity.ErrTooMany):
			return dashboard.Refuse(http.StatusRequestEntityTooLarge, "%v", err)
		case err != nil:
			return err
		}
		return c.JSON(receipt)
	}
}
