package apps

import (
	"database/sql"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/store"
)

func (s *section) protocol() []dashboard.Route {
	const who = dashboard.App | dashboard.Device
	return []dashboard.Route{
		{Pattern: report.GetConfig, Who: who, Handle: s.answer(s.getConfig), Out: report.Config{},
			Summary: "Say whether an app is to capture, at which level, and how much of the month's allowances is used."},
		{Pattern: report.PostFindings, Who: who, Handle: s.answer(s.postFindings), MaxBody: report.MaxBatchBytes, In: report.Batch{}, Out: report.Receipt{},
			Summary: "Take up to 100 findings, requests for automatic pauses, and outbound hosts. Sending them again changes nothing."},
		{Pattern: report.GetPauses, Who: who, Handle: s.answer(s.getPauses), Out: report.Pauses{},
			Summary: "List the senders that an app is to refuse, and those that it would in a dry run."},
		{Pattern: report.PostPause, Who: who, Handle: s.answer(s.postPause), In: report.ManualPause{}, Out: pause.Pause{},
			Summary: "Pause a sender in the caller's own app, whatever the mode."},
		{Pattern: report.PostLift, Who: who, Handle: s.answer(s.postLift), In: report.Lift{}, Out: report.Pauses{},
			Summary: "End a sender's pauses in the caller's own app."},
		{Pattern: apps.PostCheck, Who: who, Handle: s.answer(s.postCheck), MaxBody: apps.MaxCheckBytes, In: apps.Check{}, Out: apps.Checked{},
			Summary: "Look up a project's packages, and keep their vulnerabilities as the app's findings."},
	}
}

func (s *section) identify(r *http.Request) (dashboard.Caller, error) {
	secret := dashboard.Bearer(r)
	if !token.App.Starts(secret) {
		return dashboard.Caller{}, nil
	}
	a, err := apps.Identify(r.Context(), s.Store.Read(), secret)
	if errors.Is(err, store.ErrNotFound) {
		return dashboard.Caller{}, nil
	}
	return dashboard.Caller{Who: dashboard.App, ID: a.ID, Name: "app " + a.Name}, err
}

// answer holds a route's caller to their requests a minute.
func (s *section) answer(handle func(*dashboard.Call, apps.App) (any, error)) func(*dashboard.Call) error {
	return func(c *dashboard.Call) (err error) {
		a := apps.App{ID: c.ID, Name: c.Name, Device: true, User: c.User, PerMinute: apps.DefaultPerMinute}
		if c.Is(dashboard.App) {
			if a, err = apps.Get(c, s.Store.Read(), c.ID); err != nil {
				return err
			}
		}
		err = apps.Admit(c, s.Store, a)
		if exceeded, ok := errors.AsType[*throttle.Exceeded](err); ok {
			c.W.Header().Set("Retry-After", strconv.Itoa(int(exceeded.Wait/time.Second)+1))
			return dashboard.Refuse(http.StatusTooManyRequests, "%s may make %d requests a minute.", a.Name, a.PerMinute)
		} else if err != nil {
			return err
		}
		out, err := handle(c, a)
		if err != nil {
			return refuseClosed(err)
		}
		return c.JSON(out)
	}
}

func (s *section) getConfig(c *dashboard.Call, a apps.App) (any, error) {
	return s.service.Config(c, a)
}

func (s *section) getPauses(c *dashboard.Call, a apps.App) (any, error) {
	return s.service.Pauses(c, a)
}

func (s *section) postFindings(c *dashboard.Call, a apps.App) (any, error) {
	var batch report.Batch
	if err := c.Decode(&batch); err != nil {
		return nil, err
	}
	return s.service.Take(c, a, batch)
}

func (s *section) postCheck(c *dashboard.Call, a apps.App) (any, error) {
	var check apps.Check
	if err := c.Decode(&check); err != nil {
		return nil, err
	}
	return s.service.Check(c, a, check)
}

func (s *section) postPause(c *dashboard.Call, a apps.App) (any, error) {
	manual := report.ManualPause{Scope: pause.All}
	if err := c.Decode(&manual); err != nil {
		return nil, err
	}
	return s.pause(c, a, manual)
}

func (s *section) postLift(c *dashboard.Call, a apps.App) (any, error) {
	var lift report.Lift
	if err := c.Decode(&lift); err != nil {
		return nil, err
	}
	lifted, err := s.liftWith(c, a, func(tx *sql.Tx) ([]pause.Pause, error) {
		return apps.LiftOwn(c, tx, a.ID, lift.Target, s.service.Now())
	})
	if errors.Is(err, errNotPaused) {
		err = nil
	}
	return report.Pauses{Pauses: lifted}, err
}
